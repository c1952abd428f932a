//! A line whose id is right and whose figures are odd: judged again, shown and reported.
#![no_main]

#[path = "../../../crates/cli/tests/cli/limits/odd.rs"]
mod odd;

use std::path::Path;
use std::sync::LazyLock;

use benchclaim_claim::{Filter, History};
use benchclaim_ledger::{Ledger, Line};
use benchclaim_report::{PageOptions, Report};

static SAMPLES: LazyLock<Vec<Line>> =
    LazyLock::new(|| odd::samples(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")));

fn report(line: Line) {
    let ids = [line.id()];
    let history = History::read(&Ledger::at("no-ledger.jsonl"), &[line]).unwrap();
    let report = Report::new(&history, &Filter::default(), &ids);
    let options = PageOptions {
        title: String::new(),
        plots: 1,
        ..PageOptions::default()
    };
    let json: String = report.json().map(Result::unwrap).collect();
    serde_json::from_str::<serde_json::Value>(&json).unwrap();
    let pieces = report.html(&options).unwrap().chain(report.csv());
    let whole = [report.markdown(), report.junit(), Ok(report.badge())];
    assert!(pieces.chain(whole).all(|piece| piece.is_ok()));
}

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let used = &choices[..choices.len().min(odd::ENOUGH)];
    if let Some(line) = odd::checked_line(&SAMPLES, used) {
        report(line);
    }
});
