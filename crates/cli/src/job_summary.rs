//! The summary of a job in GitHub Actions.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

use benchclaim_claim::{Attempt, Run};
use benchclaim_ledger::Line;

use crate::print;

/// GitHub drops the whole summary of a step if it passes 1 MiB.
const MOST_BYTES: usize = 1_000_000;

/// Adds to the file that `GITHUB_STEP_SUMMARY` names, if it names one. A failure does not change the command's answer.
pub fn add(markdown: impl FnOnce() -> String) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return;
    };
    if let Err(error) = append(path.as_ref(), &markdown()) {
        print::warning(format_args!(
            "{}: the job's summary was not written: {error}",
            path.display()
        ));
    }
}

/// Adds the tables of a run that has just ended.
pub fn add_run(line: &Line, attempt: Option<Attempt>, appended: bool) {
    add(|| match Run::alone(line) {
        Some(mut run) => {
            run.outline.attempt = attempt;
            benchclaim_report::section(&run)
                + if appended {
                    ""
                } else {
                    "This line was not appended to the ledger.\n"
                }
        }
        None => String::new(),
    });
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    let mut room = MOST_BYTES.saturating_sub(file.metadata()?.len() as usize);
    let mut fits = |line: &&str| {
        room.checked_sub(line.len())
            .map(|left| room = left)
            .is_some()
    };
    let kept: String = text.split_inclusive('\n').take_while(&mut fits).collect();
    let cut = if kept.len() < text.len() {
        "\nThe rest is in the job's log.\n"
    } else {
        ""
    };
    file.write_all(format!("{kept}{cut}\n").as_bytes())
}
