//! Claims as GitHub's Markdown.

use benchclaim_claim::{Run, Status, Trend};
use benchclaim_gate::GateOutcome;
use benchclaim_ledger::LedgerError;

use crate::clip_times::ClipTable;
use crate::escape::markdown as escape;
use crate::figures::{NONE, quality, shown};
use crate::pace::{by_clock, factor, pace};
use crate::sentence::{Statement, size};
use crate::{Report, words};

/// How many clips a report lists against each reference.
const MOST_CLIPS: usize = 20;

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

/// A run in a paragraph.
pub(crate) fn sentence(run: &Run) -> String {
    let found = words::sentence(run).map(|text| escape(&text) + " ");
    format!("{}{}\n", found.unwrap_or_default(), footing(run))
}

/// What a run found, and then its tools and gates as tables.
pub(crate) fn tables(run: &Run) -> String {
    let Some(found) = words::sentence(run) else {
        return footing(run) + "\n";
    };
    let (header, rows) = words::tool_table(run);
    let mut text = format!("{}\n\n{}\n", escape(&found), table(&header, 2, rows));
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
        escape(&size(&run.record)),
        escape(corpus),
        footing(run)
    )
}

/// A row for each run. Ratios are against the rival that the engine did worst against.
pub(crate) fn summary(runs: &[Run]) -> String {
    let row = |run: &Run| {
        let (evidence, pairs) = (&run.record.evidence, words::statements(run));
        let [time, footprint] = words::worst(&pairs);
        let time = time.map(|(worst, ratio)| {
            let (figure, clock) = (pace(ratio), by_clock(worst.clock()));
            let uncertainty = worst.uncertainty().map_or(String::new(), |it| it + "; ");
            format!(
                "{figure}{clock} ({uncertainty}{} passes)",
                worst.time_bound()
            )
        });
        let footprint = footprint.map(|(worst, ratio)| {
            format!("{} ({} passes)", factor(ratio), worst.footprint_bound())
        });
        let mut conditions: Vec<_> = pairs.iter().flat_map(Statement::conditions).collect();
        conditions.extend(pairs.iter().filter_map(Statement::quality_caution));
        conditions.sort_unstable();
        conditions.dedup();
        let engine = evidence.engine().filter(|_| words::has_gates(run));
        let failed = words::gates(run)
            .into_iter()
            .filter(|gate| gate.outcome == GateOutcome::Fail)
            .map(|gate| gate.title());
        let mut rivals: Vec<_> = pairs
            .iter()
            .map(|one| one.pair.reference.name.as_str())
            .collect();
        rivals.sort_unstable();
        rivals.dedup();
        let remarks = [failed.collect(), words::cautions(run), conditions]
            .concat()
            .join("; ");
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
                    quality(engine, &evidence.metric)
                )
            })),
            shown(time),
            shown(footprint),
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
                "\n{}\nTime and footprint are the engine's beside its rival's, in the same run; with several rivals, the worst.\n",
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
            let evidence = self.history.evidence();
            for clips in ClipTable::all(&run.record, evidence, MOST_CLIPS)
                .into_iter()
                .filter(|_| words::has_gates(run))
            {
                let (title, summary) = (escape(&clips.title), escape(&clips.summary));
                text += &format!(
                    "\n#### {title}\n\n{}\n{summary}\n",
                    table(&clips.header, 1, clips.rows)
                );
            }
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
