//! Whether the ledger supports a release of the project as it is now.

mod history;
mod sameness;
mod together;
mod weighed;

use benchclaim_gate::Outcome;
use benchclaim_ledger::Id;
use benchclaim_types::Nanos;
use chrono::{DateTime, Utc};
use serde::Serialize;

pub use self::history::ReleaseHistory;
pub use self::sameness::Mismatch;
use self::weighed::Claim;
use crate::Plan;

/// What a release asks of the ledger for one corpus and engine.
#[derive(Clone, Debug)]
pub struct Requirement<'a> {
    /// The claim as `bench.toml` would make it now. A tool that is not at hand has no pins.
    pub today: &'a Plan,
    /// Know the project's own programs by the source tree, and not by their hashes.
    pub by_source: bool,
    /// The time now, and the greatest age of a claim.
    pub max_age: Option<(DateTime<Utc>, Nanos)>,
    /// How many independent replays must agree.
    pub replays: usize,
}

/// What stands in the way of a release.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "blocker", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum Blocker {
    /// No claim will do. `nearest` is the one that came closest, and `mismatches` how it fell short.
    NoClaim {
        nearest: Option<Id>,
        mismatches: Vec<Mismatch>,
    },
    /// An attempt at this very claim fails under today's rules, and has not been retracted.
    FailedAttempt { line: Id },
    /// The `rounds` of all `attempts` against `reference` hold too few `wins` together.
    Rounds {
        reference: String,
        scenario: Option<String>,
        attempts: Vec<Id>,
        wins: u32,
        rounds: u32,
    },
    /// An engine lost to the baseline in `line`, and its name has since moved on from that `commit`.
    BaselineLost { line: Id, commit: String },
}

/// The answer to one [`Requirement`].
#[derive(Clone, Debug, Serialize)]
pub struct Support {
    /// The latest claim that meets the requirement, taken alone.
    pub claim: Option<Id>,
    /// How many attempts at this claim there are, the retracted ones included.
    pub attempts: usize,
    /// The release may go only if this is empty.
    pub blockers: Vec<Blocker>,
}

impl Requirement<'_> {
    /// Looks through `claims` for one that meets this, and for all that speaks against it.
    fn support(&self, claims: &[Claim], history: &ReleaseHistory) -> Support {
        let nearest = claims
            .iter()
            .rev()
            .map(|run| (run, self.mismatches(run, history)))
            .min_by_key(|(run, mismatches)| (run.attempt.is_none(), mismatches.len()));
        let nearest = nearest.as_ref();
        let claim = nearest
            .filter(|(_, mismatches)| mismatches.is_empty())
            .map(|(run, _)| *run);

        let attempts = || claims.iter().filter_map(|run| run.attempt.as_ref());
        let standing: Vec<_> = attempts()
            .filter(|run| !history.is_excused(run.id))
            .collect();
        let failed = standing.iter().filter(|run| run.fails);
        let mut blockers: Vec<_> = failed
            .map(|run| Blocker::FailedAttempt { line: run.id })
            .collect();
        match claim {
            Some(_) if blockers.is_empty() => {
                blockers.extend(self.rounds_together(&standing));
                blockers.extend(unanswered_losses(claims, history));
            }
            Some(_) => {}
            None => blockers.push(Blocker::NoClaim {
                nearest: nearest.map(|(run, _)| run.id),
                mismatches: nearest
                    .map(|(_, mismatches)| mismatches.clone())
                    .unwrap_or_default(),
            }),
        }
        Support {
            claim: claim.map(|run| run.id),
            attempts: attempts().count(),
            blockers,
        }
    }

    /// Each way in which `run` is not the claim that is needed.
    fn mismatches(&self, run: &Claim, history: &ReleaseHistory) -> Vec<Mismatch> {
        let age = |(now, _): (DateTime<Utc>, Nanos)| {
            (now - run.started)
                .abs()
                .to_std()
                .map_or(Nanos(u64::MAX), Nanos::from)
        };
        let agreeing = history.independent_replays(run);
        let own = [
            (run.outcome != Outcome::Pass).then_some(Mismatch::Outcome {
                outcome: run.outcome,
            }),
            history.retraction(run.id).map(|why| Mismatch::Retracted {
                why: why.to_owned(),
            }),
            self.max_age
                .filter(|limit| age(*limit) > limit.1)
                .map(|limit| Mismatch::TooOld { age_ns: age(limit) }),
            (!history.is_trusted(run.id)).then_some(Mismatch::Untrusted),
            (agreeing < self.replays).then_some(Mismatch::Replays {
                agreeing,
                needed: self.replays,
            }),
        ];
        run.mismatches
            .iter()
            .cloned()
            .chain(own.into_iter().flatten())
            .collect()
    }
}

/// Losses to a baseline of today's name that no later claim has made good against the very commit
/// that was lost to. A maintainer who names a new baseline has accepted it; a name that has moved
/// by itself may now stand for the losing build, or for one no better.
fn unanswered_losses(claims: &[Claim], history: &ReleaseHistory) -> Vec<Blocker> {
    let mut open: Vec<(Id, &str)> = Vec::new();
    for run in claims {
        let Some(race) = &run.race else { continue };
        if race.won && history.is_trusted(run.id) && history.retraction(run.id).is_none() {
            open.retain(|(_, commit)| *commit != race.commit);
        } else if race.lost && !history.is_excused(run.id) {
            open.push((run.id, &race.commit));
        }
    }
    open.into_iter()
        .map(|(line, commit)| Blocker::BaselineLost {
            line,
            commit: commit.to_owned(),
        })
        .collect()
}
