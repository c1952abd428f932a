//! A race in the formats that hyperfine exports, with a result for each case and command.

use std::collections::BTreeMap;

use benchclaim_claim::race::{Raced, Run};
use benchclaim_gate::Summary;
use benchclaim_types::text::printable;
use benchclaim_types::{Nanos, slots};
use serde::Serialize;

/// One of hyperfine's results. Times are in seconds.
#[derive(Serialize)]
struct Measured<'a> {
    command: String,
    mean: f64,
    stddev: Option<f64>,
    median: f64,
    /// These two are null where the platform does not tell.
    user: Option<f64>,
    system: Option<f64>,
    min: f64,
    max: f64,
    times: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_usage_byte: Option<Vec<u64>>,
    exit_codes: Vec<Option<i32>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    parameters: &'a BTreeMap<String, String>,
    /// The parameters that `command` does not show, as `(n = 1)`.
    #[serde(skip)]
    unused: String,
}

fn results<'a>(raced: &'a Raced, labels: &[String]) -> Vec<Measured<'a>> {
    let mut results = Vec::new();
    for case in &raced.cases {
        for (lane, label) in case.lanes.iter().zip(labels) {
            let walls: Vec<Nanos> = lane.runs.iter().map(|run| run.wall).collect();
            let Some(summary) = Summary::of(&walls) else {
                continue;
            };
            let mean = |part: fn(&Run) -> Option<u64>| {
                let sum: u64 = lane.runs.iter().map(part).sum::<Option<_>>()?;
                Some(Nanos(sum).as_secs_f64() / walls.len() as f64)
            };
            let unused = case
                .parameters
                .iter()
                .filter(|(name, _)| !label.contains(&format!("{{{name}}}")));
            let unused =
                Vec::from_iter(unused.map(|(name, value)| format!("{name} = {value}"))).join(", ");
            results.push(Measured {
                command: slots::filled(label, |name| case.parameters.get(name).map(String::as_str))
                    .collect(),
                mean: summary.mean_ns.as_secs_f64(),
                stddev: summary.stddev_ns.map(Nanos::as_secs_f64),
                median: summary.median_ns.as_secs_f64(),
                user: mean(|run| Some(run.cpu?.0.saturating_sub(run.system?.0))),
                system: mean(|run| Some(run.cpu.and(run.system)?.0)),
                min: summary.best_ns.as_secs_f64(),
                max: summary.max_ns.as_secs_f64(),
                times: walls.iter().map(|wall| wall.as_secs_f64()).collect(),
                memory_usage_byte: lane.runs.iter().map(|run| Some(run.max_rss?.0)).collect(),
                exit_codes: lane.runs.iter().map(|run| run.status).collect(),
                parameters: &case.parameters,
                unused: if unused.is_empty() {
                    unused
                } else {
                    format!(" ({unused})")
                },
            });
        }
    }
    results
}

/// What hyperfine's `--export-json` writes, with `labels` for the commands.
pub fn json(raced: &Raced, labels: &[String]) -> serde_json::Result<String> {
    serde_json::to_string_pretty(&BTreeMap::from([("results", results(raced, labels))]))
}

/// What hyperfine's `--export-markdown` writes, with `labels` for the commands.
pub fn markdown(raced: &Raced, labels: &[String]) -> String {
    let results = results(raced, labels);
    let (unit, scale, decimals) = match results.first().map_or(0.0, |first| first.mean) {
        1.0.. => ("s", 1.0, 3),
        0.001.. => ("ms", 1e3, 1),
        _ => ("µs", 1e6, 1),
    };
    let mut text = format!(
        "| Command | Mean [{unit}] | Min [{unit}] | Max [{unit}] | Relative |\n|:---|---:|---:|---:|---:|"
    );
    let Some(fastest) = results.iter().min_by(|a, b| a.mean.total_cmp(&b.mean)) else {
        return text;
    };
    let time = |seconds: f64| format!("{:.decimals$}", seconds * scale);
    for own in &results {
        let ratio = own.mean / fastest.mean;
        let deviations = own
            .stddev
            .zip(fastest.stddev)
            .filter(|_| !std::ptr::eq(own, fastest));
        let spread = deviations
            .map(|(a, b)| format!(" ± {:.2}", ratio * (a / own.mean).hypot(b / fastest.mean)));
        let label = printable(&(own.command.clone() + &own.unused)).replace('|', "\\|");
        let fence = "`".repeat(1 + label.split(|c| c != '`').map(str::len).max().unwrap_or(0));
        let gap = if fence.len() > 1 { " " } else { "" };
        text += &format!(
            "\n| {fence}{gap}{label}{gap}{fence} | {}{} | {} | {} | {ratio:.2}{} |",
            time(own.mean),
            own.stddev
                .map(|it| format!(" ± {}", time(it)))
                .unwrap_or_default(),
            time(own.min),
            time(own.max),
            spread.unwrap_or_default(),
        );
    }
    text
}
