//! All attempts at one claim, judged under today's rules, so that trying again does not help.

use std::cell::LazyCell;

use benchclaim_gate::{
    Duel, Evidence, GateOutcome, Outcome, Reason, Role, Standing, ToolEvidence, Verdict, judge,
    wins_needed,
};
use benchclaim_ledger::Id;
use benchclaim_types::Nanos;
use foldhash::{HashMap, HashSet};

use super::{Blocker, Requirement};
use crate::{Record, Tool};

/// A scenario, and the rounds in it against each of today's rivals.
type Duels = (Option<String>, Box<[Option<Duel>]>);

/// One try at today's claim.
pub(super) struct Attempt {
    pub(super) id: Id,
    /// Whether it fails today's bounds against today's rivals, or lost its first pass and seems to keep results.
    pub(super) fails: bool,
    duels: Vec<Duels>,
    resumes: Option<Id>,
    /// Each tool's.
    rounds: Vec<Vec<Nanos>>,
}

/// Whether any check against `reference` failed.
pub(super) fn lost_to(record: &Record, reference: &str) -> bool {
    let parts = record.verdict.parts();
    let checks = parts
        .iter()
        .flat_map(|(_, gates)| gates.each())
        .flat_map(|(_, gate)| &gate.checks);
    checks
        .filter(|check| check.outcome == GateOutcome::Fail)
        .any(|check| match &check.reason {
            Reason::Loss {
                reference: name, ..
            }
            | Reason::MetricGap {
                reference: name, ..
            }
            | Reason::Rounds {
                reference: name, ..
            }
            | Reason::Memory {
                reference: name, ..
            }
            | Reason::Spend {
                reference: name, ..
            } => name == reference,
            _ => false,
        })
}

/// Whether an attempt with this verdict counts against its claim.
fn blocks(verdict: &Verdict) -> bool {
    // A cache that no trace can see shows only while it is filled, and then every attempt wins.
    let mut checks = verdict.gates.speed.checks.iter();
    verdict.outcome == Outcome::Fail
        || checks.any(|check| matches!(check.reason, Reason::QuickerLater { .. }))
}

/// The attempts that another resumed, and whose rounds it holds. Those must not count twice.
fn repeated(attempts: &[&Attempt]) -> HashSet<Id> {
    let by_id: HashMap<Id, &Attempt> = attempts.iter().map(|run| (run.id, *run)).collect();
    let resumed = |later: &&Attempt| {
        let run = by_id.get(&later.resumes?)?;
        let mut tools = later.rounds.iter().zip(&run.rounds);
        tools
            .all(|(now, then)| now.starts_with(then))
            .then_some(run.id)
    };
    attempts.iter().filter_map(resumed).collect()
}

impl Requirement<'_> {
    pub(super) fn attempt(&self, id: Id, record: &Record) -> Attempt {
        let duels = |(scenario, _): (Option<&str>, _)| {
            let duels = self
                .rivals()
                .map(|rival| self.duel(record, scenario, rival));
            (scenario.map(str::to_owned), duels.collect())
        };
        let tools = record.evidence.tools.iter();
        Attempt {
            id,
            fails: self.fails_today(record),
            duels: record.evidence.parts().into_iter().map(duels).collect(),
            resumes: record.resumes,
            rounds: tools.map(|tool| tool.rounds_ns.clone()).collect(),
        }
    }

    /// Which of today's rivals a recorded tool stands for. A baseline whose name has since moved on
    /// to another commit still counts, or a commit that changes nothing would wipe out a loss.
    fn counterpart(&self, own: &Tool) -> Option<&Tool> {
        let same_name = |asked: &Tool| {
            own.spec
                .at
                .as_ref()
                .zip(asked.spec.at.as_ref())
                .is_some_and(|(own, asked)| own.name == asked.name)
        };
        self.rivals()
            .find(|asked| self.is_rival(own, asked) || same_name(asked))
    }

    /// Whether an attempt's evidence fails today's bounds against today's rivals, whatever it was judged by then.
    fn fails_today(&self, record: &Record) -> bool {
        let standings: Vec<_> = record
            .plan
            .tools
            .iter()
            .map(|own| {
                self.counterpart(own)
                    .map_or(Standing::Context, |asked| asked.standing)
            })
            .collect();
        let present = LazyCell::new(|| record.present_evidence());
        let mut parts = record.evidence.parts().into_iter().enumerate();
        parts.any(|(place, (scenario, tools))| {
            let then = &record.plan.policy.of_part(scenario).speed;
            let mut policy = self.today.policy.of_part(scenario).clone();
            // It keeps its own stopping rule, and a level at which it could be decided.
            (policy.speed.rounds, policy.speed.max_rounds) = (then.rounds, then.max_rounds);
            policy.speed.confidence = policy.speed.confidence.min(then.confidence);
            let tested_then = record.plan.policy.of_part(scenario).quality.level();
            // Where nothing has changed, the line's own verdict is today's, and it was just judged again.
            let is_unchanged = |(tool, standing): (&ToolEvidence, &Standing)| {
                tool.role != Role::Reference
                    || (tool.standing == *standing && tool.clips.faulty() == 0)
            };
            if tested_then.is_some()
                && policy == record.plan.policy
                && !record.is_of_earlier_rule()
                && record.evidence.scenarios.is_empty()
                && tools.iter().zip(&standings).all(is_unchanged)
            {
                return blocks(&record.verdict);
            }
            let mut evidence = Evidence::clone(&present);
            evidence.tools = present.parts()[place].1.to_vec();
            evidence.scenarios.clear();
            if tested_then.is_none() && evidence.tools.iter().all(|tool| tool.spread.is_none()) {
                policy.quality.confidence = None;
            }
            for (tool, standing) in evidence
                .tools
                .iter_mut()
                .zip(&standings)
                .filter(|(tool, _)| tool.role == Role::Reference)
            {
                // One broken rival must not hide a loss to another.
                tool.standing = if tool.clips.faulty() > 0 {
                    Standing::Context
                } else {
                    *standing
                };
                if then.clock != policy.speed.clock {
                    tool.rounds_ns.clear();
                }
            }
            blocks(&judge(&policy, &evidence))
        })
    }

    /// The rivals against which the rounds of all `attempts` together fall short of the threshold.
    pub(super) fn rounds_together(&self, attempts: &[&Attempt]) -> Vec<Blocker> {
        let Some(first) = attempts.first() else {
            return Vec::new();
        };
        let repeated = repeated(attempts);
        let scenarios = first.duels.iter().map(|(scenario, _)| scenario.as_deref());
        let pairs = scenarios.flat_map(|scenario| {
            self.rivals()
                .enumerate()
                .map(move |rival| (scenario, rival))
        });
        let short = |(scenario, (index, rival)): (Option<&str>, (usize, &Tool))| {
            let confidence = self.today.policy.of_part(scenario).speed.confidence;
            let duel = |run: &&Attempt| {
                let (_, duels) = run
                    .duels
                    .iter()
                    .find(|(name, _)| name.as_deref() == scenario)?;
                Some((run.id, duels[index]?))
            };
            let duels: Vec<_> = attempts
                .iter()
                .filter(|run| !repeated.contains(&run.id))
                .filter_map(duel)
                .collect();
            let sum = |count: fn(&Duel) -> u32| {
                duels
                    .iter()
                    .fold(0u32, |sum, (_, duel)| sum.saturating_add(count(duel)))
            };
            let (wins, rounds) = (sum(|duel| duel.wins), sum(|duel| duel.rounds));
            let enough = duels.is_empty()
                || confidence <= 0.0
                || wins_needed(rounds, confidence).is_some_and(|needed| wins >= needed);
            (!enough).then(|| Blocker::Rounds {
                reference: rival.spec.name.clone(),
                scenario: scenario.map(Into::into),
                attempts: duels.iter().map(|(id, _)| *id).collect(),
                wins,
                rounds,
            })
        };
        pairs.filter_map(short).collect()
    }

    /// One attempt's rounds against `rival`, at today's bound. Rounds that went on for another rival
    /// after this one was passed are left out, as they were by the attempt itself.
    fn duel(&self, record: &Record, scenario: Option<&str>, rival: &Tool) -> Option<Duel> {
        let speed = &self.today.policy.of_part(scenario).speed;
        let then = &record.plan.policy.of_part(scenario).speed;
        let index = record.plan.tools.iter().position(|own| {
            self.counterpart(own)
                .is_some_and(|asked| std::ptr::eq(asked, rival))
        })?;
        let (_, tools) = record
            .evidence
            .parts()
            .into_iter()
            .find(|(name, _)| *name == scenario && then.clock == speed.clock)?;
        let (engine, theirs): (&ToolEvidence, _) = (tools.first()?, tools.get(index)?);
        let (_, gates) = record
            .verdict
            .parts()
            .into_iter()
            .find(|(name, _)| *name == scenario)?;
        let passed_after = gates
            .speed
            .checks
            .iter()
            .find_map(|check| match &check.reason {
                Reason::Rounds { reference, duel }
                    if *reference == theirs.name && check.outcome == GateOutcome::Pass =>
                {
                    Some(duel.rounds as usize)
                }
                _ => None,
            });
        let rounds = engine
            .rounds_ns
            .get(..passed_after.unwrap_or(engine.rounds_ns.len()))?;
        Duel::count(rounds, &theirs.rounds_ns, speed.bound(rival.standing))
    }
}
