//! Tells the changes of syntax that undo a slip from those that only make the program parse.

use crate::cost::{self, Cost};
use crate::patch::{Change, Patch};
use crate::problem::Layer;
use crate::syntax::{Gap, Kind, Source, Stack, Word};

/// Changes that are fewer than this many tokens apart are at one place.
const PLACE: usize = 3;

/// Whether a change writes what nothing in the program vouches for.
pub(super) fn invents(source: &Source, change: &Change) -> bool {
    let (previous, written) = (
        source.kind(change.at.wrapping_sub(1)),
        source.kind(change.at),
    );
    let is_insertion = change.at == change.end;
    let is_made_up = |word: &Word| match word.kind {
        Kind::Var | Kind::Number | Kind::Text | Kind::Uri => *word == word.kind.into(),
        _ if change.layer == Layer::Spelling || change.end > change.at + 1 => false,
        Kind::True | Kind::False => true,
        Kind::CloseParen | Kind::CloseSquare => is_insertion && comment_closes(source, change.at),
        Kind::Star => previous.ends_operand() && is_insertion,
        Kind::Bar if is_insertion => joins_programs(source, change.at),
        Kind::Bar => written == Kind::Comma && previous.is_value(),
        Kind::Comma => splits_term(source, change),
        Kind::Equal | Kind::Not | Kind::AndAnd | Kind::LessEqual => is_insertion,
        kind => kind.is_operator(),
    };
    change.guess || change.fault.is_none() && change.words.iter().any(is_made_up)
}

/// Whether the comment before token `at` closes a bracket that it did not open, as it does where
/// `//` is meant to divide.
fn comment_closes(source: &Source, at: usize) -> bool {
    let Some(previous) = at.checked_sub(1).map(|at| source.tokens[at]) else {
        return false;
    };
    let gap = &source.text[previous.end as usize..source.tokens[at].start as usize];
    let line = gap.lines().next().unwrap_or_default().trim_start();
    line.starts_with("//") && line.matches([')', ']']).count() > line.matches(['(', '[']).count()
}

/// Whether the parser stops at a process that is an operand, a guard or quoted without braces, as
/// in `1 + if (a) 2 else 3`. Today's grammar allows that, so it is no evidence of a slip.
pub(super) fn stops_at_operand(source: &Source) -> bool {
    let kinds = source.tokens.iter().map(|token| token.word.kind);
    let Some(at) = Stack::first_error(kinds.clone()) else {
        return false;
    };
    let before = |back: usize| source.kind(at.wrapping_sub(back));
    let wants_operand = |back: usize| match before(back) {
        Kind::Star => before(back + 1).ends_operand(),
        kind => kind.is_operator() || matches!(kind, Kind::At | Kind::Where),
    };
    // Where brackets do not balance, one too many may have ended the process early.
    let follows_process = matches!(before(1), Kind::CloseParen | Kind::CloseBrace)
        && kinds
            .filter_map(Kind::bracket)
            .map(|(_, step)| step)
            .sum::<i32>()
            == 0;
    match source.kind(at) {
        Kind::If
        | Kind::New
        | Kind::Let
        | Kind::Match
        | Kind::Select
        | Kind::For
        | Kind::Contract => wants_operand(1),
        Kind::Bang | Kind::BangBang | Kind::BangQuery => {
            matches!(before(1), Kind::Var | Kind::Wildcard) && wants_operand(2)
        }
        // A declaration with a URI ends in a bracket too, and is no process.
        Kind::Dot if [4, 3, 2].map(before) == [Kind::Var, Kind::OpenParen, Kind::Uri] => false,
        Kind::Dot => follows_process && source.kind(at + 2) == Kind::OpenParen,
        // A star that clings to a name begins another process.
        Kind::Star => follows_process && source.tokens[at + 1].gap != Gap::None,
        Kind::OrOr | Kind::AndAnd | Kind::Not | Kind::Tilde => false,
        kind => follows_process && kind.is_operator(),
    }
}

/// Whether a new comma parts what is written as one term, as `a[0]` is, in a program that puts a
/// space after every comma.
fn splits_term(source: &Source, change: &Change) -> bool {
    let is_tight = |at: usize| source.tokens[at].gap == Gap::None;
    is_tight(change.at)
        && is_tight(change.end)
        && !(1..source.tokens.len()).any(|at| source.kind(at - 1) == Kind::Comma && is_tight(at))
}

/// Whether token `at` is outside all brackets, where the source has no `|`. Today's grammar reads
/// processes side by side there as a file of several programs.
fn joins_programs(source: &Source, at: usize) -> bool {
    let mut depth = 0;
    for (index, token) in source.tokens.iter().enumerate() {
        if index == at && depth != 0 || depth == 0 && token.word.kind == Kind::Bar {
            return false;
        }
        depth += token.word.kind.bracket().map_or(0, |(_, step)| step);
    }
    true
}

/// Whether the changes of syntax at some one place suppose more than one ordinary slip.
pub(super) fn is_dear(source: &Source, patch: &Patch) -> bool {
    let of_syntax = |change: &&Change| change.fault.is_none() && change.layer == Layer::Syntax;
    let changes: Vec<_> = patch.changes().iter().filter(of_syntax).collect();
    let mut places = changes.chunk_by(|a, b| b.at < a.end + PLACE);
    places.any(|place| {
        place
            .iter()
            .map(|change| weight(source, change))
            .sum::<Cost>()
            >= cost::REPLACED
    })
}

fn weight(source: &Source, change: &Change) -> Cost {
    let removed = (change.at..change.end).map(|at| source.kind(at));
    let mut kinds = removed.chain(change.words.iter().map(|word| word.kind));
    if kinds.clone().all(|kind| kind.bracket().is_some()) {
        // The other brackets are the evidence for a bracket.
        0.0
    } else if change.words.is_empty()
        && kinds.all(|kind| matches!(kind, Kind::Bar | Kind::Comma | Kind::Star | Kind::At))
    {
        change.cost.min(cost::CONFUSED)
    } else {
        change.cost
    }
}
