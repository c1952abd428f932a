//! Tables of code-generation results: a CSV summary and a Markdown leaderboard.

use std::collections::BTreeMap;
use std::fmt::Write;

use benchclaim_claim::{Record, Settings, Tool};
use benchclaim_gate::ToolEvidence;
use benchclaim_ledger::Id;
use benchclaim_report::escape::{csv as cell, markdown as escape};
use benchclaim_types::Nanos;
use benchclaim_types::text::number;

/// One tool of one line.
struct Entrant<'a> {
    line: Id,
    record: &'a Record,
    tool: &'a Tool,
    measured: &'a ToolEvidence,
}

impl Entrant<'_> {
    fn metric(&self, name: &str) -> Option<f64> {
        self.measured.metrics.get(name).copied().flatten()
    }

    /// The name of its `model` or its `language`.
    fn model(&self) -> String {
        let settings = self.tool.spec.model();
        settings.map(|own| own.model.name).unwrap_or_default()
    }

    fn language(&self) -> String {
        let name = |own: Settings| Some(own.language()?.name.clone());
        self.tool.spec.model().and_then(name).unwrap_or_default()
    }

    fn attempts(&self) -> u32 {
        self.tool.spec.model().map_or(1, |own| own.attempts())
    }

    fn time(&self) -> Option<Nanos> {
        let rounds = &self.measured.rounds_ns;
        (!rounds.is_empty()).then(|| rounds.iter().copied().sum())
    }
}

fn entries(lines: &[(Id, Record)]) -> impl Iterator<Item = Entrant<'_>> {
    lines.iter().flat_map(|(line, record)| {
        let tools = record.plan.tools.iter().zip(&record.evidence.tools);
        tools.map(move |(tool, measured)| Entrant {
            line: *line,
            record,
            tool,
            measured,
        })
    })
}

/// A row for each tool of each line, with every figure that any of them has.
pub fn summary(lines: &[(Id, Record)]) -> String {
    let mut metrics: Vec<&str> = entries(lines)
        .flat_map(|entry| entry.measured.metrics.keys())
        .map(String::as_str)
        .collect();
    metrics.sort_by_key(|name| (name.contains('/'), !name.starts_with("pass@"), *name));
    metrics.dedup();
    let figure = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();

    let fixed = [
        "line", "started", "outcome", "corpus", "version", "digest", "tool", "model", "language",
        "attempts", "mock", "seconds",
    ];
    let mut table = row(fixed.iter().chain(&metrics).map(|name| cell(name)));
    for entry in entries(lines) {
        let corpus = &entry.record.plan.corpus;
        let fixed = [
            entry.line.short(),
            entry.record.started.format("%FT%TZ").to_string(),
            entry.record.verdict.outcome.to_string(),
            cell(&corpus.name),
            corpus.version.to_string(),
            corpus.digest.short(),
            cell(&entry.tool.spec.name),
            cell(&entry.model()),
            cell(&entry.language()),
            entry.attempts().to_string(),
            entry.tool.spec.is_mock().to_string(),
            figure(entry.time().map(Nanos::as_secs_f64)),
        ];
        table += &row(fixed
            .into_iter()
            .chain(metrics.iter().map(|name| figure(entry.metric(name)))));
    }
    table
}

fn row(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(",") + "\n"
}

/// Each tool's latest result, never its best, ranked by pass@1. Only results on the very same
/// problems share a table, and mocks are not ranked.
pub fn leaderboard(lines: &[(Id, Record)]) -> String {
    let mut sets = BTreeMap::<_, BTreeMap<_, Entrant<'_>>>::new();
    let mut measured: Vec<_> = entries(lines)
        .filter(|entry| entry.metric("pass@1").is_some() && !entry.tool.spec.is_mock())
        .collect();
    measured.sort_by_key(|entry| entry.record.started);
    for entry in measured {
        let corpus = &entry.record.plan.corpus;
        let set = (
            &corpus.name,
            corpus.version,
            corpus.digest,
            &corpus.split,
            &corpus.only,
        );
        let tool = (
            &entry.tool.spec.name,
            entry.model(),
            entry.language(),
            entry.attempts(),
        );
        sets.entry(set).or_default().insert(tool, entry);
    }
    let mut page = "# Code generation\n".to_owned();
    if sets.is_empty() {
        page += "\nNo results of a real model yet.\n";
    }
    for ((name, version, digest, split, only), tools) in &sets {
        let part = only
            .as_ref()
            .map(|ids| format!(", {} chosen problems", ids.len()))
            .unwrap_or_default();
        let _ = writeln!(
            page,
            "\n## {} version {version} (`{}`, {}{part})\n",
            escape(name),
            digest.short(),
            escape(split)
        );
        if sets.keys().filter(|other| other.0 == *name).count() > 1 {
            page += "Other tables of this name are on other problems or versions, and cannot be compared with this one.\n\n";
        }
        let mut ranked: Vec<_> = tools.values().collect();
        ranked.sort_by(|a, b| {
            b.metric("pass@1")
                .unwrap_or(0.0)
                .total_cmp(&a.metric("pass@1").unwrap_or(0.0))
        });
        page += "| Rank | Tool | Model | Language | Attempts | pass@1 | Interval | pass@k | Samples | Output tokens a sample | Token reduction | Cost | Time | Line |\n";
        page += "| ---: | --- | --- | --- | ---: | ---: | ---: | --- | ---: | ---: | ---: | ---: | ---: | --- |\n";
        for entry in &ranked {
            let rank = 1 + ranked
                .iter()
                .filter(|other| other.metric("pass@1") > entry.metric("pass@1"))
                .count();
            let _ = writeln!(page, "| {rank} | {} |", cells(entry).join(" | "));
        }
    }
    page
}

fn cells(entry: &Entrant<'_>) -> [String; 13] {
    let or_none = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let ks = entry.measured.metrics.iter().filter_map(|(name, value)| {
        Some((name.strip_prefix("pass@")?.parse::<u64>().ok()?, (*value)?))
    });
    let largest = ks.filter(|(k, _)| *k > 1).max_by_key(|(k, _)| *k);
    let tokens = entry.metric("output_tokens").zip(entry.metric("samples"));
    [
        escape(&entry.tool.spec.name),
        escape(&entry.model()),
        escape(&entry.language()),
        entry.attempts().to_string(),
        or_none(entry.metric("pass@1").map(percent)),
        or_none(
            entry
                .measured
                .interval
                .filter(|interval| interval.has_width())
                .map(|interval| format!("{} to {}", percent(interval.low), percent(interval.high))),
        ),
        or_none(largest.map(|(k, share)| format!("{} at {k}", percent(share)))),
        or_none(entry.metric("samples").map(number)),
        or_none(tokens.map(|(tokens, samples)| format!("{:.0}", tokens / samples))),
        or_none(entry.metric("token_reduction").map(percent)),
        or_none(entry.metric("cost").map(number)),
        or_none(entry.time().map(|time| time.to_string())),
        format!("`{}`", entry.line.short()),
    ]
}
