//! The charts of one run. A tool has the same colour in all of them.

use benchclaim_gate::{Direction, Metric, ToolEvidence};
use maud::{Markup, html};

use crate::plot::{Axis, Chart, Mark, Series, WIDTH};

/// A chart of classes shows this many, those where the first tool does worst.
const MOST_CLASSES: usize = 20;

/// A chart with its caption and legend, or nothing if it has no points.
pub(super) fn figure(chart: &Chart) -> Markup {
    html! {
        @if chart.named().next().is_some() {
            figure {
                figcaption { (chart.title) }
                svg viewBox={"0 0 " (WIDTH) " " (chart.height())} role="img" aria-label=(chart.title) { (chart.drawing()) }
                ul.legend { @for series in chart.named() { li { i style={"background:" (series.colour())} {} (series.name) } } }
            }
        }
    }
}

pub(super) fn better(metric: &Metric) -> String {
    let way = if metric.direction == Direction::Lower {
        "lower"
    } else {
        "higher"
    };
    format!("{}, {way} is better", metric.name)
}

/// Leaves `series` out if the figure that they are drawn for is the same at every point.
fn unless_flat(mut series: Vec<Series>, figure: fn(&(f64, f64)) -> f64) -> Vec<Series> {
    let drawn = series.iter().filter(|series| series.mark != Mark::Guide);
    let mut figures = drawn.flat_map(|series| &series.points).map(figure);
    let first = figures.next();
    if figures.all(|figure| Some(figure) == first) {
        series.clear();
    }
    series
}

/// A dot for each tool that has a speed, with the interval of its quality.
pub(super) fn quality_against_speed<'a>(
    tools: impl Iterator<Item = (&'a ToolEvidence, Option<f64>)>,
    metric: &Metric,
    axis: Axis,
    across: &str,
) -> Chart {
    let mut series = Vec::new();
    for (colour, (tool, speed)) in tools.enumerate() {
        let Some((x, y)) = speed.zip(metric.value(&tool.metrics)) else {
            continue;
        };
        series.extend(
            tool.interval
                .filter(|range| range.has_width())
                .map(|range| {
                    Series::new(
                        &tool.name,
                        colour,
                        Mark::Guide,
                        [(x, range.low), (x, range.high)],
                    )
                }),
        );
        series.push(Series::new(&tool.name, colour, Mark::Dots, [(x, y)]));
    }
    Chart::new(
        format!("Quality against speed ({})", better(metric)),
        across,
        axis,
        Axis::Linear,
        unless_flat(series, |point| point.1),
    )
}

fn each(
    tools: &[ToolEvidence],
    mark: Mark,
    points: impl Fn(&ToolEvidence) -> Vec<(f64, f64)>,
) -> Vec<Series> {
    tools
        .iter()
        .enumerate()
        .map(|(colour, tool)| Series::new(&tool.name, colour, mark, points(tool)))
        .collect()
}

fn classes(tools: &[ToolEvidence], metric: &Metric) -> Chart {
    let value = |tool: &ToolEvidence, class: &str| metric.value(tool.classes.get(class)?);
    let names = crate::figures::names(tools, |tool| &tool.classes);
    let loss = |class: &str| {
        tools
            .iter()
            .find_map(|tool| value(tool, class))
            .map_or(0.0, |value| metric.loss(value))
    };
    let mut names: Vec<String> = names.into_iter().cloned().collect();
    names.sort_by(|a, b| loss(b).total_cmp(&loss(a)));
    let title = match names.len() {
        ..=MOST_CLASSES => "Classes".to_owned(),
        count => format!("The {MOST_CLASSES} worst of {count} classes"),
    };
    names.truncate(MOST_CLASSES);
    let mut series = each(tools, Mark::Dots, |tool| {
        (0..)
            .zip(&names)
            .filter_map(|(row, class)| Some((value(tool, class)?, f64::from(row))))
            .collect()
    });
    // Tools with equal figures would hide each other.
    for (index, series) in series.iter_mut().enumerate() {
        let shift = (index as f64 + 0.5) / tools.len() as f64 - 0.5;
        series
            .points
            .iter_mut()
            .for_each(|point| point.1 += shift / 2.0);
    }
    Chart::new(
        title,
        better(metric),
        Axis::Linear,
        Axis::Names(names),
        unless_flat(series, |point| point.0),
    )
}

/// Rounds, latency, quality against speed, and classes.
pub(super) fn of_tools(tools: &[ToolEvidence], metric: &Metric) -> [Chart; 4] {
    let mut rounds = each(tools, Mark::Line, |tool| {
        (1..)
            .zip(tool.round_times())
            .map(|(round, time)| (f64::from(round), time.0 as f64))
            .collect()
    });
    let mut latency = each(tools, Mark::Line, |tool| {
        let times = tool
            .timing
            .latency
            .iter()
            .flat_map(|latency| [latency.p50_ns, latency.p95_ns, latency.p99_ns]);
        (0..)
            .zip(times)
            .map(|(at, time)| (f64::from(at), time.0 as f64))
            .collect()
    });
    // One round, or one clip, makes no line.
    for series in [&mut rounds, &mut latency] {
        let varies = |one: &Series| one.points.iter().any(|point| point.1 != one.points[0].1);
        if !series.iter().any(varies) {
            series.clear();
        }
    }
    let percentiles = Axis::Names(["p50", "p95", "p99"].map(str::to_owned).into());
    let median = |tool: &ToolEvidence| {
        tool.timing
            .rounds
            .filter(|_| tool.clips.failed == 0)
            .map(|rounds| rounds.median_ns.0 as f64)
    };
    [
        Chart::new("Rounds", "round", Axis::Count, Axis::Time, rounds),
        Chart::new(
            "Latency of a clip",
            "percentile",
            percentiles,
            Axis::Time,
            latency,
        ),
        quality_against_speed(
            tools.iter().map(|tool| (tool, median(tool))),
            metric,
            Axis::Time,
            "median round",
        ),
        classes(tools, metric),
    ]
}
