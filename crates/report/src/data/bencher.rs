//! The Bencher Metric Format: benchmarks by name, each with measures by slug.

use benchclaim_claim::{Run, Status};
use benchclaim_gate::Clock;
use benchclaim_ledger::LedgerError;
use benchclaim_types::Digest;
use benchclaim_types::text::printable;
use serde_json::{Map, Value, json};

use super::columns::{ToolRow, tool_rows};
use crate::{Report, words};

/// Bencher's names hold up to 1024 bytes. A longer one is cut, and told apart by a digest.
fn name(parts: &[Option<&str>]) -> String {
    let whole = printable(
        &parts
            .iter()
            .flatten()
            .copied()
            .collect::<Vec<_>>()
            .join(" / "),
    )
    .into_owned();
    if whole.len() <= 1024 {
        return whole;
    }
    format!(
        "{} {}",
        whole.chars().take(250).collect::<String>(),
        Digest::of(&whole).short()
    )
}

fn slug(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    format!("{:.64}", words.collect::<Vec<_>>().join("-").to_lowercase())
}

fn measures<'a>(all: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Value {
    all.into_iter()
        .filter_map(|(slug, metric)| Some((slug, metric?)))
        .collect()
}

fn plain(value: Option<impl Into<Value>>) -> Option<Value> {
    value.map(|value| json!({ "value": value.into() }))
}

/// The slug of a measure of time, which names any clock but the wall's.
fn on_clock(measure: &str, clock: Clock) -> String {
    match clock {
        Clock::Wall => measure.to_owned(),
        Clock::Cpu => format!("cpu-{measure}"),
        Clock::Warm => format!("warm-{measure}"),
    }
}

fn of_tool(row: &ToolRow) -> Value {
    let tool = row.tool;
    let quality = row
        .metric
        .value(&tool.metrics)
        .map(|value| match row.interval() {
            Some(range) => {
                json!({ "value": value, "lower_value": range.low, "upper_value": range.high })
            }
            None => json!({ "value": value }),
        });
    let rounds = tool.timing.rounds.map(|rounds| json!({ "value": rounds.median_ns, "lower_value": rounds.best_ns, "upper_value": rounds.max_ns }));
    measures([
        (
            slug(&format!("quality {}", row.metric.name)).as_str(),
            quality,
        ),
        (&on_clock("latency", row.clock), rounds),
        ("throughput", plain(tool.timing.clips_per_second)),
        ("peak-memory", plain(tool.peak_bytes.map(|size| size.0))),
        ("file-size", plain(tool.program_bytes.map(|size| size.0))),
    ])
}

fn add(benchmarks: &mut Map<String, Value>, run: &Run) {
    let corpus = Some(run.record.plan.corpus.name.as_str());
    // The time of a tool that failed is not the time of the work.
    for row in tool_rows(run)
        .iter()
        .filter(|row| !row.tool.missing && row.tool.clips.faulty() == 0)
    {
        benchmarks.insert(
            name(&[corpus, row.scenario, Some(&row.tool.name)]),
            of_tool(row),
        );
        if let Some(pair) = row.pair {
            let time = row.time().map(|time| match time.low.zip(time.high) {
                Some((low, high)) => {
                    json!({ "value": time.ratio, "lower_value": low, "upper_value": high })
                }
                None => json!({ "value": time.ratio }),
            });
            let of_time = on_clock("time-ratio", row.clock);
            let ratios = [
                (&*of_time, time),
                ("footprint-ratio", plain(pair.footprint)),
                ("loss-ratio", plain(pair.loss)),
            ];
            let matchup = format!("{} against {}", pair.engine.name, pair.reference_name());
            benchmarks.insert(
                name(&[corpus, row.scenario, Some(&matchup)]),
                measures(ratios),
            );
        }
    }
    if run.engine().is_some() {
        let flags = [
            ("claim-holds", run.status() == Status::Holds),
            ("best-of-n", run.is_best_of_n()),
        ];
        let claim = name(&[Some("claim"), Some(&words::title(run))]);
        // Of two claims for one engine and corpus, the one that does not hold is kept.
        if run.status() != Status::Holds || !benchmarks.contains_key(&claim) {
            benchmarks.insert(
                claim,
                measures(flags.map(|(slug, flag)| (slug, plain(Some(u8::from(flag)))))),
            );
        }
    }
}

impl Report<'_> {
    /// The figures of the sound runs that it leads with, for `bencher run --adapter json`.
    pub fn bencher(&self) -> Result<Value, LedgerError> {
        let mut runs: Vec<_> = self.featured.iter().filter(|run| run.is_sound()).collect();
        runs.sort_by_key(|run| run.started);
        let mut benchmarks = Map::new();
        for run in runs {
            add(&mut benchmarks, &self.history.load(run)?);
        }
        Ok(benchmarks.into())
    }
}
