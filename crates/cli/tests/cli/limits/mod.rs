//! Input past its limits, figures that no run would give, and output that nobody reads.

mod closed;
mod odd;
#[cfg(all(
    feature = "codegen",
    feature = "repair",
    feature = "speech",
    feature = "vision"
))]
mod page;

use benchclaim_types::Rng;
use benchclaim_types::text::tail;

use crate::support::{Project, repository};

#[test]
fn a_line_with_a_right_id_and_odd_figures_is_judged_and_shown() {
    let samples = odd::samples(&repository(""));
    let (mut rng, mut lines, mut wrong) = (Rng::new(1), Vec::new(), Vec::new());
    for _ in 0..400 {
        let choices: Vec<u8> = (0..odd::ENOUGH).map(|_| rng.next_u64() as u8).collect();
        match std::panic::catch_unwind(|| odd::checked_line(&samples, &choices)) {
            Ok(line) => lines.extend(line),
            Err(_) => wrong.push(format!("{choices:?}")),
        }
    }
    assert!(lines.len() > 100, "only {} were records", lines.len());

    let project = Project::new();
    let ledger: String = lines.iter().map(|line| format!("{line}\n")).collect();
    project.write("ledger.jsonl", ledger);
    for command in [
        "verify --json",
        "log",
        "log --trend",
        "report --format html --worst 0",
        "report --format md",
        "report --format csv",
        "report --format json",
        "report --format junit",
        "ledger export --format sql",
        "ledger export --format bencher",
    ] {
        let ran = project.bench(&Vec::from_iter(command.split(' ')));
        if !matches!(ran.code, Some(0 | 4)) || ran.stdout.is_empty() {
            wrong.push(format!("{command}: {}", tail(&ran.stderr, 400)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
