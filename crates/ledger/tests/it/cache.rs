//! The caches change no answer.

use std::fs;
use std::path::PathBuf;

use benchclaim_ledger::Line;
use serde_json::{Value, json};

use crate::{Scratch, chain, text_of};

const POINTERS: [&str; 6] = [
    "/note/n",
    "/note/a~1b/1",
    "/note/a~1b",
    "/absent/x",
    "/kind/0",
    "/note/n",
];

/// Enough to be worth a cache.
fn many() -> Vec<Line> {
    chain((0..100).map(|n| json!({ "n": n, "a/b": [0.5, "x\ty\n"], "pad": "p".repeat(700) })))
}

fn cache_files(scratch: &Scratch) -> Vec<PathBuf> {
    let folder = scratch.ledger.state_dir().join("cache/ledger.jsonl");
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

fn assert_agrees_with_a_full_read(scratch: &Scratch) {
    let lines = scratch.ledger.read().unwrap().lines;
    let row = |(_, line): &(usize, Line)| {
        let value = |pointer| line.body().pointer(pointer).cloned().unwrap_or(Value::Null);
        (line.id(), POINTERS.map(value).to_vec())
    };
    assert_eq!(
        scratch
            .ledger
            .sift(&POINTERS, |values| Some(values.to_vec()))
            .unwrap(),
        lines.iter().map(row).collect::<Vec<_>>()
    );
    assert_eq!(scratch.ledger.heads().unwrap(), scratch.check().heads);
    let (_, last) = lines.last().unwrap();
    assert_eq!(&scratch.ledger.find(&last.id().short()).unwrap(), last);
}

#[test]
fn answers_follow_our_appends_and_other_programs_changes() {
    let lines = many();
    let scratch = Scratch::of(&lines);
    assert_agrees_with_a_full_read(&scratch);
    assert_eq!(cache_files(&scratch).len(), 2);
    scratch.add(json!({ "n": "new" }));
    assert_agrees_with_a_full_read(&scratch);

    let reversed: Vec<Line> = lines.iter().rev().cloned().collect();
    for text in [
        text_of(&lines),
        text_of(&lines).replace(r#""n":50"#, r#""n":51"#),
        text_of(&reversed),
        lines
            .iter()
            .map(|line| format!("\u{feff}{:#}\r\n", line.to_value()))
            .collect(),
        text_of(&lines[..95]) + "\n\n{\"body\":{",
    ] {
        fs::write(scratch.ledger.path(), text).unwrap();
        assert_agrees_with_a_full_read(&scratch);
        scratch.add(json!({ "n": "next" }));
        assert_agrees_with_a_full_read(&scratch);
    }
}

#[test]
fn a_damaged_or_deleted_cache_is_rebuilt() {
    let scratch = Scratch::of(&many());
    assert_agrees_with_a_full_read(&scratch);
    for path in cache_files(&scratch) {
        let mut bytes = fs::read(&path).unwrap();
        let near_the_end = bytes.len() - 40;
        bytes[near_the_end] ^= 1;
        fs::write(path, bytes).unwrap();
    }
    assert_agrees_with_a_full_read(&scratch);
    fs::remove_dir_all(scratch.ledger.state_dir()).unwrap();
    assert_agrees_with_a_full_read(&scratch);
}

#[test]
fn a_state_folder_that_cannot_be_made_is_done_without() {
    let scratch = Scratch::of(&many());
    fs::write(scratch.ledger.state_dir(), "a file is in the way").unwrap();
    scratch.add(json!({ "n": "new" }));
    assert_agrees_with_a_full_read(&scratch);
}
