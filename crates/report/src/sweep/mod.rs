//! A series of claims along one axis, as a table, CSV and a plot.

mod fit;
mod plot;

use std::collections::BTreeMap;

use benchclaim_claim::Record;
use benchclaim_gate::{Outcome, ToolEvidence};
use benchclaim_ledger::Id;
use benchclaim_types::{Bytes, Nanos};
use serde::Serialize;
use serde_json::{Value, json};

use crate::escape::csv as cell;
use crate::figures::{number, shown};
use crate::style::table;
use fit::Fit;

/// The figures of each tool at each point of an axis.
#[derive(Debug, Default)]
pub struct Sweep {
    axis: String,
    metric: String,
    rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
struct Row {
    /// The value or the range, as people read it.
    value: String,
    /// The value, or the mean of the clips' values, if it is a number.
    x: Option<f64>,
    /// The claim's line, if it was recorded.
    line: Option<Id>,
    outcome: Outcome,
    tool: String,
    clips: u64,
    quality: Option<f64>,
    /// The median round over its clips, less any loading.
    clip_ns: Option<Nanos>,
    p50_ns: Option<Nanos>,
    p99_ns: Option<Nanos>,
    peak_bytes: Option<Bytes>,
}

impl Sweep {
    /// A sweep with no point yet.
    pub fn along(axis: &str) -> Self {
        Self {
            axis: axis.into(),
            ..Self::default()
        }
    }

    /// Adds one claim, if it is a point of a sweep. `line` is its line, if it has one.
    pub fn add(&mut self, record: &Record, line: Option<Id>) {
        let Some(point) = &record.sweep else { return };
        let (evidence, suffix) = (&record.evidence, &point.suffix);
        self.metric.clone_from(&evidence.metric.name);
        let row = |tool: &ToolEvidence, scenario: Option<&str>| {
            // The time of a tool that failed is not the time of the work.
            let timing = Some(&tool.timing).filter(|_| tool.clips.failed == 0);
            let round = timing.and_then(|timing| timing.warm_ns.or(timing.end_to_end_ns));
            let latency = timing.and_then(|timing| timing.latency.as_ref());
            Row {
                value: point.value.clone(),
                x: point.x,
                line,
                outcome: record.verdict.outcome,
                tool: crate::words::within(
                    tool.name.strip_suffix(suffix).unwrap_or(&tool.name),
                    scenario,
                ),
                clips: evidence.clips,
                quality: evidence.metric.value(&tool.metrics),
                clip_ns: round
                    .and_then(|round| round.0.checked_div(evidence.clips))
                    .map(Nanos),
                p50_ns: latency.map(|latency| latency.p50_ns),
                p99_ns: latency.map(|latency| latency.p99_ns),
                peak_bytes: tool.peak_bytes,
            }
        };
        for (scenario, tools) in evidence.parts() {
            self.rows
                .extend(tools.iter().map(|tool| row(tool, scenario)));
        }
    }

    fn tools(&self) -> Vec<&str> {
        let mut tools = Vec::new();
        for row in &self.rows {
            if !tools.contains(&row.tool.as_str()) {
                tools.push(row.tool.as_str());
            }
        }
        tools
    }

    fn rows_of(&self, tool: &str) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.tool == tool)
    }

    /// For each tool that has one, the power law that best gives its time for a clip.
    fn fits(&self) -> Vec<(&str, Fit)> {
        let fit = |tool| {
            let points = self
                .rows_of(tool)
                .filter_map(|row| Some((row.x?, row.clip_ns?.0 as f64)));
            Some((tool, Fit::of(points)?))
        };
        self.tools().into_iter().filter_map(fit).collect()
    }

    /// The rows, and each tool's power law under `fits`.
    pub fn json(&self) -> Value {
        let fits = BTreeMap::from_iter(self.fits());
        json!({ "axis": self.axis, "metric": self.metric, "rows": self.rows, "fits": fits })
    }

    /// For a terminal.
    pub fn table(&self) -> String {
        let header = [
            "tool",
            &self.axis,
            "outcome",
            "clips",
            &self.metric,
            "per clip",
            "p50",
            "p99",
            "memory",
        ];
        let cells = |row: &Row| {
            let names = [
                row.tool.clone(),
                row.value.clone(),
                row.outcome.to_string(),
                row.clips.to_string(),
            ];
            let times = [row.clip_ns, row.p50_ns, row.p99_ns].map(shown);
            [
                &names[..],
                &[shown(row.quality.map(number))],
                &times,
                &[shown(row.peak_bytes)],
            ]
            .concat()
        };
        let rows = self
            .tools()
            .into_iter()
            .flat_map(|tool| self.rows_of(tool).map(cells));
        let mut text = table(&header, 3, rows.collect::<Vec<_>>())
            .trim_end()
            .to_owned()
            + "\n";
        for (tool, fit) in self.fits() {
            let line = format!("{tool}: time grows as {}", fit.describe(&self.axis));
            text += &format!("\n{}", benchclaim_types::text::printable(&line));
        }
        text.trim_end().to_owned() + "\n"
    }

    /// For a spreadsheet: a row for each tool at each point.
    pub fn csv(&self) -> String {
        let fits = self.fits();
        let mut text = String::from(
            "axis,value,x,tool,outcome,clips,metric,quality,clip_ns,p50_ns,p99_ns,peak_bytes,exponent,line\n",
        );
        let plain =
            |figure: Option<f64>| figure.map(|figure| figure.to_string()).unwrap_or_default();
        for row in &self.rows {
            let exponent = fits
                .iter()
                .find(|fit| fit.0 == row.tool)
                .map(|fit| fit.1.exponent);
            let times = [row.clip_ns, row.p50_ns, row.p99_ns]
                .map(|time| plain(time.map(|time| time.0 as f64)));
            let cells = [
                &[
                    cell(&self.axis),
                    cell(&row.value),
                    plain(row.x),
                    cell(&row.tool),
                ][..],
                &[
                    row.outcome.to_string(),
                    row.clips.to_string(),
                    cell(&self.metric),
                    plain(row.quality),
                ],
                &times,
                &[
                    plain(row.peak_bytes.map(|bytes| bytes.0 as f64)),
                    plain(exponent),
                ],
                &[row.line.iter().map(Id::to_string).collect()],
            ];
            text += &(cells.concat().join(",") + "\n");
        }
        text
    }
}
