//! The rules that turn evidence into a verdict.

mod contest;
mod quality;

use benchclaim_types::{Bytes, Nanos};

use self::contest::{Contest, both, budget, check, gate, short_cut, skipped, worst};
use crate::GateOutcome::{Fail, Inconclusive, Pass, Skipped};
use crate::speed::{self, Basis};
use crate::{
    Against, Budget, Check, Evidence, Gate, GateOutcome, Gates, Outcome, Policy, Reason, Role,
    ScenarioVerdict, ToolEvidence, Verdict,
};

/// Decides a claim.
///
/// It holds only if all four gates pass, in every scenario, in a whole run with no caveat.
pub fn judge(policy: &Policy, evidence: &Evidence) -> Verdict {
    let scenarios: Vec<ScenarioVerdict> = (evidence.scenarios.iter())
        .map(|part| ScenarioVerdict {
            name: part.name.clone(),
            gates: gates(
                policy.rule,
                policy.of_scenario(&part.name),
                evidence,
                &part.tools,
            ),
        })
        .collect();
    let gates = if scenarios.is_empty() {
        gates(policy.rule, policy, evidence, &evidence.tools)
    } else {
        worst_of(&scenarios)
    };
    let outcome = match worst(gates.each().map(|(_, gate)| gate.outcome)) {
        Fail => Outcome::Fail,
        _ if evidence.interrupted => Outcome::Interrupted,
        Pass if evidence.caveats.is_empty() => Outcome::Pass,
        _ => Outcome::Undecided,
    };
    Verdict {
        outcome,
        gates,
        scenarios,
        against: match policy.rule {
            1 => Vec::new(),
            _ => Against::each(policy, evidence),
        },
    }
}

fn worst_of(scenarios: &[ScenarioVerdict]) -> Gates {
    let summary = |pick: fn(&Gates) -> &Gate| Gate {
        outcome: worst(scenarios.iter().map(|part| pick(&part.gates).outcome)),
        checks: Vec::new(),
    };
    Gates {
        correctness: summary(|gates| &gates.correctness),
        quality: summary(|gates| &gates.quality),
        speed: summary(|gates| &gates.speed),
        footprint: summary(|gates| &gates.footprint),
    }
}

fn all_skipped(reason: &Reason) -> Gates {
    let none = || skipped(reason.clone());
    Gates {
        correctness: none(),
        quality: none(),
        speed: none(),
        footprint: none(),
    }
}

/// What a tool keeps from one pass or call to the next.
fn kept_state(tool: &ToolEvidence) -> Option<Reason> {
    match (tool.conduct.state.clone(), tool.conduct.first_call_ns) {
        (files, _) if !files.is_empty() => Some(Reason::KeepsState { files }),
        (_, first) => first.map(|first_call_ns| Reason::Remembers { first_call_ns }),
    }
}

fn generator_bound(tool: &ToolEvidence) -> Check {
    let tool = tool.name.clone();
    check(Inconclusive, Reason::GeneratorBound { tool })
}

fn gates(rule: u32, policy: &Policy, evidence: &Evidence, tools: &[ToolEvidence]) -> Gates {
    let Some(engine) = tools.iter().find(|tool| tool.role == Role::Engine) else {
        return all_skipped(&Reason::NoEngine);
    };
    let mut changes = tools.iter().map(|tool| &tool.conduct.changed);
    if let Some(files) = changes.find(|files| !files.is_empty()).cloned() {
        return all_skipped(&Reason::FilesChanged { files });
    }
    if let Some(reason) = short_cut(engine).filter(|_| engine.clips.faulty() == 0) {
        return all_skipped(&reason);
    }
    let rivals = tools.iter().filter(|tool| tool.is_rival()).collect();
    let contest = Contest {
        rule,
        policy,
        evidence,
        engine,
        rivals,
    };
    // The time and memory of a wrong answer say nothing, but how wrong it is can still be told.
    let faulty = engine.clips.faulty() > 0;
    let unscored = evidence.metric.value(&engine.metrics).is_none();
    let unless = |skip: bool, gate: Gate| {
        if skip {
            skipped(Reason::EngineFaulty)
        } else {
            gate
        }
    };
    Gates {
        correctness: contest.correctness(),
        quality: unless(faulty && unscored, contest.quality()),
        speed: unless(faulty, contest.speed()),
        footprint: unless(faulty, contest.footprint()),
    }
}

impl Contest<'_> {
    fn correctness(&self) -> Gate {
        let (total, counts) = (self.evidence.clips, self.engine.clips);
        let outcome = match counts.faulty() {
            0 if total > 0 && counts.good == total && counts.unchecked == 0 => Pass,
            0 => Skipped,
            _ => Fail,
        };
        let unproven = self.nothing_checked().filter(|_| outcome == Pass);
        unproven.unwrap_or_else(|| gate(vec![check(outcome, Reason::Clips { total, counts })]))
    }

    fn speed(&self) -> Gate {
        let policy = &self.policy.speed;
        let number = |time: Option<Nanos>| time.map(|time| time.0 as f64);
        let latency = self.engine.timing.latency;
        let budgets = [
            budget(
                Budget::P50,
                number(latency.map(|l| l.p50_ns)),
                number(policy.p50),
            ),
            budget(
                Budget::P99,
                number(latency.map(|l| l.p99_ns)),
                number(policy.p99),
            ),
        ];
        let mut checks = self
            .compare(|rival| self.rounds_against(rival), budgets)
            .checks;
        if self.engine.is_generator_bound() {
            let is_moot = |check: &Check| check.outcome != Skipped;
            let moot = checks.extract_if(.., |check| is_moot(check)).count();
            checks.extend((moot > 0).then(|| generator_bound(self.engine)));
        }
        let is_timed = |check: &Check| {
            check.outcome == Pass && !matches!(check.reason, Reason::Unchanged { .. })
        };
        if let Some(reason) = kept_state(self.engine)
            && checks
                .iter()
                .any(|check| is_timed(check) || check.outcome == Inconclusive)
        {
            checks.retain(|check| !is_timed(check));
            checks.insert(0, check(Skipped, reason));
        }
        gate(checks)
    }

    /// Why a win over `rival` may be that of results which the engine kept where no trace could see.
    fn quicker_later(&self, rival: &ToolEvidence) -> Option<Reason> {
        let round_ns = self.engine.timing.end_to_end_ns?;
        let first_pass_ns = self.engine.conduct.suspect_first_pass(round_ns)?;
        let allowed =
            self.policy.speed.bound(rival.standing) * rival.conduct.first_pass_ns?.0 as f64;
        (first_pass_ns.0 as f64 > allowed).then(|| Reason::QuickerLater {
            reference: rival.name.clone(),
            first_pass_ns,
            round_ns,
        })
    }

    fn rounds_against(&self, rival: &ToolEvidence) -> Result<Check, Check> {
        both(self.engine, rival, |tool| tool.rounds_ns.first())?;
        let reference = rival.name.clone();
        Ok(
            match speed::decide(self.rule, &self.policy.speed, self.engine, rival) {
                // A rival that wins although it was held back has won all the same.
                Some((outcome, _)) if outcome != Fail && rival.is_generator_bound() => {
                    generator_bound(rival)
                }
                Some((outcome, Basis::Rounds(duel))) => {
                    match self.quicker_later(rival).filter(|_| outcome == Pass) {
                        Some(reason) => check(Inconclusive, reason),
                        None => check(outcome, Reason::Rounds { reference, duel }),
                    }
                }
                Some((outcome, Basis::LessWaits(duel))) => {
                    check(outcome, Reason::Waited { reference, duel })
                }
                None => check(Skipped, Reason::NotMeasured { tool: reference }),
            },
        )
    }

    fn footprint(&self) -> Gate {
        let (policy, engine) = (&self.policy.footprint, self.engine);
        let number = |size: Option<Bytes>| size.map(|size| size.0 as f64);
        let budgets = [
            budget(
                Budget::Memory,
                number(engine.peak_bytes),
                number(policy.max_memory),
            ),
            budget(
                Budget::Program,
                number(engine.program_bytes),
                number(policy.max_program),
            ),
            budget(
                Budget::Spend,
                engine.spend.as_ref().map(|s| s.amount),
                policy.max_spend,
            ),
        ];
        self.compare(|rival| self.footprint_against(rival), budgets)
    }

    fn footprint_against(&self, rival: &ToolEvidence) -> Result<Check, Check> {
        let policy = &self.policy.footprint;
        let bound = policy.bound(rival.standing);
        let reference = rival.name.clone();
        match (&self.engine.spend, &rival.spend) {
            (Some(own), Some(other)) if own.unit == other.unit => {
                let (engine, theirs, unit) = (own.amount, other.amount, own.unit.clone());
                let allowed = bound * theirs;
                let reason = Reason::Spend {
                    reference,
                    unit,
                    engine,
                    theirs,
                    allowed,
                };
                Ok(check(GateOutcome::of(engine <= allowed), reason))
            }
            (None, None) => {
                let (engine, theirs) = both(self.engine, rival, |tool| tool.peak_bytes)?;
                let (own, other) = both(self.engine, rival, |tool| tool.memory_method.as_ref())?;
                if own != other {
                    return Ok(check(Skipped, Reason::MethodsDiffer { reference }));
                }
                let mut allowed = Bytes((bound * theirs.0 as f64) as u64);
                // Slack is for noise at parity, and would let equal memory pass for half.
                if bound >= 1.0 || self.rule == 1 {
                    allowed = allowed.max(theirs + policy.slack);
                }
                let reason = Reason::Memory {
                    reference,
                    engine,
                    theirs,
                    allowed,
                };
                Ok(check(GateOutcome::of(engine <= allowed), reason))
            }
            _ => Ok(check(Skipped, Reason::MethodsDiffer { reference })),
        }
    }
}
