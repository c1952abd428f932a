//! The evidence store and the journals.

use std::fs;
use std::io::Write;

use benchclaim_ledger::{BlobRef, Ledger, StoreError};
use serde_json::json;

use crate::Scratch;

#[test]
fn a_missing_file_is_told_from_a_corrupt_one_and_a_put_mends_it() {
    let scratch = Scratch::holding("");
    let (store, blob) = (scratch.ledger.evidence(), BlobRef::of(b"abc"));
    assert!(matches!(store.get(&blob), Err(StoreError::Missing { .. })));
    assert_eq!(store.put(b"abc").unwrap(), blob);
    for damage in ["abd", "ab", ""] {
        fs::write(store.path(&blob.sha256), damage).unwrap();
        assert!(matches!(store.get(&blob), Err(StoreError::Corrupt { .. })));
        store.put(b"abc").unwrap();
        assert_eq!(store.get(&blob).unwrap(), b"abc");
    }
}

#[test]
fn outputs_are_hidden_from_git_and_a_file_is_stored_like_its_bytes() {
    let scratch = Scratch::holding("bytes");
    let blob = scratch
        .ledger
        .outputs()
        .put_file(scratch.ledger.path())
        .unwrap();
    assert_eq!(blob, BlobRef::of(b"bytes"));
    assert_eq!(scratch.ledger.outputs().get(&blob).unwrap(), b"bytes");
    assert_eq!(
        fs::read(scratch.ledger.state_dir().join(".gitignore")).unwrap(),
        b"*\n"
    );
}

#[test]
fn a_journal_is_abandoned_only_when_its_run_is_gone_and_to_one_finder() {
    let scratch = Scratch::holding("");
    let abandoned = || scratch.ledger.abandoned_journals().unwrap();
    let journal = scratch.ledger.begin_journal().unwrap();
    journal.note(&json!({ "round": 1 })).unwrap();
    let name = journal.name().to_owned();
    assert!(abandoned().is_empty());

    drop(journal);
    let neighbour = Ledger::at(scratch.folder.path().join("other.jsonl"));
    assert!(neighbour.abandoned_journals().unwrap().is_empty());
    let found = abandoned().remove(0);
    assert!(abandoned().is_empty());
    assert_eq!(
        (found.name(), found.entries().unwrap()),
        (&*name, vec![json!({ "round": 1 })])
    );

    found.finish().unwrap();
    assert!(abandoned().is_empty());
}

#[test]
fn a_torn_journal_entry_is_dropped() {
    let scratch = Scratch::holding("");
    let journal = scratch.ledger.begin_journal().unwrap();
    journal.note(&json!([1])).unwrap();
    let path = scratch
        .ledger
        .state_dir()
        .join(format!("journals/ledger.jsonl/{}.journal", journal.name()));
    drop(journal);
    fs::OpenOptions::new()
        .append(true)
        .open(path)
        .unwrap()
        .write_all(b"\n[2")
        .unwrap();
    let found = scratch.ledger.abandoned_journals().unwrap().remove(0);
    found.note(&json!([3])).unwrap();
    assert_eq!(found.entries().unwrap(), [json!([1]), json!([3])]);
}
