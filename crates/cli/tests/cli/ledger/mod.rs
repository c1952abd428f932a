//! `bench ledger`, and `verify` against what is known from outside the file.

mod git;
mod import;
mod signing;
mod upkeep;

use benchclaim_ledger::{Id, Kind, Ledger};
use benchclaim_types::Digest;
use serde_json::Map;

use crate::support::{Project, shell_tool};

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
