//! The beam search over token changes.
//!
//! Readings of the program advance together, a token at a time. One that meets a syntax error is
//! replaced by its children, each with one more change shortly before. A lost bracket may show
//! only much later, so while brackets do not balance, readings also try them wherever they read
//! well. Readings that reach the same state merge, and the dearer is kept as an alternative.

mod children;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::options::Options;
use super::walker::Walker;
use crate::Settings;
use crate::cost::{self, Cost};
use crate::patch::{Change, Patch, Step};
use crate::style::Style;
use crate::syntax::{Kind, Source, Symbols};

/// The likelier changes are tried at least this far before an error.
const FAR: usize = 20;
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
    /// The program closes a path map somewhere, so one may have lost its opener.
    has_paths: bool,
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
        has_paths: (source.tokens.iter()).any(|token| token.word.kind == Kind::ClosePath),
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
