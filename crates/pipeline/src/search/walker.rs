//! Reads a patched program from left to right, checking its syntax and pricing its layout.

use super::layout::{Layout, Place};
use crate::cost::Cost;
use crate::patch::Change;
use crate::syntax::{Kind, Source, Stack, Token};

#[derive(Clone)]
pub(super) struct Walker {
    stack: Stack,
    pub(super) layout: Layout,
    /// The next token of the source.
    pub(super) at: usize,
    /// The next token's place in its line, if a change has moved it.
    moved: Option<Place>,
    pub(super) cost: Cost,
}

fn place_of(token: &Token) -> Place {
    if token.gap.breaks() {
        Place::First(token.indent)
    } else {
        Place::Inside
    }
}

impl Walker {
    pub(super) fn new() -> Self {
        Walker {
            stack: Stack::new(),
            layout: Layout::new(),
            at: 0,
            moved: None,
            cost: 0.0,
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.stack.copy_from(&other.stack);
        self.layout.copy_from(&other.layout);
        (self.at, self.moved, self.cost) = (other.at, other.moved, other.cost);
    }

    /// The work of copying this walker, in steps of the search.
    pub(super) fn weight(&self) -> usize {
        1 + self.stack.depth() / 64
    }

    /// How many of the parser's states in `earlier` have been reduced away since.
    pub(super) fn unwound_from(&self, earlier: &Self) -> usize {
        earlier.stack.depth().saturating_sub(self.stack.depth())
    }

    /// Whether the rest of the program will read the same to both.
    pub(super) fn agrees(&self, other: &Self) -> bool {
        (self.at, self.moved) == (other.at, other.moved)
            && self.stack == other.stack
            && self.layout == other.layout
    }

    fn push(&mut self, kind: Kind, place: Place) -> bool {
        let accepted = self.stack.push(kind);
        if accepted {
            self.cost += self.layout.push(kind, place);
        }
        accepted
    }

    /// Reads up to token `end`, making `changes`, of which none lies behind. False on a syntax error.
    pub(super) fn run(&mut self, source: &Source, mut changes: &[Change], end: usize) -> bool {
        while self.at < end {
            if let Some((change, rest)) = changes
                .split_first()
                .filter(|(change, _)| change.at == self.at)
            {
                changes = rest;
                if !self.make(source, change) {
                    return false;
                }
                continue;
            }
            let token = &source.tokens[self.at];
            let place = self.moved.take().unwrap_or_else(|| place_of(token));
            if !self.push(token.word.kind, place) {
                return false;
            }
            self.at += 1;
        }
        true
    }

    /// Makes a change that begins at the next token.
    pub(super) fn make(&mut self, source: &Source, change: &Change) -> bool {
        let next = &source.tokens[change.end];
        let mut here = self
            .moved
            .take()
            .unwrap_or_else(|| place_of(&source.tokens[self.at]));
        for (offset, word) in change.words.iter().enumerate() {
            let place;
            (place, here) = match here {
                Place::First(indent) if change.at == change.end => {
                    self.layout.place(word.kind, next.word.kind, indent)
                }
                _ if change.at + offset + 1 < change.end => {
                    (here, place_of(&source.tokens[change.at + offset + 1]))
                }
                _ => (here, Place::Inside),
            };
            if !self.push(word.kind, place) {
                return false;
            }
        }
        if change.at == change.end || !next.gap.breaks() {
            self.moved = Some(here);
        }
        self.at = change.end;
        true
    }
}
