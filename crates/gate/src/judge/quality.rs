//! The quality gate: the gated metric against each rival, and the bounds on further metrics.

use super::contest::{Contest, both, budget, check, gate};
use crate::GateOutcome::{Fail, Inconclusive, Pass, Skipped};
use crate::quality::{Losses, loss_of};
use crate::{Budget, Check, Gate, GateOutcome, Interval, Metric, MetricKind, Reason, ToolEvidence};

fn no_metric(metric: &str, tool: &ToolEvidence) -> Check {
    let (metric, tool) = (metric.to_owned(), tool.name.clone());
    check(Skipped, Reason::NoMetric { metric, tool })
}

impl Contest<'_> {
    pub(super) fn quality(&self) -> Gate {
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
        let is_share = self.evidence.metric_kind.is_share();
        if outcome != Fail && self.rule > 1 && is_share && engine >= 1.0 {
            return Err(check(Skipped, Reason::NothingRight { reference }));
        }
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
}
