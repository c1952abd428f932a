//! `bench race`, and the keys of `bench.toml` that it stands for.

mod functions;
mod habits;
mod outputs;
mod saving;
mod servers;
mod trees;

use crate::support::{BENCH, Project, Ran};

/// Runs `bench` with `arguments`, parted as a shell would, and joins the lines that the view has wrapped.
#[track_caller]
fn typed(project: &Project, arguments: &str) -> Ran {
    let mut command = project.command(BENCH, &[]);
    command
        .args(shlex::split(arguments).unwrap())
        .env("OF_THE_USER", "secret value");
    let mut ran = Ran::from(command.output().unwrap());
    if arguments.starts_with("race") && !arguments.contains("--json") {
        let is_wide = |line: &&str| line.chars().count() > 80;
        assert_eq!(ran.stdout.lines().find(is_wide), None);
        ran.stdout = benchclaim_types::text::single_spaced(&ran.stdout);
    }
    ran
}

/// A race of two rounds.
#[track_caller]
fn race(project: &Project, arguments: &str) -> Ran {
    typed(project, &format!("race -r 2 {arguments}"))
}

/// A project with a folder `src` of two files.
fn with_tree() -> Project {
    let project = Project::new();
    project.write("src/a.txt", "pear\napple\n");
    project.write("src/deep/b.txt", "fig\n");
    project
}
