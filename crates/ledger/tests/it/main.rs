//! The ledger, through its public interface.
#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

mod cache;
mod canonical;
mod durability;
mod files;
mod history;
mod lines;
mod located;
mod signatures;
mod stores;

use std::fs;

use benchclaim_ledger::{Checked, Id, Kind, Ledger, Line};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

fn fields(value: Value) -> Map<String, Value> {
    value.as_object().unwrap().clone()
}

/// A ledger in a folder of its own.
struct Scratch {
    folder: TempDir,
    ledger: Ledger,
}

impl Scratch {
    fn holding(bytes: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger::at(folder.path().join("ledger.jsonl"));
        fs::write(ledger.path(), bytes).unwrap();
        Self { folder, ledger }
    }

    fn of(lines: &[Line]) -> Self {
        Self::holding(text_of(lines))
    }

    fn add(&self, note: impl Into<Value>) -> Line {
        self.ledger
            .append(Kind::Claim, fields(json!({ "note": note.into() })))
            .unwrap()
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(self.ledger.path()).unwrap()
    }

    fn check(&self) -> Checked<()> {
        self.ledger.check(|_, _| None).unwrap()
    }
}

/// Lines that each follow the one before.
fn chain(notes: impl IntoIterator<Item = impl Into<Value>>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for note in notes {
        let parents: Vec<Id> = lines.last().map(Line::id).into_iter().collect();
        lines.push(
            Line::seal(
                Kind::Claim,
                &parents,
                fields(json!({ "note": note.into() })),
            )
            .unwrap(),
        );
    }
    lines
}

fn text_of(lines: &[Line]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn ids(lines: &[Line]) -> Vec<Id> {
    lines.iter().map(Line::id).collect()
}
