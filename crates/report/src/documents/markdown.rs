//! Claims as GitHub's Markdown.

use benchclaim_claim::{Comparison, Run, Status, Trend};
use benchclaim_gate::{GateOutcome, ToolEvidence};
use benchclaim_ledger::LedgerError;

use crate::escape::markdown as escape;
use crate::figures::{NONE, counted, number, shown};
use crate::{Report, words};

/// A table whose first `text_columns` are aligned left and the rest right. Cells are escaped.
pub(crate) fn table(
    header: &[impl AsRef<str>],
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = (0..header.len())
        .map(|column| if column < text_columns { "---" } else { "---:" }.to_owned());
    let mut text =
        line(header.iter().map(|name| escape(name.as_ref())).collect()) + &line(rule.collect());
    text.extend(
        rows.into_iter()
            .map(|row| line(row.iter().map(|cell| escape(cell)).collect())),
    );
    text
}

fn status(run: &Run) -> String {
    let mark = match run.status() {
        Status::Holds => '✅',
        Status::Fails | Status::Retracted | Status::Unverified => '❌',
        Status::Undecided | Status::Interrupted => '❔',
        Status::Baseline => '➖',
    };
    format!("{mark} {}", run.status())
}

/// The verdict, the id and the attempt count.
fn footing(run: &Run) -> String {
    let notes: String = words::notes(run)
        .iter()
        .map(|note| format!("; {}", escape(note)))
        .collect();
    format!(
        "{} (line `{}`{notes}).",
        escape(&words::verdict(run)),
        run.id.short()
    )
}

fn against(pair: &Comparison, run: &Run) -> String {
    let metric = &run.record.evidence.metric;
    let rounds = pair.duel.map(|duel| match run.is_best_of_n() {
        true => format!(" (best of {})", counted(duel.rounds, "round")),
        false => format!(" (won {} of {})", duel.wins, counted(duel.rounds, "round")),
    });
    let figures = [
        metric
            .value(&pair.reference.metrics)
            .map(|value| format!("{} {}", metric.name, number(value))),
        pair.time.map(|time| {
            format!(
                "{} its time{}",
                words::times(time),
                rounds.unwrap_or_default()
            )
        }),
        pair.footprint.map(|size| {
            format!(
                "{} its {}",
                words::times(size),
                words::footprint_name(pair.engine)
            )
        }),
    ];
    let [theirs, ratios @ ..] = figures;
    let ratios = ratios
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" and ");
    let theirs = theirs
        .map(|theirs| format!(" ({theirs})"))
        .unwrap_or_default();
    match ratios.is_empty() {
        true => format!(" It could not be compared with {}.", pair.reference.name),
        false => format!(
            " Against {}{theirs}, it takes {ratios}.",
            pair.reference.name
        ),
    }
}

/// A run in a paragraph.
pub(crate) fn sentence(run: &Run) -> String {
    let (evidence, pairs) = (&run.record.evidence, words::rivalries(run));
    let mut text = String::new();
    for (scenario, tools) in evidence
        .parts()
        .into_iter()
        .filter(|_| run.status() != Status::Unverified)
    {
        let place = words::within(
            &format!("{} ({})", run.record.plan.corpus.name, words::size(run)),
            scenario,
        );
        let subjects = tools
            .iter()
            .filter(|tool| run.engine().is_none_or(|name| name == tool.name));
        let scored = |tool: &ToolEvidence| {
            format!(
                "{} has {} {}",
                tool.name,
                evidence.metric.name,
                words::quality(tool, &evidence.metric)
            )
        };
        text += &format!(
            "On {place}, {}.",
            subjects.map(scored).collect::<Vec<_>>().join(", and ")
        );
        let rivals: Vec<_> = pairs
            .iter()
            .filter(|pair| pair.scenario == scenario)
            .collect();
        text.extend(rivals.iter().map(|pair| against(pair, run)));
        if let Some(engine) = tools
            .first()
            .filter(|_| rivals.is_empty() && run.engine().is_some())
        {
            let p50 = shown(engine.timing.latency.map(|latency| latency.p50_ns));
            text += &format!(
                " Its median clip takes {p50}, and its footprint is {}.",
                words::footprint(engine)
            );
        }
        text.push(' ');
    }
    format!("{}{}\n", escape(&text), footing(run))
}

/// A run's tools and gates as tables.
pub(crate) fn tables(run: &Run) -> String {
    if run.status() == Status::Unverified {
        return footing(run) + "\n";
    }
    let (header, rows) = words::tool_table(run);
    let mut text = table(&header, 2, rows) + "\n";
    let gates = words::gates(run);
    if !gates.is_empty() {
        let row = |gate: &words::GateWords| {
            let mark = match gate.outcome {
                GateOutcome::Pass => '✅',
                GateOutcome::Fail => '❌',
                GateOutcome::Inconclusive | GateOutcome::Skipped => '❔',
            };
            vec![
                gate.title(),
                format!("{mark} {}", gate.outcome),
                gate.findings.join(". "),
            ]
        };
        text += &(table(&["gate", "outcome", "finding"], 3, gates.iter().map(row)) + "\n");
    }
    let corpus = &run.record.plan.corpus.name;
    text + &format!(
        "On {} of {}. {}\n",
        escape(&words::size(run)),
        escape(corpus),
        footing(run)
    )
}

/// A row for each run. Ratios are against the rival that the engine did worst against.
pub(crate) fn summary(runs: &[Run]) -> String {
    let row = |run: &Run| {
        let (evidence, pairs) = (&run.record.evidence, words::rivalries(run));
        let [time, footprint] = words::worst(&pairs).map(|ratio| shown(ratio.map(words::times)));
        let engine = evidence.engine().filter(|_| words::has_gates(run));
        let failed = words::gates(run)
            .into_iter()
            .filter(|gate| gate.outcome == GateOutcome::Fail)
            .map(|gate| gate.title());
        let mut rivals: Vec<_> = pairs
            .iter()
            .map(|pair| pair.reference.name.as_str())
            .collect();
        rivals.sort_unstable();
        rivals.dedup();
        let remarks = [failed.collect(), words::cautions(run)].concat().join(", ");
        vec![
            words::title(run),
            if rivals.is_empty() {
                NONE.into()
            } else {
                rivals.join(", ")
            },
            if remarks.is_empty() {
                status(run)
            } else {
                format!("{} ({remarks})", status(run))
            },
            shown(engine.map(|engine| {
                format!(
                    "{} {}",
                    evidence.metric.name,
                    words::quality(engine, &evidence.metric)
                )
            })),
            time,
            footprint,
            shown(
                run.attempt
                    .map(|attempt| format!("{} of {}", attempt.number, attempt.of)),
            ),
            run.id.short(),
        ]
    };
    table(
        &[
            "claim",
            "against",
            "status",
            "quality",
            "time",
            "footprint",
            "attempt",
            "line",
        ],
        4,
        runs.iter().map(row),
    )
}

/// One run as Markdown: a heading, and tables of its tools and gates.
pub fn section(run: &Run) -> String {
    format!(
        "### {}: {}\n\n{}",
        status(run),
        escape(&words::matchup(run)),
        tables(run)
    )
}

impl Report<'_> {
    /// The claims that it leads with, and any change points, for a pull request or a job's summary.
    pub fn markdown(&self) -> Result<String, LedgerError> {
        let featured = self.featured(usize::MAX)?;
        let mut text = format!("## {}\n", words::tally(&self.featured).0);
        text.extend(
            self.history.problems().iter().take(20).map(|problem| {
                format!("\n> **The ledger does not verify:** {}\n", escape(problem))
            }),
        );
        if self.featured.len() > 1 {
            text += &format!(
                "\n{}\nTime and footprint are the engine's over its rival's, in the same run; with several rivals, the highest.\n",
                summary(&featured)
            );
        }
        for run in &featured {
            text += &format!("\n{}", section(run));
            let replays: Vec<_> = self
                .replays_of(run)
                .into_iter()
                .filter_map(|replay| {
                    Some(format!(
                        "`{}` {}",
                        replay.id.short(),
                        words::agreement(replay)?
                    ))
                })
                .collect();
            text.extend(
                (!replays.is_empty()).then(|| format!("Replays: {}.\n", replays.join(", "))),
            );
        }
        let trends = Trend::all(&self.runs);
        let shifts = trends.iter().filter_map(|trend| {
            Some(vec![
                words::trend_title(trend),
                words::shift(trend, trend.shifts.last()?),
            ])
        });
        let shifts: Vec<_> = shifts.collect();
        if !shifts.is_empty() {
            text += &format!(
                "\n### Change points\n\n{}",
                table(&["claim", "latest change"], 2, shifts)
            );
        }
        Ok(text)
    }
}
