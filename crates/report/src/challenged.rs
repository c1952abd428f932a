//! A challenge beside the claim that it answers, in words that every view shares.

use anstyle::Style;
use benchclaim_claim::{Challenger, Fared, Outline, Record, Run};

use crate::figures::counted;
use crate::sentence::sentences;
use crate::style::{BAD, BOLD, GOOD, UNSURE, heading, paint};

/// How a claim fared, in a word or two. The first word is that of a status.
pub(crate) fn label(fared: Fared) -> &'static str {
    match fared {
        Fared::Holds => "holds",
        Fared::Fails => "fails",
        Fared::OtherOutputs => "other outputs",
        _ => "undecided",
    }
}

/// How a claim fared, as a sentence with no full stop.
pub(crate) fn outcome(fared: Fared) -> &'static str {
    match fared {
        Fared::Holds => "The claim holds against the challenger's rival",
        Fared::Fails => "The claim fails against the challenger's rival",
        Fared::OtherOutputs => {
            "The challenger's rival gives other outputs than those that the claim certified, so nothing was compared"
        }
        _ => "The claim is undecided against the challenger's rival",
    }
}

/// How the claim fared, if `record` is a challenge.
pub(crate) fn fared(record: &Record) -> Option<Fared> {
    Some(record.challenge.as_ref()?.fared(&record.verdict))
}

/// What the challenge `run` found, to follow the sentence of its claim.
pub(crate) fn finding(run: &Run) -> String {
    let (fared, id) = (
        fared(&run.record).unwrap_or(Fared::Undecided),
        run.id.short(),
    );
    let figures = (fared != Fared::OtherOutputs).then(|| sentences(&run.record).join(" ") + " ");
    format!(
        "Challenged in line {id}: {}{}.",
        figures.unwrap_or_default(),
        outcome(fared)
    )
}

/// The findings of the challenges of `run` that stand, and the count of any that are left out.
pub(crate) fn findings(run: &Run) -> Vec<String> {
    let more = (run.standing_challengers().len()).saturating_sub(run.challenges.len());
    let more = (more > 0).then(|| format!("The ledger has {}.", counted(more, "more challenge")));
    run.challenges.iter().map(finding).chain(more).collect()
}

/// The mark of a claim that was challenged, for a view with no room for the findings.
pub(crate) fn mark(run: &Outline) -> Option<String> {
    let standing = run.standing_challengers();
    let lost = standing
        .iter()
        .filter(|it| it.fared == Fared::Fails)
        .count();
    let is_of_earlier = |it: &Challenger| it.stands && it.is_of_earlier;
    match (standing.len(), lost) {
        (0, _) => (run.challengers.iter().any(is_of_earlier))
            .then(|| "an earlier attempt was challenged".into()),
        (all, 0) => Some(counted(all, "challenge")),
        (all, lost) => Some(format!("lost {lost} of {}", counted(all, "challenge"))),
    }
}

fn style(fared: Fared) -> Style {
    match fared {
        Fared::Holds => GOOD,
        Fared::Fails => BAD,
        _ => UNSURE,
    }
}

/// For a terminal, the claim that `record` challenges, with what it found if `original` is at hand.
/// It is empty if `record` is no challenge.
pub fn challenged(record: &Record, original: Option<&Record>) -> String {
    let Some(challenge) = &record.challenge else {
        return String::new();
    };
    let mut text = heading(format!("It challenges line {}", challenge.of.short()));
    if let Some(original) = original {
        let said = sentences(original).into_iter();
        text.extend(said.map(|one| format!("  {}\n", paint(Style::new(), one))));
    }
    let fared = challenge.fared(&record.verdict);
    text + &format!("\n  {}\n", paint(style(fared), outcome(fared)))
}

/// For a terminal, what the challenge `run` found of a claim that was just shown.
pub fn challenged_by(run: &Run) -> String {
    format!(
        "\n  {}\n",
        paint(fared(&run.record).map_or(BOLD, style), finding(run))
    )
}
