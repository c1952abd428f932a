//! A history that comes from the cache is the one that reading every line gives.
#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

use std::fs;

use benchclaim_claim::{History, Status, retract};
use benchclaim_ledger::{Kind, Ledger};

fn assert_recalled(ledger: &Ledger) -> History {
    let told = |history: &History| format!("{:#?}", (history.entries(), history.problems()));
    let read = History::read(ledger, &[]).unwrap();
    for _ in ["making notes", "from the notes"] {
        assert_eq!(told(&History::recall(ledger).unwrap()), told(&read));
    }
    read
}

#[test]
fn it_follows_appends_forgeries_and_edits() {
    let folder = tempfile::tempdir().unwrap();
    let ledger = Ledger::at(folder.path().join("ledger.jsonl"));
    let stored = fs::read_to_string("../cli/tests/fixtures/format-1/ledger.jsonl").unwrap();
    fs::write(ledger.path(), &stored).unwrap();
    let held = ledger.find("f973414f").unwrap();
    let mut fields = held.body().as_object().unwrap().clone();
    let again = |_| ledger.append(Kind::Claim, fields.clone()).unwrap();
    let copies: Vec<_> = (0..12).map(again).collect();
    assert_eq!(assert_recalled(&ledger).problems(), [""; 0]);
    assert!(
        ledger
            .state_dir()
            .join("cache/ledger.jsonl/history")
            .exists()
    );

    retract(&ledger, &copies[3], "a mistake", None).unwrap();
    fields["verdict"]["outcome"] = "fail".into();
    let forged = ledger.append(Kind::Claim, fields).unwrap();
    let history = assert_recalled(&ledger);
    let status = |id| history.get(id).unwrap().run().unwrap().status();
    assert_eq!(status(copies[3].id()), Status::Retracted);
    assert_eq!(status(forged.id()), Status::Unverified);

    let whole = fs::read_to_string(ledger.path()).unwrap();
    for (was, now) in [(r#""wins":9"#, r#""wins":8"#), ("eOF/qlwu", "eOF/qlwv")] {
        fs::write(ledger.path(), whole.replacen(was, now, 1)).unwrap();
        assert_eq!(assert_recalled(&ledger).problems().len(), 2, "{now}");
    }
}
