//! Nothing private is published, and no loss disappears.

mod credentials;
mod losses;
#[cfg(all(
    feature = "codegen",
    feature = "repair",
    feature = "speech",
    feature = "vision"
))]
mod planted;
mod replay;

use crate::support::{BENCH, Project, Ran};

/// Runs `bench` with more variables.
fn bench_with(project: &Project, arguments: &[&str], env: &[(&str, &str)]) -> Ran {
    let mut command = project.command(BENCH, arguments);
    command.envs(env.iter().copied()).output().unwrap().into()
}

/// The text of every file at or below `path`.
fn texts(project: &Project, path: &str) -> String {
    match std::fs::read_dir(project.path(path)) {
        Ok(entries) => {
            let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
            names
                .map(|name| texts(project, &format!("{path}/{name}")))
                .collect()
        }
        Err(_) => {
            String::from_utf8_lossy(&std::fs::read(project.path(path)).unwrap_or_default()).into()
        }
    }
}

/// The text of the ledger and its evidence.
fn stored(project: &Project) -> String {
    texts(project, "ledger.jsonl") + &texts(project, "evidence")
}
