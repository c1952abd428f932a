//! The views of runs that are made now, less their times, memory and ids.

use super::Screen;
use crate::support::{BUDGETS, Project, shell_tool};

/// What differs from run to run. Columns are as wide as their figures, so padding goes too.
const MEASURED: [(&str, &str); 4] = [
    (r"[\d.]+ (ns|µs|ms|s)\b", "[time]"),
    (r"[\d.]+ (KiB|MiB)", "[memory]"),
    (r"\b[0-9a-f]{12}([0-9a-f]{52})?\b", "[id]"),
    (r"(\S)  +", "$1  "),
];

#[test]
fn a_claim_and_the_release_that_needs_it() {
    let engine = shell_tool("engine", "ours", r#"cat "$1""#);
    let config = format!("{engine}{BUDGETS}[release]\nrequire = ['c']\n");
    let mut screen = Screen::of(Project::with_corpus(2, &config));
    screen.project.commit("release");
    screen
        .run("gate")
        .run("gate --json")
        .shows("gate_blocked", &[]);
    screen
        .run("claim --corpus corpora/c.toml --rounds 1")
        .shows("claim", &MEASURED);
    screen
        .run("gate")
        .run("gate --json")
        .shows("gate_met", &MEASURED);
}

#[test]
fn sweep() {
    let engine = shell_tool("engine", "cut", r#"head -c {width} "$1""#);
    Screen::of(Project::with_corpus(2, &format!("{engine}{BUDGETS}")))
        .run("sweep --corpus corpora/c.toml --rounds 1 --parameter width --values 2,50")
        .shows(
            "sweep",
            &[&MEASURED[..], &[(r"width\^.*", "width^[fit]")]].concat(),
        );
}
