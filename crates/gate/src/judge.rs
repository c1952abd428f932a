//! The rules.

use benchclaim_types::{Bytes, Nanos};

use crate::GateOutcome::{Fail, Inconclusive, Pass, Skipped};
use crate::quality::{Losses, loss_of};
use crate::speed::{self, Basis};
use crate::{
    Against, Budget, Check, Evidence, Gate, GateOutcome, Gates, Interval, Kinship, Metric,
    MetricKind, Outcome, Policy, Reason, Role, ScenarioVerdict, Standing, ToolEvidence, Verdict,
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

/// The worst of some outcomes. Of none, that is "skipped".
fn worst(outcomes: impl IntoIterator<Item = GateOutcome>) -> GateOutcome {
    outcomes.into_iter().max().unwrap_or(Skipped)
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

fn check(outcome: GateOutcome, reason: Reason) -> Check {
    Check { outcome, reason }
}

fn gate(mut checks: Vec<Check>) -> Gate {
    if checks.is_empty() {
        checks.push(check(Skipped, Reason::NothingToCompare));
    }
    checks.dedup();
    Gate {
        outcome: worst(checks.iter().map(|check| check.outcome)),
        checks,
    }
}

fn skipped(reason: Reason) -> Gate {
    gate(vec![check(Skipped, reason)])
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

/// How a tool came by answers that it should have worked out.
fn short_cut(tool: &ToolEvidence) -> Option<Reason> {
    let (conduct, tool) = (&tool.conduct, tool.name.clone());
    match (conduct.truths.clone(), conduct.decoder_reads.clone()) {
        (files, _) if !files.is_empty() => Some(Reason::ReadTruths { tool, files }),
        (_, files) if !files.is_empty() => Some(Reason::DecoderRead { tool, files }),
        _ => None,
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

/// The check that takes the place of a comparison with a baseline that is today's engine.
fn kinship(rival: &ToolEvidence) -> Option<Check> {
    let reference = rival.name.clone();
    let kinship = rival
        .conduct
        .kinship
        .filter(|_| rival.standing == Standing::Baseline);
    Some(match kinship? {
        Kinship::Unchanged => check(Pass, Reason::Unchanged { reference }),
        Kinship::Outside => check(Skipped, Reason::RacesItself { reference }),
    })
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

fn budget(budget: Budget, value: Option<f64>, limit: Option<f64>) -> Option<Check> {
    let limit = limit?;
    let outcome = value.map_or(Skipped, |value| {
        GateOutcome::of(if budget == Budget::Floor {
            value >= limit
        } else {
            value <= limit
        })
    });
    Some(check(
        outcome,
        Reason::Budget {
            budget,
            value,
            limit,
        },
    ))
}

fn no_metric(metric: &str, tool: &ToolEvidence) -> Check {
    let (metric, tool) = (metric.to_owned(), tool.name.clone());
    check(Skipped, Reason::NoMetric { metric, tool })
}

/// The figure of both tools, or the check that says whose is lacking.
fn both<'a, T>(
    engine: &'a ToolEvidence,
    rival: &'a ToolEvidence,
    figure: impl Fn(&'a ToolEvidence) -> Option<T>,
) -> Result<(T, T), Check> {
    let of = |tool: &'a ToolEvidence| {
        figure(tool).ok_or_else(|| {
            check(
                Skipped,
                Reason::NotMeasured {
                    tool: tool.name.clone(),
                },
            )
        })
    };
    Ok((of(engine)?, of(rival)?))
}

/// An engine and the references that it must meet.
struct Contest<'a> {
    rule: u32,
    policy: &'a Policy,
    evidence: &'a Evidence,
    engine: &'a ToolEvidence,
    rivals: Vec<&'a ToolEvidence>,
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

    /// The skipped gate of an engine whose outputs agree with a reference's, and show nothing.
    fn nothing_checked(&self) -> Option<Gate> {
        let is_moot = self.rule > 1 && self.engine.clips.faulty() == 0;
        let outputs = self.engine.sameness.filter(|_| is_moot)?;
        Some(skipped(Reason::NothingChecked { outputs }))
    }

    /// One check for each rival, then the budgets. One broken rival skips every comparison.
    fn compare(
        &self,
        against: impl Fn(&ToolEvidence) -> Result<Check, Check>,
        budgets: impl IntoIterator<Item = Option<Check>>,
    ) -> Gate {
        let broken = |rival: &&ToolEvidence| {
            let reference = rival.name.clone();
            match rival.clips.faulty() {
                _ if rival.setup_failed => Some(Reason::ReferenceSetupFailed { reference }),
                _ if rival.missing => Some(Reason::ReferenceMissing { reference }),
                0 => short_cut(rival),
                faulty => Some(Reason::ReferenceFaulty { reference, faulty }),
            }
        };
        let mut checks: Vec<Check> = self
            .rivals
            .iter()
            .filter_map(broken)
            .map(|reason| check(Skipped, reason))
            .collect();
        if checks.is_empty() {
            checks.extend(self.rivals.iter().map(|rival| {
                kinship(rival).unwrap_or_else(|| against(rival).unwrap_or_else(|c| c))
            }));
        }
        checks.extend(budgets.into_iter().flatten());
        gate(checks)
    }

    fn quality(&self) -> Gate {
        let policy = &self.policy.quality;
        let value = self.evidence.metric.value(&self.engine.metrics);
        let budgets = [
            budget(Budget::Floor, value, policy.floor),
            budget(Budget::Ceiling, value, policy.ceiling),
        ];
        if let Some(unproven) = self.nothing_checked() {
            return unproven;
        }
        let budgets = budgets.into_iter().chain(self.further_budgets().map(Some));
        let mut checks = self
            .compare(|rival| self.loss_against(rival), budgets)
            .checks;
        let further = policy.metrics.iter();
        for (metric, margin) in further.flat_map(|(name, bounds)| bounds.margins(name)) {
            let gaps = self.compare(|rival| self.gap_against(&metric, margin, rival), []);
            // A rival that is broken has been named already.
            for gap in gaps.checks {
                checks.extend((!checks.contains(&gap)).then_some(gap));
            }
        }
        gate(checks)
    }

    /// The floors and ceilings of the further metrics.
    fn further_budgets(&self) -> impl Iterator<Item = Check> {
        let each = self
            .policy
            .quality
            .metrics
            .iter()
            .flat_map(|(name, bounds)| {
                [
                    (name, Budget::Floor, bounds.floor),
                    (name, Budget::Ceiling, bounds.ceiling),
                ]
            });
        each.filter_map(|(name, side, limit)| {
            let Some(value) = Metric::lower(name).value(&self.engine.metrics) else {
                return limit.map(|_| no_metric(name, self.engine));
            };
            let reason = Reason::MetricBudget {
                metric: name.clone(),
                budget: side,
                value,
                limit: limit?,
            };
            Some(check(budget(side, Some(value), limit)?.outcome, reason))
        })
    }

    /// Whether a further `metric` is at most `margin` worse than that of `rival`, by the test of the gated one.
    fn gap_against(
        &self,
        metric: &Metric,
        margin: f64,
        rival: &ToolEvidence,
    ) -> Result<Check, Check> {
        let value = |tool: &ToolEvidence| {
            let value = loss_of(metric, tool).and(metric.value(&tool.metrics));
            value.ok_or_else(|| no_metric(&metric.name, tool))
        };
        let (engine, theirs) = (value(self.engine)?, value(rival)?);
        let losses = Losses::of_further(metric, self.evidence, self.engine, rival);
        let losses = losses.ok_or_else(|| no_metric(&metric.name, rival))?;
        let mut policy = self.policy.quality.clone();
        (policy.margin, policy.max_ratio_is_set) = (Some(margin), false);
        let (outcome, excess) = losses.decide(&policy);
        let reason = Reason::MetricGap {
            metric: metric.name.clone(),
            direction: metric.direction,
            reference: rival.name.clone(),
            engine,
            theirs,
            allowed: metric.value_of(losses.allowed(&policy)),
            excess,
        };
        Ok(check(outcome, reason))
    }

    /// Rule 1's decision on a pooled loss, unless it lacks the interval that its policy asks for.
    fn by_percentiles(
        &self,
        is_within: bool,
        rival: &ToolEvidence,
    ) -> Option<(GateOutcome, Option<Interval>)> {
        let Some(level) = self.policy.quality.level() else {
            return Some((GateOutcome::of(is_within), None));
        };
        let excess = rival.paired?.excess;
        let outcome = match is_within {
            true if excess.high <= 0.0 => Pass,
            false if excess.low > 0.0 => Fail,
            _ => Inconclusive,
        };
        (excess.level == level && self.evidence.groups > 1).then_some((outcome, Some(excess)))
    }

    fn loss_against(&self, rival: &ToolEvidence) -> Result<Check, Check> {
        let (policy, metric) = (&self.policy.quality, &self.evidence.metric);
        let reference = rival.name.clone();
        let (engine, theirs) = match self.evidence.metric_kind {
            MetricKind::Curves => {
                let has_curve =
                    |tool: &ToolEvidence| tool.curve.is_some() && tool.clips.unchecked == 0;
                both(self.engine, rival, |tool| has_curve(tool).then_some(()))?;
                let Some(gap) = rival.rate_gap else {
                    return Err(check(Skipped, Reason::NoOverlap { reference }));
                };
                (gap.bd_rate, 0.0)
            }
            _ => both(self.engine, rival, |tool| loss_of(metric, tool))?,
        };
        let losses = Losses::of(self.evidence, self.engine, rival).filter(|_| self.rule > 1);
        let (allowed, decided) = match losses {
            Some(losses) => (losses.allowed(policy), Some(losses.decide(policy))),
            None => {
                let allowed = policy.allowed_loss(theirs);
                (allowed, self.by_percentiles(engine <= allowed, rival))
            }
        };
        let Some((outcome, excess)) = decided else {
            return Ok(check(Inconclusive, Reason::NoInterval { reference }));
        };
        Ok(check(
            outcome,
            Reason::Loss {
                reference,
                engine,
                theirs,
                allowed,
                excess,
            },
        ))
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
