//! The tightest bounds that a run would have met. They are advice, and no part of a verdict.

use crate::quality::Losses;
use crate::speed::race;
use crate::{Evidence, FEWEST_GROUPS, GateOutcome, Policy, QualityPolicy, ToolEvidence};

/// The tightest value of each key, to three digits, at which the engine passes against one reference
/// under rule 2. A value is absent where no bound would do, as with too few rounds or groups.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Supported {
    /// A value for `quality.max_ratio`.
    pub quality_ratio: Option<f64>,
    /// A value for `quality.margin`, in the metric's own units.
    pub quality_margin: Option<f64>,
    /// About how many groups like these would decide the policy's own quality bound, if these did not.
    pub groups_needed: Option<u64>,
    /// A value for `speed.max_ratio`, or for `speed.baseline_ratio` against a baseline.
    pub speed_ratio: Option<f64>,
    /// A value for `footprint.max_ratio`, or for `footprint.baseline_ratio` against a baseline.
    pub footprint_ratio: Option<f64>,
}

/// The least number of three digits from 0.000001 to 999,000 that `passes`.
fn least(passes: impl Fn(f64) -> bool) -> Option<f64> {
    let value = |step: u32| {
        let (digits, decade) = (f64::from(100 + step % 900), step / 900);
        digits * 10u64.pow(decade) as f64 / 1e8
    };
    let (mut low, mut high) = (0, 12 * 900 - 1);
    passes(value(high)).then_some(())?;
    while low < high {
        let middle = low.midpoint(high);
        if passes(value(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    Some(value(high))
}

/// The first count of one or two digits, above that of `losses`, at which their test is decided.
fn groups_needed(losses: Losses<'_>, policy: &QualityPolicy) -> Option<u64> {
    let is_open = |losses: Losses<'_>| losses.decide(policy).0 == GateOutcome::Inconclusive;
    is_open(losses).then_some(())?;
    let round = (0..6).flat_map(|decade| (10..100).map(move |digits| digits * 10u64.pow(decade)));
    ((FEWEST_GROUPS..10).chain(round))
        .filter(|&groups| groups > losses.groups)
        .find(|&groups| !is_open(losses.with_groups(groups)))
}

impl Supported {
    /// What the figures of `engine` and `reference` support, at the confidence of `policy`.
    pub fn of(
        policy: &Policy,
        evidence: &Evidence,
        engine: &ToolEvidence,
        reference: &ToolEvidence,
    ) -> Self {
        let losses = Losses::of(evidence, engine, reference);
        let again = losses.map(Losses::with_any_seed);
        let quality = |max_ratio: f64, margin: Option<f64>| {
            let mut quality = policy.quality.clone();
            (quality.max_ratio, quality.margin) = (max_ratio, margin);
            quality.max_ratio_is_set = false;
            again.is_some_and(|losses| losses.decide(&quality).0 == GateOutcome::Pass)
        };
        let speed = |bound| {
            race(&policy.speed, bound, engine, reference)
                .is_some_and(|(outcome, _)| outcome == GateOutcome::Pass)
        };
        let footprint = |bound: f64| match (&engine.spend, &reference.spend) {
            (Some(own), Some(other)) => {
                own.unit == other.unit && own.amount <= bound * other.amount
            }
            (None, None) if engine.memory_method == reference.memory_method => (engine.peak_bytes)
                .zip(reference.peak_bytes)
                .is_some_and(|(own, other)| own.0 as f64 <= bound * other.0 as f64),
            _ => false,
        };
        Self {
            quality_ratio: least(|ratio| quality(ratio, None)),
            quality_margin: least(|margin| quality(1.0, Some(margin))),
            groups_needed: losses.and_then(|losses| groups_needed(losses, &policy.quality)),
            speed_ratio: least(speed),
            footprint_ratio: least(footprint),
        }
    }
}
