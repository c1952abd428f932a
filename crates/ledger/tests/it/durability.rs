use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use benchclaim_ledger::{Id, Kind, Ledger, LedgerError, Line, Problem};
use benchclaim_types::Rng;
use serde_json::json;

use crate::{Scratch, chain, fields, ids, text_of};

/// Set in a copy of this program that is to play a writer.
const WRITER: &str = "BENCH_TEST_WRITER_LEDGER";

/// Runs `test` again in a new process, where it sees [`WRITER`].
fn writer(test: &str, ledger: &Ledger, shell_setup: &str) -> Child {
    Command::new("sh")
        .args(["-c", &format!("{shell_setup} exec \"$@\""), "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", &format!("durability::{test}"), "--nocapture"])
        .env(WRITER, ledger.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Has writers append 100 lines between them, killing each at a random moment.
fn append_100_despite_kills(ledger: &Ledger, seed: u64) -> Vec<Id> {
    let (mut rng, mut acknowledged) = (Rng::new(seed), Vec::new());
    while acknowledged.len() < 100 {
        let mut child = writer(
            "eight_writers_killed_at_random_lose_no_acknowledged_line",
            ledger,
            "",
        );
        let said = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let mut said = said.filter_map(|line| line.parse::<Id>().ok());
        let wanted = 1 + rng.below(30);
        let heard: Vec<Id> = said.by_ref().take(wanted).collect();
        assert_eq!(heard.len(), wanted, "a writer failed");
        thread::sleep(Duration::from_micros(rng.below(3000) as u64));
        child.kill().unwrap();
        child.wait().unwrap();
        acknowledged.extend(heard.into_iter().chain(said));
    }
    acknowledged
}

#[test]
#[cfg(unix)]
fn eight_writers_killed_at_random_lose_no_acknowledged_line() {
    if let Some(path) = env::var_os(WRITER) {
        for n in 0..100 {
            let note = json!({ "pid": std::process::id(), "n": n, "pad": "p".repeat(n * 50) });
            println!(
                "\n{}",
                Ledger::at(&path)
                    .append(Kind::Claim, fields(note))
                    .unwrap()
                    .id()
            );
        }
        return;
    }
    let scratch = Scratch::holding("");
    let ledger = &scratch.ledger;
    let acknowledged: Vec<Id> = thread::scope(|scope| {
        let start = |seed| scope.spawn(move || append_100_despite_kills(ledger, seed));
        let writers: Vec<_> = (0..8).map(start).collect();
        // A merge replaces the file, which writers that are waiting for its lock must notice.
        for _ in 0..5 {
            ledger.merge(&[]).unwrap();
            thread::sleep(Duration::from_millis(50));
        }
        writers
            .into_iter()
            .flat_map(|writer| writer.join().unwrap())
            .collect()
    });
    let checked = scratch.check();
    let present: HashSet<&Id> = checked.ids.iter().collect();
    assert!(acknowledged.len() >= 800 && acknowledged.iter().all(|id| present.contains(id)));
    assert!(
        checked
            .problems
            .iter()
            .all(|problem| matches!(problem, Problem::Torn { .. }))
    );
    assert_eq!(checked.heads.len(), 1, "two writers saw the same heads");
}

#[test]
fn a_write_cut_at_any_byte_loses_no_earlier_line_and_spoils_no_later_one() {
    let lines = chain([json!(1), json!(2), json!(["é\u{1}😀", -1.5e-9, true, null])]);
    let (before, last) = (text_of(&lines[..2]), lines[2].to_string());
    let scratch = Scratch::holding("");
    for cut in 1..last.len() {
        let torn = &last.as_bytes()[..cut];
        fs::write(scratch.ledger.path(), [before.as_bytes(), torn].concat()).unwrap();
        assert_eq!(
            scratch.check().problems,
            [Problem::Torn { number: 3 }],
            "cut at {cut}"
        );

        let next = scratch.add("next");
        let whole = [&lines[..2], &[next]].concat();
        assert_eq!(scratch.check().ids, ids(&whole), "cut at {cut}");

        let repaired = scratch.ledger.repair().unwrap().unwrap();
        assert_eq!(fs::read(repaired.saved_in).unwrap(), [torn, b"\n"].concat());
        assert_eq!(scratch.bytes(), text_of(&whole).as_bytes());
    }
}

#[test]
fn zeros_left_by_a_power_cut_are_a_torn_line() {
    for start in ["", "{", "{\"body\":"] {
        let scratch = Scratch::holding(format!("{start}\0\0\0\0\0"));
        let line = scratch.add("next");
        let checked = scratch.check();
        assert_eq!(
            (checked.problems, checked.ids),
            (vec![Problem::Torn { number: 1 }], vec![line.id()])
        );
    }
}

#[test]
fn repair_leaves_an_altered_line_in_sight() {
    let text = text_of(&chain(["fail"])).replace("fail", "pass");
    let scratch = Scratch::holding(format!("{text}{{\"bo"));
    let repaired = scratch.ledger.repair().unwrap().unwrap();
    assert_eq!(fs::read(repaired.saved_in).unwrap(), b"{\"bo");
    assert_eq!(scratch.bytes(), text.as_bytes());
    assert!(scratch.ledger.repair().unwrap().is_none());
}

#[test]
#[cfg(unix)]
fn an_append_that_does_not_fit_leaves_the_file_as_it_was_and_gives_the_line() {
    if let Some(path) = env::var_os(WRITER) {
        let note = fields(json!({ "pad": "p".repeat(9000) }));
        let error = Ledger::at(path).append(Kind::Claim, note).unwrap_err();
        assert!(matches!(error, LedgerError::Unsaved { .. }));
        return println!("{error}");
    }
    let scratch = Scratch::of(&chain([1]));
    let before = scratch.bytes();
    let test = "an_append_that_does_not_fit_leaves_the_file_as_it_was_and_gives_the_line";
    let output = writer(test, &scratch.ledger, "ulimit -f 2;")
        .wait_with_output()
        .unwrap();
    assert!(output.status.success());
    assert_eq!(scratch.bytes(), before);

    let said = String::from_utf8(output.stdout).unwrap();
    let unsaved = said
        .lines()
        .find_map(|line| Line::parse(line).ok())
        .unwrap();
    scratch.ledger.append_line(&unsaved).unwrap();
    assert_eq!(scratch.check().heads, [unsaved.id()]);
}
