//! The options of the task.

use std::path::PathBuf;

use benchclaim_scoring::TaskError;
use serde::Deserialize;

use super::der::Rules;
use super::labels;

/// The key in a clip's `meta` of its scored regions, as pairs of seconds.
pub(super) const REGIONS: &str = "uem";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub(super) collar: f64,
    pub(super) skip_overlap: bool,
    pub(super) uem: Option<PathBuf>,
}

impl Settings {
    pub(super) fn rules(&self) -> Result<Rules, TaskError> {
        let collar = labels::nanos(self.collar).filter(|&collar| collar >= 0);
        let bad = || {
            TaskError::Options(
                "collar is the seconds on each side of a boundary, such as 0.25".into(),
            )
        };
        Ok(Rules {
            collar: collar.ok_or_else(bad)?,
            skip_overlap: self.skip_overlap,
        })
    }
}
