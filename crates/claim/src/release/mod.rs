//! Whether the ledger supports a release of the project as it is now.

mod history;
mod sameness;
mod together;

use std::collections::BTreeSet;

use benchclaim_gate::Outcome;
use benchclaim_ledger::Id;
use benchclaim_types::Nanos;
use chrono::{DateTime, Utc};
use serde::Serialize;

pub use self::history::ReleaseHistory;
use self::history::Run;
pub use self::sameness::Mismatch;
use crate::{Agreement, Plan, Revision};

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
    /// Looks through `history` for a claim that meets this, and for all that speaks against it.
    pub fn support(&self, history: &ReleaseHistory) -> Support {
        let corpus = &self.today.corpus;
        let on_corpus = |run: &&Run| {
            run.record.plan.corpus.name == corpus.name
                || run.record.plan.corpus.digest == corpus.digest
        };
        let claims: Vec<&Run> = history.claims().filter(on_corpus).collect();
        let weighed: Vec<_> = claims
            .iter()
            .rev()
            .map(|run| (*run, self.mismatches(run, history)))
            .collect();
        let nearest = weighed
            .iter()
            .min_by_key(|(run, mismatches)| (!self.is_attempt(&run.record.plan), mismatches.len()));
        let claim = nearest
            .filter(|(_, mismatches)| mismatches.is_empty())
            .map(|(run, _)| *run);

        let attempts: Vec<&Run> = claims
            .iter()
            .copied()
            .filter(|run| self.is_attempt(&run.record.plan))
            .collect();
        let standing: Vec<&Run> = attempts
            .iter()
            .copied()
            .filter(|run| !history.is_excused(run.id))
            .collect();
        let failed = standing.iter().filter(|run| self.fails_today(&run.record));
        let mut blockers: Vec<_> = failed
            .map(|run| Blocker::FailedAttempt { line: run.id })
            .collect();
        match claim {
            Some(_) if blockers.is_empty() => {
                blockers.extend(self.rounds_together(&standing));
                blockers.extend(self.unanswered_losses(&claims, history));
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
            attempts: attempts.len(),
            blockers,
        }
    }

    /// Losses to a baseline of today's name that no later claim has made good against the very commit
    /// that was lost to. A maintainer who names a new baseline has accepted it; a name that has moved
    /// by itself may now stand for the losing build, or for one no better.
    fn unanswered_losses(&self, claims: &[&Run], history: &ReleaseHistory) -> Vec<Blocker> {
        fn baseline(plan: &Plan) -> Option<(&str, &Revision)> {
            plan.tools
                .iter()
                .find_map(|tool| Some((tool.spec.name.as_str(), tool.spec.at.as_ref()?)))
        }
        let Some((_, today)) = baseline(self.today) else {
            return Vec::new();
        };
        let engine = |plan: &Plan| plan.engine().map(|engine| engine.spec.name.clone());
        let mut open: Vec<(Id, &str)> = Vec::new();
        for run in claims
            .iter()
            .filter(|run| engine(&run.record.plan) == engine(self.today))
        {
            let (plan, outcome) = (&run.record.plan, run.record.verdict.outcome);
            let Some((name, at)) = baseline(plan) else {
                continue;
            };
            let holds =
                outcome == Outcome::Pass && run.trusted && history.retraction(run.id).is_none();
            if holds && plan.policy.weaker_keys(&self.today.policy).is_empty() {
                open.retain(|(_, commit)| *commit != at.commit);
            } else if at.name == today.name
                && plan.caveats().is_empty()
                && !history.is_excused(run.id)
                && together::lost_to(&run.record, name)
            {
                open.push((run.id, &at.commit));
            }
        }
        open.into_iter()
            .map(|(line, commit)| Blocker::BaselineLost {
                line,
                commit: commit.to_owned(),
            })
            .collect()
    }

    /// Each way in which `run` is not the claim that is needed.
    fn mismatches(&self, run: &Run, history: &ReleaseHistory) -> Vec<Mismatch> {
        let record = &run.record;
        let age = |(now, _): (DateTime<Utc>, Nanos)| {
            (now - record.started)
                .abs()
                .to_std()
                .map_or(Nanos(u64::MAX), Nanos::from)
        };
        let agreeing = independent_replays(run, history);
        let own = [
            (record.verdict.outcome != Outcome::Pass).then_some(Mismatch::Outcome {
                outcome: record.verdict.outcome,
            }),
            history.retraction(run.id).map(|why| Mismatch::Retracted {
                why: why.to_owned(),
            }),
            self.max_age
                .filter(|limit| age(*limit) > limit.1)
                .map(|limit| Mismatch::TooOld { age_ns: age(limit) }),
            (!run.trusted).then_some(Mismatch::Untrusted),
            (agreeing < self.replays).then_some(Mismatch::Replays {
                agreeing,
                needed: self.replays,
            }),
        ];
        self.plan_mismatches(&record.plan)
            .into_iter()
            .chain(own.into_iter().flatten())
            .collect()
    }
}

/// How many different people's replays agree with `claim`. Only imported ones count: a key each,
/// other than the claim's own, or for those that are unsigned a machine each.
fn independent_replays(claim: &Run, history: &ReleaseHistory) -> usize {
    let agrees = |run: &&Run| {
        let replay = run.record.replay.as_ref();
        replay.is_some_and(|replay| replay.of == claim.id && replay.agreement == Agreement::Agrees)
            && run.trusted
            && history.retraction(run.id).is_none()
            && !run.keys.iter().any(|key| claim.keys.contains(key))
    };
    let who = |run: &Run| {
        let mut machine = run.record.machine.clone();
        machine.remove("load");
        run.keys
            .iter()
            .min()
            .cloned()
            .unwrap_or_else(|| serde_json::Value::Object(machine).to_string())
    };
    history
        .imported_replays()
        .filter(agrees)
        .map(who)
        .collect::<BTreeSet<_>>()
        .len()
}
