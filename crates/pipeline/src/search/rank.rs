//! Ranks the patches that parse by all the layers, and mends their faults.
//!
//! This is a second beam search. A level mends one fault in every way proposed, or gives it up.
//! Mending one fault often uncovers another, so a draft is judged by what its faults are expected
//! to cost to mend. Drafts with the same faults left merge, which keeps separate faults from
//! multiplying.

use rustc_hash::FxHashSet;

use super::Parses;
use super::drafts::{Draft, Drafts, Finding};
use crate::cost::{self, Cost};
use crate::patch::Step;
use crate::problem::{Layer, Problem};

/// Drafts that look worse than the best of their level by more than this are dropped.
const MARGIN: Cost = 9.0;
/// A merged draft that lost by less than this is tried again once all else is mended.
const CLOSE: Cost = 3.0;
/// Once a fix mends its fault cleanly, those that cost more by this much are not tried.
const OUTBID: Cost = 7.0;
/// The most that a step is expected to gain by making the program less odd.
const ODDNESS: Cost = 4.0;
/// A program with more faults than this has none mended.
const MOST_FAULTS: usize = 1000;
/// The most faults that are taken up.
const LEVELS: usize = 200;
/// This many analyses are kept back for judging the best draft.
const JUDGING: usize = 12;

/// A draft, and the faults of it that are given up.
#[derive(Clone)]
struct State {
    draft: usize,
    abandoned: Vec<Finding>,
    outlook: Cost,
}

/// A step from a draft to one that merged with it, and what it adds in layout and in all.
type Alternative = (Step, Cost, Cost);

struct Ranker<'r, 'a, 's> {
    drafts: &'r mut Drafts<'a, 's>,
    alternatives: Vec<Alternative>,
    /// The states already taken up. A fix may lead back to one, which must not be mended again.
    expanded: FxHashSet<(usize, Vec<Finding>)>,
}

/// Faults are mended in this order, since the earlier are often the cause of the later.
fn urgency(problem: Problem) -> (usize, usize) {
    let stage = match problem {
        Problem::Repeated => 0,
        Problem::WrongOperand | Problem::WrongReceiver => 2,
        _ if problem.layer() == Layer::Concurrency => 3,
        _ => 1,
    };
    (stage, problem as usize)
}

/// The best draft, and the ways to its runners-up.
pub(crate) struct Ranking {
    pub(crate) best: usize,
    /// Steps from the best draft, with what each adds in layout. The likelier come first.
    pub(crate) alternatives: Vec<(Step, Cost)>,
}

impl Ranking {
    /// The draft `first`, and then the dearer ones in order, with enough made for `top` repairs.
    pub(crate) fn order(&self, drafts: &mut Drafts, first: usize, top: usize) -> Vec<usize> {
        let wanted = if top > 1 { top.saturating_mul(6) } else { 0 };
        for (step, layout) in self.alternatives.iter().take(wanted) {
            drafts.after(first, step, *layout);
        }
        let mut ranked: Vec<_> = (0..drafts.len())
            .filter(|&id| id != first && drafts[id].cost >= drafts[first].cost)
            .collect();
        ranked.sort_by(|&a, &b| drafts[a].cost.total_cmp(&drafts[b].cost));
        ranked.insert(0, first);
        ranked
    }
}

/// Makes drafts from `parses`, and finds the best.
pub(crate) fn rank(drafts: &mut Drafts, parses: Parses) -> Option<Ranking> {
    let first = drafts.make(parses.best, 0.0)?;
    if drafts[first].findings.len() > MOST_FAULTS {
        return Some(Ranking {
            best: first,
            alternatives: Vec::new(),
        });
    }
    let mut ranker = Ranker {
        drafts,
        alternatives: Vec::new(),
        expanded: FxHashSet::default(),
    };
    let mut level = ranker.readings(first, &parses.others);
    for _ in 0..LEVELS {
        level = ranker
            .prune(level)
            .into_iter()
            .flat_map(|state| ranker.expand(state))
            .collect();
        if level.is_empty() {
            break;
        }
    }
    let best = ranker.reconsider();
    ranker.drafts.reserve(JUDGING);
    let mut alternatives = ranker.alternatives;
    for (step, layout) in parses.others {
        let excess = drafts.excess(best, &step);
        alternatives.extend(excess.map(|excess| (step, layout, excess + layout)));
    }
    alternatives.sort_by(|a, b| a.2.total_cmp(&b.2));
    let alternatives = alternatives
        .into_iter()
        .map(|(step, layout, _)| (step, layout));
    Some(Ranking {
        best,
        alternatives: alternatives.collect(),
    })
}

impl Ranker<'_, '_, '_> {
    fn state(&self, draft: usize, abandoned: &[Finding]) -> State {
        let Draft {
            findings, outlook, ..
        } = &self.drafts[draft];
        let abandoned: Vec<_> = abandoned
            .iter()
            .filter(|fault| findings.contains(fault))
            .copied()
            .collect();
        State {
            draft,
            outlook: outlook + abandoned.len() as Cost * (cost::FAULT - cost::MENDING),
            abandoned,
        }
    }

    fn best(&self) -> usize {
        (0..self.drafts.len())
            .min_by(|&a, &b| self.drafts[a].cost.total_cmp(&self.drafts[b].cost))
            .unwrap_or(0)
    }

    /// The first level: the reading that looks best at every syntax error, and its neighbours.
    fn readings(&mut self, first: usize, others: &[(Step, Cost)]) -> Vec<State> {
        let outlook = |drafts: &Drafts, draft: usize| drafts[draft].outlook;
        let hope = self.drafts[first]
            .penalty
            .min(2.0 * self.drafts[first].mending)
            + ODDNESS;
        let mut tried = Vec::new();
        for other @ (step, layout) in others {
            if self
                .drafts
                .excess(first, step)
                .is_some_and(|excess| excess + layout < hope)
            {
                tried.extend(
                    self.drafts
                        .after(first, step, *layout)
                        .map(|draft| (draft, other)),
                );
            }
        }
        tried.sort_by(|a, b| outlook(self.drafts, a.0).total_cmp(&outlook(self.drafts, b.0)));
        let (mut best, mut level) = (first, vec![self.state(first, &[])]);
        for (alone, (step, layout)) in tried {
            let excess = outlook(self.drafts, alone) - outlook(self.drafts, first);
            if excess >= 0.0
                && (excess > MARGIN || self.drafts[alone].findings == self.drafts[first].findings)
            {
                continue;
            }
            let next = self.drafts.after(best, step, *layout).unwrap_or(alone);
            level.push(self.state(next, &[]));
            if outlook(self.drafts, next) < outlook(self.drafts, best) {
                best = next;
            }
        }
        level
    }

    fn prune(&mut self, mut level: Vec<State>) -> Vec<State> {
        level.retain(|state| {
            !self
                .expanded
                .contains(&(state.draft, state.abandoned.clone()))
        });
        level.sort_by(|a, b| a.outlook.total_cmp(&b.outlook));
        let limit = level
            .first()
            .map_or(0.0, |first| first.outlook + MARGIN)
            .min(self.drafts[self.best()].cost + CLOSE);
        let mut kept: Vec<State> = Vec::new();
        for state in level {
            let draft = &self.drafts[state.draft];
            let twin = kept.iter().find(|twin| {
                self.drafts[twin.draft].findings == draft.findings
                    && twin.abandoned == state.abandoned
            });
            if let Some(twin) = twin {
                let winner = &self.drafts[twin.draft];
                self.alternatives.push((
                    winner.patch.step_to(&draft.patch),
                    draft.layout - winner.layout,
                    state.outlook - twin.outlook,
                ));
            } else if state.outlook <= limit && kept.len() < self.drafts.width() {
                kept.push(state);
            }
        }
        kept
    }

    /// The states that mend the most basic of a state's faults, and the one that gives it up.
    fn expand(&mut self, mut state: State) -> Vec<State> {
        self.expanded.insert((state.draft, state.abandoned.clone()));
        let findings = self.drafts[state.draft].findings.iter().enumerate();
        let open = findings
            .filter(|(_, fault)| !fault.problem.has_no_fix() && !state.abandoned.contains(fault));
        let Some((index, &fault)) = open.min_by_key(|(_, fault)| urgency(fault.problem)) else {
            return Vec::new();
        };
        let steps = self.drafts.proposals(state.draft, index);
        let mut steps: Vec<_> = steps
            .iter()
            .filter_map(|step| Some((self.drafts.excess(state.draft, step)?, step)))
            .collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut level, mut hope) = (Vec::new(), self.drafts[state.draft].penalty + ODDNESS);
        for (excess, step) in steps {
            let Some(child) = (excess < hope)
                .then(|| self.drafts.after(state.draft, step, 0.0))
                .flatten()
            else {
                continue;
            };
            if self.drafts[child].mending < self.drafts[state.draft].mending {
                hope = hope.min(excess + OUTBID);
            }
            level.push(self.state(child, &state.abandoned));
        }
        state.abandoned.push(fault);
        level.push(self.state(state.draft, &state.abandoned));
        level
    }

    /// Tries close alternatives again on the best draft, and returns the best after that.
    fn reconsider(&mut self) -> usize {
        for (step, layout, excess) in &self.alternatives {
            if *excess < CLOSE {
                self.drafts.after(self.best(), step, *layout);
            }
        }
        self.best()
    }
}
