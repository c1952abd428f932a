//! The caches change no answer.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use benchclaim_ledger::{Id, Kind, Line, Note, NoteTaker};
use serde_json::{Value, json};

use crate::{Scratch, chain, fields, text_of};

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

/// Finds each line's body and signatures, and counts the lines that it had to read.
#[derive(Default)]
struct Copier(AtomicUsize);

impl NoteTaker for Copier {
    const NAME: &'static str = "copies";
    type Found = (String, String);
    type Shared = String;

    fn read(&self, line: &Line) -> Self::Found {
        self.0.fetch_add(1, Relaxed);
        (line.sigs().concat(), line.body_text().into())
    }

    fn note(&self, (sigs, body): Self::Found) -> Option<Note> {
        let (shared, own) = (sigs.into(), body.into());
        Some(Note { shared, own })
    }

    fn shared(&self, shared: &[u8]) -> Option<String> {
        String::from_utf8(shared.into()).ok()
    }

    fn revive(&self, _: Id, sigs: &String, own: &[u8]) -> Option<Self::Found> {
        Some((sigs.clone(), self.shared(own).filter(|it| !it.is_empty())?))
    }
}

/// How many lines are read by a recall, which must find all that a check finds.
fn lines_read(scratch: &Scratch) -> usize {
    let copier = Copier::default();
    let (recalled, _) = scratch.ledger.recall(&copier).unwrap();
    let read = copier.0.load(Relaxed);
    let checked = scratch
        .ledger
        .check(|_, line| Some(copier.read(line)))
        .unwrap();
    assert_eq!(recalled.problems, checked.problems);
    assert_eq!((recalled.ids, recalled.heads), (checked.ids, checked.heads));
    assert_eq!(recalled.found, checked.found);
    read
}

fn assert_agrees_with_a_full_read(scratch: &Scratch) {
    lines_read(scratch);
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
    assert_eq!(cache_files(&scratch).len(), 3);
    scratch.add(json!({ "n": "new" }));
    assert_agrees_with_a_full_read(&scratch);

    let reversed: Vec<Line> = lines.iter().rev().cloned().collect();
    for text in [
        text_of(&lines),
        text_of(&lines).replace(r#""n":50"#, r#""n":51"#),
        text_of(&reversed),
        text_of(&lines[..40]) + &text_of(&lines[41..]),
        text_of(&lines) + &text_of(&lines[10..20]),
        text_of(&lines[..50]) + "<<<<<<< ours\nnonsense\n" + &text_of(&lines[50..]),
        text_of(&lines).replacen(r#""sigs":[]"#, r#""sigs":["forged"]"#, 1),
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

/// Puts a new file in the ledger's place, as git does.
fn pull(scratch: &Scratch, text: String) {
    let new = scratch.folder.path().join("pulled");
    fs::write(&new, text).unwrap();
    fs::rename(new, scratch.ledger.path()).unwrap();
}

#[test]
fn after_a_pull_only_the_new_lines_are_read_wherever_they_lie() {
    let lines = many();
    let scratch = Scratch::of(&lines[..97]);
    assert_eq!([lines_read(&scratch), lines_read(&scratch)], [97, 0]);
    pull(&scratch, text_of(&lines));
    assert_eq!([lines_read(&scratch), lines_read(&scratch)], [3, 0]);

    let theirs = Line::seal(Kind::Claim, &[lines[49].id()], fields(json!({}))).unwrap();
    let merged = format!(
        "{}{theirs}\n{}",
        text_of(&lines[..50]),
        text_of(&lines[50..])
    );
    pull(&scratch, merged);
    assert_eq!(lines_read(&scratch), 1);
    let mut heads = [theirs.id(), lines[99].id()];
    heads.sort();
    assert_eq!(scratch.add("next").parents(), heads);
    assert_eq!(lines_read(&scratch), 1);
    assert_agrees_with_a_full_read(&scratch);
}

#[test]
fn an_old_line_that_a_pull_changed_is_noticed_though_no_line_moved() {
    let lines = many();
    let scratch = Scratch::of(&lines[..97]);
    assert_agrees_with_a_full_read(&scratch);
    pull(&scratch, text_of(&lines).replace(r#""n":50"#, r#""n":51"#));
    assert_eq!(lines_read(&scratch), 3);
    assert_eq!(scratch.check().problems.len(), 1);
    assert!(scratch.ledger.find(&lines[50].id().short()).is_err());
    assert_agrees_with_a_full_read(&scratch);
}

#[cfg(unix)]
#[test]
fn a_cache_that_came_from_elsewhere_is_not_believed() {
    let (theirs, ours) = (Scratch::of(&many()), Scratch::of(&many()));
    lines_read(&theirs);
    let folder = ours.ledger.state_dir().join("cache/ledger.jsonl");
    fs::create_dir_all(&folder).unwrap();
    for path in cache_files(&theirs) {
        fs::copy(&path, folder.join(path.file_name().unwrap())).unwrap();
    }
    assert_eq!(lines_read(&ours), 100);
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
