//! BD-rate, and the quality gate on it.

use benchclaim_gate::GateOutcome::{Fail, Pass, Skipped};
use benchclaim_gate::*;

use crate::winning;

fn curve(rates: &[f64], qualities: &[f64]) -> Curve {
    let point = |(&rate, &quality)| CurvePoint {
        rate,
        quality: Some(quality),
    };
    Curve {
        rate: "bits per pixel".into(),
        quality: "psnr".into(),
        direction: Direction::Higher,
        points: rates.iter().zip(qualities).map(point).collect(),
    }
}

const RATES: [f64; 4] = [0.31, 0.52, 0.94, 1.87];
const QUALITIES: [f64; 4] = [29.1, 31.8, 34.9, 38.6];

fn anchor() -> Curve {
    curve(&RATES, &QUALITIES)
}

#[test]
fn bd_rate_is_that_of_the_bjontegaard_package_with_pchip_whichever_way_is_better() {
    let mirrored = |mut curve: Curve| {
        (curve.points.iter_mut()).for_each(|it| it.quality = it.quality.map(|it| 50.0 - it));
        Curve {
            direction: Direction::Lower,
            ..curve
        }
    };
    for (own, wanted) in [
        (
            curve(
                &[0.2, 0.37, 0.61, 1.3, 2.4],
                &[29.9, 32.4, 34.7, 39.1, 42.0],
            ),
            -0.3613943185518218,
        ),
        (
            curve(&[0.3, 0.31, 1.5, 1.6], &[28.0, 33.0, 33.5, 40.0]),
            -0.0038403961856359192,
        ),
        (
            curve(&[9.0, 2.0, 3.5, 2.5], &[41.5, 38.0, 41.0, 38.2]),
            0.4121698536478031,
        ),
    ] {
        for found in [
            own.against(&anchor()),
            mirrored(own).against(&mirrored(anchor())),
        ] {
            assert!((found.unwrap().bd_rate - wanted).abs() < 1e-12, "{found:?}");
        }
    }
}

#[test]
fn a_setting_that_another_beats_changes_nothing() {
    let mut padded = anchor();
    padded
        .points
        .extend(curve(&[0.52, 1.0, 5.0], &[31.8, 30.0, 38.6]).points);
    padded.points.push(CurvePoint {
        rate: 8.0,
        quality: None,
    });
    assert_eq!(padded.against(&anchor()).unwrap().bd_rate, 0.0);
}

#[test]
fn curves_that_are_apart_touch_or_are_too_short_give_no_figure() {
    for qualities in [
        [40.0, 41.0, 42.0, 43.0],
        [38.6, 41.0, 42.0, 43.0],
        [30.0, 31.0, 31.0, 35.0],
    ] {
        assert_eq!(curve(&RATES, &qualities).against(&anchor()), None);
    }
}

#[test]
fn the_ratio_bounds_the_bits_against_each_rival_and_no_figure_is_no_pass() {
    let quality = |own: Curve, max_ratio| {
        let (mut evidence, mut policy) = (winning(), Policy::default());
        (evidence.metric_kind, policy.quality.max_ratio) = (MetricKind::Curves, max_ratio);
        evidence.tools[1].rate_gap = own.against(&anchor());
        (evidence.tools[0].curve, evidence.tools[1].curve) = (Some(own), Some(anchor()));
        judge(&policy, &evidence).gates.quality.outcome
    };
    let scaled = |factor: f64| curve(&RATES.map(|rate| rate * factor), &QUALITIES);
    assert_eq!(
        [1.049, 1.051].map(|it| quality(scaled(it), 1.05)),
        [Pass, Fail]
    );
    assert_eq!(
        [0.749, 0.751].map(|it| quality(scaled(it), 0.75)),
        [Pass, Fail]
    );
    assert_eq!(quality(scaled(1.001), 1.0), Fail, "there is no slack");
    assert_eq!(
        quality(curve(&RATES, &[40.0, 41.0, 42.0, 43.0]), 1.05),
        Skipped
    );
}
