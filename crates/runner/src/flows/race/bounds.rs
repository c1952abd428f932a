//! The bounds that the figures of a race support, with room for the noise of another run.

use benchclaim_claim::{Comparison, Record};
use benchclaim_types::Bytes;

/// The room beyond the certified end of a ratio of times, and beyond a figure that has no interval.
const ROOM: f64 = 1.2;
const UNTESTED_ROOM: f64 = 1.5;

/// `value` rounded up to two digits.
fn rounded_up(value: f64) -> f64 {
    let power = 1 - value.log10().floor() as i32;
    let digits = (value * 10f64.powi(power) - 1e-9).ceil();
    format!("{digits}e{}", -power).parse().unwrap_or(value)
}

/// A bound with `room` above `ratio`. A win is still claimed as one.
fn above(ratio: f64, room: f64) -> f64 {
    let bound = rounded_up((ratio * room).clamp(1e-6, 1e6));
    if ratio < 1.0 { bound.min(1.0) } else { bound }
}

fn time_bound(record: &Record, pair: &Comparison<'_>) -> Option<f64> {
    match record.supported(pair).speed_ratio {
        Some(tightest) => Some(above(tightest, ROOM)),
        None => Some(above(pair.median?.ratio * UNTESTED_ROOM, 1.0)),
    }
}

/// A ratio below 1 has no slack, so the room is at least the slack, which covers the noise of small peaks.
fn memory_bound(record: &Record, pair: &Comparison<'_>) -> Option<f64> {
    let slack = record.plan.policy.footprint.slack.0 as f64;
    let (own, other) = (
        pair.engine.peak_bytes?.0 as f64,
        pair.reference.peak_bytes?.0 as f64,
    );
    let is_level = own * 1.1 <= other + slack;
    let bound = above((own * ROOM).max(own + slack) / other, 1.0);
    Some(if is_level { bound.min(1.0) } else { bound })
}

/// The keys of a `[corpus.NAME]` table that bound the race `record`: against its rivals, or else by budgets.
pub(super) fn of(record: &Record) -> Vec<String> {
    let pairs = record.comparisons();
    let worst = |bound: fn(&Record, &Comparison<'_>) -> Option<f64>| {
        pairs
            .iter()
            .filter_map(|pair| bound(record, pair))
            .max_by(f64::total_cmp)
    };
    let keys = match &record.evidence.tools[..] {
        [alone] => vec![
            Some(r#"digest = "output""#.to_owned()),
            Some("gate.quality.ceiling = 0".to_owned()),
            alone.timing.latency.map(|it| {
                let millis = rounded_up(it.p99_ns.as_secs_f64().max(1e-6) * 1e3 * UNTESTED_ROOM);
                format!(r#"gate.speed.p99 = "{millis}ms""#)
            }),
            alone.peak_bytes.map(|peak| {
                let mebibytes = (peak.0 as f64 * ROOM / Bytes::mib(1).0 as f64).ceil() + 1.0;
                format!(r#"gate.footprint.max_memory = "{mebibytes}MiB""#)
            }),
        ],
        _ => vec![
            worst(time_bound).map(|it| format!("gate.speed.max_ratio = {it:?}")),
            worst(memory_bound).map(|it| format!("gate.footprint.max_ratio = {it:?}")),
        ],
    };
    keys.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_has_two_digits_and_room_but_never_turns_a_win_into_a_loss() {
        let bounds = [0.25, 0.0123, 0.95, 1.0, 17.1].map(|ratio| above(ratio, ROOM));
        assert_eq!(bounds, [0.3, 0.015, 1.0, 1.2, 21.0]);
    }
}
