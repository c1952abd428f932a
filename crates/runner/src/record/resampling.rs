//! How the gated metric varies over other choices of clips: its intervals, and what the quality test reads.

use std::collections::BTreeMap;

use benchclaim_claim::{HelperKind, Plan};
use benchclaim_gate::{FEWEST_GROUPS, Interval, Metric, Paired, Spread, resample};
use benchclaim_scoring::Pool;
use rayon::prelude::*;

use crate::measure::Subject;

/// A line that asks for more samples than this gets only so many.
const MOST_RESAMPLES: u32 = 100_000;

/// The choices of clips of one scenario, which are the same for every tool.
pub(super) struct Resampling<'a> {
    plan: &'a Plan,
    subject: Subject<'a>,
    metric: Metric,
    groups: Vec<Vec<usize>>,
}

/// One tool's gated metric on each choice of clips; NaN where it has no value.
pub(super) struct Samples {
    bootstrap: Vec<f64>,
    /// The metric with each part of the clips left out. Only an outside scorer's figure needs it.
    jackknife: Vec<f64>,
    /// The bootstrap samples of each further metric that is bounded against a rival.
    further: BTreeMap<String, Vec<f64>>,
}

impl<'a> Resampling<'a> {
    pub(super) fn new(plan: &'a Plan, subject: Subject<'a>) -> Self {
        Self {
            plan,
            subject,
            metric: subject.task.metric(),
            groups: subject.groups(),
        }
    }

    /// What `score` makes of the clips of each bootstrap sample.
    pub(super) fn each_sample<T: Send>(&self, score: impl Fn(&Vec<usize>) -> T + Sync) -> Vec<T> {
        // Most groups are one clip, which is then found with no look into the group.
        let alone = |group: &Vec<usize>| group.first().copied().filter(|_| group.len() == 1);
        let alone: Vec<Option<usize>> = self.groups.iter().map(alone).collect();
        let sample = |index| {
            let mut clips = Vec::with_capacity(self.subject.clips.len());
            for group in resample(self.plan.seeds.bootstrap, index, self.groups.len()) {
                match alone[group] {
                    Some(clip) => clips.push(clip),
                    None => clips.extend(&self.groups[group]),
                }
            }
            score(&clips)
        };
        let indices = (0..self.plan.resamples.min(MOST_RESAMPLES)).into_par_iter();
        indices.map(sample).collect()
    }

    fn further(&self, pool: &dyn Pool) -> BTreeMap<String, Vec<f64>> {
        let bounded = self.plan.policy.quality.metrics.iter();
        let tested = bounded.filter_map(|(name, bounds)| Some(bounds.margins(name).next()?.0));
        let tested: Vec<Metric> = tested.collect();
        if tested.is_empty() {
            return BTreeMap::new();
        }
        let samples = self.each_sample(|clips| {
            let all = pool.metrics(clips);
            Vec::from_iter(tested.iter().map(|it| it.value(&all).unwrap_or(f64::NAN)))
        });
        let column = |index: usize| samples.iter().map(|sample| sample[index]).collect();
        let each = tested.into_iter().enumerate();
        each.map(|(index, metric)| (metric.name, column(index)))
            .collect()
    }

    /// The spread of `pairs`, one for each bootstrap sample. If many lack a figure, the others are no fair sample.
    pub(super) fn spread_of_most(&self, pairs: Vec<(f64, f64)>) -> Option<Spread> {
        let lacking = pairs.iter().filter(|(a, b)| !(a + b).is_finite()).count();
        (lacking * 20 <= pairs.len()).then_some(())?;
        Spread::of_bootstrap(pairs, self.groups.len() as u64)
    }

    /// What the test of each further metric reads.
    pub(super) fn spreads(
        &self,
        engine: &Samples,
        reference: &Samples,
    ) -> BTreeMap<String, Spread> {
        let both = engine.further.iter().zip(reference.further.values());
        let spread = |((name, own), theirs): ((&String, &Vec<f64>), &Vec<f64>)| {
            let pairs = own.iter().copied().zip(theirs.iter().copied());
            Some((name.clone(), self.spread_of_most(pairs.collect())?))
        };
        both.filter_map(spread).collect()
    }

    pub(super) fn samples(&self, pool: &dyn Pool) -> Samples {
        let resampler = pool.resampler(&self.metric);
        let score = |clips: &Vec<usize>| resampler(clips).unwrap_or(f64::NAN);
        let is_outside = self.plan.helper(HelperKind::Scorer).is_some();
        Samples {
            bootstrap: self.each_sample(score),
            further: self.further(pool),
            jackknife: match pool.without_parts() {
                [] if is_outside => self.subject.without_parts().iter().map(score).collect(),
                told => told.to_vec(),
            },
        }
    }

    /// The percentile interval of `values`. From rule 2 on there is none where it would claim to
    /// know more than the clips can show.
    pub(super) fn percentiles(&self, values: impl Iterator<Item = f64>) -> Option<Interval> {
        let policy = &self.plan.policy;
        let has_groups = self.groups.len() as u64 >= FEWEST_GROUPS;
        Interval::of(values, policy.quality.interval_level())
            .filter(|interval| policy.rule == 1 || (has_groups && interval.has_width()))
    }

    pub(super) fn interval(&self, samples: &Samples) -> Option<Interval> {
        self.percentiles(samples.bootstrap.iter().copied())
    }

    fn losses(&self, engine: &[f64], reference: &[f64]) -> Vec<(f64, f64)> {
        let loss = |value: &f64| self.metric.loss(*value);
        engine
            .iter()
            .map(loss)
            .zip(reference.iter().map(loss))
            .collect()
    }

    pub(super) fn paired(&self, engine: &Samples, reference: &Samples) -> Option<Paired> {
        let losses = self.losses(&engine.bootstrap, &reference.bootstrap);
        let allowed = |theirs: &f64| self.plan.policy.quality.allowed_loss(*theirs);
        Some(Paired {
            difference: self.percentiles(losses.iter().map(|(own, theirs)| own - theirs))?,
            excess: self.percentiles(losses.iter().map(|(own, theirs)| own - allowed(theirs)))?,
        })
    }

    pub(super) fn spread(&self, engine: &Samples, reference: &Samples) -> Option<Spread> {
        let losses = self.losses(&engine.bootstrap, &reference.bootstrap);
        let (clips, groups) = (self.subject.clips.len() as u64, self.groups.len() as u64);
        Spread::of_bootstrap(losses, groups)
            .or_else(|| Spread::of_jackknife(&self.losses(&engine.jackknife, &reference.jackknife)))
            .map(|spread| spread.for_kind(self.subject.task.metric_kind(), clips, groups))
    }
}
