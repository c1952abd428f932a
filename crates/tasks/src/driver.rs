//! Tools that are not programs: models behind an API, which are asked from within the harness.

use std::path::{Path, PathBuf};

use benchclaim_corpus::Clip;
use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

use crate::{Options, ScoreError};

/// What is needed to start a [`Driver`].
pub struct DriverRequest<'a> {
    /// The tool's settings in the plan.
    pub settings: &'a Options,
    /// The folder of `bench.toml`.
    pub project: &'a Path,
    /// Where its answers come from.
    pub answers: Answers<'a>,
    /// The same for all tools of a run.
    pub clients: &'a Clients,
}

/// The clients of one run. Tools that ask the same model share its limits and its spending cap.
#[derive(Default)]
pub struct Clients {
    #[cfg(feature = "codegen")]
    pub(crate) open: std::cell::RefCell<Vec<std::sync::Arc<crate::model::Client>>>,
}

/// Where a driven tool's answers come from.
#[derive(Clone, Copy)]
pub enum Answers<'a> {
    /// The tool is asked. Until the run is finished, what it has answered is kept in this file,
    /// and the next run goes on from there.
    Asked(&'a Path),
    /// Nothing is asked: these answers of an earlier run are checked again.
    Kept(&'a [Answer]),
}

/// One output of a driven tool, as the evidence keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// The tool.
    pub tool: String,
    /// The clip's id.
    pub clip: String,
    /// The round, counted from 0.
    pub round: u32,
    /// How long the tool took.
    pub time_ns: Nanos,
    /// What it gave.
    pub output: String,
}

/// One clip in one round.
pub struct Question<'a> {
    /// The clip.
    pub clip: &'a Clip,
    /// The tool's copy of its input.
    pub input: &'a Path,
    /// The round, counted from 0.
    pub round: u32,
}

/// A tool whose every answer is paid for.
pub trait Driver: Sync {
    /// Its output, and the time that this took.
    fn answer(&self, question: &Question<'_>) -> Result<(String, Nanos), ScoreError>;

    /// How many questions it may be given at once.
    fn width(&self) -> usize {
        1
    }

    /// What it is made of.
    fn parts(&self) -> Parts {
        Parts::default()
    }

    /// Says that the run is whole and recorded, so that nothing is left to resume.
    fn finish(&self) {}
}

/// What a driven tool is made of.
#[derive(Default)]
pub struct Parts {
    /// Its version.
    pub version: Option<String>,
    /// The programs that it starts, each with the name that it is declared by.
    pub programs: Vec<(String, PathBuf)>,
    /// How many replies an unfinished run has left for this one.
    pub resumed: usize,
}

/// A part of a driven tool's settings, as `bench.toml` gives it.
pub enum Declaration<'a> {
    /// A `[[model]]` table.
    Model(&'a Options),
    /// A `[[language]]` table.
    Language(&'a Options),
    /// The name of a built-in language.
    BuiltIn(&'a str),
}

impl Declaration<'_> {
    /// The table with every default filled in, or what is wrong with it.
    #[cfg(feature = "codegen")]
    pub fn resolve(self) -> Result<serde_json::Value, String> {
        use crate::codegen::Language;
        use crate::model::Model;

        let resolve = || -> Result<_, Box<dyn std::error::Error>> {
            Ok(match self {
                Self::Model(table) => {
                    let model = Model::deserialize(table)?;
                    model.validate()?;
                    serde_json::to_value(model)?
                }
                Self::Language(table) => {
                    serde_json::to_value(Language::deserialize(table)?.checked()?)?
                }
                Self::BuiltIn(name) => serde_json::to_value(Language::find(name, &[])?)?,
            })
        };
        resolve().map_err(|error| error.to_string())
    }

    /// The table as it is. This build can ask no model, but it can read the rest of the file.
    #[cfg(not(feature = "codegen"))]
    pub fn resolve(self) -> Result<serde_json::Value, String> {
        Ok(match self {
            Self::Model(table) | Self::Language(table) => table.clone().into(),
            Self::BuiltIn(name) => serde_json::json!({ "name": name }),
        })
    }
}

/// Starts a model that is given each input in a prompt.
#[cfg(feature = "codegen")]
pub(crate) fn prompted(request: &DriverRequest<'_>) -> Result<Box<dyn Driver>, crate::TaskError> {
    crate::registry::parse_options::<crate::model::Prompted>(request.settings)?.start(request)
}

#[cfg(not(feature = "codegen"))]
pub(crate) fn prompted(_: &DriverRequest<'_>) -> Result<Box<dyn Driver>, crate::TaskError> {
    Err(crate::TaskError::input(
        "cannot ask a model",
        "build bench with the feature `codegen`",
    ))
}
