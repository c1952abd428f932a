//! A tool of this task: a model that writes a language.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use benchclaim_models::{Model, Replies};
use benchclaim_scoring::{
    Answers, ModelRequest, Parts, Question, Respondent, ScoreError, TaskError,
};
use benchclaim_types::Nanos;
use serde::Deserialize;

use super::confine::Unrunnable;
use super::grader::Grader;
use super::language::Language;
use super::problem::Problem;
use super::sample::{Sample, Solver};

/// All that decides a tool's answers. A plan records it whole, as the tool's settings.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tool {
    /// Who is asked.
    pub model: Model,
    /// What it writes.
    pub language: Language,
    /// How many replies it may give to one problem. After a failure it is shown its error.
    pub attempts: NonZeroU32,
}

pub(super) struct Started<'a> {
    solver: Solver,
    /// A replay measures no time, so its samples keep these, by clip and round.
    run_times: BTreeMap<(String, u32), Nanos>,
    problems: &'a BTreeMap<String, Problem>,
}

impl Tool {
    pub(super) fn start<'a>(
        self,
        request: &ModelRequest<'_>,
        problems: &'a BTreeMap<String, Problem>,
        files: &[PathBuf],
    ) -> Result<Started<'a>, TaskError> {
        let (model, attempts) = (self.model, self.attempts.get());
        let bad = |error: &dyn std::fmt::Display| TaskError::input("the plan", error);
        model.validate().map_err(|error| bad(&error))?;
        let language = self.language.checked().map_err(|error| bad(&error))?;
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
        let all = Vec::from_iter(problems.values());
        let grader = Grader::new(language, request.project, &all, files)?;
        let mut run_times = BTreeMap::new();
        let replies = match request.answers {
            Answers::Asked(journal) => Replies::resume(model, journal, request.clients)?,
            Answers::Kept(kept) => {
                let samples = kept.iter().filter_map(|answer| {
                    let sample: Sample = serde_json::from_str(&answer.output).ok()?;
                    run_times.insert((answer.clip.clone(), answer.round), sample.grade.run_ns);
                    Some(sample)
                });
                let turns = samples.flat_map(|sample| sample.turns);
                Replies::recorded(model, turns.map(|turn| (turn.request, turn.reply)))
            }
        };
        Ok(Started {
            run_times,
            solver: Solver {
                replies,
                grader,
                attempts,
            },
            problems,
        })
    }
}

impl Respondent for Started<'_> {
    fn width(&self) -> usize {
        self.solver.replies.model.concurrency as usize
    }

    fn answer(&self, question: &Question<'_>) -> Result<(String, Nanos), ScoreError> {
        let id = &question.clip.id;
        let problem = self
            .problems
            .get(id)
            .ok_or_else(|| TaskError::clip(id, "it is not in this run"))?;
        let mut sample = self.solver.solve(problem, question.round)?;
        if let Some(kept) = self.run_times.get(&(id.clone(), question.round)) {
            sample.grade.run_ns = *kept;
        }
        let line = serde_json::to_string(&sample).map_err(|error| TaskError::clip(id, error))?;
        Ok((line, sample.duration_ns))
    }

    fn parts(&self) -> Parts {
        let toolchain = &self.solver.grader.toolchain;
        Parts {
            version: toolchain.version.clone(),
            programs: Vec::from_iter(toolchain.programs.clone()),
            resumed: self.solver.replies.resumed(),
        }
    }

    fn finish(&self) {
        self.solver.replies.forget();
    }
}
