//! The readings that one more change makes of a reading.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::{Beam, FAR, MARGIN, MOST_CHANGES, Reading, tally};
use crate::cost::{self, Cost};
use crate::patch::{Change, Patch};
use crate::search::options::{COMMON, omission};
use crate::search::walker::Walker;
use crate::syntax::{Kind, Source, Word};

/// Every change is tried this many tokens before an error.
const NEAR: usize = 4;
/// A child that fails again within this many tokens ranks as if it had another mistake.
const AHEAD: usize = 4;

impl Beam<'_> {
    /// Adds readings in which a bracket was lost, added or mistyped at token `at`.
    pub(super) fn try_brackets(&mut self, live: &mut Vec<Reading>, at: usize) {
        let (source, style) = (self.options.source, self.options.style);
        let here = source.kind(at);
        for index in 0..live.len().min(3) {
            let parent = &live[index];
            if parent.walker.at != at || (parent.balance == [0; 3] && !self.distrust) {
                continue;
            }
            let wanted = |kind: Kind, sign: i32| {
                kind.bracket().is_some_and(|(family, step)| {
                    self.distrust || parent.balance[family] * step * sign < 0
                })
            };
            let last = parent.walker.layout.last();
            let closer = parent.walker.layout.closers().next();
            let path = self.has_paths.then_some(Kind::OpenPath);
            let mut changes = Vec::new();
            for kind in Kind::OPENERS.into_iter().chain(path).chain(closer) {
                if wanted(kind, 1) && (at == 0 || last.may_precede(kind)) {
                    if kind.may_precede(here) {
                        changes.push(Change::new(at..at, &[kind.into()], omission(kind)));
                    }
                    if kind != here && wanted(here, -1) {
                        changes.push(self.options.replacement(at, kind));
                    }
                }
            }
            if wanted(here, -1) && (at == 0 || last.may_precede(source.kind(at + 1))) {
                changes.push(self.options.deletion(at));
            }
            let limit = if self.distrust { 9.0 } else { 13.0 };
            self.steps = self.steps.saturating_sub(10 * changes.len());
            for change in changes {
                let parent = &live[index];
                let end = (at + 3).min(source.tokens.len() - 1);
                if self.survives(&parent.walker, &change, &[], end)
                    && style.cluster_cost(&[&change]) < limit
                {
                    self.scratch.copy_from(&parent.walker);
                    let child = self.child(parent, change);
                    live.extend(child);
                }
            }
        }
    }

    /// Whether `from` gets to token `end` with `change` made. Its state is left in the scratch walker.
    fn survives(&mut self, from: &Walker, change: &Change, later: &[Change], end: usize) -> bool {
        let source = self.options.source;
        self.scratch.copy_from(from);
        let survives = self.scratch.make(source, change) && self.scratch.run(source, later, end);
        // One token can end a whole chain of prefixes, and so reduce the whole stack.
        let work = from.weight() + self.scratch.unwound_from(from) + self.scratch.at - from.at;
        self.steps = self.steps.saturating_sub(work);
        survives
    }

    /// `parent` with one more change, in the state of the scratch walker.
    fn child(&mut self, parent: &Reading, change: Change) -> Option<Reading> {
        let source = self.options.source;
        let count = parent.patch.changes().len();
        if count >= MOST_CHANGES.min(8 + source.tokens.len() / 8) || !parent.patch.admits(&change) {
            return None;
        }
        self.steps = self
            .steps
            .saturating_sub(20 + 3 * count + 4 * self.scratch.weight());
        let mut balance = parent.balance;
        (change.at..change.end).for_each(|at| tally(&mut balance, source.kind(at), -1));
        change
            .words
            .iter()
            .for_each(|word| tally(&mut balance, word.kind, 1));
        let mut marks = parent.marks.clone();
        if marks[0].at > change.at {
            marks[0] = Rc::new(Walker::new());
        }
        if marks[1].at > change.at {
            marks[1] = marks[0].clone();
        }
        let mut patch = Patch::clone(&parent.patch);
        patch.add(change);
        let (walker, cost) = (self.scratch.clone(), self.options.style.cost(&patch));
        Some(Reading {
            walker,
            patch: Rc::new(patch),
            cost,
            balance,
            marks,
            merged: parent.merged.clone(),
            doomed_until: 0,
        })
    }

    /// Replaces the most promising of the readings that failed at token `at` by their children.
    pub(super) fn mend(&mut self, mut failed: Vec<Reading>, live: &mut Vec<Reading>, at: usize) {
        failed.sort_by(|a, b| a.total().total_cmp(&b.total()));
        if self.lattice.len() > 16 * FAR {
            self.lattice.clear();
        }
        for parent in failed.iter().take(2 + self.width / 10) {
            let best =
                |live: &[Reading]| live.iter().map(Reading::outlook).fold(Cost::MAX, Cost::min);
            if parent.total() > best(live) + 4.0 {
                break;
            }
            let dear = |live: &[Reading], by: Cost| best(live) > parent.total() + by;
            let before = self.try_changes(parent, at.saturating_sub(FAR)..=at, at, live);
            if let Some(before) = before.filter(|_| dear(live, cost::SLIP)) {
                self.try_insertions(parent, &before, live, at);
            }
            // What a bracket is for may be decided long before its closer shows that it was wrong.
            let opener =
                opener_before(self.options.source, at).filter(|&opener| opener + FAR < at + 2);
            if let Some(opener) = opener.filter(|_| dear(live, cost::SLIP)) {
                self.try_changes(parent, opener.saturating_sub(2)..=opener + 1, at, live);
            }
        }
    }

    /// Adds the children of `parent` that get past token `at` by one change at any of `places`.
    /// Returns its state at the last of those.
    fn try_changes(
        &mut self,
        parent: &Reading,
        places: RangeInclusive<usize>,
        at: usize,
        live: &mut Vec<Reading>,
    ) -> Option<Walker> {
        let source = self.options.source;
        let (first, last_place) = places.into_inner();
        let mut walker = parent
            .marks
            .iter()
            .rfind(|mark| mark.at <= first)
            .map_or_else(Walker::new, |mark| Walker::clone(mark));
        self.steps = self.steps.saturating_sub(first - walker.at);
        let mut states = Vec::new();
        walker.run(source, parent.patch.from(walker.at), first);
        while walker.at <= last_place {
            let here = walker.at;
            let mut later = parent.patch.from(here);
            while let Some((change, rest)) =
                later.split_first().filter(|(change, _)| change.end == here)
            {
                walker.make(source, change).then_some(())?;
                later = rest;
            }
            states.push((walker.clone(), later));
            if here == last_place || !walker.run(source, later, here + 1) {
                break;
            }
        }
        let mut best = live.iter().map(Reading::outlook).fold(Cost::MAX, Cost::min);
        for (walker, later) in states.iter().rev() {
            let key = (walker.at, walker.at + NEAR >= last_place);
            let changes = self
                .lattice
                .entry(key)
                .or_insert_with(|| self.options.at(key.0, key.1).into())
                .clone();
            let last = walker.layout.last();
            for change in changes.iter() {
                let first = change
                    .words
                    .first()
                    .map_or(source.kind(change.end), |word| word.kind);
                let clear = later.first().is_none_or(|next| next.at >= change.end);
                if clear && (last == Kind::End || last.may_precede(first) || !later.is_empty()) {
                    self.offer(parent, (walker, later), change, at, &mut best, live);
                }
            }
        }
        states
            .pop()
            .map(|(walker, _)| walker)
            .filter(|walker| walker.at == last_place)
    }

    /// Adds the child with `change` if it gets past token `at` and is not far behind the `best`.
    fn offer(
        &mut self,
        parent: &Reading,
        (from, later): (&Walker, &[Change]),
        change: &Change,
        at: usize,
        best: &mut Cost,
        live: &mut Vec<Reading>,
    ) {
        let source = self.options.source;
        let end = (at + 1 + AHEAD).min(source.tokens.len());
        let doomed = self.steps == 0 || !self.survives(from, change, later, end);
        if self.steps == 0 || self.scratch.at <= at.max(change.end - usize::from(change.end > 0)) {
            return;
        }
        let floor = parent.total() + change.cost + if doomed { cost::SLIP } else { 0.0 };
        if doomed && floor > *best + MARGIN / 2.0 {
            return;
        }
        self.survives(from, change, later, at + 1);
        if let Some(mut child) = self.child(parent, change.clone()) {
            child.doomed_until = if doomed { end } else { 0 };
            *best = best.min(child.outlook());
            live.push(child);
        }
    }

    /// Adds the children that insert two tokens before token `at`, or close several brackets there.
    fn try_insertions(
        &mut self,
        parent: &Reading,
        before: &Walker,
        live: &mut Vec<Reading>,
        at: usize,
    ) {
        let (last, here) = (before.layout.last(), self.options.source.kind(at));
        let mut runs: Vec<Vec<Kind>> = Vec::new();
        for first in COMMON.into_iter().filter(|&first| last.may_precede(first)) {
            let seconds = COMMON
                .into_iter()
                .filter(|&second| first.may_precede(second) && second.may_precede(here));
            runs.extend(seconds.map(|second| vec![first, second]));
        }
        let closers: Vec<_> = before.layout.closers().take(32).collect();
        for len in 2..=closers.len() {
            runs.extend((len > 2).then(|| closers[..len].to_vec()));
            runs.push([&[Kind::Nil], &closers[..len]].concat());
        }
        let mut best = live.iter().map(Reading::outlook).fold(Cost::MAX, Cost::min);
        for run in runs {
            let words: Vec<Word> = run.iter().map(|&kind| kind.into()).collect();
            let change = Change::new(at..at, &words, run.into_iter().map(omission).sum());
            self.offer(parent, (before, &[]), &change, at, &mut best, live);
        }
    }
}

/// The opener of the bracket that closes just before token `at`, or else of the one open there.
fn opener_before(source: &Source, at: usize) -> Option<usize> {
    let mut depth = i32::from(!source.kind(at.wrapping_sub(1)).closes());
    (0..at).rev().take(20_000).find(|&before| {
        depth -= source.kind(before).bracket().map_or(0, |(_, step)| step);
        depth == 0
    })
}
