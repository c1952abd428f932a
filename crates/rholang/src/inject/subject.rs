//! A program that is to be broken, and the edits that can be made to it.

use std::ops::Range;

use benchclaim_types::Rng;

use crate::check::Analysis;
use crate::check::scope::{Binder, Send};
use crate::lang::Program;
use crate::lang::tree::{Node, Rule};

/// One way to go wrong: lists each place where it could happen.
pub(super) type Slip = fn(&Subject, &mut Rng) -> Vec<Edit>;

#[derive(Clone)]
pub(super) struct Edit {
    pub(super) range: Range<usize>,
    pub(super) text: String,
}

impl Edit {
    pub(super) fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { range, text }
    }
}

/// A valid program, and what is known of it.
pub(super) struct Subject<'p> {
    pub(super) program: &'p Program<'p>,
    pub(super) analysis: Analysis<'p>,
    pub(super) nodes: Vec<&'p Node>,
}

impl<'p> Subject<'p> {
    pub(super) fn text(&self, at: usize) -> &'p str {
        self.program.text(at)
    }

    pub(super) fn binders(&self) -> std::slice::Iter<'_, Binder> {
        self.analysis.model.binders.iter()
    }

    pub(super) fn sends(&self) -> std::slice::Iter<'_, Send<'p>> {
        self.analysis.model.sends.iter()
    }

    pub(super) fn all(&self, rule: Rule) -> impl Iterator<Item = &'p Node> {
        self.nodes
            .iter()
            .copied()
            .filter(move |node| node.rule == rule)
    }

    /// The numbers of the tokens that read as one of `texts`.
    pub(super) fn tokens(&self, texts: &[&str]) -> impl Iterator<Item = usize> {
        (0..self.program.tokens.len()).filter(|&at| texts.contains(&self.text(at)))
    }

    pub(super) fn replace(&self, at: usize, text: impl Into<String>) -> Edit {
        Edit::new(self.program.span(at, at + 1), text)
    }

    pub(super) fn rewrite(&self, node: &Node, text: impl Into<String>) -> Edit {
        Edit::new(self.program.span(node.first, node.end), text)
    }

    pub(super) fn append(&self, at: usize, text: &str) -> Edit {
        self.replace(at, format!("{}{text}", self.text(at)))
    }

    /// Each token on the left of a pair, replaced by the text on its right.
    pub(super) fn swaps(&self, pairs: &[(&str, &str)]) -> Vec<Edit> {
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
        Edit::new(range, "")
    }

    pub(super) fn omissions(&self, texts: &[&str]) -> Vec<Edit> {
        self.tokens(texts).map(|at| self.omit(at, at + 1)).collect()
    }

    /// Leaves out `item`, and the separator between it and a neighbour.
    pub(super) fn omit_item(&self, list: &[Node], index: usize) -> Option<Edit> {
        let item = list.get(index)?;
        let range = match list.get(index + 1) {
            Some(next) => self.program.span(item.first, item.end).start..self.start(next),
            None => {
                let previous = list.get(index.checked_sub(1)?)?;
                let kept = self.program.span(previous.first, previous.end).end;
                kept..self.program.span(item.first, item.end).end
            }
        };
        Some(Edit::new(range, ""))
    }

    pub(super) fn start(&self, node: &Node) -> usize {
        self.program.span(node.first, node.end).start
    }
}
