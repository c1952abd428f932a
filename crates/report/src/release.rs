//! Whether a release may go, in words, with the command that mends each thing that blocks it.

use benchclaim_claim::{Blocker, Mismatch, Plan, Support};
use benchclaim_ledger::Id;
use serde::Serialize;

use crate::documents::markdown;
use crate::figures::counted;

/// What the ledger says to each requirement of a release.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct ReleaseReport(Vec<Answer>);

/// One requirement, and what the ledger says to it.
#[derive(Serialize)]
struct Answer {
    corpus: String,
    engine: String,
    met: bool,
    #[serde(flatten)]
    support: Support,
    /// The command that makes the claim.
    command: String,
    /// The blockers in words, each with its remedy.
    messages: Vec<String>,
}

impl ReleaseReport {
    /// Adds the claim `plan`, which `command` makes. `unhashed` says why its engine cannot be hashed.
    pub fn add(
        &mut self,
        plan: &Plan,
        support: Support,
        command: String,
        unhashed: Option<String>,
    ) {
        let unhashed = unhashed.map(|why| (why, "build it first, or use --by-source".into()));
        let blockers = support.blockers.iter().map(|one| blocker(one, &command));
        let message = |(finding, advice)| format!("{finding}\n    → {advice}");
        self.0.push(Answer {
            corpus: plan.corpus.name.clone(),
            engine: plan.engine().iter().map(|it| &*it.spec.name).collect(),
            met: support.blockers.is_empty(),
            messages: unhashed.into_iter().chain(blockers).map(message).collect(),
            support,
            command,
        });
    }

    /// Whether every requirement is met.
    pub fn may_go(&self) -> bool {
        self.0.iter().all(|answer| answer.met)
    }

    fn verdict(&self) -> &'static str {
        if self.may_go() {
            "may go"
        } else {
            "is blocked"
        }
    }

    /// For a terminal. It is plain text, which the printer escapes.
    pub fn text(&self) -> String {
        let row = |answer: &Answer| {
            let (title, attempts) = (answer.title(), answer.support.attempts);
            let remarks = answer.earlier().into_iter().chain(answer.challenged());
            let earlier: String = remarks.map(|it| format!("  {it}\n")).collect();
            match answer.holds() {
                Some(holds) => format!("✓ {title}: {holds} (attempts: {attempts})\n{earlier}"),
                None => format!("✗ {title}:\n  {}\n{earlier}", answer.messages.join("\n  ")),
            }
        };
        let rows: String = self.0.iter().map(row).collect();
        format!("{rows}The release {}.", self.verdict())
    }

    /// For a job's summary.
    pub fn markdown(&self) -> String {
        let row = |answer: &Answer| {
            let (status, why) = match answer.holds() {
                Some(holds) => ("✅ met", holds),
                None => ("❌ blocked", answer.messages.join(" ").replace("\n   ", "")),
            };
            let why = [why]
                .into_iter()
                .chain(answer.earlier())
                .chain(answer.challenged())
                .collect::<Vec<_>>()
                .join("; ");
            let attempts = answer.support.attempts.to_string();
            vec![answer.title(), status.into(), why, attempts]
        };
        let header = ["requirement", "status", "why", "attempts"];
        let table = markdown::table(&header, 3, self.0.iter().map(row));
        format!("## The release {}\n\n{table}", self.verdict())
    }
}

impl Answer {
    fn title(&self) -> String {
        format!("{} on {}", self.engine, self.corpus)
    }

    /// The failures of the engine's other builds on this corpus, the latest first.
    fn earlier(&self) -> Option<String> {
        let failures = &self.support.earlier_failures;
        let latest: Vec<_> = failures.iter().rev().take(10).map(Id::short).collect();
        let count = counted(failures.len() as u64, "earlier attempt");
        (!failures.is_empty()).then(|| {
            format!(
                "{count} failed, with another build or setting: {}",
                latest.join(", ")
            )
        })
    }

    /// The challenges of the claims on this corpus, the latest first.
    fn challenged(&self) -> Option<String> {
        let all = &self.support.challenges;
        let latest: Vec<_> = all.iter().rev().take(10).map(Id::short).collect();
        let (count, lines) = (counted(all.len() as u64, "challenge"), latest.join(", "));
        (!all.is_empty()).then(|| format!("{count}, with no say in a release: {lines}"))
    }

    fn holds(&self) -> Option<String> {
        let line = self.support.claim.filter(|_| self.met)?;
        Some(format!("line {} holds", line.short()))
    }
}

/// A blocker and its remedy. `claim` is the command that makes the claim that is needed.
fn blocker(blocker: &Blocker, claim: &str) -> (String, String) {
    let retract = |line: &Id| {
        format!(
            "mend the engine; or, if the run was at fault: bench ledger retract {} --why REASON",
            line.short()
        )
    };
    match blocker {
        Blocker::NoClaim { nearest: None, .. } => (
            "the ledger has no claim on this corpus".into(),
            claim.to_owned(),
        ),
        Blocker::NoClaim {
            nearest: Some(line),
            mismatches,
        } => {
            let how: Vec<String> = mismatches.iter().map(mismatch).collect();
            let line = line.short();
            let advice = match mismatches.as_slice() {
                [Mismatch::Untrusted, ..] => format!("bench ledger attest {line} --sign KEY"),
                [Mismatch::Replays { .. }] => format!(
                    "have others run `bench replay {line}`, and then: bench ledger import THEIR_LEDGER"
                ),
                [Mismatch::Source { files }] if !files.is_empty() => {
                    format!(
                        "{claim}; or, if those files are no part of the engine, list them under [release] ignore"
                    )
                }
                _ => claim.to_owned(),
            };
            (
                format!("no claim will do; the nearest, {line}, {}", how.join("; ")),
                advice,
            )
        }
        Blocker::FailedAttempt { line } => (
            format!("the attempt {} fails this very claim", line.short()),
            retract(line),
        ),
        Blocker::BaselineLost { line, commit } => (
            format!(
                "an engine lost to its baseline in {}, and nothing has held against that commit since",
                line.short()
            ),
            format!(
                "{claim} --baseline {commit:.12}; or accept the loss: bench ledger retract {} --why REASON",
                line.short()
            ),
        ),
        Blocker::LostLines { lines } => {
            let latest: Vec<_> = lines.iter().rev().take(5).map(Id::short).collect();
            // The claim's command ends in the flag that names the ledger, if it needs one.
            let ledger = claim.rfind(" --ledger ").map_or("", |at| &claim[at..]);
            (
                format!(
                    "the ledger has lost {} that git's history has ({})",
                    counted(lines.len() as u64, "line"),
                    latest.join(", ")
                ),
                format!("bench ledger restore{ledger}"),
            )
        }
        Blocker::Rounds {
            reference,
            scenario,
            attempts,
            wins,
            rounds,
        } => {
            let scenario = scenario
                .as_ref()
                .map_or(String::new(), |name| format!(" in {name}"));
            let attempts: Vec<String> = attempts.iter().map(Id::short).collect();
            (
                format!(
                    "the attempts {} together won {wins} of {rounds} rounds against {reference}{scenario}, which does not decide",
                    attempts.join(", ")
                ),
                format!("{claim} --rounds {}", (*rounds).max(20)),
            )
        }
    }
}

/// The files that differ, in brackets.
fn named(files: &[String]) -> String {
    match files {
        [] => String::new(),
        _ => format!(" ({})", files.join(", ")),
    }
}

fn mismatch(mismatch: &Mismatch) -> String {
    match mismatch {
        Mismatch::Engine { files } => format!("is of an engine with other hashes{}", named(files)),
        Mismatch::Source { files } if files.is_empty() => {
            "is of another source tree, or one of the two is dirty".into()
        }
        Mismatch::Source { files } => format!("is of another source tree{}", named(files)),
        Mismatch::Version { name, was, now } => {
            let [was, now] = [was, now].map(|said| {
                said.as_ref()
                    .map_or("nothing".into(), |it| format!("{it:?}"))
            });
            format!("was run when the version_command of {name} said {was}, and it now says {now}")
        }
        Mismatch::Arguments => "ran the engine with other arguments, variables or limits".into(),
        Mismatch::Corpus => "is on a corpus with another digest".into(),
        Mismatch::NotHoldout => "is not a real run on the whole holdout".into(),
        Mismatch::Setting { part } => format!("had other {part}"),
        Mismatch::Tool { name, files } => {
            format!("was not run with today's {name}{}", named(files))
        }
        Mismatch::Baseline { name } => format!("was not run against the baseline {name}"),
        Mismatch::Policy { keys } if keys.contains(&"rule") => {
            "was judged by an earlier rule".into()
        }
        Mismatch::Policy { keys } => format!("has a weaker {}", keys.join(", ")),
        Mismatch::Outcome { outcome } => format!("does not hold ({outcome})"),
        Mismatch::Retracted { why } => format!("was retracted ({why})"),
        Mismatch::TooOld { age_ns } => format!("is {age_ns} old"),
        Mismatch::Untrusted => "has no allowed signer".into(),
        Mismatch::NotReplayable { why } if why.is_empty() => {
            "does not say whether a stranger could replay it".into()
        }
        Mismatch::NotReplayable { why } => format!("is not replayable ({})", why.join("; ")),
        Mismatch::Replays { agreeing, needed } => {
            format!("has {agreeing} of the {needed} independent replays that are needed")
        }
    }
}
