//! The page of one run, which is what a badge links to.
//!
//! Its figures, notes and facts come from the functions that the terminal uses, so it lacks none of them.

use benchclaim_claim::{Pins, Record, Run, Spec, Status};
use benchclaim_gate::ClipFault;
use benchclaim_ledger::LedgerError;
use maud::{Markup, html};

use super::browser::browser;
use super::checking::checking;
use super::claim::{MOST_CLIPS, charts_of, gate_marks, gates, tool_table, worst_clips};
use super::parts::{Beside, Page, command, facts, pill, table, texts};
use super::tiles::tiles;
use crate::clip_times::ClipTable;
use crate::sentence::{sentences, size};
use crate::style::unpainted;
use crate::{challenged, details, repeated, terminal, words};

/// How many cases are shown before the reader asks for more.
const FIRST_CASES: usize = 12;

/// `record` with only the kind of each fault. An early line may hold what a tool printed.
fn without_printed_text(record: &Record) -> Record {
    let mut record = record.clone();
    let (first, scenarios) = (&mut record.evidence.tools, &mut record.evidence.scenarios);
    let tools = first
        .iter_mut()
        .chain(scenarios.iter_mut().flat_map(|part| &mut part.tools));
    for fault in tools.flat_map(|tool| &mut tool.faults) {
        let kind = ClipFault::kind_in(&fault.detail);
        fault.detail = kind.split(" [.bench/").next().unwrap_or(kind).to_owned();
    }
    record
}

fn figures(run: &Run) -> Markup {
    let record = without_printed_text(&run.record);
    let evidence = &record.evidence;
    let view = terminal::summary(&record, Some(run.id), run.attempt) + &crate::replayed(&record);
    html! {
        (tiles(run))
        .panel {
            (gates(run))
            (tool_table(run))
            @for (scenario, tools) in evidence.parts() {
                @if let Some([header, rows @ ..]) = repeated::traffic_table(tools).as_deref() {
                    h3 { (words::within("Under load", scenario)) }
                    (table(header, 1, rows.iter().cloned().map(texts)))
                }
                @if let Some(note) = repeated::overhead(&record, scenario, tools) { p.note { (note) } }
                // Advice on bench.toml is for the author alone.
                @for note in unpainted(&terminal::remarks(tools)).lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('→')) {
                    p.note { (note) }
                }
            }
            (charts_of(run))
            @for (scenario, tools) in evidence.parts() {
                @let header: Vec<_> = [""].into_iter().chain(tools.iter().map(|tool| &*tool.name)).collect();
                details.more {
                    summary { (words::within("Every figure", scenario)) }
                    (table(&header, 1, details::figure_rows(tools, &evidence.metric).into_iter().map(texts)))
                }
            }
            details.more open[record.replay.is_some()] {
                summary { "As the terminal shows it" }
                pre.tall tabindex="0" { (unpainted(&view).trim_start_matches('\n')) }
            }
        }
    }
}

/// A tool's command as a shell would take it, and then its other facts. The files that it used are folded away.
fn tool(spec: &Spec, pins: Option<&Pins>) -> Markup {
    let line = command(spec);
    let all = details::tool_facts(spec, pins).into_iter();
    let all = all.filter(|(name, _)| line.0.is_empty() || *name != "command");
    let (used, rest): (Vec<_>, Vec<_>) = all.partition(|(name, _)| name.ends_with("used"));
    html! {
        article.panel {
            h3 { (spec.name) }
            (line)
            (facts(rest))
            @if !used.is_empty() { details.more { summary { "Files that it was seen to use" } (facts(used)) } }
        }
    }
}

fn setup(record: &Record) -> Markup {
    html! {
        @for one in &record.plan.tools { (tool(&one.spec, one.pins.as_ref())) }
        @for one in &record.plan.helpers { (tool(&one.spec, one.pins.as_ref())) }
        article.panel { h3 { "Data, source and machine" } (facts(details::run_facts(record))) }
    }
}

impl Page<'_> {
    fn top(&self, run: &Run) -> Markup {
        let found = words::sentence(run)
            .map(|_| sentences(&run.record))
            .unwrap_or_default();
        let is_stale = run.superseded_by.is_some()
            || matches!(run.status(), Status::Retracted | Status::Unverified);
        let status = match run.superseded_by {
            Some(_) if run.is_sound() => "superseded".to_owned(),
            _ => run.status().to_string(),
        };
        html! {
            .lead {
                p.title { (pill(&status)) span.dim { (words::matchup(run)) } }
                @match found.split_first() {
                    Some((first, rest)) => { h1 { (first) } @for sentence in rest { p.further { (sentence) } } }
                    None => { h1 { (words::title(run)) } }
                }
                p.alert[is_stale] { (self.standing(run)) }
                @if !run.challenges.is_empty() {
                    .disputed {
                        @for finding in challenged::findings(run) { p { (finding) } }
                        a href="#record" { "See both runs side by side" }
                    }
                }
                (gate_marks(run))
                p.dim {
                    (run.record.plan.corpus.task) " · " (size(&run.record)) " · " (words::time(run.started)) " UTC"
                    @for note in words::notes(run) { " · " (note) }
                    " · line " code { (run.id.short()) }
                }
            }
        }
    }

    fn cases(&self, run: &Run) -> Markup {
        html! {
            @for mut clips in ClipTable::all(&run.record, self.report.history.evidence(), MOST_CLIPS) {
                @let rest = clips.rows.split_off(clips.rows.len().min(FIRST_CASES));
                article.panel {
                    h3 { (clips.title) }
                    p { (clips.summary) }
                    (table(&clips.header, 1, clips.rows.into_iter().map(texts)))
                    @if !rest.is_empty() {
                        details.more { summary { (rest.len()) " more" } (table(&clips.header, 1, rest.into_iter().map(texts))) }
                    }
                }
            }
        }
    }

    fn answers(&self, run: &Run) -> Result<Markup, LedgerError> {
        let witnesses = self.witnesses(run);
        Ok(html! {
            @if run.is_own() {
                .panel {
                    (self.attempts(run))
                    h3 { "Replays" }
                    @if run.replays.is_empty() { p.dim { "This ledger has no replay of it." } }
                    (witnesses)
                    @if run.challengers.is_empty() && run.engine().is_some() { h3 { "Challenges" } p.dim { "This ledger has no challenge of it." } }
                }
            } @else if run.challenge.is_none() && !witnesses.0.is_empty() {
                .panel { (witnesses) }
            }
            (self.dispute(run)?)
            (self.challenges_of(run)?)
        })
    }

    /// The whole page of `run`.
    pub(super) fn single(&self, run: &Run, beside: &Beside) -> Result<String, LedgerError> {
        let title = format!("{}: {}", words::matchup(run), run.status());
        let contrast = beside
            .contrast
            .as_ref()
            .filter(|contrast| !contrast.clips.is_empty());
        let worst = worst_clips(run, beside.worst.as_ref());
        let clips = match contrast {
            Some(contrast) => browser(run, contrast),
            None => html! { @if !worst.0.is_empty() { .panel { (worst) } } },
        };
        let mut sections = vec![
            (
                "figures",
                "Figures",
                "A claim holds only if all four gates pass. On a scale, the dot is the figure and its bar the interval; the tick is where the tools are level, and the green part passes.",
                figures(run),
            ),
            (
                "cases",
                "Cases",
                "The time of each clip, which is one input, with the engine's worst first. These times are not tested.",
                self.cases(run),
            ),
            (
                "clips",
                "Clips",
                "What the tools made of single inputs.",
                clips,
            ),
            (
                "commands",
                "Commands",
                "Exactly what ran, in which versions, and where. A word in braces stands for a path, or for a value of the case.",
                setup(&run.record),
            ),
            (
                "record",
                "Record",
                "Attempts, replays and challenges. Every attempt counts, losses included.",
                self.answers(run)?,
            ),
            (
                "check",
                "Check it",
                "Run these in an empty folder. They need only bench, git and the programs that are named above.",
                checking(run, beside),
            ),
        ];
        // The figures of a line that does not verify are nobody's finding.
        sections.retain(|_| run.status() != Status::Unverified);
        Ok(self.framed(&title, self.top(run), sections))
    }
}
