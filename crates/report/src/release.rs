//! What blocks a release, in words, with the command that mends it.

use benchclaim_claim::{Blocker, Mismatch};
use benchclaim_ledger::Id;

use crate::Sentence;

/// One blocker in plain text. `claim` is the command that makes the claim that is needed.
pub fn blocker(blocker: &Blocker, claim: &str) -> Sentence {
    let retract = |line: &Id| {
        format!(
            "mend the engine; or, if the run was at fault: bench ledger retract {} --why REASON",
            line.short()
        )
    };
    let (finding, advice) = match blocker {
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
    };
    Sentence {
        finding,
        advice: Some(advice),
    }
}

fn mismatch(mismatch: &Mismatch) -> String {
    match mismatch {
        Mismatch::Engine => "is of an engine with other hashes".into(),
        Mismatch::Source => "is of another source tree, or one of the two is dirty".into(),
        Mismatch::Arguments => "ran the engine with other arguments, variables or limits".into(),
        Mismatch::Corpus => "is on a corpus with another digest".into(),
        Mismatch::NotHoldout => "is not a real run on the whole holdout".into(),
        Mismatch::Setting { part } => format!("had other {part}"),
        Mismatch::Tool { name } => format!("was not run with today's {name}"),
        Mismatch::Baseline { name } => format!("was not run against the baseline {name}"),
        Mismatch::Policy { keys } => format!("has a weaker {}", keys.join(", ")),
        Mismatch::Outcome { outcome } => format!("does not hold ({outcome})"),
        Mismatch::Retracted { why } => format!("was retracted ({why})"),
        Mismatch::TooOld { age_ns } => format!("is {age_ns} old"),
        Mismatch::Untrusted => "has no allowed signer".into(),
        Mismatch::Replays { agreeing, needed } => {
            format!("has {agreeing} of the {needed} independent replays that are needed")
        }
    }
}
