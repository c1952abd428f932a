//! Pools per-image tallies into COCO's twelve figures.

use std::collections::BTreeMap;

use benchclaim_gate::Metrics;
use benchclaim_types::text::{head, printable};
use rayon::prelude::*;

use super::boxes::Categories;
use super::matching::{EVERY_THRESHOLD, ImageTally, Marks, SIZES, THRESHOLDS, by_falling_score};

/// Precision is sampled at recall 0, 0.01, ... 1.
const RECALL_POINTS: usize = 101;
const ALL_SIZES: usize = 0;

/// Every category's detections in order of score, sorted once for any number of resamples.
pub(super) struct Ranking {
    categories: Vec<(i64, Category)>,
}

#[derive(Default)]
struct Category {
    truths: Vec<(usize, [u32; SIZES.len()])>,
    detections: Vec<Ranked>,
}

struct Ranked {
    score: f64,
    right: Marks,
    wrong: Marks,
    image: u32,
    rank: u32,
}

/// A figure is `None` where there is no truth to find.
pub(super) struct Figures {
    summary: [(&'static str, Option<f64>); 12],
    pub(super) ap_by_category: Vec<(i64, f64)>,
}

impl Figures {
    /// The twelve figures, and `counts` beside them.
    pub(super) fn metrics(&self, counts: &[(&str, u64)]) -> Metrics {
        let counts = counts
            .iter()
            .map(|&(name, count)| (name, Some(count as f64)));
        let all = self
            .summary
            .iter()
            .map(|&(name, value)| (name, value))
            .chain(counts);
        all.map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// AP for each category that has truth, lowest first.
    pub(super) fn category_table(&self, names: &Categories) -> Vec<String> {
        let mut rows = self.ap_by_category.clone();
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
        let title = (!rows.is_empty()).then(|| "AP per category, lowest first:".to_owned());
        let rows = rows.into_iter().map(|(id, ap)| {
            let name = head(names.get(&id).map_or("", String::as_str), 60);
            format!("  {ap:.3}  {} ({id})", printable(&name))
        });
        title.into_iter().chain(rows).collect()
    }
}

/// One category's figures at one size.
struct Curve {
    precision: [f64; THRESHOLDS],
    /// With at most 1, at most 10, and all of an image's judged detections.
    recall: [f64; 3],
}

impl Ranking {
    pub(super) fn new(tallies: &[&ImageTally]) -> Self {
        let mut order: Vec<usize> = (0..tallies.len()).collect();
        order.sort_by_key(|&index| &tallies[index].image);
        let mut categories = BTreeMap::<i64, Category>::new();
        for (image, tally) in tallies.iter().enumerate() {
            for &(category, counts) in &tally.truths {
                categories
                    .entry(category)
                    .or_default()
                    .truths
                    .push((image, counts));
            }
        }
        for image in order {
            for group in tallies[image]
                .detections
                .chunk_by(|a, b| a.category == b.category)
            {
                // A category with no truth takes no part in any mean.
                let Some(category) = categories.get_mut(&group[0].category) else {
                    continue;
                };
                category.detections.extend(group.iter().map(|it| Ranked {
                    score: it.score,
                    right: it.right,
                    wrong: it.wrong,
                    image: image as u32,
                    rank: it.rank,
                }));
            }
        }
        let mut categories: Vec<_> = categories.into_iter().collect();
        categories
            .par_iter_mut()
            .for_each(|(_, category)| category.rank());
        Self { categories }
    }

    /// `ap` alone, with each image counted as many times as `weight` says.
    pub(super) fn ap(&self, weight: impl Fn(usize) -> u32) -> Option<f64> {
        let categories = self.categories.iter();
        let precision = categories.filter_map(|(_, it)| it.precision(ALL_SIZES, &weight));
        mean(precision.flatten())
    }

    pub(super) fn figures(&self) -> Figures {
        let curves: Vec<[Option<Curve>; SIZES.len()]> = (self.categories.par_iter())
            .map(|(_, category)| std::array::from_fn(|size| category.curve(size)))
            .collect();
        let of_size = |size: usize| curves.iter().filter_map(move |sizes| sizes[size].as_ref());
        let ap = |size| mean(of_size(size).flat_map(|curve| curve.precision));
        let ap_at = |step: usize| mean(of_size(ALL_SIZES).map(|curve| curve.precision[step]));
        let ar = |size, limit: usize| mean(of_size(size).map(|curve| curve.recall[limit]));
        let by_category = self
            .categories
            .iter()
            .zip(&curves)
            .filter_map(|((id, _), sizes)| {
                Some((*id, mean(sizes[ALL_SIZES].as_ref()?.precision)?))
            });
        Figures {
            summary: [
                ("ap", ap(ALL_SIZES)),
                ("ap50", ap_at(0)),
                ("ap75", ap_at(5)),
                ("ap_small", ap(1)),
                ("ap_medium", ap(2)),
                ("ap_large", ap(3)),
                ("ar1", ar(ALL_SIZES, 0)),
                ("ar10", ar(ALL_SIZES, 1)),
                ("ar100", ar(ALL_SIZES, 2)),
                ("ar_small", ar(1, 2)),
                ("ar_medium", ar(2, 2)),
                ("ar_large", ar(3, 2)),
            ],
            ap_by_category: by_category.collect(),
        }
    }
}

impl Category {
    fn rank(&mut self) {
        self.detections
            .sort_by(|a, b| by_falling_score(a.score, b.score));
        // Nothing after the last right detection can move a figure.
        let last = self
            .detections
            .iter()
            .rposition(|it| it.right != Marks::default());
        self.detections.truncate(last.map_or(0, |index| index + 1));
    }

    fn wanted(&self, size: usize, weight: &impl Fn(usize) -> u32) -> Option<f64> {
        let counts = self.truths.iter();
        let wanted: f64 = counts
            .map(|&(image, n)| f64::from(weight(image)) * f64::from(n[size]))
            .sum();
        (wanted > 0.0).then_some(wanted)
    }

    fn curve(&self, size: usize) -> Option<Curve> {
        let wanted = self.wanted(size, &|_| 1)?;
        let recall = [1, 10, u32::MAX].map(|limit| {
            let within = self.detections.iter().filter(|it| it.rank < limit);
            let found: u64 = within
                .map(|it| u64::from(it.right.of_size(size).count_ones()))
                .sum();
            found as f64 / wanted / THRESHOLDS as f64
        });
        Some(Curve {
            precision: self.precision(size, &|_| 1)?,
            recall,
        })
    }

    /// Average precision at each threshold.
    fn precision(&self, size: usize, weight: &impl Fn(usize) -> u32) -> Option<[f64; THRESHOLDS]> {
        let wanted = self.wanted(size, weight)?;
        let mut walks: [Walk; THRESHOLDS] = Default::default();
        // Most detections are wrong at every threshold, so those are counted once for all.
        let mut always_wrong = 0.0;
        for detection in &self.detections {
            let weight = f64::from(weight(detection.image as usize));
            let (right, wrong) = (detection.right.of_size(size), detection.wrong.of_size(size));
            if wrong == EVERY_THRESHOLD {
                always_wrong += weight;
            } else if weight > 0.0 && right | wrong != 0 {
                for (step, walk) in walks.iter_mut().enumerate() {
                    if right & (1 << step) != 0 {
                        walk.right += weight;
                        let seen = walk.right + walk.wrong + always_wrong;
                        walk.peaks.push((walk.right / wanted, walk.right / seen));
                    } else if wrong & (1 << step) != 0 {
                        walk.wrong += weight;
                    }
                }
            }
        }
        Some(walks.map(Walk::average_precision))
    }
}

/// The way down a ranking at one threshold.
#[derive(Default)]
struct Walk {
    right: f64,
    wrong: f64,
    /// Recall and precision after each right detection.
    peaks: Vec<(f64, f64)>,
}

impl Walk {
    /// The mean, over the recall points, of the best precision at that recall or beyond.
    fn average_precision(mut self) -> f64 {
        let (mut best, mut sum) = (0.0_f64, 0.0);
        for point in (0..RECALL_POINTS).rev() {
            // A product, as in NumPy: point 70 lies just above 0.7.
            let recall = point as f64 * 0.01;
            while let Some((_, precision)) = self.peaks.pop_if(|peak| peak.0 >= recall) {
                best = best.max(precision);
            }
            sum += best;
        }
        sum / RECALL_POINTS as f64
    }
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values
        .into_iter()
        .fold((0_u32, 0.0), |(n, sum), x| (n + 1, sum + x));
    (count > 0).then(|| sum / f64::from(count))
}
