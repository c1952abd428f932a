//! Ledger files as editors, shells and accidents leave them.

use benchclaim_ledger::{Kind, Ledger, LedgerError, Line, MAX_LINE_BYTES, Problem};
use serde_json::Map;

use crate::{Scratch, chain, ids, text_of};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn every_way_of_saving_a_ledger_reads_and_appends_alike() {
    let lines = chain(["é", "b", "c"]);
    let text = text_of(&lines);
    let pretty: String = lines
        .iter()
        .map(|line| format!("{:#}\n", line.to_value()))
        .collect();
    let variants: [(&str, Vec<u8>); 8] = [
        ("BOM", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        (
            "blank lines",
            format!("\n{}", text.replace('\n', " \n\t\n")).into(),
        ),
        ("no final line end", text.trim_end().into()),
        ("UTF-16", utf16(&text.replace('\n', "\r\n"))),
        ("pretty", pretty.replace('\n', "\r\n").into()),
        ("repeated", text.repeat(2).into()),
    ];
    for (name, bytes) in variants {
        let scratch = Scratch::holding(bytes);
        assert_eq!(
            scratch.ledger.find(&lines[1].id().short()).unwrap(),
            lines[1],
            "{name}"
        );
        let added = scratch.add("d");
        assert_eq!(added.parents(), [lines[2].id()], "{name}");
        let checked = scratch.check();
        assert_eq!(checked.problems, [], "{name}");
        assert_eq!(
            checked.ids,
            [ids(&lines), vec![added.id()]].concat(),
            "{name}"
        );
    }
}

#[test]
fn utf16_with_no_mark_is_neither_read_nor_appended_to() {
    let bytes = &utf16(&text_of(&chain([1, 2])))[2..];
    let scratch = Scratch::holding(bytes);
    let read = scratch.ledger.find("abcdef").unwrap_err();
    let appended = scratch.ledger.append(Kind::Claim, Map::new()).unwrap_err();
    for error in [read, appended] {
        assert!(error.to_string().contains("save it as UTF-8"), "{error}");
    }
    assert_eq!(scratch.bytes(), bytes);
}

#[test]
fn damaged_utf16_is_not_appended_to() {
    let mut bytes = utf16(&text_of(&chain([1, 2])));
    bytes.pop();
    let scratch = Scratch::holding(&bytes);
    let error = scratch.ledger.append(Kind::Claim, Map::new()).unwrap_err();
    assert!(error.to_string().contains("save it as UTF-8"), "{error}");
    assert_eq!(scratch.bytes(), bytes);
}

#[test]
fn one_unreadable_line_among_293_is_named_and_the_rest_are_read() {
    let lines = chain(0..292);
    let text = format!(
        "{}{{\"notes\": [oops]}}\n{}",
        text_of(&lines[..99]),
        text_of(&lines[99..])
    );
    let contents = Scratch::holding(text).ledger.read().unwrap();
    assert_eq!(contents.lines.len(), 292);
    assert!(matches!(
        contents.problems[..],
        [Problem::Unreadable { number: 100, .. }]
    ));
    assert_eq!(contents.lines[99], (101, lines[99].clone()));
}

#[test]
fn an_overlong_line_is_named_and_the_next_is_read() {
    let text = format!(
        "{}\n{}",
        "x".repeat(MAX_LINE_BYTES + 9),
        text_of(&chain([1]))
    );
    let checked = Scratch::holding(text).check();
    assert_eq!(checked.lines, 1);
    assert!(
        checked.problems[0]
            .to_string()
            .contains("line 1 is unreadable (longer than 32 MiB)")
    );
}

#[test]
fn a_missing_file_is_empty_and_reading_does_not_make_it() {
    let folder = tempfile::tempdir().unwrap();
    let ledger = Ledger::at(folder.path().join("new/ledger.jsonl"));
    assert!(ledger.read().unwrap().lines.is_empty());
    assert!(ledger.sift(&["/kind"], |_| Some(())).unwrap().is_empty());
    assert!(ledger.repair().unwrap().is_none());
    assert!(!ledger.path().parent().unwrap().exists());
    let line = ledger.append(Kind::Claim, Map::new()).unwrap();
    assert_eq!(ledger.heads().unwrap(), [line.id()]);
}

#[test]
fn a_line_is_found_by_any_prefix_that_is_unique() {
    let lines = chain(0..40);
    let scratch = Scratch::of(&lines);
    let id = lines[7].id();
    for prefix in [
        id.to_string(),
        id.short(),
        id.short().to_uppercase(),
        format!("sha256:{}", id.short()),
    ] {
        assert_eq!(scratch.ledger.find(&prefix).unwrap().id(), id);
    }
    let shared = |line: &&Line| {
        lines
            .iter()
            .filter(|l| l.id().short()[..1] == line.id().short()[..1])
            .count()
            > 1
    };
    let shared = lines.iter().find(shared).unwrap().id().short();
    assert!(matches!(
        scratch.ledger.find(&shared[..1]),
        Err(LedgerError::Ambiguous { .. })
    ));
    assert!(matches!(
        scratch.ledger.find("0000000000"),
        Err(LedgerError::NotFound { .. })
    ));
    assert!(matches!(
        scratch.ledger.find(""),
        Err(LedgerError::BadPrefix { .. })
    ));
    assert!(matches!(
        scratch.ledger.find("é"),
        Err(LedgerError::BadPrefix { .. })
    ));
}

#[test]
fn finding_an_altered_line_is_an_integrity_error() {
    let lines = chain(["fail"]);
    let scratch = Scratch::holding(text_of(&lines).replace("fail", "pass"));
    assert!(
        scratch
            .ledger
            .find(&lines[0].id().short())
            .unwrap_err()
            .is_integrity()
    );
}
