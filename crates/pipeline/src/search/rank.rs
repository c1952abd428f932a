//! Ranks the patches that parse by all the layers, and mends their faults.
//!
//! This is a second beam search. A level mends one fault in every way proposed, or gives it up.
//! Mending one fault often uncovers another, so a draft is judged by what its faults are expected
//! to cost to mend. Drafts with the same faults left merge, which keeps separate faults from
//! multiplying.

use rustc_hash::FxHashSet;

use super::Parses;
use super::drafts::{Draft, Drafts, Finding};
use crate::Settings;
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
    settings: &'r Settings,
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

/// Makes drafts from `parses`. Returns them best first, and the id from which on they are runners-up.
pub(crate) fn rank(
    drafts: &mut Drafts,
    parses: Parses,
    settings: &Settings,
) -> (Vec<usize>, usize) {
    let Some(first) = drafts.make(parses.best, 0.0) else {
        return (Vec::new(), 0);
    };
    if drafts[first].findings.len() > MOST_FAULTS {
        return (vec![first], drafts.len());
    }
    let mut ranker = Ranker {
        drafts,
        settings,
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
    let runners_up = ranker.drafts.len();
    if settings.top > 1 {
        ranker.runners_up(best, &parses.others);
    }
    let mut ranked: Vec<_> = (0..drafts.len())
        .filter(|&id| id != best && drafts[id].cost >= drafts[best].cost)
        .collect();
    ranked.sort_by(|&a, &b| drafts[a].cost.total_cmp(&drafts[b].cost));
    ranked.insert(0, best);
    (ranked, runners_up)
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
            .filter(|(_, fault)| !fault.problem.is_warning() && !state.abandoned.contains(fault));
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

    fn runners_up(&mut self, best: usize, others: &[(Step, Cost)]) {
        self.alternatives.sort_by(|a, b| a.2.total_cmp(&b.2));
        let wanted = self.settings.top.saturating_mul(3);
        let merged = self
            .alternatives
            .iter()
            .map(|(step, layout, _)| (step, layout))
            .take(wanted);
        for (step, layout) in merged.chain(
            others
                .iter()
                .map(|(step, layout)| (step, layout))
                .take(wanted),
        ) {
            self.drafts.after(best, step, *layout);
        }
    }
}
