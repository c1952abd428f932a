//! A lossy codec's curve of rate against quality, and Bjøntegaard's delta rate between two curves.
//!
//! Logarithms come from `libm`, so that every platform works out the same digits.

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::Direction;

/// What a codec made of some clips at one setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct CurvePoint {
    /// The size of its outputs.
    pub rate: f64,
    /// Their quality, if that was measured and is finite.
    pub quality: Option<f64>,
}

/// What a codec made of some clips over its ladder of settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Curve {
    /// What the rates count, such as `bits per pixel`.
    pub rate: String,
    /// The name of the figure of quality, such as `psnr`.
    pub quality: String,
    /// Which way that figure is better.
    pub direction: Direction,
    /// A point for each setting, in the ladder's order.
    pub points: Vec<CurvePoint>,
}

/// How much larger one codec's outputs are than another's, at equal quality.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct RateGap {
    /// The mean over the qualities that both reach, as a fraction: -0.3 is 30% smaller.
    pub bd_rate: f64,
    /// The least of those qualities.
    pub from: f64,
    /// The greatest of them.
    pub to: f64,
}

/// The quality of a point, and the logarithm of its rate.
type Knot = (f64, f64);

impl Curve {
    /// Fewer points than this say too little of the shape between them.
    pub const FEWEST_POINTS: usize = 4;

    /// The points that no other point matches in quality at a rate as low, by rising rate.
    pub fn front(&self) -> Vec<(f64, f64)> {
        let sign = if self.direction == Direction::Higher {
            1.0
        } else {
            -1.0
        };
        let points = self
            .points
            .iter()
            .filter_map(|it| Some((it.rate, it.quality?)));
        let mut front: Vec<_> = points.filter(|(rate, _)| *rate > 0.0).collect();
        front.sort_by(|a, b| {
            a.0.total_cmp(&b.0)
                .then((sign * b.1).total_cmp(&(sign * a.1)))
        });
        front.dedup_by(|later, kept| sign * later.1 <= sign * kept.1);
        front
    }

    /// The front by rising figure of quality, if it has enough points.
    fn knots(&self) -> Option<Vec<Knot>> {
        let knot = |(rate, quality): (f64, f64)| (quality, libm::log(rate));
        let mut knots: Vec<_> = self.front().into_iter().map(knot).collect();
        knots.sort_by(|a, b| a.0.total_cmp(&b.0));
        (knots.len() >= Self::FEWEST_POINTS).then_some(knots)
    }

    /// This curve against `anchor`. There is no figure unless both have enough points, and they overlap in quality.
    pub fn against(&self, anchor: &Self) -> Option<RateGap> {
        let (own, other) = (self.knots()?, anchor.knots()?);
        let from = own.first()?.0.max(other.first()?.0);
        let to = own.last()?.0.min(other.last()?.0);
        let gap = integral(&own, from, to) - integral(&other, from, to);
        let bd_rate = libm::expm1(gap / (to - from));
        (from < to && bd_rate < 1e15).then_some(RateGap { bd_rate, from, to })
    }
}

/// The slope at each of three or more `knots` that keeps the cubics between them monotonic, after
/// Fritsch and Butland. The knots themselves must be strictly monotonic.
fn slopes(knots: &[Knot]) -> Vec<f64> {
    let step = |pair: &[Knot]| {
        let width = pair[1].0 - pair[0].0;
        (width, (pair[1].1 - pair[0].1) / width)
    };
    let steps: Vec<_> = knots.windows(2).map(step).collect();
    let at_end = |(width, slope): (f64, f64), (next_width, next_slope): (f64, f64)| {
        let guess =
            ((2.0 * width + next_width) * slope - width * next_slope) / (width + next_width);
        if guess * slope > 0.0 { guess } else { 0.0 }
    };
    let within = |pair: &[(f64, f64)]| {
        let (left, right) = (2.0 * pair[1].0 + pair[0].0, pair[1].0 + 2.0 * pair[0].0);
        (left + right) / (left / pair[0].1 + right / pair[1].1)
    };
    let last = steps.len() - 1;
    let ends = [
        at_end(steps[0], steps[1]),
        at_end(steps[last], steps[last - 1]),
    ];
    let inner = steps.windows(2).map(within);
    [ends[0]]
        .into_iter()
        .chain(inner)
        .chain([ends[1]])
        .collect()
}

/// The area under the piecewise cubic through `knots`, between the qualities `from` and `to`.
fn integral(knots: &[Knot], from: f64, to: f64) -> f64 {
    let piece = |(ends, slopes): (&[Knot], &[f64])| {
        let ((start, height), width) = (ends[0], ends[1].0 - ends[0].0);
        let chord = (ends[1].1 - height) / width;
        let square = (3.0 * chord - 2.0 * slopes[0] - slopes[1]) / width;
        let cube = (slopes[0] + slopes[1] - 2.0 * chord) / (width * width);
        let area = |quality: f64| {
            let x = (quality - start).max(0.0).min(width);
            x * (height + x * (slopes[0] / 2.0 + x * (square / 3.0 + x * cube / 4.0)))
        };
        area(to) - area(from)
    };
    knots
        .windows(2)
        .zip(slopes(knots).windows(2))
        .map(piece)
        .sum()
}
