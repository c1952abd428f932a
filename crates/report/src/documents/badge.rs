//! A badge, as SVG.

use benchclaim_claim::{Fared, Outline, Run, Status};
use benchclaim_gate::RULE;
use benchclaim_types::text::{head, printable};
use maud::html;

use crate::markup::finished;
use crate::sentence::Statement;
use crate::{Report, challenged, words};

/// What a badge says of `runs`: a label, a message and a colour.
fn wording(runs: &[&Outline], intact: bool) -> (String, String, &'static str) {
    let (label, mut message, holds) = match runs {
        [run] => {
            let superseded = run.superseded_by.is_some() && run.is_sound();
            let status = if superseded {
                "superseded".into()
            } else {
                run.status().to_string()
            };
            (
                words::title(run),
                format!("{status} · {}", run.id.short()),
                run.status() == Status::Holds && !superseded,
            )
        }
        _ => {
            let (tally, all) = words::tally(runs);
            (
                "bench".into(),
                tally.to_lowercase(),
                all && runs.iter().all(|run| run.superseded_by.is_none()),
            )
        }
    };
    if runs.iter().any(|run| run.is_best_of_n()) {
        message += " · best-of-N";
    }
    if let Some(run) = runs
        .iter()
        .max_by_key(|run| (run.has_lapsed, run.rule < RULE))
    {
        message
            .extend(words::earlier_rule(run.rule, run.has_lapsed).map(|mark| format!(" · {mark}")));
    }
    let is_disputed = |run: &&Outline| {
        run.standing_challengers()
            .first()
            .is_some_and(|it| it.fared == Fared::Fails)
    };
    let disputed = runs.iter().any(is_disputed);
    let mark = match runs {
        [run] if !run.standing_challengers().is_empty() => challenged::mark(run),
        _ => disputed.then(|| "a challenge was lost".into()),
    };
    message.extend(mark.map(|mark| format!(" · {mark}")));
    let holds = holds && !disputed && !runs.iter().any(|run| run.has_lapsed);
    let lost = runs.iter().any(|run| {
        matches!(
            run.status(),
            Status::Fails | Status::Retracted | Status::Unverified
        )
    });
    match (intact, holds, lost) {
        (false, ..) => (label, "ledger does not verify".into(), "#c62f2a"),
        (_, true, _) => (label, message, "#1a7f45"),
        (_, _, true) => (label, message, "#c62f2a"),
        _ => (label, message, "#96660a"),
    }
}

/// The room that `text` is stretched to fill, so that the badge looks alike in any font.
fn width(text: &str) -> usize {
    let of = |c: char| match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | '·' | '-' | '(' | ')' => 4,
        'm' | 'w' | 'M' | 'W' | '\u{2e80}'.. => 11,
        _ => 7,
    };
    text.chars().map(of).sum()
}

/// The badge of `runs`. If they are only one, `whole` is that run, and its figures lead.
pub(crate) fn badge(runs: &[&Outline], whole: Option<&Run>, intact: bool) -> String {
    let (label, mut message, colour) = wording(runs, intact);
    let whole = whole.filter(|run| intact && run.is_sound());
    let found = whole.and_then(words::sentence).map(|text| text + " ");
    let title = format!("{}{label}: {message}", found.unwrap_or_default());
    if let Some(figures) = whole.and_then(|run| Statement::brief(&words::statements(run))) {
        message = format!("{} · {message}", printable(&figures));
    }
    let label = head(&printable(&label), 60);
    let (left, right) = (width(&label) + 14, width(&message) + 14);
    finished(html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(left + right) height="20" role="img" aria-label=(title) {
            title { (title) }
            clipPath id="round" { rect width=(left + right) height="20" rx="4" {} }
            g clip-path="url(#round)" {
                rect width=(left) height="20" fill="#3b4250" {}
                rect x=(left) width=(right) height="20" fill=(colour) {}
            }
            g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" {
                text x="7" y="14" textLength=(left - 14) lengthAdjust="spacingAndGlyphs" { (label) }
                text x=(left + 7) y="14" textLength=(right - 14) lengthAdjust="spacingAndGlyphs" { (message) }
            }
        }
    })
}

impl Report<'_> {
    /// A badge with the figures and status of its one claim, or the count of those that hold.
    pub fn badge(&self) -> String {
        let only = self.featured.first().filter(|_| self.featured.len() == 1);
        let whole = only.and_then(|run| self.history.load(run).ok());
        badge(
            &self.featured,
            whole.as_ref(),
            self.history.problems().is_empty(),
        )
    }
}
