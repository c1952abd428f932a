//! The lattice: every change worth trying at a token, with the cost of the mistake it supposes.

use std::sync::LazyLock;

use crate::cost::{self, Cost};
use crate::patch::Change;
use crate::problem::Layer;
use crate::spelling::Lexicon;
use crate::style::Style;
use crate::syntax::{Gap, Kind, Source, Symbols, Word, scan};

static KEYWORDS: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::new(Kind::keywords().iter().map(|kind| kind.text())));
static MARKS: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::new(Kind::marks().iter().map(|kind| kind.text())));

/// Tokens that people put for one another, from habit in other languages or by a neighbouring key.
const ALIKE: [&[Kind]; 8] = [
    &Kind::OPENERS,
    &Kind::CLOSERS,
    &[Kind::Bar, Kind::Semicolon, Kind::Comma, Kind::Ampersand],
    &[Kind::Comma, Kind::Dot, Kind::Colon, Kind::Semicolon],
    &[
        Kind::Arrow,
        Kind::FatArrow,
        Kind::Assign,
        Kind::LessEqual,
        Kind::Colon,
    ],
    &[Kind::At, Kind::Star, Kind::Ampersand],
    &[Kind::Bang, Kind::Not, Kind::Tilde],
    &[Kind::Bang, Kind::Dot],
];

/// Keywords of other languages.
const FOREIGN: [(&str, Kind); 6] = [
    ("switch", Kind::Match),
    ("case", Kind::Match),
    ("def", Kind::Contract),
    ("fn", Kind::Contract),
    ("function", Kind::Contract),
    ("var", Kind::New),
];

/// The tokens that are tried in pairs, and far from the error.
pub(super) const COMMON: [Kind; 20] = [
    Kind::OpenBrace,
    Kind::CloseBrace,
    Kind::OpenParen,
    Kind::CloseParen,
    Kind::OpenSquare,
    Kind::CloseSquare,
    Kind::Bar,
    Kind::Comma,
    Kind::Bang,
    Kind::At,
    Kind::Var,
    Kind::Nil,
    Kind::In,
    Kind::If,
    Kind::For,
    Kind::New,
    Kind::Match,
    Kind::Contract,
    Kind::Arrow,
    Kind::FatArrow,
];

/// The cost of having left `kind` out. People lose punctuation more often than content.
pub(super) fn omission(kind: Kind) -> Cost {
    match kind {
        Kind::Var | Kind::Nil | Kind::Wildcard => cost::SLIP + 2.0,
        Kind::Number | Kind::Text | Kind::Uri | Kind::True | Kind::False => cost::SLIP + 4.5,
        Kind::BangBang | Kind::BangQuery | Kind::QueryBang => cost::SLIP + 6.0,
        _ if (Kind::Equal..=Kind::Disjunction).contains(&kind) => cost::SLIP + 2.0,
        _ if kind.is_mark() => cost::SLIP,
        _ => cost::SLIP + 0.5,
    }
}

pub(super) struct Options<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) symbols: &'a Symbols<'a>,
    pub(super) style: &'a Style<'a>,
    pub(super) distance: usize,
}

impl Options<'_> {
    /// The changes at token `at`. Far from an error, `near` is false and only the likelier are listed.
    pub(super) fn at(&self, at: usize, near: bool) -> Vec<Change> {
        let (here, next) = (self.source.kind(at), self.source.kind(at + 1));
        let kinds = if near {
            &Kind::ALL[Kind::Var as usize..]
        } else {
            &COMMON[..]
        };
        let mut changes = Vec::new();
        for &kind in kinds.iter().filter(|kind| kind.may_precede(here)) {
            changes.push(Change::new(at..at, &[kind.into()], omission(kind)));
        }
        if here == Kind::End {
            return changes;
        }
        changes.push(self.deletion(at));
        for &kind in kinds
            .iter()
            .filter(|&&kind| kind != here && kind.may_precede(next))
        {
            changes.push(self.replacement(at, kind));
        }
        if next != Kind::End {
            let pair = [at + 1, at].map(|at| self.source.tokens[at].word);
            if pair[0] != pair[1] {
                changes.push(Change::new(at..at + 2, &pair, cost::SWAPPED));
            }
            self.joins(at, &mut changes);
        }
        self.respellings(at, &mut changes);
        if near {
            self.splits(at, &mut changes);
        }
        changes
    }

    pub(super) fn deletion(&self, at: usize) -> Change {
        let word = self.source.tokens[at].word;
        let doubled = at > 0 && self.source.tokens[at - 1].word == word;
        let cost = match word.kind {
            // Closers come in runs anyway, so two together are little sign of a stutter.
            _ if doubled && word.kind.closes() && self.source.tokens[at].gap == Gap::None => {
                cost::DOUBLED + 1.0
            }
            _ if doubled => cost::DOUBLED,
            Kind::Junk | Kind::Semicolon => cost::CONFUSED,
            Kind::Assign
                if matches!(
                    self.source.kind(at.wrapping_sub(1)),
                    Kind::Equal | Kind::NotEqual
                ) =>
            {
                cost::SLIP - 2.0
            }
            Kind::Bar | Kind::Comma if self.source.kind(at + 1).closes() => cost::CONFUSED,
            _ => cost::STRAY + self.content(word),
        };
        Change::new(at..at + 1, &[], cost)
    }

    /// What it adds to suppose that a word with a meaning of its own was typed by accident.
    fn content(&self, word: Word) -> Cost {
        match word.kind {
            Kind::Var => 2.5,
            Kind::Number | Kind::Nil => 3.5,
            Kind::Text | Kind::Uri | Kind::True | Kind::False => 5.5,
            kind if kind.is_mark() || kind == Kind::Junk => 0.0,
            _ => 1.5,
        }
    }

    pub(super) fn replacement(&self, at: usize, kind: Kind) -> Change {
        let old = self.source.tokens[at].word;
        let (written, meant) = (self.symbols.text(old), kind.text());
        let related = old.kind.is_mark()
            && kind.is_mark()
            && (written.contains(meant) || meant.contains(written));
        let cost = if related
            && written.len() == 2 * meant.len()
            && written.ends_with(meant)
            && written.starts_with(meant)
        {
            cost::SLIP + 0.5
        } else if matches!(
            (old.kind, kind),
            (Kind::Assign, Kind::Equal) | (Kind::Bang, Kind::Not)
        ) {
            // The habits of other languages.
            cost::SLIP - 1.0
        } else if related
            || ALIKE
                .iter()
                .any(|set| set.contains(&old.kind) && set.contains(&kind))
        {
            // The hand that opens a bracket knows what it wants better than the one that closes it.
            cost::CONFUSED + if kind.opens() { 1.5 } else { 0.0 }
        } else {
            cost::REPLACED + self.content(old) + omission(kind) - cost::SLIP
        };
        Change::new(at..at + 1, &[kind.into()], cost)
    }

    fn spelling(&self, tokens: std::ops::Range<usize>, words: &[Word], cost: Cost) -> Change {
        Change {
            layer: Layer::Spelling,
            ..Change::new(tokens, words, cost)
        }
    }

    fn respellings(&self, at: usize, changes: &mut Vec<Change>) {
        let word = self.source.tokens[at].word;
        let text = self.symbols.text(word);
        if word.kind.is_mark() {
            if text.len() == 2 {
                self.unfuse(at, text, changes);
                let turned: String = text.chars().rev().collect();
                if let (kind, 2) = scan(&turned)
                    && kind != word.kind
                {
                    changes.push(self.spelling(at..at + 1, &[kind.into()], cost::SWAPPED));
                }
            }
            return;
        }
        if word.kind.is_literal() || word.kind == Kind::Junk {
            return;
        }
        let foreign = FOREIGN.iter().filter(|foreign| foreign.0 == text);
        changes.extend(
            foreign.map(|foreign| Change::new(at..at + 1, &[foreign.1.into()], cost::SLIP)),
        );
        // A word that is written once has no other use to vouch for it.
        let doubt = if word.kind == Kind::Var && self.style.occurrences(word) == 1 {
            -1.5
        } else {
            1.0
        };
        for (keyword, cost) in KEYWORDS.slips(text, self.distance) {
            changes.push(self.spelling(at..at + 1, &[scan(keyword).0.into()], cost + doubt));
        }
        if word.kind != Kind::Var && self.distance > 0 {
            let names = self.source.tokens[at.saturating_sub(200)..]
                .iter()
                .take(400);
            let names = names.filter(|token| token.word.kind == Kind::Var);
            let names = Lexicon::new(names.map(|token| self.symbols.text(token.word)));
            for (name, cost) in names.slips(text, 1) {
                changes.extend(
                    self.symbols
                        .variable(name)
                        .map(|name| self.spelling(at..at + 1, &[name], cost)),
                );
            }
        }
    }

    /// A mark of two characters that a wrong or misplaced neighbour made out of one: `x!=1)`.
    fn unfuse(&self, at: usize, text: &str, changes: &mut Vec<Change>) {
        let [first, second] = [&text[..1], &text[1..]].map(|half| Word::from(scan(half).0));
        for other in [Kind::OpenParen, Kind::CloseParen, Kind::Bang, Kind::At].map(Word::from) {
            changes.extend(
                [[first, other], [other, second]]
                    .map(|words| Change::new(at..at + 1, &words, cost::REPLACED)),
            );
        }
        if self.source.kind(at + 1) != Kind::End {
            changes.push(Change::new(
                at..at + 2,
                &[first, self.source.tokens[at + 1].word, second],
                cost::SWAPPED,
            ));
        }
    }

    /// Two tokens that are one: `con tract`, `< -`, `->`.
    fn joins(&self, at: usize, changes: &mut Vec<Change>) {
        let [first, second] = [at, at + 1].map(|at| self.source.tokens[at]);
        let marks =
            [first, second].map(|token| token.word.kind.is_mark() || token.word.kind == Kind::Junk);
        let bracketed = first
            .word
            .kind
            .bracket()
            .or(second.word.kind.bracket())
            .is_some();
        let literal = [first, second]
            .iter()
            .any(|token| matches!(token.word.kind, Kind::Text | Kind::Uri));
        if second.gap.breaks() || bracketed || literal {
            return;
        }
        let joined = [
            self.symbols.text(first.word),
            self.symbols.text(second.word),
        ]
        .concat();
        match scan(&joined) {
            (kind, len) if len == joined.len() => {
                let word = if kind >= Kind::Nil {
                    Some(kind.into())
                } else {
                    self.symbols.variable(&joined)
                };
                changes.extend(word.map(|word| self.spelling(at..at + 2, &[word], cost::CONFUSED)));
            }
            _ if first.word.kind == Kind::Var
                && matches!(second.word.kind, Kind::Plus | Kind::Minus) =>
            {
                for (keyword, cost) in KEYWORDS
                    .slips(&joined, self.distance)
                    .into_iter()
                    .filter(|slip| slip.0.ends_with(second.word.kind.text()))
                {
                    changes.push(self.spelling(at..at + 2, &[scan(keyword).0.into()], cost));
                }
            }
            _ if marks == [true; 2] && second.gap == Gap::None => {
                let mut near: Vec<_> = MARKS
                    .within(&joined, 1)
                    .into_iter()
                    .map(|(mark, _)| mark)
                    .collect();
                near.extend((joined == "->").then_some("<-"));
                for mark in near.into_iter().filter(|mark| mark.len() > 1) {
                    changes.push(self.spelling(
                        at..at + 2,
                        &[scan(mark).0.into()],
                        cost::CONFUSED + 1.5,
                    ));
                }
            }
            _ => {}
        }
    }

    /// The ways to read token `at` as two known words, if it occurs only once.
    fn halves(&self, at: usize) -> Vec<(Word, Word)> {
        let word = self.source.tokens[at].word;
        let text = self.symbols.text(word);
        if word.kind.is_literal()
            || !text.is_ascii()
            || text.len() > 64
            || self.style.occurrences(word) > 1
        {
            return Vec::new();
        }
        let known = |part: &str| match scan(part) {
            (kind, len) if len == part.len() && kind >= Kind::Nil => Some(kind.into()),
            _ => self.symbols.variable(part),
        };
        (1..text.len())
            .filter_map(|cut| Some((known(&text[..cut])?, known(&text[cut..])?)))
            .collect()
    }

    /// One token that is two, run together when what stood between them was lost or moved.
    fn splits(&self, at: usize, changes: &mut Vec<Change>) {
        let [word, next] = [at, at + 1].map(|at| self.source.tokens[at].word);
        for (left, right) in self.halves(at) {
            let mut offer =
                |words: &[Word], cost| changes.push(self.spelling(at..at + 1, words, cost));
            offer(&[left, right], cost::SLIP + 1.0);
            if left == right {
                offer(&[left], cost::SLIP);
            } else if word.kind != Kind::Var {
                offer(&[right, left], cost::SWAPPED);
            }
            for kind in [Kind::Dot, Kind::Comma, Kind::OpenParen, Kind::Var] {
                if left.kind.may_precede(kind) && kind.may_precede(right.kind) {
                    offer(&[left, kind.into(), right], omission(kind) - 1.0);
                }
            }
        }
        let (fused, mark) = if word.kind.is_mark() {
            (at + 1, word)
        } else {
            (at, next)
        };
        if mark.kind.is_mark() && self.source.kind(fused) == Kind::Var {
            changes.extend(self.halves(fused).into_iter().map(|(left, right)| {
                Change::new(at..at + 2, &[left, mark, right], cost::SLIP - 2.0)
            }));
        }
    }
}
