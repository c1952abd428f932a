//! Tokens without their places, and the table of their spellings.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Kind;

impl Kind {
    /// Keywords, which a slip of the hand turns into variables.
    pub(crate) fn keywords() -> &'static [Kind] {
        &Kind::ALL[Kind::Nil as usize..Kind::BigIntOpen as usize]
    }

    /// Brackets, separators and operators.
    pub(crate) fn marks() -> &'static [Kind] {
        &Kind::ALL[Kind::OpenBrace as usize..]
    }

    pub(crate) fn is_mark(self) -> bool {
        self >= Kind::OpenBrace
    }

    /// Whether the word is a keyword only in some places, and a variable in all others.
    pub(crate) fn is_contextual(self) -> bool {
        (Kind::Where..=Kind::Private).contains(&self)
    }

    /// Whether the token computes with values, or combines patterns.
    pub(crate) fn is_operator(self) -> bool {
        self >= Kind::Equal
            || matches!(
                self,
                Kind::Star | Kind::And | Kind::Or | Kind::Not | Kind::Matches
            )
    }

    /// Whether an operand can end with the token.
    pub(crate) fn ends_operand(self) -> bool {
        self.may_precede(Kind::FatArrow)
    }

    /// Whether the token is a variable, a number, a string or a URI.
    pub(crate) fn is_value(self) -> bool {
        self == Kind::Var || self.is_literal()
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self, Kind::Number | Kind::Text | Kind::Uri)
    }

    /// For a bracket, its family (braces, parentheses, square) and 1 if it opens or -1 if it closes.
    pub(crate) fn bracket(self) -> Option<(usize, i32)> {
        match self {
            Kind::OpenBrace | Kind::OpenPath => Some((0, 1)),
            Kind::CloseBrace | Kind::ClosePath => Some((0, -1)),
            Kind::OpenParen | Kind::BigIntOpen => Some((1, 1)),
            Kind::CloseParen => Some((1, -1)),
            Kind::OpenSquare => Some((2, 1)),
            Kind::CloseSquare => Some((2, -1)),
            _ => None,
        }
    }

    pub(crate) const OPENERS: [Kind; 3] = [Kind::OpenBrace, Kind::OpenParen, Kind::OpenSquare];
    pub(crate) const CLOSERS: [Kind; 3] = [Kind::CloseBrace, Kind::CloseParen, Kind::CloseSquare];

    pub(crate) fn opens(self) -> bool {
        matches!(self.bracket(), Some((_, 1)))
    }

    pub(crate) fn closes(self) -> bool {
        matches!(self.bracket(), Some((_, -1)))
    }
}

/// A token's kind and spelling. Equal words are spelled alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub(crate) kind: Kind,
    pub(crate) id: u32,
}

impl Word {
    /// A variable that the parser needs and whose name is still to be chosen.
    pub(crate) const HOLE: Word = Word {
        kind: Kind::Var,
        id: Kind::Var as u32,
    };
}

impl From<Kind> for Word {
    fn from(kind: Kind) -> Self {
        Word {
            kind,
            id: kind as u32,
        }
    }
}

/// The spellings of the variables and literals of one program.
#[derive(Default)]
pub(crate) struct Symbols<'a> {
    ids: FxHashMap<Cow<'a, str>, u32>,
    texts: Vec<Cow<'a, str>>,
}

impl<'a> Symbols<'a> {
    pub(crate) fn intern(&mut self, kind: Kind, text: impl Into<Cow<'a, str>>) -> Word {
        let next = self.len() as u32;
        let id = *self.ids.entry(text.into()).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            next
        });
        Word { kind, id }
    }

    /// The variable spelled `text`, if the program has one.
    pub(crate) fn variable(&self, text: &str) -> Option<Word> {
        let id = *self.ids.get(text)?;
        let kind = super::scan(text).0;
        (kind == Kind::Var || kind.is_contextual()).then_some(Word {
            kind: Kind::Var,
            id,
        })
    }

    pub(crate) fn text(&self, word: Word) -> &str {
        match ((word.id as usize).checked_sub(Kind::ALL.len()), word.kind) {
            (Some(index), _) => &self.texts[index],
            (None, Kind::Var) => "missing",
            (None, Kind::Number) => "0",
            (None, Kind::Text) => "\"\"",
            (None, Kind::Uri) => "``",
            (None, Kind::End) => "",
            (None, kind) => kind.text(),
        }
    }

    /// One more than the largest id.
    pub(crate) fn len(&self) -> usize {
        Kind::ALL.len() + self.texts.len()
    }
}
