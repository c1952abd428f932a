//! Weighing all the claims on a corpus against one requirement.

use benchclaim_gate::Outcome;
use benchclaim_ledger::Id;
use benchclaim_types::Nanos;
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::weighed::Claim;
use super::{Blocker, Mismatch, ReleaseHistory, Requirement};

/// How many of the nearest claims have their source tree compared, which takes a run of git for each.
const MOST_CANDIDATES: usize = 20;

/// The answer to one [`Requirement`].
#[derive(Clone, Debug, Serialize)]
pub struct Support {
    /// The latest claim that meets the requirement, taken alone.
    pub claim: Option<Id>,
    /// How many attempts at this claim there are, the retracted ones included.
    pub attempts: usize,
    /// The claims on this corpus in which another build of the engine failed, and that are not
    /// retracted. They block nothing.
    pub earlier_failures: Vec<Id>,
    /// The challenges of the claims on this corpus. They neither support nor block anything.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub challenges: Vec<Id>,
    /// The release may go only if this is empty.
    pub blockers: Vec<Blocker>,
}

impl ReleaseHistory<'_> {
    /// The answer to each requirement, in their order.
    pub fn support(&self) -> impl Iterator<Item = Support> {
        let requirements = self.requirements.iter();
        requirements.map(|(requirement, claims)| requirement.support(claims, self))
    }
}

impl Requirement<'_> {
    /// Looks through `claims` for one that meets this, and for all that speaks against it.
    fn support(&self, claims: &[Claim], history: &ReleaseHistory) -> Support {
        let distance =
            |(run, mismatches): &(&Claim, Vec<Mismatch>)| (run.attempt.is_none(), mismatches.len());
        let mut near: Vec<_> = (claims.iter().rev())
            .map(|run| (run, self.mismatches(run, history)))
            .collect();
        near.sort_by_key(distance);
        near.truncate(MOST_CANDIDATES);
        for (run, mismatches) in &mut near {
            let Some(changed) = self.source_mismatch(run.source.as_deref()) else {
                continue;
            };
            match mismatches
                .iter_mut()
                .find(|it| matches!(it, Mismatch::Source { .. }))
            {
                Some(unnamed) => *unnamed = changed,
                None => mismatches.push(changed),
            }
        }
        let nearest = near.into_iter().min_by_key(distance);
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
            earlier_failures: (claims.iter())
                .filter(|run| {
                    run.is_a_loss && run.attempt.is_none() && history.retraction(run.id).is_none()
                })
                .map(|run| run.id)
                .collect(),
            challenges: claims
                .iter()
                .flat_map(|run| history.challenges(run))
                .collect(),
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
