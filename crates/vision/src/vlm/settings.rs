//! The options of the task.

use std::path::PathBuf;

use benchclaim_scoring::TaskError;
use serde::Deserialize;

use super::items::Item;
use super::metrics::BuiltIn;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub(super) metric: Option<BuiltIn>,
    /// The prompt of clips that have none, or with `{question}` in it, a frame for every clip's.
    pub(super) prompt: Option<String>,
    /// The folder of pictures, for import.
    pub(super) images: Option<PathBuf>,
}

impl Settings {
    pub(super) fn prompt_for(&self, own: Option<&str>) -> Option<String> {
        match (self.prompt.as_deref(), own) {
            (Some(frame), _) if frame.contains("{question}") => {
                Some(frame.replace("{question}", own?))
            }
            (shared, own) => own.or(shared).map(String::from),
        }
    }

    /// Refuses an item that the chosen metric cannot score.
    pub(super) fn check(&self, item: &Item) -> Result<(), TaskError> {
        let Some(metric) = self
            .metric
            .filter(|metric| metric.score(item, "").is_none())
        else {
            return Ok(());
        };
        let (name, needs) = (metric.name(), metric.needs());
        Err(TaskError::clip(
            &item.id,
            format_args!("{name} needs {needs}; mend the truth, or choose another `metric`"),
        ))
    }
}
