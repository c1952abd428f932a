//! Input past its limits, figures that no run would give, and output that nobody reads.

mod closed;
#[cfg(all(feature = "speech", feature = "vision"))]
mod files;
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
        "report --site site --pages 20 --json",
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

#[cfg(all(feature = "speech", feature = "vision"))]
#[test]
fn a_file_with_slips_in_it_is_refused_or_read_however_it_was_saved() {
    let seeds = std::fs::read_to_string(repository("fuzz/seeds/tables.txt")).unwrap();
    let (slips, mut rng) = (Vec::from_iter("\n\t ,\"{}<>/-.:09eé".chars()), Rng::new(1));
    for seed in seeds.split("%%\n") {
        assert!(files::check(seed), "{seed}");
        let (kind, text) = seed.split_once('\n').unwrap();
        for _ in 0..12 {
            let mut text = Vec::from_iter(text.chars());
            let (at, slip) = (rng.below(text.len() - 1), slips[rng.below(slips.len())]);
            text.splice(at..at + rng.below(3), [slip]);
            files::check(&format!("{kind}\n{}", String::from_iter(text)));
        }
    }
}
