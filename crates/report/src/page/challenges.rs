//! The challenges of a claim, each beside the original.

use benchclaim_claim::{Challenger, Run};
use benchclaim_ledger::LedgerError;
use maud::{Markup, html};

use super::claim::MOST_LISTED;
use super::parts::{Page, command, pill, table};
use crate::figures::shown;
use crate::sentence::sentences;
use crate::{challenged, words};

/// One side of a dispute: what a run found, how its rivals were started, and its processor.
fn side(title: Markup, run: &Run) -> Markup {
    let rivals = run.record.plan.tools.iter().skip(1);
    html! {
        div {
            p { (title) }
            p { (sentences(&run.record).join(" ")) }
            @for rival in rivals {
                small.dim { (rival.spec.name) @if let Some(version) = rival.pins.as_ref().and_then(|pins| pins.version.as_ref()) { ", " (version) } }
                (command(&rival.spec))
            }
            p.dim { small { (words::time(run.started)) " UTC · " (shown(run.record.machine.get("cpu").and_then(|cpu| cpu.as_str()))) } }
        }
    }
}

impl Page<'_> {
    /// `challenge` beside the claim that it answers, if the ledger has that.
    pub(super) fn dispute(&self, challenge: &Run) -> Result<Markup, LedgerError> {
        let history = self.report.history;
        let original = challenge
            .challenge
            .and_then(|(of, _)| history.get(of)?.run());
        let original = original.map(|run| history.load(run)).transpose()?;
        Ok(html! {
            @if let Some((_, fared)) = challenge.challenge {
                article.panel {
                    h3 { (pill(if challenge.is_sound() && challenge.departure.is_none() { challenged::label(fared) } else { "void" })) " " (words::verdict(challenge)) }
                    @if challenge.refutation.is_none() {
                        .sides {
                            @if let Some(run) = original.filter(|run| run.refutation.is_none()) { (side(html! { b { "The claim" } ", line " (self.link(run.id)) }, &run)) }
                            (side(html! { b { "The challenge" } ", line " (self.link(challenge.id)) }, challenge))
                        }
                    }
                    @for key in &challenge.signers { p.dim { "Signed by " code { (key) } } }
                    @if challenge.signers.is_empty() { p.dim { "The challenge is not signed, and its figures are the challenger's word." } }
                }
            }
        })
    }

    /// The challenges of `run` and of its earlier attempts. Those that stand come first, the worst for the claim leading.
    pub(super) fn challenges_of(&self, run: &Run) -> Result<Markup, LedgerError> {
        let history = self.report.history;
        let mut all: Vec<&Challenger> = run.challengers.iter().rev().collect();
        all.sort_by_key(|it| (!it.stands, it.is_of_earlier, it.fared));
        let listed = all
            .iter()
            .take(MOST_LISTED)
            .filter_map(|it| Some((it.is_of_earlier, history.get(it.id)?.run()?)));
        Ok(html! {
            @for (is_of_earlier, challenge) in listed {
                @if is_of_earlier { p.dim { "This challenge is of an earlier attempt." } }
                (self.dispute(&history.load(challenge)?)?)
            }
            @if all.len() > MOST_LISTED { p.dim { (all.len() - MOST_LISTED) " more are in the history." } }
        })
    }

    /// The latest challenges of the whole report, as a table.
    pub(super) fn challenges(&self) -> Markup {
        let all = self
            .report
            .runs
            .iter()
            .rev()
            .filter(|run| run.is_sound() && run.departure.is_none());
        let rows = all.filter_map(|run| {
            let (of, fared) = run.challenge?;
            let (claim, rivals) = (
                html! { (words::title(run)) },
                html! { (words::references(run)) },
            );
            Some(vec![
                self.link(run.id),
                pill(challenged::label(fared)),
                claim,
                rivals,
                self.link(of),
            ])
        });
        let rows: Vec<_> = rows.take(MOST_LISTED).collect();
        html! { @if !rows.is_empty() { .panel { (table(&["challenge", "the claim", "engine", "against", "original"], 5, rows)) } } }
    }
}
