//! The figures of lossy codecs, each of which lies between two tools' curves.

use std::collections::BTreeMap;

use benchclaim_claim::Plan;
use benchclaim_gate::{Curve, MetricKind, Paired, RateGap, Role, ToolEvidence};
use benchclaim_scoring::Pool;

use super::resampling::Resampling;
use crate::measure::{Subject, peer_of};

/// The mean of the clips' own BD-rates, in which a small picture counts as much as a large one.
const CLIP_MEAN: &str = "clip_bd_rate";

/// One tool against another, on some clips.
pub(super) fn gap(own: &dyn Pool, anchor: &dyn Pool, clips: &[usize]) -> Option<RateGap> {
    own.curve(clips)?.against(&anchor.curve(clips)?)
}

/// The BD-rate on each bootstrap sample; NaN where it has none.
fn rates(own: &[Option<Curve>], anchor: &[Option<Curve>]) -> Vec<f64> {
    let rate = |(own, anchor): (&Option<Curve>, &Option<Curve>)| {
        Some(own.as_ref()?.against(anchor.as_ref()?)?.bd_rate)
    };
    let pairs = own.iter().zip(anchor);
    pairs.map(|pair| rate(pair).unwrap_or(f64::NAN)).collect()
}

/// Gives each tool its curve and its BD-rate against the first rival, and each reference the engine's against it.
pub(super) fn fill(
    plan: &Plan,
    subject: Subject<'_>,
    classes: &BTreeMap<&str, Vec<usize>>,
    pools: &[Option<Box<dyn Pool + '_>>],
    tools: &mut [ToolEvidence],
) {
    let (resampling, name) = (Resampling::new(plan, subject), subject.task.metric().name);
    let all: Vec<usize> = (0..subject.clips.len()).collect();
    let sampled: Vec<_> = (pools.iter().map(Option::as_deref))
        .map(|pool| pool.map(|pool| (pool, resampling.each_sample(|clips| pool.curve(clips)))))
        .collect();
    let at = |index: Option<usize>| sampled.get(index?)?.as_ref();
    let (anchor, engine) = (
        at(peer_of(plan)),
        at(tools.iter().position(|it| it.role == Role::Engine)),
    );
    // Where many samples have no figure, the rest show less doubt than there is.
    let spread = |rates: &[f64]| {
        let spread = resampling.spread_of_most(rates.iter().map(|&rate| (rate, 0.0)).collect());
        spread.map(|it| it.for_kind(MetricKind::Curves, all.len() as u64, it.parts))
    };
    for (tool, own) in tools.iter_mut().zip(&sampled) {
        let Some((pool, samples)) = own else { continue };
        tool.curve = pool.curve(&all);
        if let Some((anchor, theirs)) = anchor {
            let rate = |clips: &[usize]| gap(*pool, *anchor, clips).map(|gap| gap.bd_rate);
            let sum: Option<f64> = all.iter().map(|&clip| rate(&[clip])).sum();
            tool.metrics.insert(name.clone(), rate(&all));
            tool.metrics
                .insert(CLIP_MEAN.into(), sum.map(|sum| sum / all.len() as f64));
            for (class, metrics) in &mut tool.classes {
                metrics.insert(
                    name.clone(),
                    classes.get(&**class).and_then(|clips| rate(clips)),
                );
            }
            let rates = rates(samples, theirs);
            tool.interval = rate(&all)
                .and(spread(&rates))
                .and(resampling.percentiles(rates.into_iter()));
        }
        if let Some((engine, its_samples)) = engine.filter(|_| tool.role == Role::Reference) {
            let rates = rates(its_samples, samples);
            let above = |bound: f64| resampling.percentiles(rates.iter().map(|rate| rate - bound));
            let allowed = plan.policy.quality.allowed_bd_rate(tool.standing);
            tool.rate_gap = gap(*engine, *pool, &all);
            tool.spread = tool.rate_gap.and(spread(&rates));
            let both = tool.spread.and(above(0.0).zip(above(allowed)));
            tool.paired = both.map(|(difference, excess)| Paired { difference, excess });
        }
    }
}
