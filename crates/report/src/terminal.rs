//! A record for a terminal.

use std::collections::BTreeSet;

use anstyle::Style;
use benchclaim_claim::{Attempt, Record};
use benchclaim_gate::{ClipFault, Fault, Gates, Metric, ToolEvidence, flagged_rounds};
use benchclaim_ledger::Id;

use crate::figures::{counted, number, part, shown, spent};
use crate::prose::{Findings, headline};
use crate::repeated;
use crate::sentence::sentences;
use crate::style::{self, BAD, BOLD, DIM, UNSURE, heading, paint, table};

/// What was found, and then the tools, the four gates and the verdict. `id` is the record's line, if it has one.
pub fn summary(record: &Record, id: Option<Id>, attempt: Option<Attempt>) -> String {
    let (plan, evidence) = (&record.plan, &record.evidence);
    let subject = plan.engine().map_or("Baseline", |engine| &engine.spec.name);
    let corpus = &plan.corpus;
    let size = format!(
        "{}, {}, {}",
        corpus.task,
        counted(evidence.clips, &format!("{} clip", corpus.split)),
        evidence.input_bytes
    );
    let mut text = String::from("\n");
    text.extend(
        sentences(record)
            .iter()
            .map(|one| format!("  {}\n", paint(BOLD, one))),
    );
    text += &format!(
        "\n  {} on {}  {}\n",
        paint(BOLD, subject),
        paint(BOLD, &corpus.name),
        paint(DIM, size)
    );

    for ((scenario, tools), (_, gates)) in evidence.parts().into_iter().zip(record.verdict.parts())
    {
        text.extend(scenario.map(|name| heading(format!("Scenario {name}"))));
        text += &format!("\n{}", tool_table(tools, &evidence.metric));
        if let Some([header, rows @ ..]) = repeated::traffic_table(tools).as_deref() {
            let header = Vec::from_iter(header.iter().map(String::as_str));
            text += &format!("\n{}", table(&header, 1, rows.iter().cloned()));
        }
        text += &remarks(tools);
        if let Some(note) = repeated::overhead(record, scenario, tools) {
            let advice = paint(DIM, format_args!("→ {}", repeated::OVERHEAD_ADVICE));
            text += &format!("\n  {}\n  {advice}\n", paint(UNSURE, note));
        }
        if let Some(id) = id.filter(|_| tools.iter().any(|tool| tool.clips.wrong > 0)) {
            let advice = format!(
                "→ `bench show {} --worst` shows the worst clips",
                id.short()
            );
            text += &format!("  {}\n", paint(DIM, advice));
        }
        if plan.engine().is_some() {
            text += &format!("\n{}", gate_rows(gates, &Findings::of(record, scenario)));
        }
    }
    if !evidence.speedups.is_empty() {
        let rows = evidence.speedups.iter().map(|own| {
            vec![
                own.tool.clone(),
                own.scenario.clone(),
                own.over.clone(),
                format!("{:.2}×", own.ratio),
            ]
        });
        text += &format!(
            "\n{}",
            table(&["tool", "scenario", "over", "speed-up"], 3, rows)
        );
    }
    let reasons = record.replayable.iter().flat_map(|own| &own.why);
    for (index, reason) in reasons.enumerate() {
        text.extend((index == 0).then(|| heading("A stranger could not replay this")));
        text += &format!("  - {}\n", paint(Style::new(), reason));
    }
    let replayable = crate::words::replayable(record).map(str::to_owned);
    let attempt = attempt.map(crate::words::attempt);
    let dirty = plan
        .source
        .as_ref()
        .is_some_and(|source| source.dirty)
        .then(|| "dirty tree".to_owned());
    let line = id.map_or("not appended".into(), |id| format!("line {}", id.short()));
    let rule = crate::words::earlier_rule(plan.policy.rule, record.has_lapsed());
    let facts: Vec<String> = [attempt, dirty, replayable, rule, Some(line)]
        .into_iter()
        .flatten()
        .collect();
    let verdict = paint(style::of_outcome(record.verdict.outcome), headline(record));
    text + &format!("\n  {verdict}  {}\n", paint(DIM, facts.join(" · ")))
}

fn tool_table(tools: &[ToolEvidence], metric: &Metric) -> String {
    let spends = tools.iter().any(|tool| tool.spend.is_some());
    let header = [
        "tool",
        "",
        &metric.name,
        "best",
        "median",
        "± sd",
        "clip p50",
        "clip p99",
        if spends { "spent" } else { "peak" },
    ];
    let row = |tool: &ToolEvidence| {
        let (rounds, latency) = (tool.timing.rounds, tool.timing.latency);
        vec![
            tool.name.clone(),
            part(tool),
            shown(metric.value(&tool.metrics).map(number)),
            shown(rounds.map(|rounds| rounds.best_ns)),
            shown(rounds.map(|rounds| rounds.median_ns)),
            shown(rounds.and_then(|rounds| rounds.stddev_ns)),
            shown(latency.map(|latency| latency.p50_ns)),
            shown(latency.map(|latency| latency.p99_ns)),
            shown(spent(tool)),
        ]
    };
    table(&header, 2, tools.iter().map(row))
}

/// The key of `bench.toml` by which `fault` would be none.
fn remedy(fault: &ClipFault) -> Option<&'static str> {
    match fault.fault {
        Fault::ChangedInput => Some("if it is meant to change its input, set writes_input = true"),
        Fault::Crashed if fault.detail.split(':').next() == Some("exited with status 1") => {
            Some("if status 1 is no failure, as for a linter, set exit_codes = [0, 1]")
        }
        _ => None,
    }
}

/// Clips that failed, outputs that are empty, and rounds too quick to believe.
pub(crate) fn remarks(tools: &[ToolEvidence]) -> String {
    let mut text = String::new();
    for tool in tools {
        for fault in &tool.faults {
            let mut lines = fault.detail.lines();
            let place = paint(BAD, format_args!("{}, clip {}:", tool.name, fault.clip));
            text += &format!(
                "  {place} {}\n",
                paint(Style::new(), lines.next().unwrap_or_default())
            );
            text.extend(lines.map(|line| format!("      {}\n", paint(DIM, line))));
        }
        for remedy in BTreeSet::from_iter(tool.faults.iter().filter_map(remedy)) {
            text += &format!("  {}\n", paint(DIM, format_args!("→ {remedy}")));
        }
        if tool.empty_outputs > 0 {
            let place = paint(UNSURE, format_args!("{}:", tool.name));
            text += &format!(
                "  {place} {}\n",
                counted(tool.empty_outputs, "empty output")
            );
        }
        for round in flagged_rounds(&tool.rounds_ns) {
            let place = paint(UNSURE, format_args!("{}, round {}:", tool.name, round + 1));
            text += &format!(
                "  {place} flagged: {} is under a tenth of its median, as from a cache\n",
                tool.timing.for_one(tool.rounds_ns[round])
            );
        }
    }
    if text.is_empty() {
        text
    } else {
        format!("\n{text}")
    }
}

fn gate_rows(gates: &Gates, findings: &Findings) -> String {
    let mut text = String::new();
    for (name, gate) in gates.each() {
        let mut lead = format!(
            "{name:<12}{}",
            paint(
                style::of_gate(gate.outcome).0,
                format_args!("{:<13}", gate.outcome)
            )
        );
        for check in &gate.checks {
            let (words, (style, mark)) = (
                findings.of_check(name, check),
                style::of_gate(check.outcome),
            );
            text += &format!(
                "  {lead}{} {}\n",
                paint(style, mark),
                paint(Style::new(), words.text)
            );
            lead = " ".repeat(25);
            text.extend(
                words.advice.map(|advice| {
                    format!("  {lead}  {}\n", paint(DIM, format_args!("→ {advice}")))
                }),
            );
        }
    }
    text
}
