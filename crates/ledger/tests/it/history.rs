//! Ancestry, checkpoints, merges and imports.

use std::collections::HashSet;

use benchclaim_ledger::{
    Checkpoint, CheckpointError, Foreign, Id, Kind, LedgerError, Line, Loss, Problem,
};
use benchclaim_types::Rng;
use serde_json::{Map, json};

use crate::{Scratch, chain, fields, ids, text_of};

/// Lines that each follow up to three earlier ones.
fn tangle(rng: &mut Rng, count: usize) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for n in 0..count {
        let parents: Vec<Id> = (0..rng.below(4).min(n))
            .map(|_| lines[rng.below(n)].id())
            .collect();
        lines.push(Line::seal(Kind::Claim, &parents, fields(json!({ "n": n }))).unwrap());
    }
    lines
}

#[test]
fn the_order_is_the_earliest_line_in_the_file_whose_parents_have_come() {
    let mut rng = Rng::new(1);
    for count in 0..25 {
        let mut lines = tangle(&mut rng, count);
        rng.shuffle(&mut lines);
        let mut expected: Vec<Id> = Vec::new();
        while let Some(next) = lines.iter().find(|line| {
            !expected.contains(&line.id()) && line.parents().iter().all(|id| expected.contains(id))
        }) {
            expected.push(next.id());
        }
        let checked = Scratch::holding(text_of(&lines).repeat(2)).check();
        assert_eq!((checked.ids, checked.problems), (expected, vec![]));
    }
}

#[test]
fn the_removal_of_any_one_line_is_caught() {
    let lines = tangle(&mut Rng::new(2), 20);
    let whole = Scratch::of(&lines).check();
    let sealed = Checkpoint::seal(&whole, Map::new()).unwrap().to_string();
    let (checkpoint, _) = Checkpoint::parse(&sealed).unwrap();
    assert_eq!(checkpoint.losses(&whole), []);
    for at in 0..lines.len() {
        let mut rest = lines.clone();
        let id = rest.remove(at).id();
        let now = Scratch::of(&rest).check();
        assert_eq!(Checkpoint::of_all(&whole).losses(&now), [Loss::Line { id }]);
        if whole.heads.contains(&id) {
            assert_eq!(checkpoint.losses(&now), [Loss::Line { id }]);
        } else {
            assert!(
                matches!(now.problems[..], [Problem::MissingParent { parent, .. }] if parent == id)
            );
        }
    }
}

#[test]
fn an_ordinary_line_is_no_checkpoint() {
    let parsed = Checkpoint::parse(&chain([1])[0].to_string());
    assert!(matches!(parsed, Err(CheckpointError::WrongKind)));
}

#[test]
fn an_altered_line_is_one_problem_not_two() {
    let scratch = Scratch::holding(text_of(&chain(["fail", "b"])).replace("fail", "pass"));
    assert!(matches!(
        scratch.check().problems[..],
        [Problem::Altered { number: 1, .. }]
    ));
}

#[test]
fn a_merge_is_the_union_of_lines_signatures_and_evidence() {
    let (mut mine, mut yours) = (chain(["base", "mine"]), chain(["base", "yours"]));
    mine[0].add_sigs(&["a".into()]);
    yours[0].add_sigs(&["b".into()]);
    let (ours, theirs) = (Scratch::of(&mine), Scratch::of(&yours));
    let blob = theirs.ledger.evidence().put(b"tallies").unwrap();
    let with_evidence = theirs.add(json!([{ "file": blob }]));

    let merged = ours
        .ledger
        .merge(std::slice::from_ref(&theirs.ledger))
        .unwrap();
    assert_eq!(
        (merged.lines, merged.added),
        (4, vec![yours[1].id(), with_evidence.id()])
    );
    assert_eq!(
        ours.ledger.find(&mine[0].id().short()).unwrap().sigs(),
        ["a", "b"]
    );
    assert_eq!(ours.ledger.evidence().get(&blob).unwrap(), b"tallies");
    let heads: HashSet<Id> = ours.add("next").parents().iter().copied().collect();
    assert_eq!(heads, HashSet::from([mine[1].id(), with_evidence.id()]));
}

#[test]
fn a_merge_takes_out_conflict_markers_and_keeps_damaged_lines() {
    let (mine, yours) = (chain(["base", "mine"]), chain(["base", "yours"]));
    let (base, a, b) = (&mine[0], &mine[1], &yours[1]);
    let scratch = Scratch::holding(format!(
        "{base}\r\n<<<<<<< HEAD\r\n{a}\r\n||||||| base\r\n=======\r\n{b}\r\n{{\"bo\r\n>>>>>>> other\r\n"
    ));
    assert_eq!(
        scratch.check().problems[0],
        Problem::ConflictMarker { number: 2 }
    );
    let merged = scratch.ledger.merge(&[]).unwrap();
    assert_eq!((merged.markers, merged.damaged.len()), (4, 1));
    assert_eq!(
        scratch.bytes(),
        format!("{base}\n{a}\n{b}\n{{\"bo\n").as_bytes()
    );
}

#[test]
fn a_file_that_is_no_ledger_is_not_merged() {
    let lines = chain([1]);
    let (ours, other) = (Scratch::of(&lines), Scratch::holding("{\"schema\":2}\n"));
    assert!(matches!(
        ours.ledger.merge(&[other.ledger]),
        Err(LedgerError::NotALedger { .. })
    ));
    assert_eq!(ours.bytes(), text_of(&lines).as_bytes());
}

#[test]
fn an_import_needs_none_of_its_ancestors_and_is_made_once() {
    let (mine, foreign) = (chain(["mine"]), chain(["x", "y"]).remove(1));
    let scratch = Scratch::of(&mine);
    let twice = || vec![Foreign::line(&foreign); 2];
    let imported = scratch.ledger.import(twice(), None).unwrap();
    assert_eq!(imported[0].parents(), ids(&mine));
    assert_eq!(imported[0].wrapped(), Some(Ok(foreign.clone())));
    assert_eq!(scratch.ledger.import(twice(), None).unwrap(), []);
    let checked = scratch.check();
    assert_eq!((checked.lines, checked.problems), (2, vec![]));
}

#[test]
fn a_fresh_wrapper_does_not_hide_an_edit_of_what_it_wraps() {
    let mut edited = chain(["fail"])[0].to_value();
    edited["body"]["note"] = json!("pass");
    let wrapper = Line::seal(
        Kind::Import,
        &[],
        fields(json!({ "from": "bench", "line": edited })),
    );
    let problems = Scratch::of(&[wrapper.unwrap()]).check().problems;
    assert!(matches!(
        problems[..],
        [Problem::BadImport { number: 1, .. }]
    ));
}
