//! Weighs the evidence for the best draft.

use super::evidence::{invents, is_dear, stops_at_operand};
use super::loss::lost_token;
use crate::cost::{self, Cost};
use crate::patch::{Change, Patch, Step};
use crate::problem::{Layer, Problem};
use crate::report::Doubt;
use crate::search::{Draft, Drafts, Finding, Ranking};

/// A repair must beat by this much every rival that means something else.
const LEAD: Cost = 1.0;
/// No more rivals than this are compared with a repair.
const MOST_RIVALS: usize = 4;

/// What to do with the best draft.
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    /// It is the repair.
    Trust,
    /// This other draft, which leaves out the guesses, is the repair. The best draft is an offer.
    Trim(usize),
    /// It is only an offer.
    Offer(Doubt),
    /// It is not even offered, since it would destroy this token.
    Withhold(usize),
}

/// Judges the best draft of `ranking`, or puts a harmless one in its place and judges that.
/// `parses` says whether the source does so unchanged.
pub(crate) fn judge(drafts: &mut Drafts, ranking: &mut Ranking, parses: bool) -> Verdict {
    let source = drafts.source();
    if let Some(token) = lost_token(source, &drafts[ranking.best].patch) {
        let Some(simpler) = simpler_and_lossless(drafts, ranking) else {
            return Verdict::Withhold(token);
        };
        ranking.best = simpler;
    }
    let best = ranking.best;
    let Some(sure) = without_guesses(drafts, best) else {
        return Verdict::Offer(Doubt::Guess);
    };
    let patch = &drafts[sure].patch;
    let doubt = if patch.changes().is_empty() {
        None
    } else if (patch.changes().iter()).any(|change| invents(source, change))
        || !parses && stops_at_operand(source)
    {
        Some(Doubt::Guess)
    } else if is_dear(source, patch) {
        Some(Doubt::Dear)
    } else if is_partial(drafts, sure, parses) {
        Some(Doubt::Partial)
    } else {
        has_rival(drafts, ranking, sure).then_some(Doubt::Close)
    };
    match doubt {
        Some(doubt) => Verdict::Offer(doubt),
        None if sure == best => Verdict::Trust,
        None => Verdict::Trim(sure),
    }
}

/// The best draft that loses no text, if it supposes likelier mistakes than the best of all does,
/// and so is behind only in how it reads.
fn simpler_and_lossless(drafts: &mut Drafts, ranking: &Ranking) -> Option<usize> {
    for (step, layout) in ranking.alternatives.iter().take(MOST_RIVALS) {
        drafts.after(ranking.best, step, *layout);
    }
    let mistakes = |draft: &Draft| -> Cost {
        let slips = draft.patch.changes().iter().map(|change| change.cost);
        slips.sum::<Cost>() + cost::FAULT * draft.findings.len() as Cost
    };
    let is_simpler = |&other: &usize| {
        mistakes(&drafts[other]) < mistakes(&drafts[ranking.best])
            && drafts[other].cost < drafts[ranking.best].cost + cost::REPLACED
            && lost_token(drafts.source(), &drafts[other].patch).is_none()
    };
    (0..drafts.len())
        .filter(is_simpler)
        .min_by(|&a, &b| drafts[a].cost.total_cmp(&drafts[b].cost))
}

/// The draft `best` without the fixes that are guesses, and without those that only they called for.
fn without_guesses(drafts: &mut Drafts, best: usize) -> Option<usize> {
    let has_guess = |patch: &Patch| patch.changes().iter().any(|change| change.guess);
    if !has_guess(&drafts[best].patch) {
        return Some(best);
    }
    let stands_alone = |cause: Finding| {
        (drafts.iter()).any(|draft| draft.findings.contains(&cause) && !has_guess(&draft.patch))
    };
    let changes = drafts[best].patch.changes().iter();
    let undo = changes.filter(|change| {
        (drafts.cause(change)).is_some_and(|cause| change.guess || !stands_alone(cause))
    });
    let step = Step {
        undo: undo.cloned().collect(),
        make: Vec::new(),
    };
    drafts.after(best, &step, 0.0)
}

/// Whether the errors that a draft leaves show that it has misread the program.
fn is_partial(drafts: &Drafts, draft: usize, parses: bool) -> bool {
    let changes = drafts[draft].patch.changes();
    let mut errors = (drafts[draft].findings.iter()).filter(|found| !found.problem.is_warning());
    if parses {
        // A fragment has many free names, of which some happen to be near a bound one.
        let declares = |change: &&Change| {
            change.at == change.end
                && (drafts.cause(change)).is_some_and(|cause| cause.problem == Problem::Unbound)
        };
        let declared = changes.iter().filter(declares).count();
        return declared > 2
            || (declared > 0 || changes.len() > 1)
                && errors.any(|error| error.problem == Problem::Unbound);
    }
    errors.any(|error| {
        drafts.style().occurrences(error.subject) <= 1
            && changes.iter().any(|change| {
                change.fault.is_none()
                    && change.layer == Layer::Syntax
                    && (change.at.saturating_sub(1)..=change.end).contains(&error.token)
            })
    })
}

/// Whether a draft that is nearly as likely as the best mends a fault of `sure` to another meaning.
fn has_rival(drafts: &mut Drafts, ranking: &Ranking, sure: usize) -> bool {
    let best = ranking.best;
    for (step, layout) in ranking.alternatives.iter().take(4 * MOST_RIVALS) {
        if (drafts.excess(best, step)).is_some_and(|excess| excess + layout < LEAD) {
            drafts.after(best, step, *layout);
        }
    }
    // The ways to mend a wait, such as a peek and a put-back, differ only in form.
    let is_at_stake = |change: &&Change| {
        (drafts.cause(change)).is_none_or(|cause| cause.problem.layer() < Layer::Concurrency)
    };
    let at_stake: Vec<_> = (drafts[sure].patch.changes().iter())
        .filter(is_at_stake)
        .collect();
    let is_rival = |&other: &usize| {
        let changes = drafts[other].patch.changes();
        drafts[other].cost < drafts[best].cost + LEAD
            && at_stake.iter().any(|change| !changes.contains(change))
            && !changes
                .iter()
                .any(|change| change.guess && !drafts[best].patch.changes().contains(change))
            && lost_token(drafts.source(), &drafts[other].patch).is_none()
    };
    let rivals: Vec<_> = (0..drafts.len())
        .filter(is_rival)
        .take(MOST_RIVALS)
        .collect();
    if rivals.is_empty() {
        return false;
    }
    let meaning = drafts.fingerprint(best);
    rivals
        .into_iter()
        .any(|rival| drafts.fingerprint(rival) != meaning)
}
