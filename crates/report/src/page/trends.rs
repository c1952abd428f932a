//! Charts over many runs: trends and sweeps.

use std::collections::BTreeMap;

use benchclaim_claim::{Outline, SweepPoint, Trend};
use benchclaim_ledger::LedgerError;
use maud::{Markup, html};

use super::charts;
use super::parts::{Page, pill};
use crate::plot::{Axis, Chart, Mark, Series};
use crate::{Sweep, words};

fn chart(trend: &Trend) -> Chart {
    let attempt = |run: &Outline| run.attempt.map_or(0.0, |attempt| attempt.number as f64);
    let points = trend
        .points
        .iter()
        .map(|(run, ratio)| (attempt(run), *ratio));
    let series = Series::new(
        &format!("{} over that of {}", words::measure(trend), trend.reference),
        trend.measure as usize,
        Mark::Line,
        points,
    );
    let mut chart = Chart::new(
        format!("Ratio of {}", words::measure(trend)),
        "attempt",
        Axis::Count,
        Axis::Ratio,
        vec![series],
    );
    for shift in &trend.shifts {
        let between =
            (attempt(trend.points[shift.at - 1].0) + attempt(trend.points[shift.at].0)) / 2.0;
        chart.rules.push((
            between,
            format!("{:+.0}%", (shift.after / shift.before - 1.0) * 100.0),
        ));
    }
    chart
}

/// The trends of one engine against one reference.
fn matchup(page: &Page, trends: &[Trend]) -> Markup {
    html! {
        article.panel {
            h3 { (words::trend_title(&trends[0])) }
            @if let Some(caution) = words::trend_caution(trends) { p.dim { (caution) } }
            .charts { @for trend in trends { (charts::figure(&chart(trend))) } }
            @for trend in trends { @for shift in trend.shifts.iter().rev().take(10) {
                p.change { "Change point: " a href=(page.address(trend.points[shift.at].0.id)) { (words::shift(trend, shift)) } }
            } }
        }
    }
}

fn sweep(page: &Page, points: &[(&Outline, &SweepPoint)]) -> Result<Markup, LedgerError> {
    let Some((first, SweepPoint { axis, suffix, .. })) = points.first() else {
        return Ok(html! {});
    };
    let mut sweep = Sweep::along(axis);
    for (run, _) in points {
        sweep.add(&page.report.history.load(run)?.record, None);
    }
    let subject = words::subject(first);
    Ok(html! {
        article.panel {
            h3 { (subject.strip_suffix(suffix).unwrap_or(subject)) " on " (first.subject.corpus) ", by " (axis) }
            .charts { @for chart in sweep.charts() { (charts::figure(&chart)) } }
            details.more {
                summary { "The line of each point" }
                @for (run, at) in points {
                    p { (page.link(run.id)) " " (pill(&run.status().to_string())) " " (axis) " " (at.value) @for caution in words::cautions(run) { "; " (caution) } }
                }
            }
        }
    })
}

impl Page<'_> {
    pub(super) fn trends(&self) -> Result<Markup, LedgerError> {
        let mut trends = Trend::all(&self.report.runs);
        // A ratio that never moved is told by the claim itself.
        trends.retain(|trend| {
            trend
                .points
                .iter()
                .any(|point| point.1 != trend.points[0].1)
        });
        let matchups: Vec<_> = words::matchups(&trends).collect();
        self.some_of(&matchups, |trends| Ok(matchup(self, trends)))
    }

    pub(super) fn sweeps(&self) -> Result<Markup, LedgerError> {
        let mut sweeps = BTreeMap::<_, Vec<_>>::new();
        for &run in self
            .report
            .runs
            .iter()
            .filter(|run| run.is_own() && run.is_sound())
        {
            if let Some(point) = run.sweep.as_deref() {
                sweeps
                    .entry((point.began, &point.axis, run.subject.digest))
                    .or_default()
                    .push((run, point));
            }
        }
        self.some_of(&sweeps.into_values().rev().collect::<Vec<_>>(), |points| {
            sweep(self, points)
        })
    }
}
