//! Puts the errors that people make into valid programs.
//!
//! Each error is kept only if, by itself, it stops the program from parsing or gives it a fault that
//! it did not have. Corpora are pinned by digest, so any change here is a new generator version.

mod concurrency;
mod meaning;
mod other;
mod syntax;
mod types;
mod typo;

use std::ops::Range;

use benchclaim_types::Rng;

use super::check::{self, Analysis, Fault, Layer};
use super::dice::Dice;
use super::lang::tree::{Node, Rule, Unparsed};
use super::lang::{Program, words};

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

    fn slips(self) -> &'static [(usize, Slip)] {
        match self {
            Self::Typo => typo::SLIPS,
            Self::Syntax => syntax::SLIPS,
            Self::Type => types::SLIPS,
            Self::Meaning => meaning::SLIPS,
            Self::Concurrency => concurrency::SLIPS,
            Self::Other => other::SLIPS,
        }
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

/// One way to go wrong: lists each place where it could happen.
type Slip = fn(&Subject, &mut Rng) -> Vec<Edit>;

#[derive(Clone)]
struct Edit {
    range: Range<usize>,
    text: String,
}

/// How many places are tried for one slip before it is given up.
const TRIES: usize = 6;

/// A valid program, and what is known of it.
struct Subject<'p> {
    program: &'p Program<'p>,
    analysis: Analysis<'p>,
    nodes: Vec<&'p Node>,
}

/// `source` with one error of each of `kinds`, or `None` if it has no room for them.
pub(super) fn inject(source: &str, kinds: &[ErrorKind], rng: &mut Rng) -> Option<String> {
    inject_from(source, kinds.iter().map(|&kind| (kind, kind.slips())), rng)
}

/// `source` with one error that has several likely repairs.
pub(super) fn inject_ambiguous(source: &str, rng: &mut Rng) -> Option<(ErrorKind, String)> {
    let (kind, slips) = rng.pick(&[
        (ErrorKind::Typo, typo::AMBIGUOUS),
        (ErrorKind::Syntax, syntax::AMBIGUOUS),
    ]);
    Some((kind, inject_from(source, [(kind, slips)].into_iter(), rng)?))
}

fn inject_from(
    source: &str,
    wanted: impl Iterator<Item = (ErrorKind, &'static [(usize, Slip)])>,
    rng: &mut Rng,
) -> Option<String> {
    let program = Program::parse(source).ok()?;
    let mut nodes = Vec::new();
    program.root.each(&mut |node| nodes.push(node));
    let subject = Subject {
        program: &program,
        analysis: Analysis::of(&program),
        nodes,
    };
    let mut edits = Vec::new();
    for (kind, slips) in wanted {
        edits.push(subject.error(kind, slips, &edits, rng)?);
    }
    let broken = apply(source, &mut edits);
    // Two errors can cancel out.
    let faulty = edits.len() == 1 || check::examine(&broken) != Ok(subject.analysis.faults());
    (faulty && words(&broken) != words(source)).then_some(broken)
}

fn apply(source: &str, edits: &mut [Edit]) -> String {
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.start));
    let mut text = source.to_owned();
    for edit in edits {
        text.replace_range(edit.range.clone(), &edit.text);
    }
    text
}

impl<'p> Subject<'p> {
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
                kind.shows(&before, check::examine(&broken))
            });
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn text(&self, at: usize) -> &'p str {
        self.program.text(at)
    }

    fn all(&self, rule: Rule) -> impl Iterator<Item = &'p Node> {
        self.nodes
            .iter()
            .copied()
            .filter(move |node| node.rule == rule)
    }

    /// The numbers of the tokens that read as one of `texts`.
    fn tokens(&self, texts: &[&str]) -> impl Iterator<Item = usize> {
        (0..self.program.tokens.len()).filter(|&at| texts.contains(&self.text(at)))
    }

    fn replace(&self, at: usize, text: impl Into<String>) -> Edit {
        Edit {
            range: self.program.span(at, at + 1),
            text: text.into(),
        }
    }

    fn rewrite(&self, node: &Node, text: impl Into<String>) -> Edit {
        Edit {
            range: self.program.span(node.first, node.end),
            text: text.into(),
        }
    }

    fn append(&self, at: usize, text: &str) -> Edit {
        self.replace(at, format!("{}{text}", self.text(at)))
    }

    /// Each token on the left of a pair, replaced by the text on its right.
    fn swaps(&self, pairs: &[(&str, &str)]) -> Vec<Edit> {
        let places = |&(from, to): &(&str, &str)| -> Vec<Edit> {
            self.tokens(&[from])
                .map(|at| self.replace(at, to))
                .collect()
        };
        pairs.iter().flat_map(places).collect()
    }

    /// Leaves out tokens `first..end`, and the space or the line that would be left over.
    fn omit(&self, first: usize, end: usize) -> Edit {
        let Range { start, end } = self.program.span(first, end);
        let (before, after) = (&self.program.source[..start], &self.program.source[end..]);
        let kept = before.trim_end_matches([' ', '\t']);
        let gap = after.len() - after.trim_start_matches(' ').len();
        let starts_line = kept.is_empty() || kept.ends_with('\n');
        let range = match (starts_line, after[gap..].starts_with('\n')) {
            (true, true) => kept.len()..end + gap + 1,
            (false, true) => kept.len()..end,
            _ if starts_line || kept.len() < start || before.ends_with('(') => start..end + gap,
            _ => start..end,
        };
        Edit {
            range,
            text: String::new(),
        }
    }

    fn omissions(&self, texts: &[&str]) -> Vec<Edit> {
        self.tokens(texts).map(|at| self.omit(at, at + 1)).collect()
    }

    /// Leaves out `item`, and the separator between it and a neighbour.
    fn omit_item(&self, list: &[Node], index: usize) -> Option<Edit> {
        let item = list.get(index)?;
        let range = match list.get(index + 1) {
            Some(next) => self.program.span(item.first, item.end).start..self.start(next),
            None => {
                let previous = list.get(index.checked_sub(1)?)?;
                let kept = self.program.span(previous.first, previous.end).end;
                kept..self.program.span(item.first, item.end).end
            }
        };
        Some(Edit {
            range,
            text: String::new(),
        })
    }

    fn start(&self, node: &Node) -> usize {
        self.program.span(node.first, node.end).start
    }
}
