//! The beam search over token changes.
//!
//! Readings of the program advance together, a token at a time. One that meets a syntax error is
//! replaced by its children, each with one more change shortly before. A lost bracket may show
//! only much later, so while brackets do not balance, readings also try them wherever they read
//! well. Readings that reach the same state merge, and the dearer is kept as an alternative.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::options::{COMMON, Options, omission};
use super::walker::Walker;
use crate::Settings;
use crate::cost::{self, Cost};
use crate::patch::{Change, Patch, Step};
use crate::style::Style;
use crate::syntax::{Kind, Source, Symbols, Word};

/// Every change is tried this many tokens before an error.
const NEAR: usize = 4;
/// The likelier changes are tried at least this far before it.
const FAR: usize = 20;
/// A child that fails again within this many tokens ranks as if it had another mistake.
const AHEAD: usize = 4;
/// Readings dearer than the best by more than this are dropped.
const MARGIN: Cost = 18.0;
/// What a bracket that is still unbalanced is expected to cost.
const DEBT: Cost = 5.0;
/// The most steps that a search takes, however long the program. A step is about one token read.
const MOST_STEPS: usize = 12_000_000;
/// The most alternatives that are remembered.
const MOST_MERGED: usize = 4000;
/// The most changes that a repair may make.
const MOST_CHANGES: usize = 250;

/// The cheapest patch that parses, and other steps that it could take, with what they add in layout.
#[derive(Default)]
pub(crate) struct Parses {
    pub(crate) best: Patch,
    pub(crate) others: Vec<(Step, Cost)>,
}

#[derive(Clone)]
struct Reading {
    walker: Walker,
    patch: Rc<Patch>,
    /// The cost of the patch, without layout.
    cost: Cost,
    /// Openers less closers over the whole program, by family.
    balance: [i32; 3],
    /// Two earlier states to go back to, the older first.
    marks: [Rc<Walker>; 2],
    /// Readings that merged into this one, as indexes into [`Beam::merged`].
    merged: Vec<usize>,
    /// It will fail before this token.
    doomed_until: usize,
}

impl Reading {
    fn total(&self) -> Cost {
        self.cost + self.walker.cost
    }

    fn outlook(&self) -> Cost {
        let doom = if self.doomed_until > self.walker.at {
            cost::SLIP
        } else {
            0.0
        };
        self.total()
            + doom.max(DEBT * self.balance.iter().map(|open| open.abs()).sum::<i32>() as Cost)
    }
}

fn tally(balance: &mut [i32; 3], kind: Kind, sign: i32) {
    if let Some((family, step)) = kind.bracket() {
        balance[family] += sign * step;
    }
}

struct Beam<'a> {
    options: Options<'a>,
    lattice: FxHashMap<(usize, bool), Rc<[Change]>>,
    width: usize,
    /// Try every kind of bracket everywhere, even if their numbers agree.
    distrust: bool,
    steps: usize,
    /// Steps that are kept for errors, and not spent on guessing at brackets.
    reserve: usize,
    scratch: Walker,
    /// The winner's patch, the loser's, and the loser's excess in layout and in all.
    merged: Vec<(Rc<Patch>, Rc<Patch>, Cost, Cost)>,
}

/// Finds patches that make `source` parse, or none within the budget of steps.
pub(crate) fn make_parse(
    source: &Source,
    symbols: &Symbols,
    style: &Style,
    settings: &Settings,
) -> Option<Parses> {
    let options = Options {
        source,
        symbols,
        style,
        distance: settings.distance,
    };
    let hopeless = source
        .tokens
        .windows(2)
        .filter(|pair| !pair[0].word.kind.may_precede(pair[1].word.kind));
    if hopeless.count() > 2 * MOST_CHANGES {
        return None;
    }
    let steps = ((600_000 + 60 * source.tokens.len()) * (10 + settings.beam) / 10).min(MOST_STEPS);
    let (lattice, merged) = Default::default();
    let mut beam = Beam {
        options,
        lattice,
        width: settings.beam,
        distrust: false,
        steps,
        reserve: steps / 3,
        scratch: Walker::new(),
        merged,
    };
    let mut best = beam.search()?;
    // One lost opener and one lost closer cancel in the count, but leave the layout in disorder.
    if best.walker.cost > 6.0 && best.patch.changes().len() > 1 {
        beam.distrust = true;
        best = beam
            .search()
            .filter(|second| {
                second.total() < best.total() && second.walker.cost < best.walker.cost / 2.0
            })
            .unwrap_or(best);
    }
    best.merged
        .sort_by(|&a, &b| beam.merged[a].3.total_cmp(&beam.merged[b].3));
    let others = best.merged.iter().map(|&index| &beam.merged[index]);
    let others = others.map(|(winner, loser, layout, _)| (winner.step_to(loser), *layout));
    let others = others
        .take(settings.beam * best.patch.changes().len())
        .collect();
    Some(Parses {
        best: Rc::unwrap_or_clone(best.patch),
        others,
    })
}

impl Beam<'_> {
    fn search(&mut self) -> Option<Reading> {
        let source = self.options.source;
        let mut balance = [0; 3];
        source
            .tokens
            .iter()
            .for_each(|token| tally(&mut balance, token.word.kind, 1));
        let start = Rc::new(Walker::new());
        let (walker, marks) = (Walker::new(), [start.clone(), start]);
        let mut live = vec![Reading {
            walker,
            patch: Rc::default(),
            cost: 0.0,
            balance,
            marks,
            merged: Vec::new(),
            doomed_until: 0,
        }];
        for at in 0..source.tokens.len() {
            if self.steps > self.reserve + 4 * (source.tokens.len() - at) {
                self.try_brackets(&mut live, at);
            }
            self.steps = self
                .steps
                .checked_sub(1 + (live.len() - 1) * live[0].walker.weight())?;
            let failed: Vec<_> = live
                .extract_if(.., |reading| !advance(reading, source, at))
                .collect();
            self.mend(failed, &mut live, at);
            if live.len() != 1 {
                self.prune(&mut live)?;
            }
        }
        let mut live = live.into_iter();
        let mut best = live.next()?;
        live.for_each(|other| self.merge(&mut best, &other));
        Some(best)
    }

    fn merge(&mut self, winner: &mut Reading, loser: &Reading) {
        let excess = loser.total() - winner.total();
        if winner.patch != loser.patch && excess < MARGIN && self.merged.len() < MOST_MERGED {
            winner.merged.push(self.merged.len());
            let layout = loser.walker.cost - winner.walker.cost;
            self.merged
                .push((winner.patch.clone(), loser.patch.clone(), layout, excess));
        }
    }

    /// Sorts the readings, merges those that agree and drops the dearest. `None` if there are none.
    fn prune(&mut self, live: &mut Vec<Reading>) -> Option<()> {
        live.sort_by(|a, b| a.outlook().total_cmp(&b.outlook()));
        let limit = live.first()?.outlook() + MARGIN;
        let mut kept = 0;
        for index in 0..live.len() {
            let (before, rest) = live.split_at_mut(index);
            if rest[0].outlook() > limit {
                break;
            }
            if let Some(twin) = before[..kept]
                .iter_mut()
                .find(|twin| twin.walker.agrees(&rest[0].walker))
            {
                self.merge(twin, &rest[0]);
            } else if kept < self.width {
                live.swap(kept, index);
                kept += 1;
            }
        }
        live.truncate(kept);
        Some(())
    }

    /// Adds readings in which a bracket was lost, added or mistyped at token `at`.
    fn try_brackets(&mut self, live: &mut Vec<Reading>, at: usize) {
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
            let mut changes = Vec::new();
            for kind in Kind::OPENERS.into_iter().chain(closer) {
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
        self.steps = self
            .steps
            .saturating_sub(from.weight() + self.scratch.at - from.at);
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
    fn mend(&mut self, mut failed: Vec<Reading>, live: &mut Vec<Reading>, at: usize) {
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

/// Reads token `at`, unless a change has already taken the reading past it.
fn advance(reading: &mut Reading, source: &Source, at: usize) -> bool {
    let walker = &mut reading.walker;
    if walker.at > at {
        return true;
    }
    let alive = walker.run(source, reading.patch.from(at), at + 1);
    if alive && walker.at >= reading.marks[1].at + 2 * FAR + 8 * (walker.weight() - 1) {
        reading.marks = [reading.marks[1].clone(), Rc::new(walker.clone())];
    }
    alive
}
