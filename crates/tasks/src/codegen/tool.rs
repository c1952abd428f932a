//! A tool of this task: a model that writes a language.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use benchclaim_corpus::Clip;
use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

use super::confine::Unrunnable;
use super::grade::Grader;
use super::language::Language;
use super::problem::Problem;
use super::replies::Replies;
use super::sample::{Sample, Solver, Unanswered};
use crate::model::{Client, Model};
use crate::{Answers, Driver, DriverRequest, Flaw, Parts, ScoreError, TaskError};

/// All that decides a tool's answers. A plan records it whole, as the tool's settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// Who is asked.
    pub model: Model,
    /// What it writes.
    pub language: Language,
    /// How many replies it may give to one problem. After a failure it is shown its error.
    pub attempts: NonZeroU32,
}

pub(super) struct Started<'a> {
    solver: Solver,
    problems: &'a BTreeMap<String, Problem>,
}

impl Tool {
    /// The files of the project that its language needs.
    pub fn files(&self) -> &[String] {
        &self.language.files
    }

    pub(super) fn start<'a>(
        self,
        request: &DriverRequest<'_>,
        problems: &'a BTreeMap<String, Problem>,
        files: &[PathBuf],
    ) -> Result<Started<'a>, TaskError> {
        let Self {
            model,
            language,
            attempts,
        } = self;
        let bad = |error: &dyn std::fmt::Display| TaskError::input("cannot ask", error);
        model.validate().map_err(|error| bad(&error))?;
        let language =
            Language::find(&language.name.clone(), &[language]).map_err(|error| bad(&error))?;
        for problem in problems.values() {
            let name = &language.name;
            let excluded = || {
                let remedy = format!(
                    "choose others with --problem, or import with `--option language={name}`"
                );
                (!problem.allows(name))
                    .then(|| format!("its `languages` leave out {name}; {remedy}"))
            };
            if let Some(why) = excluded().or_else(|| language.cannot_test(problem)) {
                return Err(Unrunnable::Problem(problem.id.clone(), why).into());
            }
        }
        let grader = Grader::new(
            language,
            request.project,
            &problems.values().collect::<Vec<_>>(),
            files,
        )?;
        let (client, replies) = match request.answers {
            Answers::Asked(journal) => {
                let client = Client::new(model.clone()).map_err(|error| bad(&error))?;
                (
                    Some(client),
                    Replies::resume(journal).map_err(TaskError::reading(journal))?,
                )
            }
            Answers::Kept(outputs) => {
                let samples = outputs
                    .iter()
                    .filter_map(|output| serde_json::from_slice::<Sample>(output).ok());
                (None, Replies::recorded(samples))
            }
        };
        Ok(Started {
            solver: Solver {
                model,
                client,
                grader,
                attempts: attempts.get(),
                replies,
            },
            problems,
        })
    }
}

impl Driver for Started<'_> {
    fn width(&self) -> usize {
        self.solver.model.concurrency as usize
    }

    fn answer(&self, clip: &Clip, round: u32) -> Result<(Vec<u8>, Nanos), ScoreError> {
        let problem = self
            .problems
            .get(&clip.id)
            .ok_or_else(|| TaskError::clip(&clip.id, "it is not in this run"))?;
        match self.solver.solve(problem, round) {
            Ok(sample) => {
                let line = serde_json::to_vec(&sample)
                    .map_err(|error| TaskError::clip(&clip.id, error))?;
                Ok((line, sample.duration_ns))
            }
            Err(Unanswered::Machine(error)) if !matches!(error, Unrunnable::Interrupted) => {
                Err(TaskError::from(error).into())
            }
            Err(unanswered) => Err(Flaw::unchecked(unanswered.to_string()).into()),
        }
    }

    fn parts(&self) -> Parts {
        let Solver {
            grader,
            replies,
            client,
            ..
        } = &self.solver;
        Parts {
            version: grader.toolchain.version.clone(),
            programs: grader
                .toolchain
                .programs()
                .map(|(name, path)| (name.clone(), path.clone()))
                .collect(),
            resumed: if client.is_some() { replies.len() } else { 0 },
        }
    }

    fn finish(&self) -> Result<(), TaskError> {
        Ok(self.solver.replies.forget().map_err(Unrunnable::Scratch)?)
    }
}
