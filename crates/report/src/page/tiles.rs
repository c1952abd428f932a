//! The leading figures of a run's own page, each with its interval and its bound.

use benchclaim_claim::Run;
use benchclaim_gate::{Metric, ToolEvidence};
use maud::{Markup, html};

use super::charts::better;
use super::claim::is_flawless;
use crate::figures::{interval, number, spent};
use crate::pace::{self, clock_name, factor, pace};
use crate::sentence::{Statement, footprint_name};
use crate::words;

/// A ratio on a logarithmic scale, with its interval, a tick where the tools are level, and a wall at the bound.
fn gauge(ratio: f64, ends: Option<(f64, f64)>, bound: f64) -> Markup {
    let (low, high) = ends.unwrap_or((ratio, ratio));
    let marks = [low, high, bound, 1.0].map(|mark| mark.clamp(1e-6, 1e6).ln());
    let least = marks.into_iter().fold(0.0, f64::min);
    let span = (marks.into_iter().fold(0.0, f64::max) - least).max(0.2);
    let at = |value: f64| (8.0 + (value.clamp(1e-6, 1e6).ln() - least) / span * 84.0).round();
    html! {
        span.gauge aria-hidden="true" {
            i.allowed style={"width:" (at(bound)) "%"} {}
            i.level style={"left:" (at(1.0)) "%"} {}
            i.spread style={"left:" (at(low)) "%;width:" (at(high) - at(low)) "%"} {}
            i.dot style={"left:" (at(ratio)) "%"} {}
        }
    }
}

fn tile(
    name: &str,
    figure: &str,
    gauge: Markup,
    lines: impl IntoIterator<Item = Option<String>>,
) -> Markup {
    html! { .tile { small { (name) } b { (figure) } (gauge) @for line in lines.into_iter().flatten() { span { (line) } } } }
}

fn quality(tool: &ToolEvidence, metric: &Metric, more: [Option<String>; 3]) -> Markup {
    let lines = [tool.interval.and_then(interval)].into_iter().chain(more);
    html! { @if let Some(value) = metric.value(&tool.metrics) { (tile(&better(metric), &number(value), html! {}, lines)) } }
}

fn against(run: &Run, one: &Statement) -> Markup {
    let (pair, metric) = (&one.pair, &run.record.evidence.metric);
    let policy = run.record.plan.policy.of_part(pair.scenario);
    let (rival, standing) = (&pair.reference.name, pair.reference.standing);
    let passes = |bound: String| format!("{bound} passes");
    html! {
        h3 { (words::within(&format!("{} against {rival}", pair.engine.name), pair.scenario)) }
        .tiles {
            @if let Some(time) = pair.median {
                @let ends = pace::interval(&time).map_or("untested".into(), |ends| format!("interval {ends}"));
                @let gauge = gauge(time.ratio, time.low.zip(time.high), policy.speed.bound(standing));
                (tile(clock_name(time.clock), &pace(time.ratio), gauge, [Some(ends), Some(passes(one.time_bound()))]))
            }
            @if let Some(gap) = pair.reference.rate_gap {
                @let ends = pair.reference.paired.and_then(|paired| interval(paired.difference));
                (tile(&better(metric), &number(gap.bd_rate), html! {}, [ends, one.quality_bound().map(passes), one.quality_caution()]))
            } @else if !is_flawless(run) && pair.engine.curve.is_none() {
                @let theirs = metric.value(&pair.reference.metrics).map(|value| format!("against {}", number(value)));
                @let caution = one.quality_caution();
                @let bound = one.quality_bound().filter(|bound| !caution.as_ref().is_some_and(|it| it.contains(bound)));
                (quality(pair.engine, metric, [theirs, bound.map(passes), caution]))
            }
            @if let Some(ratio) = pair.footprint {
                @let both = spent(pair.engine).zip(spent(pair.reference)).map(|(own, theirs)| format!("{own} against {theirs}"));
                (tile(footprint_name(pair.engine), &factor(ratio), html! {}, [both, Some(passes(one.footprint_bound()))]))
            }
        }
    }
}

/// The figures against each rival, or else those of the engine alone.
pub(super) fn tiles(run: &Run) -> Markup {
    let (evidence, statements) = (&run.record.evidence, words::statements(run));
    html! {
        @for one in &statements { (against(run, one)) }
        @if let Some(engine) = evidence.engine().filter(|_| statements.is_empty()) {
            .tiles {
                @if let Some(latency) = engine.timing.latency {
                    (tile("median time of a clip", &latency.p50_ns.to_string(), html! {}, [Some(format!("p99 {}", latency.p99_ns))]))
                }
                @if !is_flawless(run) { (quality(engine, &evidence.metric, [None, None, None])) }
                @if let Some(amount) = spent(engine) { (tile(footprint_name(engine), &amount, html! {}, [])) }
            }
        }
    }
}
