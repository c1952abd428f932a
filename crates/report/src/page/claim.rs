//! One run: a card that says it at a glance, and opens to all its evidence.

use benchclaim_claim::{Outline, Run, Status};
use benchclaim_gate::{ClipFault, GateOutcome, MetricKind};
use benchclaim_types::text::inert_in_logs as inert;
use maud::{Markup, html};

use super::charts;
use super::parts::{Page, agreement, anchor, facts, pill, ratio, table, texts, verbatim};
use crate::clip_times::ClipTable;
use crate::figures::{NONE, number, shown, spent};
use crate::pace::{clock_name, factor, pace};
use crate::sentence::{footprint_name, size};
use crate::{Clip, ToolClips, challenged, details, style, words};

/// How many of a claim's attempts, and of its replays, its card lists.
pub(super) const MOST_LISTED: usize = 30;

/// How many clips a card lists against each reference.
pub(super) const MOST_CLIPS: usize = 100;

pub(super) fn gate_marks(run: &Run) -> Markup {
    html! {
        @if words::has_gates(run) {
            span.gates { @for (name, gate) in run.record.verdict.gates.each() {
                span class={"gate " (gate.outcome)} title={(name) ": " (gate.outcome)} { (style::of_gate(gate.outcome).1) " " (name) }
            } }
        }
    }
}

/// Whether the metric only counts wrong outputs, and no tool gave any.
pub(super) fn is_flawless(run: &Run) -> bool {
    let evidence = &run.record.evidence;
    let mut tools = evidence.parts().into_iter().flat_map(|(_, tools)| tools);
    run.record.metric_kind() == MetricKind::Exact
        && tools.all(|tool| {
            evidence
                .metric
                .value(&tool.metrics)
                .is_none_or(|value| value == 0.0)
        })
}

/// The table of tools, less the columns that say nothing.
pub(super) fn tool_table(run: &Run) -> Markup {
    let (mut header, mut rows) = words::tool_table(run);
    for column in (2..header.len()).rev() {
        let is_empty = rows.iter().all(|row| row[column] == NONE);
        if is_empty || (header[column] == run.record.evidence.metric.name && is_flawless(run)) {
            header.remove(column);
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    table(&header, 2, rows.into_iter().map(texts))
}

/// The engine's ratios to the rival that it did worst against, and its quality, each with its bound.
fn key_figures(run: &Run) -> Markup {
    let (evidence, pairs) = (&run.record.evidence, words::statements(run));
    let [time, footprint] = words::worst(&pairs);
    let qualifier = if pairs.len() > 1 { ", at worst" } else { "" };
    html! {
        @if let Some(engine) = evidence.engine().filter(|_| words::has_gates(run)) {
            @let rivals = pairs.iter().map(|one| one.pair).filter(|pair| pair.scenario == pairs[0].pair.scenario);
            @let best = rivals.filter_map(|pair| evidence.metric.value(&pair.reference.metrics)).min_by(|a, b| evidence.metric.loss(*a).total_cmp(&evidence.metric.loss(*b)));
            span.key {
                @if pairs.is_empty() {
                    span { small { "clip p50" } b { (shown(engine.timing.latency.map(|latency| latency.p50_ns))) } }
                    span { small { (footprint_name(engine)) } b { (shown(spent(engine))) } }
                } @else {
                    span {
                        small { (clock_name(time.map_or(pairs[0], |(worst, _)| worst).clock())) (qualifier) }
                        (ratio(time.map(|(_, ratio)| ratio), pace))
                        @if let Some((worst, _)) = time { small { (worst.time_bound()) " passes" } }
                    }
                    span {
                        small { (footprint_name(engine)) (qualifier) }
                        (ratio(footprint.map(|(_, ratio)| ratio), factor))
                        @if let Some((worst, _)) = footprint { small { (worst.footprint_bound()) " passes" } }
                    }
                }
                @if !is_flawless(run) {
                    span {
                        small { (evidence.metric.name) }
                        b { (shown(evidence.metric.value(&engine.metrics).map(number))) }
                        @if let Some(best) = best { small { "against " (number(best)) } }
                        @if let Some(bound) = pairs.first().and_then(|one| one.quality_bound()) { small { (bound) " passes" } }
                    }
                }
            }
        }
    }
}

pub(super) fn gates(run: &Run) -> Markup {
    html! {
        @if words::has_gates(run) {
            dl.findings { @for gate in words::gates(run) {
                dt class=(gate.outcome) {
                    (style::of_gate(gate.outcome).1) " " (gate.title())
                    @if gate.outcome != GateOutcome::Pass { ": " (gate.outcome) }
                }
                dd { (gate.findings.join(". ")) }
            } }
        }
    }
}

fn clip(clip: &Clip, metric: &str) -> Markup {
    html! {
        li {
            code { (inert(&clip.id)) } " "
            span.dim { (clip.value.map_or("not scored".into(), |value| format!("{metric} {}", number(value)))) }
            @for text in clip.fault.iter().chain(&clip.difference) { (verbatim(text)) }
        }
    }
}

/// The worst clips if the evidence files were at hand, and else the faults that the line itself lists.
pub(super) fn worst_clips(run: &Run, at_hand: Option<&Vec<ToolClips>>) -> Markup {
    let metric = &run.record.evidence.metric.name;
    html! {
        @if let Some(tools) = at_hand {
            @for (index, tool) in tools.iter().filter(|tool| !tool.clips.is_empty()).enumerate() {
                details.more open[index == 0] {
                    summary { "Worst clips of " (tool.tool) }
                    ol.clips { @for one in &tool.clips { (clip(one, metric)) } }
                }
            }
        } @else {
            @for tool in run.record.evidence.tools.iter().filter(|tool| !tool.faults.is_empty()) {
                details.more {
                    summary { "Failed clips of " (tool.name) }
                    ol.clips { @for fault in &tool.faults { li { code { (inert(&fault.clip)) } pre { (inert(ClipFault::kind_in(&fault.detail))) } } } }
                }
            }
        }
    }
}

pub(super) fn charts_of(run: &Run) -> Markup {
    let evidence = &run.record.evidence;
    html! {
        @for (scenario, tools) in evidence.parts() {
            @if let Some(name) = scenario { h3 { "Scenario " (name) } }
            (super::curves::curves(&run.record.plan, tools))
            .charts { @for chart in charts::of_tools(tools, &evidence.metric) { (charts::figure(&chart)) } }
        }
    }
}

impl Page<'_> {
    pub(super) fn card(&self, run: &Run) -> Markup {
        let (corpus, references) = (&run.record.plan.corpus, words::references(run));
        let glance = html! {
            span.about {
                span.title { (pill(&run.status().to_string())) span { b { (words::subject(run)) } " on " b { (corpus.name) } } }
                @if let Some(found) = words::sentence(run) { span.found { (found) } }
                span.dim {
                    @if !references.is_empty() { @if run.engine().is_some() { "against " } (references) " · " }
                    (corpus.task) " · " (size(&run.record))
                    @for note in words::notes(run) { " · " (note) }
                }
                (gate_marks(run))
            }
            (key_figures(run))
        };
        html! {
            "\n"
            @if self.paged.contains(&run.id) {
                a class={"card " (run.status())} id=(anchor(run.id)) href=(self.address(run.id)) { span.glance { (glance) } }
            } @else {
                details class={"card " (run.status())} id=(anchor(run.id)) open[self.carded.len() == 1] {
                    summary.glance { (glance) }
                    (self.body(run, true))
                }
            }
        }
    }

    /// The verdict as it stands today, and the lines that bear on it.
    pub(super) fn standing(&self, run: &Run) -> Markup {
        html! {
            b { (words::verdict(run)) "." }
            @if let Some(later) = run.superseded_by { " Superseded by " (self.link(later)) "." }
            @if let Some(replay) = &run.record.replay { " It replays " (self.link(replay.of)) "." }
            @if let Some((original, _)) = run.challenge { " It challenges " (self.link(original)) "." }
            @if run.imported { " It comes from somebody else's ledger." }
        }
    }

    /// The verdict, the gates and the replay command, and if `in_full` all the rest.
    pub(super) fn body(&self, run: &Run, in_full: bool) -> Markup {
        html! {
            .body {
                p {
                    @if let Some(found) = words::sentence(run).filter(|_| !self.carded.contains(&run.id)) { (found) " " }
                    (self.standing(run))
                }
                (gates(run))
                @if run.status() != Status::Unverified {
                    @if in_full { (self.evidence(run)) }
                    p.command { code { (words::replay_command(run)) } }
                }
            }
        }
    }

    fn evidence(&self, run: &Run) -> Markup {
        html! {
            (tool_table(run))
            (charts_of(run))
            @for clips in ClipTable::all(&run.record, self.report.history.evidence(), MOST_CLIPS) {
                details.more {
                    summary { (clips.title) }
                    p { (clips.summary) }
                    (table(&clips.header, 1, clips.rows.into_iter().map(texts)))
                }
            }
            (worst_clips(run, self.options.worst.get(&run.id)))
            @if self.carded.contains(&run.id) { (self.attempts(run)) }
            (self.witnesses(run))
            details.more {
                summary { "Tools, source and machine" }
                (facts([vec![("line", run.id.to_string())], details::run_facts(&run.record)].concat()))
                @for tool in &run.record.plan.tools {
                    h3 { (tool.spec.name) }
                    (facts(details::tool_facts(&tool.spec, tool.pins.as_ref())))
                }
            }
        }
    }

    pub(super) fn attempts(&self, run: &Run) -> Markup {
        let Some(attempt) = run.attempt else {
            return html! {};
        };
        let own = &run.subject;
        let same = |other: &&Outline| {
            let subject = &other.subject;
            other.attempt.is_some()
                && other.engine() == run.engine()
                && subject.split == own.split
                && (subject.corpus == own.corpus || subject.digest == own.digest)
        };
        let latest: Vec<&Outline> = self
            .report
            .history
            .runs()
            .rev()
            .filter(same)
            .take(MOST_LISTED)
            .collect();
        html! {
            h3 { "Attempts: " (attempt.held) " of " (attempt.of) " held" }
            p.attempts { @for other in latest.iter().rev() {
                a class={"pill " (other.status())} href=(self.address(other.id)) aria-current=[(other.id == run.id).then_some("true")] title=(words::time(other.started)) {
                    "#" (shown(other.attempt.map(|attempt| attempt.number))) " " (other.status())
                    @if other.is_best_of_n() { ", best-of-N" }
                }
            } }
        }
    }

    /// Who replayed, signed and attested it.
    pub(super) fn witnesses(&self, run: &Run) -> Markup {
        html! {
            @for replay in self.report.replays_of(run).iter().rev().take(MOST_LISTED) {
                p { "Replay " (self.link(replay.id)) " " (agreement(replay)) " " span.dim { (words::time(replay.started)) " UTC" } }
            }
            @for challenger in run.challengers.iter().rev().filter(|it| it.stands && self.index.is_empty()).take(MOST_LISTED) {
                p { "Challenge " (self.link(challenger.id)) " " (pill(challenged::label(challenger.fared))) @if challenger.is_of_earlier { " of an earlier attempt" } }
            }
            @for key in &run.signers { p.dim { "Signed by " code { (key) } } }
            @for id in run.attestations.iter().take(MOST_LISTED) { p.dim { "Attested in " (self.link(*id)) } }
        }
    }
}
