//! What the traced pass finds, and what follows from it for a claim, a release and a pull request.

mod baseline;
mod conduct;
mod pins;

use crate::support::{BUDGETS, Project, shell_tool};

/// A committed project whose engine runs `script`, and holds by budgets alone. `files` are written first.
fn project(script: &str, files: &[(&str, &str)]) -> Project {
    let engine = shell_tool("engine", "ours", script);
    let project =
        Project::with_corpus(2, &format!("{engine}{BUDGETS}[release]\nrequire = ['c']\n"));
    files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    project.commit("first");
    project
}

fn configure(project: &Project, from: &str, to: &str) {
    let config = project.read("bench.toml");
    assert!(config.contains(from), "{config}");
    project.write("bench.toml", config.replacen(from, to, 1));
}

const ONCE: [&str; 2] = ["--rounds", "1"];
