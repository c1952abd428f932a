//! Paired ratios over the attempts at a claim, and the points at which they changed.

use std::collections::BTreeMap;
use std::fmt;

use benchclaim_gate::Clock;
use serde::Serialize;

use super::Outline;

/// The fewest points in which a change is looked for.
const FEWEST_POINTS: usize = 5;
/// How many standard errors apart the two sides of a change must be.
const STANDARD_ERRORS: f64 = 5.0;

/// What a trend follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The median ratio of the rounds.
    Time,
    /// Peak memory, or spending.
    Footprint,
    /// The gated metric as a loss.
    Loss,
}

impl Measure {
    /// The least change that is marked, as a share.
    fn least_change(self) -> f64 {
        if self == Self::Loss { 0.01 } else { 0.05 }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A lasting change of level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// The index of the first point at the new level.
    pub at: usize,
    /// The median ratio of the stretch before it.
    pub before: f64,
    /// The median ratio of the stretch that it begins.
    pub after: f64,
}

/// One engine's ratio to one reference on one corpus, attempt by attempt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trend<'a> {
    /// The corpus's name.
    pub corpus: &'a str,
    /// The engine.
    pub engine: &'a str,
    /// The reference. Earlier builds of the engine are all `its baseline`.
    pub reference: &'a str,
    /// The scenario, if the runs have any.
    pub scenario: Option<&'a str>,
    /// What is compared.
    pub measure: Measure,
    /// The clock of a trend in time. Runs on another clock make another trend.
    pub clock: Option<Clock>,
    /// Each run with its ratio, oldest first.
    pub points: Vec<(&'a Outline, f64)>,
    /// The change points, in order.
    pub shifts: Vec<Shift>,
}

impl<'a> Trend<'a> {
    /// The trends with two points or more among the sound, whole holdout claims in `runs`.
    pub fn all(runs: &[&'a Outline]) -> Vec<Self> {
        let mut series = BTreeMap::<_, Vec<_>>::new();
        for &run in runs.iter().filter(|run| run.counts_on_holdout()) {
            let subject = &run.subject;
            for ((scenario, engine, reference, clock), ratios) in
                subject.pairs.iter().zip(&run.ratios)
            {
                let key = (&subject.corpus, engine, reference, scenario.as_deref());
                let measures = [Measure::Time, Measure::Footprint, Measure::Loss];
                for (measure, ratio) in measures.into_iter().zip(ratios) {
                    series
                        .entry((key, measure, (measure == Measure::Time).then_some(*clock)))
                        .or_default()
                        .extend(ratio.map(|ratio| (run, ratio)));
                }
            }
        }
        let series = series.into_iter().filter(|(_, points)| points.len() > 1);
        series
            .map(
                |(((corpus, engine, reference, scenario), measure, clock), points)| {
                    let ratios: Vec<f64> = points.iter().map(|point| point.1).collect();
                    let shifts = shifts(&ratios, measure.least_change());
                    Self {
                        corpus,
                        engine,
                        reference,
                        scenario,
                        measure,
                        clock,
                        points,
                        shifts,
                    }
                },
            )
            .collect()
    }
}

fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Binary segmentation of the logarithms, after a running median of three has removed lone outliers.
fn shifts(ratios: &[f64], least: f64) -> Vec<Shift> {
    if ratios.len() < FEWEST_POINTS {
        return Vec::new();
    }
    let logs: Vec<f64> = ratios.iter().map(|ratio| ratio.max(1e-9).ln()).collect();
    let steps: Vec<f64> = logs
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).abs())
        .collect();
    // For normal noise the median step is 0.954 deviations, and a change of level is only one step.
    let noise = (median(&steps) / 0.954).max(least / 5.0);
    let smooth = |at: usize| median(&logs[at.clamp(1, logs.len() - 2) - 1..][..3]);
    let smooth: Vec<f64> = (0..logs.len()).map(smooth).collect();

    let (mut cuts, mut open) = (vec![0, logs.len()], vec![(0, logs.len())]);
    while let Some((from, to)) = open.pop() {
        if let Some(cut) = best_cut(&smooth[from..to], noise) {
            cuts.push(from + cut);
            open.extend([(from, from + cut), (from + cut, to)]);
        }
    }
    cuts.sort_unstable();
    let shift = |ends: &[usize]| Shift {
        at: ends[1],
        before: median(&ratios[ends[0]..ends[1]]),
        after: median(&ratios[ends[1]..ends[2]]),
    };
    let large = |shift: &Shift| {
        shift.before.max(shift.after) > shift.before.min(shift.after) * (1.0 + least)
    };
    cuts.windows(3).map(shift).filter(large).collect()
}

/// The clearest change in `values` or in any of its overlapping halves, quarters and so on, if `noise` does not explain it.
///
/// Over the whole alone, a slowdown and its fix would hide each other.
fn best_cut(values: &[f64], noise: f64) -> Option<usize> {
    let lengths = std::iter::successors(Some(values.len()), |length| {
        Some(length / 2).filter(|half| *half > FEWEST_POINTS)
    });
    let stretches = lengths.flat_map(|length| {
        (0..=values.len() - length)
            .step_by(length.div_ceil(2).max(1))
            .map(move |from| from..from + length)
    });
    let cuts = stretches.filter_map(|stretch| {
        let (cut, score) = clearest_cut(&values[stretch.clone()], noise)?;
        Some((stretch.start + cut, score))
    });
    let best = cuts.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (best.1 > STANDARD_ERRORS).then_some(best.0)
}

/// Where the means on either side differ by the most standard errors, and by how many.
fn clearest_cut(values: &[f64], noise: f64) -> Option<(usize, f64)> {
    let (count, total) = (values.len() as f64, values.iter().sum::<f64>());
    let sums = values.iter().scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum)
    });
    let score = |(cut, sum): (usize, f64)| {
        let (left, right) = (cut as f64, count - cut as f64);
        (
            cut,
            (sum / left - (total - sum) / right).abs() * (left * right / count).sqrt() / noise,
        )
    };
    let cuts = (1..)
        .zip(sums)
        .filter(|(cut, _)| *cut >= 2 && cut + 2 <= values.len());
    cuts.map(score).max_by(|a, b| a.1.total_cmp(&b.1))
}

#[cfg(test)]
mod tests {
    use benchclaim_types::Rng;

    use super::*;

    /// Ratios around `levels`, with noise of about 3%.
    fn noisy(rng: &mut Rng, levels: &[(usize, f64)]) -> Vec<f64> {
        let levels = levels
            .iter()
            .flat_map(|&(count, level)| std::iter::repeat_n(level, count));
        levels
            .map(|level| {
                level * (0.03 * ((0..12).map(|_| rng.fraction()).sum::<f64>() - 6.0)).exp()
            })
            .collect()
    }

    fn places(ratios: &[f64]) -> Vec<usize> {
        shifts(ratios, 0.05).iter().map(|shift| shift.at).collect()
    }

    #[test]
    fn a_slowdown_and_its_fix_are_both_found_where_they_happened() {
        let mut rng = Rng::new(1);
        let found = (0..1000)
            .filter(|_| places(&noisy(&mut rng, &[(10, 0.5), (5, 0.65), (10, 0.5)])) == [10, 15])
            .count();
        assert!(found >= 900, "{found}");
    }

    #[test]
    fn noise_alone_is_seldom_marked() {
        let mut rng = Rng::new(2);
        for count in [5, 10, 50, 300] {
            let marked = (0..1000)
                .filter(|_| !places(&noisy(&mut rng, &[(count, 0.8)])).is_empty())
                .count();
            assert!(marked <= 30, "{marked} of 1000 series of {count}");
        }
    }

    #[test]
    fn a_lone_outlier_is_no_change_and_two_in_a_row_are() {
        assert_eq!(places(&[1.0, 1.0, 1.0, 9.0, 1.0, 1.0]), [0; 0]);
        assert_eq!(places(&[1.0, 1.0, 1.0, 1.0, 1.0, 9.0]), [0; 0]);
        assert_eq!(
            shifts(&[1.0, 1.0, 1.0, 1.3, 1.3], 0.05),
            [Shift {
                at: 3,
                before: 1.0,
                after: 1.3
            }]
        );
    }
}
