//! JUnit XML, in the schema of Jenkins's xUnit plugin.

use benchclaim_claim::{Run, Status};
use benchclaim_gate::GateOutcome;
use benchclaim_ledger::LedgerError;
use maud::{Markup, PreEscaped, html};

use crate::markup::finished;
use crate::{Report, words};

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct Case {
    name: String,
    ending: Ending,
    message: String,
}

/// A case for each gate, and one for the claim. Viewers count a skipped case as harmless, so that one fails unless the claim holds.
fn cases(run: &Run) -> Vec<Case> {
    let ending = match run.status() {
        Status::Holds => Ending::Passed,
        Status::Baseline => Ending::Skipped,
        Status::Unverified => Ending::Error,
        Status::Fails | Status::Undecided | Status::Interrupted | Status::Retracted => {
            Ending::Failure
        }
    };
    let gate = |gate: words::GateWords| Case {
        name: gate.title(),
        ending: match gate.outcome {
            GateOutcome::Pass => Ending::Passed,
            GateOutcome::Fail => Ending::Failure,
            GateOutcome::Inconclusive | GateOutcome::Skipped => Ending::Skipped,
        },
        message: format!("{}: {}", gate.outcome, gate.findings.join(". ")),
    };
    let message = [vec![words::verdict(run)], words::notes(run)]
        .concat()
        .join("; ");
    let message = words::sentence(run).map_or(String::new(), |found| found + " ") + &message;
    words::gates(run)
        .into_iter()
        .map(gate)
        .chain([Case {
            name: "claim".into(),
            ending,
            message,
        }])
        .collect()
}

fn count<'a>(cases: impl IntoIterator<Item = &'a Case>, ending: Ending) -> usize {
    cases
        .into_iter()
        .filter(|case| case.ending == ending)
        .count()
}

fn suite(name: &str, run: Option<&Run>, cases: &[Case]) -> Markup {
    let started = run.map(|run| run.record.started.format("%Y-%m-%dT%H:%M:%S").to_string());
    html! {
        testsuite name=(name) tests=(cases.len()) failures=(count(cases, Ending::Failure)) errors=(count(cases, Ending::Error))
            skipped=(count(cases, Ending::Skipped)) timestamp=[started] {
            @if let Some(run) = run {
                properties {
                    property name="line" value=(run.id) {}
                    property name="replay" value=(words::replay_command(run)) {}
                }
            }
            @for case in cases {
                "\n"
                testcase name=(case.name) classname=(name) {
                    @match case.ending {
                        Ending::Passed => system-out { (case.message) },
                        Ending::Failure => failure message=(case.message) { (case.message) },
                        Ending::Error => error message=(case.message) { (case.message) },
                        Ending::Skipped => skipped message=(case.message) {},
                    }
                }
            }
        }
    }
}

impl Report<'_> {
    /// A test suite for each claim that it leads with, and one for any damage to the ledger.
    pub fn junit(&self) -> Result<String, LedgerError> {
        let featured = self.featured(usize::MAX)?;
        let mut suites: Vec<_> = featured
            .iter()
            .map(|run| (words::matchup(run), Some(run), cases(run)))
            .collect();
        let damage = |(number, problem): (u64, &String)| Case {
            name: format!("problem {number}"),
            ending: Ending::Error,
            message: problem.clone(),
        };
        let damage: Vec<_> = (1..).zip(self.history.problems()).map(damage).collect();
        suites.extend((!damage.is_empty()).then(|| ("ledger".to_owned(), None, damage)));
        let all = || suites.iter().flat_map(|suite| &suite.2);
        Ok(finished(html! {
            (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
            testsuites name="bench" tests=(all().count()) failures=(count(all(), Ending::Failure)) errors=(count(all(), Ending::Error)) {
                @for (name, run, cases) in &suites { "\n" (suite(name, *run, cases)) }
                "\n"
            }
        }))
    }
}
