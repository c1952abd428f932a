//! What one claim means for one requirement. Only this is kept of it, since a ledger may hold very many.

use benchclaim_gate::Outcome;
use benchclaim_ledger::Id;
use chrono::{DateTime, Utc};

use super::together::{Attempt, lost_to};
use super::{Mismatch, Requirement};
use crate::{Plan, Record, Revision, Source};

pub(super) struct Claim {
    pub(super) id: Id,
    pub(super) started: DateTime<Utc>,
    pub(super) ended: DateTime<Utc>,
    pub(super) outcome: Outcome,
    /// The fingerprints of the keys that signed it.
    pub(super) keys: Vec<String>,
    pub(super) source: Option<Box<Source>>,
    /// Whether its engine has the name of today's, and failed on the whole holdout.
    pub(super) is_a_loss: bool,
    /// How its plan differs from today's.
    pub(super) mismatches: Vec<Mismatch>,
    /// Set if it tries today's claim: this engine, on this holdout, under these conditions. Its
    /// references, bounds and limits may be any, so that changing those does not hide a try.
    pub(super) attempt: Option<Attempt>,
    /// Set if it has today's engine, and both it and today's claim have a baseline.
    pub(super) race: Option<Race>,
}

/// An engine against an earlier build of itself.
pub(super) struct Race {
    /// That of the earlier build.
    pub(super) commit: String,
    /// Whether it passed, by bounds no weaker than today's.
    pub(super) won: bool,
    /// Whether it lost on the whole holdout, to a baseline of today's name.
    pub(super) lost: bool,
}

fn baseline(plan: &Plan) -> Option<(&str, &Revision)> {
    plan.tools
        .iter()
        .find_map(|tool| Some((tool.spec.name.as_str(), tool.spec.at.as_ref()?)))
}

fn engine(plan: &Plan) -> Option<&str> {
    plan.engine().map(|engine| engine.spec.name.as_str())
}

impl Requirement<'_> {
    pub(super) fn is_on_corpus(&self, record: &Record) -> bool {
        let (own, asked) = (&record.plan.corpus, &self.today.corpus);
        own.name == asked.name || own.digest == asked.digest
    }

    pub(super) fn weigh(&self, id: Id, record: &Record, keys: &[String]) -> Claim {
        let mut mismatches = self.subject_mismatches(record);
        // A run whose files changed under it measured no one engine.
        let is_of_one = (record.evidence.tools.iter()).all(|tool| tool.conduct.changed.is_empty());
        let attempt = (mismatches.is_empty() && is_of_one).then(|| self.attempt(id, record));
        self.add_other_mismatches(record, &mut mismatches);
        mismatches.shrink_to_fit();
        Claim {
            id,
            started: record.started,
            ended: record.ended(),
            outcome: record.verdict.outcome,
            keys: keys.to_vec(),
            source: record.plan.source.clone().map(Box::new),
            is_a_loss: record.verdict.outcome == Outcome::Fail
                && record.plan.caveats().is_empty()
                && engine(&record.plan) == engine(self.today),
            mismatches,
            attempt,
            race: self.race(record),
        }
    }

    fn race(&self, record: &Record) -> Option<Race> {
        let plan = &record.plan;
        let ((_, today), (name, at)) = baseline(self.today).zip(baseline(plan))?;
        (engine(plan) == engine(self.today)).then(|| Race {
            commit: at.commit.clone(),
            won: record.verdict.outcome == Outcome::Pass
                && plan.policy.weaker_keys(&self.today.policy).is_empty(),
            lost: at.name == today.name && plan.caveats().is_empty() && lost_to(record, name),
        })
    }
}
