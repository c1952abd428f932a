//! The quality test of rule 2: whether the engine's loss is within its bound on clips like these.

use crate::GateOutcome::{Fail, Inconclusive, Pass};
use crate::{
    Direction, Evidence, GateOutcome, Interval, Metric, MetricKind, QualityPolicy, Spread,
    Standing, ToolEvidence, quantile,
};

/// Fewer groups than this say too little about their own spread.
pub const FEWEST_GROUPS: u64 = 3;

/// How much larger than usual a codec's output is taken to be on the added clip or group.
const UNSEEN_GROWTH: f64 = 0.1;

/// Two standard errors from 1,000 samples each are almost always within this factor.
const OTHER_SEED: f64 = 1.1;

/// One bound on the engine's loss: `slope` times the rival's loss, and `offset` more.
#[derive(Clone, Copy)]
struct Limit {
    slope: f64,
    offset: f64,
}

impl Limit {
    fn above_by(offset: f64) -> Self {
        Self { slope: 1.0, offset }
    }

    fn at(self, theirs: f64) -> f64 {
        self.slope * theirs + self.offset
    }
}

/// The losses of the engine and of one rival, with all that their test reads but the policy.
#[derive(Clone, Copy)]
pub(crate) struct Losses<'a> {
    pub(crate) engine: f64,
    pub(crate) theirs: f64,
    pub(crate) groups: u64,
    metric: &'a Metric,
    kind: MetricKind,
    spread: Option<Spread>,
    standing: Standing,
    has_same_outputs: bool,
}

/// A tool's loss, if all of its clips were checked.
pub(crate) fn loss_of(metric: &Metric, tool: &ToolEvidence) -> Option<f64> {
    let value = (metric.value(&tool.metrics)).filter(|_| tool.clips.unchecked == 0)?;
    Some(metric.loss(value)).filter(|loss| loss.is_finite())
}

impl<'a> Losses<'a> {
    pub(crate) fn of(
        evidence: &'a Evidence,
        engine: &ToolEvidence,
        rival: &ToolEvidence,
    ) -> Option<Self> {
        let metric = &evidence.metric;
        let losses = match evidence.metric_kind {
            MetricKind::Curves => (rival.rate_gap?.bd_rate, 0.0),
            _ => (loss_of(metric, engine)?, loss_of(metric, rival)?),
        };
        Some(Self::new(metric, losses, evidence, engine, rival))
    }

    /// The losses in a further `metric`, of which no scale is known.
    pub(crate) fn of_further(
        metric: &'a Metric,
        evidence: &Evidence,
        engine: &ToolEvidence,
        rival: &ToolEvidence,
    ) -> Option<Self> {
        let losses = (loss_of(metric, engine)?, loss_of(metric, rival)?);
        Some(Self {
            kind: MetricKind::Open,
            spread: rival.spreads.get(&metric.name).copied(),
            ..Self::new(metric, losses, evidence, engine, rival)
        })
    }

    fn new(
        metric: &'a Metric,
        (own, theirs): (f64, f64),
        evidence: &Evidence,
        engine: &ToolEvidence,
        rival: &ToolEvidence,
    ) -> Self {
        Self {
            engine: own,
            theirs,
            groups: evidence.groups,
            metric,
            kind: evidence.metric_kind,
            spread: rival.spread,
            standing: rival.standing,
            has_same_outputs: engine.outputs.is_some()
                && engine.outputs == rival.outputs
                && own == theirs,
        }
    }

    /// The same losses, as if `groups` groups of the same kind had given them.
    pub(crate) fn with_groups(self, groups: u64) -> Self {
        let (seen, shrink) = (
            self.spread.unwrap_or_default(),
            (self.groups as f64 / groups as f64).sqrt(),
        );
        let spread = Some(Spread {
            engine: seen.engine * shrink,
            reference: seen.reference * shrink,
            difference: seen.difference * shrink,
            parts: groups,
            clips: (seen.clips).map(|clips| clips.saturating_mul(groups) / self.groups.max(1)),
        });
        Self {
            groups,
            spread,
            ..self
        }
    }

    /// The same losses, with the largest standard errors that another seed of the bootstrap is likely to give.
    pub(crate) fn with_any_seed(self) -> Self {
        let spread = self.spread.map(|seen| Spread {
            engine: seen.engine * OTHER_SEED,
            reference: seen.reference * OTHER_SEED,
            difference: seen.difference * OTHER_SEED,
            ..seen
        });
        Self { spread, ..self }
    }

    /// Whether the metric's scale is its top. A score with no stated scale is taken for a fraction
    /// as long as the rival's could be one, since that is the stricter reading.
    fn has_top(&self) -> bool {
        self.kind != MetricKind::Open || (0.0..=1.0).contains(&self.theirs)
    }

    /// The bounds that the engine's loss must all meet.
    fn limits(&self, policy: &QualityPolicy) -> Vec<Limit> {
        if self.kind == MetricKind::Curves {
            return vec![Limit::above_by(policy.allowed_bd_rate(self.standing))];
        }
        let margin = policy.margin.map(|margin| margin / self.metric.scale);
        let mut limits: Vec<_> = margin.map(Limit::above_by).into_iter().collect();
        if !policy.has_ratio() {
            return limits;
        }
        // A ratio below 1 is a claim about rivals. No build has to beat the one before it.
        let ratio = policy
            .max_ratio
            .max(if self.standing == Standing::Baseline {
                1.0
            } else {
                0.0
            });
        let slack = match self.kind {
            MetricKind::Share if ratio >= 1.0 => policy.slack,
            _ => 0.0,
        };
        let more_is_better = self.metric.direction == Direction::Higher;
        if self.has_top() || !more_is_better {
            let by_ratio = Limit {
                // Below zero, a worse figure is one nearer to zero.
                slope: if self.theirs < 0.0 && !more_is_better {
                    1.0 / ratio
                } else {
                    ratio
                },
                offset: 0.0,
            };
            let by_slack = Limit::above_by(slack);
            let is_wider = slack > 0.0 && by_slack.at(self.theirs) > by_ratio.at(self.theirs);
            limits.push(if is_wider { by_slack } else { by_ratio });
        }
        // Half the errors is not twice the score, so under a top a ratio below 1 is for the loss alone.
        if more_is_better && (ratio >= 1.0 || self.kind == MetricKind::Open) {
            let slope = match self.theirs > 1.0 {
                true => ratio,
                false if slack > 0.0 => (1.0 / ratio).min(1.0 - slack),
                false => 1.0 / ratio,
            };
            let offset = 1.0 - slope;
            limits.push(Limit { slope, offset });
        }
        limits
    }

    /// The greatest loss that is within all bounds.
    pub(crate) fn allowed(&self, policy: &QualityPolicy) -> f64 {
        let limits = self.limits(policy).into_iter();
        limits.fold(f64::MAX, |least, limit| least.min(limit.at(self.theirs)))
    }

    /// How much worse than the clips so far a group of a kind that they lack may be for the engine.
    fn unseen_harm(&self, limit: Limit) -> f64 {
        let (own, theirs) = (self.engine, self.theirs);
        let size = |loss: f64| self.metric.value_of(loss).abs() / self.metric.scale;
        match self.kind {
            MetricKind::Size => UNSEEN_GROWTH * own.max(theirs),
            MetricKind::Curves => UNSEEN_GROWTH * (1.0 + own.max(theirs)),
            // The engine gets the whole group wrong, and the rival gets it right.
            _ if self.has_top() => (1.0 - own).max(0.0) + limit.slope * theirs.max(0.0),
            _ => size(own).max(size(theirs)),
        }
    }

    /// One-sided bounds at `level` on the engine's loss less `limit`.
    ///
    /// The upper one adds a group that goes against the engine. That group's weight is as uncertain
    /// as in a Bayesian bootstrap, so with no difference in sight the bound is the rule of three.
    /// The two uncertainties are squared and added.
    fn excess(&self, limit: Limit, spread: Spread, level: f64) -> Interval {
        let (seen, groups) = (
            self.engine - limit.at(self.theirs),
            spread.clips.unwrap_or(self.groups) as f64,
        );
        let student = quantile::student(level, spread.parts - 1);
        let noise = student * spread.variance(limit.slope).sqrt();
        let (harm, tail) = (self.unseen_harm(limit), quantile::exponential(level));
        let (usual, most) = (1.0 / (groups + 1.0), tail / (groups + tail / 2.0));
        let doubt = harm * (most - usual).max(0.0);
        Interval {
            low: seen - noise,
            high: seen + harm * usual + (noise * noise + doubt * doubt).sqrt(),
            level,
        }
    }

    /// Whether the pooled losses decide by themselves.
    pub(crate) fn needs_no_test(&self) -> bool {
        self.kind == MetricKind::Exact
            || (self.standing == Standing::Baseline && self.has_same_outputs)
    }

    /// The outcome, and the excess over the bound that came closest if there was a test.
    pub(crate) fn decide(&self, policy: &QualityPolicy) -> (GateOutcome, Option<Interval>) {
        // A limit in the score is worked out in losses, and may be off in its last digits.
        let is_within = self.engine <= self.allowed(policy)
            || crate::same_figure(self.engine, self.allowed(policy));
        let Some(level) = policy.level().filter(|_| !self.needs_no_test()) else {
            return (GateOutcome::of(is_within), None);
        };
        let Some(spread) = self.spread.filter(|spread| spread.parts >= FEWEST_GROUPS) else {
            // Neither a size nor a tie of equal outputs is luck, so one clip can refute a claim on them.
            let is_sure =
                matches!(self.kind, MetricKind::Size | MetricKind::Curves) || self.has_same_outputs;
            let is_refuted = is_sure && !is_within;
            return (if is_refuted { Fail } else { Inconclusive }, None);
        };
        let tested = self.limits(policy).into_iter().map(|limit| {
            let excess = self.excess(limit, spread, level);
            let outcome = match is_within {
                true if excess.high <= 0.0 => Pass,
                false if excess.low > 0.0 => Fail,
                _ => Inconclusive,
            };
            (outcome, Some(excess))
        });
        let high = |excess: Option<Interval>| excess.map_or(0.0, |excess| excess.high);
        tested
            .max_by(|a, b| a.0.cmp(&b.0).then(high(a.1).total_cmp(&high(b.1))))
            .unwrap_or((Inconclusive, None))
    }
}
