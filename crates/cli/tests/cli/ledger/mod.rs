//! `bench ledger`, and `verify` against what is known from outside the file.

mod format_1;
mod git;
mod import;
mod rule_2;
mod signing;
mod upkeep;

use benchclaim_ledger::{Id, Kind, Ledger};
use benchclaim_types::Digest;
use serde_json::{Map, Value};

use crate::support::{Project, repository, shell_tool};

/// The path of a file in the fixture of format 1.
fn fixture(name: &str) -> String {
    let path = repository("crates/cli/tests/fixtures/format-1").join(name);
    path.to_str().unwrap().to_owned()
}

fn fixture_lines() -> Vec<Value> {
    let text = std::fs::read_to_string(fixture("ledger.jsonl")).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Appends a line that needs no run, and returns its id.
fn append(project: &Project, note: &str) -> String {
    let fields = Map::from_iter([("target".into(), Id(Digest::of(note)).to_string().into())]);
    Ledger::at(project.path("ledger.jsonl"))
        .append(Kind::Attest, fields)
        .unwrap()
        .id()
        .to_string()
}

/// A project whose claim is undecided, and quick.
fn claimable() -> Project {
    Project::with_corpus(1, &shell_tool("engine", "ours", r#"cat "$1""#))
}

/// Makes a claim, and returns its id.
fn claim(project: &Project, more: &[&str]) -> String {
    let line = project
        .claim(&[&["--rounds", "1"], more].concat())
        .exits(3)
        .json();
    line["id"].as_str().unwrap().to_owned()
}

fn without_line(text: &str, at: usize) -> String {
    let kept = text.lines().enumerate().filter(|(index, _)| *index != at);
    kept.map(|(_, line)| format!("{line}\n")).collect()
}
