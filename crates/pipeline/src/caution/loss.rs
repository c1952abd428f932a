//! Finds the changes of syntax that would repair away text which the engine does not understand.

use crate::cost;
use crate::patch::{Change, Patch};
use crate::problem::Layer;
use crate::spelling::Lexicon;
use crate::syntax::{Gap, Kind, Source};

/// Operators of other languages that are one letter away from one of Rholang's.
const FOREIGN_OPERATORS: [&str; 3] = ["xor", "nor", "nand"];

/// The first token that `patch` drops or alters with no evidence that it is a slip.
pub(super) fn lost_token(source: &Source, patch: &Patch) -> Option<usize> {
    let changes = patch.changes();
    let mut of_syntax = changes.iter().filter(|change| change.fault.is_none());
    of_syntax.find_map(|change| {
        let is_near = |other: &Change| other.at <= change.end && change.at <= other.end;
        let alone = changes.iter().filter(|other| is_near(other)).count() == 1;
        let in_number = (change.at..=change.end).find(|&at| continues_number(source, at));
        in_number.or_else(|| (change.at..change.end).find(|&at| is_lost(source, change, at, alone)))
    })
}

fn text_of<'a>(source: &Source<'a>, at: usize) -> &'a str {
    let token = source.tokens[at];
    &source.text[token.start as usize..token.end as usize]
}

fn touches_previous(source: &Source, at: usize) -> bool {
    at > 0 && (source.tokens.get(at)).is_some_and(|token| token.gap == Gap::None)
}

/// Whether token `at` carries on a number of an unknown form, such as `1.5`, `0xff` or `1..9`.
fn continues_number(source: &Source, at: usize) -> bool {
    let [earlier, previous] = [2, 1].map(|back| source.kind(at.wrapping_sub(back)));
    let digits_follow = source.kind(at + 1) == Kind::Number && touches_previous(source, at + 1);
    touches_previous(source, at)
        && match (previous, source.kind(at)) {
            (Kind::Number, Kind::Var | Kind::Number | Kind::Ellipsis) => true,
            (Kind::Number, Kind::Dot) => digits_follow || source.kind(at + 1) == Kind::Dot,
            (Kind::Dot, Kind::Number) => earlier == Kind::Number || !earlier.ends_operand(),
            _ => false,
        }
}

/// Whether `change` loses token `at`. It is `alone` if no other change touches it.
fn is_lost(source: &Source, change: &Change, at: usize, alone: bool) -> bool {
    let word = source.tokens[at].word;
    let previous = source.kind(at.wrapping_sub(1));
    let deleted = change.words.is_empty();
    let doubled = deleted
        && [at.wrapping_sub(1), at + 1]
            .iter()
            .any(|&other| (source.tokens.get(other)).is_some_and(|token| token.word == word));
    let is_known_slip = change.cost < cost::REPLACED;
    match word.kind {
        _ if change.words.contains(&word) => false,
        Kind::Junk if change.layer == Layer::Spelling => false,
        Kind::Junk => !(deleted && is_debris(source, at, alone)),
        // Anywhere else a star is the mark of a name, and an ampersand is a separator.
        Kind::Star
            if !source
                .kind(at.wrapping_sub(1 + usize::from(previous == Kind::Star)))
                .ends_operand() =>
        {
            false
        }
        Kind::Ampersand if !previous.is_value() || !source.kind(at + 1).is_value() => false,
        kind if kind.is_operator() || kind == Kind::Ampersand => {
            // Other languages have operators such as `<<` and `**`.
            let stands_apart = !touches_previous(source, at) && !touches_previous(source, at + 1);
            let stutter = doubled && (stands_apart || kind.text().len() > 1);
            !(stutter || is_known_slip && keeps_operator(source, change))
        }
        Kind::Bar | Kind::Colon
            if source.kind(at + 1) >= Kind::Assign && touches_previous(source, at + 1) =>
        {
            change.layer != Layer::Spelling
        }
        Kind::Var
            if change.end == at + 1
                && change.words.len() == 1
                && change.words[0].kind.is_operator() =>
        {
            !is_misspelt(change.words[0].kind, text_of(source, at))
        }
        Kind::Peek | Kind::LessEqual | Kind::Ellipsis | Kind::OpenPath => {
            !doubled && (!is_known_slip || change.words.iter().any(|new| new.kind == Kind::Arrow))
        }
        Kind::ClosePath => deleted && !doubled,
        kind if kind.is_mark() && kind != Kind::Wildcard => false,
        _ => !doubled && !is_known_slip,
    }
}

/// Whether `written` is `operator` with most of its letters right, and no operator of its own.
fn is_misspelt(operator: Kind, written: &str) -> bool {
    let near = Lexicon::new([operator.text()])
        .within(&written.to_ascii_lowercase(), written.len().div_ceil(4));
    !near.is_empty() && !FOREIGN_OPERATORS.contains(&written)
}

/// Whether a change to an operator leaves no other computation in its place: the operator was
/// misspelt, or was never one, as the `<` in `for (x < c)`.
fn keeps_operator(source: &Source, change: &Change) -> bool {
    let written = || (change.at..change.end).map(|at| source.kind(at));
    let [new] = change.words[..] else {
        return change.words.len() > 1;
    };
    let is_joined = written().map(Kind::text).collect::<String>() == new.kind.text();
    match new.kind {
        Kind::Not | Kind::AndAnd => true,
        Kind::Bar | Kind::Comma | Kind::Semicolon => written().eq([Kind::OrOr]),
        kind if kind.is_operator() || kind == Kind::LessEqual => is_joined,
        _ => true,
    }
}

/// Whether a character that is no part of Rholang is invisible, or stands where it can mean nothing.
fn is_debris(source: &Source, at: usize, alone: bool) -> bool {
    let text = text_of(source, at);
    let is_invisible = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(
                c,
                '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
            )
    };
    let [previous, next] = [at.wrapping_sub(1), at + 1].map(|at| source.kind(at));
    let marks_value = previous.is_value() && touches_previous(source, at)
        || next.is_value() && touches_previous(source, at + 1);
    let joins_values = previous.ends_operand() && matches!(next, Kind::Minus | Kind::Star);
    text.chars().all(is_invisible)
        || alone && text.is_ascii() && !text.contains(['"', '`']) && !marks_value && !joins_values
}
