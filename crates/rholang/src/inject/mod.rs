//! Puts the errors that people make into valid programs.
//!
//! Each error is kept only if, by itself, it stops the program from parsing or gives it a fault that
//! it did not have. Corpora are pinned by digest, so any change here is a new generator version.

mod concurrency;
mod later;
mod meaning;
mod other;
mod subject;
mod syntax;
mod types;
mod typo;

use benchclaim_types::Rng;

use self::subject::{Edit, Slip, Subject};
use super::check::{self, Analysis, Fault, Layer};
use super::dice::Dice;
use super::lang::tree::Unparsed;
use super::lang::{Dialect, Program, words_in};

/// A family of errors.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum ErrorKind {
    /// A misspelt keyword, variable or method.
    Typo,
    /// A token that is missing, extra or wrong.
    Syntax,
    /// A fault of sort, scope or type.
    Type,
    /// A misused pattern, bundle, join or message.
    Meaning,
    /// A wait that cannot end.
    Concurrency,
    /// Habits of other languages, and the debris of pasting.
    Other,
}

impl ErrorKind {
    /// Its name in classes and listings.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Typo => "typo",
            Self::Syntax => "syntax",
            Self::Type => "type",
            Self::Meaning => "meaning",
            Self::Concurrency => "concurrency",
            Self::Other => "other",
        }
    }

    fn slips(self, dialect: Dialect) -> Vec<(usize, Slip)> {
        let later = match (self, dialect) {
            (Self::Syntax, Dialect::F1r3fly) => later::SYNTAX,
            (Self::Typo, Dialect::F1r3fly) => later::TYPOS,
            _ => &[],
        };
        let shared = match self {
            Self::Typo => typo::SLIPS,
            Self::Syntax => syntax::SLIPS,
            Self::Type => types::SLIPS,
            Self::Meaning => meaning::SLIPS,
            Self::Concurrency => concurrency::SLIPS,
            Self::Other => other::SLIPS,
        };
        [shared, later].concat()
    }

    /// Whether a program whose faults went from `before` to `after` now has an error of this kind.
    fn shows(self, before: &[Fault], after: Result<Vec<Fault>, Unparsed>) -> bool {
        let layer = match self {
            Self::Type => Some(Layer::Types),
            Self::Meaning => Some(Layer::Meaning),
            Self::Concurrency => Some(Layer::Concurrency),
            Self::Typo | Self::Syntax | Self::Other => None,
        };
        let count = |faults: &[Fault]| {
            faults
                .iter()
                .filter(|fault| fault.layer() == layer.unwrap_or(Layer::Types))
                .count()
        };
        match after {
            Ok(after) => self != Self::Syntax && count(&after) > count(before),
            Err(_) => layer.is_none(),
        }
    }
}

/// How many places are tried for one slip before it is given up.
const TRIES: usize = 6;

/// `source` with one error of each of `kinds`, or `None` if it has no room for them.
pub(super) fn inject(
    dialect: Dialect,
    source: &str,
    kinds: &[ErrorKind],
    rng: &mut Rng,
) -> Option<String> {
    inject_from(
        dialect,
        source,
        kinds.iter().map(|&kind| (kind, kind.slips(dialect))),
        rng,
    )
}

/// `source` with one error that has several likely repairs.
pub(super) fn inject_ambiguous(
    dialect: Dialect,
    source: &str,
    rng: &mut Rng,
) -> Option<(ErrorKind, String)> {
    let (kind, slips) = rng.pick(&[
        (ErrorKind::Typo, typo::AMBIGUOUS),
        (ErrorKind::Syntax, syntax::AMBIGUOUS),
    ]);
    Some((
        kind,
        inject_from(dialect, source, [(kind, slips.to_vec())].into_iter(), rng)?,
    ))
}

fn inject_from(
    dialect: Dialect,
    source: &str,
    wanted: impl Iterator<Item = (ErrorKind, Vec<(usize, Slip)>)>,
    rng: &mut Rng,
) -> Option<String> {
    let program = Program::parse_in(dialect, source).ok()?;
    let mut nodes = Vec::new();
    program.root.each(&mut |node| nodes.push(node));
    let subject = Subject {
        program: &program,
        analysis: Analysis::of(&program),
        nodes,
    };
    let mut edits = Vec::new();
    for (kind, slips) in wanted {
        edits.push(subject.error(kind, &slips, &edits, rng)?);
    }
    let broken = apply(source, &mut edits);
    // Two errors can cancel out.
    let faulty =
        edits.len() == 1 || check::examine(dialect, &broken) != Ok(subject.analysis.faults());
    (faulty && words_in(dialect, &broken) != words_in(dialect, source)).then_some(broken)
}

fn apply(source: &str, edits: &mut [Edit]) -> String {
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.start));
    let mut text = source.to_owned();
    for edit in edits {
        text.replace_range(edit.range.clone(), &edit.text);
    }
    text
}

impl Subject<'_> {
    /// An error of `kind` that keeps clear of those in `made`.
    fn error(
        &self,
        kind: ErrorKind,
        slips: &[(usize, Slip)],
        made: &[Edit],
        rng: &mut Rng,
    ) -> Option<Edit> {
        let apart = |edit: &Edit| {
            let clear = |other: &Edit| {
                edit.range.end + 3 < other.range.start || other.range.end + 3 < edit.range.start
            };
            made.iter().all(clear)
        };
        let before = self.analysis.faults();
        let mut left: Vec<_> = slips
            .iter()
            .enumerate()
            .map(|(at, slip)| (slip.0, at))
            .collect();
        while !left.is_empty() {
            let chosen = rng.weighted(&left);
            left.retain(|entry| entry.1 != chosen);
            let mut places = slips[chosen].1(self, rng);
            rng.shuffle(&mut places);
            let found = places.into_iter().filter(apart).take(TRIES).find(|edit| {
                let broken = apply(self.program.source, &mut [edit.clone()]);
                kind.shows(&before, check::examine(self.program.dialect, &broken))
            });
            if found.is_some() {
                return found;
            }
        }
        None
    }
}
