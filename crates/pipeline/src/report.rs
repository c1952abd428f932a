//! What a repair returns.

use std::ops::Range;

use crate::problem::{Layer, Problem};

/// The longest program that is read.
pub const MAX_BYTES: usize = 2 << 20;
/// The deepest nesting of brackets that is read.
pub const MAX_DEPTH: usize = 2000;

/// A stretch of the program as it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// Its bytes.
    pub bytes: Range<usize>,
    /// The line where it begins, from 1.
    pub line: usize,
    /// The character in that line where it begins, from 1.
    pub column: usize,
}

/// A problem at a place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What is wrong.
    pub problem: Problem,
    /// The token that it concerns.
    pub subject: String,
    /// Where.
    pub span: Span,
}

impl Diagnostic {
    /// The problem in words. It quotes the program, so escape it as you would the program.
    pub fn message(&self) -> String {
        self.problem.message(&self.subject)
    }
}

/// One change to the text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// What is replaced; empty for an insertion.
    pub span: Span,
    /// What takes its place.
    pub replacement: String,
    /// The layer that proposed it.
    pub layer: Layer,
    /// What it mends.
    pub reason: Diagnostic,
}

/// A repaired program.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Correction {
    /// The whole program, which parses.
    pub text: String,
    /// The edits that make it from the input, in order and not overlapping.
    pub edits: Vec<Edit>,
    /// Its rank's measure: lower is likelier, and a difference of 1 is a factor of about e.
    pub cost: f32,
    /// Errors that it leaves, and warnings.
    pub remaining: Vec<Diagnostic>,
}

/// Why a repair is only offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// It writes or removes something that nothing in the program vouches for.
    Guess,
    /// It supposes more than a slip or two at one place.
    Dear,
    /// It leaves errors which suggest that the program is a fragment, or was misread.
    Partial,
    /// Another repair is nearly as likely, and means something else.
    Close,
}

impl Doubt {
    /// A name that scripts can rely on.
    pub fn code(self) -> &'static str {
        ["guess", "dear", "partial", "close"][self as usize]
    }

    /// The doubt in words.
    pub fn message(self) -> &'static str {
        match self {
            Doubt::Guess => "nothing in the program shows that it is what was meant",
            Doubt::Dear => "it changes too much at one place to be a slip",
            Doubt::Partial => {
                "it leaves errors, so the program may be a fragment or in another dialect"
            }
            Doubt::Close => "another repair is nearly as likely, and means something else",
        }
    }
}

/// Whether a program needed repair, and got it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The layers that ran found no error, and mended no warning.
    Valid,
    /// There is at least one correction.
    Repaired,
    /// There are errors, and no correction can be trusted. There may be offers.
    Unrepaired,
}

/// The answer for one program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// What is wrong with the input: its first syntax error or, if it parses, all that was found.
    pub diagnostics: Vec<Diagnostic>,
    /// Best first. There are none for a valid program, or if the best cannot be trusted.
    pub corrections: Vec<Correction>,
    /// Repairs for a person to judge, best first. Beside corrections there is at most one, which
    /// adds guesses to the first correction.
    pub offers: Vec<Correction>,
    /// Why the first offer is not a correction.
    pub doubt: Option<Doubt>,
}

impl Report {
    /// Whether the program needed repair, and got it.
    pub fn outcome(&self) -> Outcome {
        if !self.corrections.is_empty() {
            Outcome::Repaired
        } else if self
            .diagnostics
            .iter()
            .all(|diagnostic| diagnostic.problem.is_warning())
        {
            Outcome::Valid
        } else {
            Outcome::Unrepaired
        }
    }
}

/// Input that is not worth searching.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// Nothing but white space and comments.
    #[error("there is no program here; the smallest is `Nil`")]
    Empty,
    /// A NUL byte, or mostly control characters.
    #[error(
        "line {line} has a NUL byte or other control characters, so this is binary data; give Rholang source text"
    )]
    Binary {
        /// The line of the first.
        line: usize,
    },
    /// More than [`MAX_BYTES`].
    #[error("the program is over the limit of {} MiB; split it", MAX_BYTES >> 20)]
    TooLarge,
    /// Brackets nested deeper than [`MAX_DEPTH`].
    #[error(
        "line {line} is nested more than {} brackets deep; flatten it",
        MAX_DEPTH
    )]
    TooDeep {
        /// The line where the limit is passed.
        line: usize,
    },
}

/// Finds lines and columns in a text.
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: std::cell::OnceCell<Vec<usize>>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Lines {
            text,
            starts: Default::default(),
        }
    }

    pub(crate) fn span(&self, bytes: Range<usize>) -> Span {
        let starts = self.starts.get_or_init(|| {
            self.text
                .match_indices('\n')
                .map(|(at, _)| at + 1)
                .collect()
        });
        let breaks = starts.partition_point(|&start| start <= bytes.start);
        let start = breaks.checked_sub(1).map_or(0, |index| starts[index]);
        let before = self
            .text
            .get(start..bytes.start)
            .unwrap_or_default()
            .trim_start_matches('\u{feff}');
        Span {
            bytes,
            line: breaks + 1,
            column: before.chars().count() + 1,
        }
    }
}
