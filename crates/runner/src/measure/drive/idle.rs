//! The time of a start that does nothing, which shows whether a race is mostly of starts.

use benchclaim_exec::{Executor, Job};
use benchclaim_types::Nanos;

use crate::base::RunError;
use crate::site::Program;

/// Interpreters, each with the arguments that have it do nothing.
const INTERPRETERS: [(&str, [&str; 2]); 7] = [
    ("node", ["-e", "0"]),
    ("perl", ["-e", "0"]),
    ("php", ["-r", "0;"]),
    ("pypy", ["-c", "0"]),
    ("python", ["-c", "0"]),
    ("Rscript", ["-e", "0"]),
    ("ruby", ["-e", "0"]),
];
/// This stands in for any other program.
const ANY_PROCESS: &str = "/usr/bin/true";
const TRIES: usize = 3;

/// An idle start of `program` if that is an interpreter, and else of any process.
pub(super) fn job(program: &Program<'_>) -> Job {
    let name = program
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mut job = program.job(&|_| None);
    job.argv = match INTERPRETERS.iter().find(|(own, _)| *own == name) {
        Some((_, [flag, code])) => vec![program.path.clone().into(), flag.into(), code.into()],
        None => vec![ANY_PROCESS.into()],
    };
    job
}

/// The best time of a few runs of an idle `job`.
pub(crate) fn time_idle(job: &Job, executor: &mut dyn Executor) -> Result<Option<Nanos>, RunError> {
    let mut times = Vec::new();
    for _ in 0..TRIES {
        let seen = executor.run(job)?;
        times.extend(seen.end.is_success().then_some(seen.wall));
    }
    Ok(times.into_iter().min())
}
