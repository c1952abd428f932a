//! A tool's own `check_command`, which prints what is compared in place of its output.

use benchclaim_exec::Job;

use super::{Ran, Treatment};
use crate::site::Program;

/// A check follows every run, and sees the output where the tool left it. So it can run a program that
/// was built, or ask an environment what it holds, though their bytes are never twice the same.
pub(super) struct Check<'a>(pub(super) Program<'a>);

impl Treatment for Check<'_> {
    fn after_run(&self, ran: &Ran<'_>) -> Option<Job> {
        let Self(program) = self;
        if ran.tool.name != program.spec.name {
            return None;
        }
        let mut job = program.job(&|word| match word {
            "input" | "output" => Some(ran.output.into()),
            _ => ran.fields.get(word).map(Into::into),
        });
        let is_named = program.takes("{input}") || program.takes("{output}");
        job.stdin = (!is_named && ran.output.is_file()).then(|| ran.output.to_owned());
        job.cwd = ran.cwd.to_owned();
        Some(job)
    }
}
