//! Ranks the patches that parse by all the layers, and improves the best a step at a time.
//!
//! A step is another reading from the beam, or a fix for a fault. Each is priced once, alone; then
//! the gainful ones are taken, best first, for as long as they still gain.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Parses;
use crate::Settings;
use crate::check::{Analysis, Fault};
use crate::cost::{self, Cost};
use crate::fix::{Fix, Fixer};
use crate::patch::{Change, Origin, Patch, Step};
use crate::problem::{Layer, Problem};
use crate::stats::Clock;
use crate::style::{Style, Vocabulary};
use crate::syntax::{Source, Symbols, Tree, Word};

/// The most that one step is expected to gain by making the program less odd.
const ODDNESS: Cost = 5.0;
/// A step this much worse than one that was taken is still tried in its place.
const RIVALRY: Cost = 5.0;

/// A fault, placed in the program as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finding {
    pub(crate) problem: Problem,
    pub(crate) token: usize,
    pub(crate) subject: Word,
}

/// A patch that parses, with its cost by every layer.
#[derive(Clone)]
pub(crate) struct Draft {
    pub(crate) patch: Patch,
    pub(crate) cost: Cost,
    pub(crate) findings: Vec<Finding>,
    layout: Cost,
    /// The part of the cost that is for faults.
    penalty: Cost,
}

struct Move {
    step: Step,
    layout: Cost,
    /// What it added to the cost when it was priced.
    price: Cost,
    /// The faults that it then mended.
    mends: Vec<Finding>,
}

pub(crate) struct Ranker<'a, 's> {
    source: &'a Source<'a>,
    style: &'a Style<'a>,
    symbols: &'a mut Symbols<'s>,
    settings: &'a Settings,
    clock: &'a mut Clock,
    vocabulary: OnceCell<Vocabulary>,
    drafts: Vec<Draft>,
    known: FxHashMap<Patch, Option<usize>>,
    /// The faults for which fixes were proposed. [`Change::fault`] points here.
    causes: Vec<Finding>,
    proposed: FxHashSet<Step>,
    /// The analysis of the draft that was made last, which is often the next to be improved.
    latest: Option<(usize, Analysis, Vec<Origin>)>,
    steps: usize,
}

impl<'a, 's> Ranker<'a, 's> {
    pub(crate) fn new(
        source: &'a Source<'a>,
        style: &'a Style<'a>,
        symbols: &'a mut Symbols<'s>,
        settings: &'a Settings,
        clock: &'a mut Clock,
    ) -> Self {
        let steps = (40_000 + 4 * source.tokens.len()) * (10 + settings.beam);
        let (vocabulary, drafts, known, causes, proposed) = Default::default();
        Ranker {
            source,
            style,
            symbols,
            settings,
            clock,
            vocabulary,
            drafts,
            known,
            causes,
            proposed,
            latest: None,
            steps,
        }
    }

    /// Every draft that was tried, best first, and the faults that their changes point to.
    pub(crate) fn rank(mut self, parses: Parses, improve: bool) -> (Vec<Draft>, Vec<Finding>) {
        if let Some(first) = self.draft(parses.best, 0.0)
            && improve
        {
            self.improve(first, parses.others);
        }
        self.drafts.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        (self.drafts, self.causes)
    }

    fn improve(&mut self, mut best: usize, mut fresh: Vec<(Step, Cost)>) {
        let (mut waiting, mut taken): (Vec<Move>, Vec<Move>) = Default::default();
        loop {
            fresh.extend(self.proposals(best).into_iter().map(|step| (step, 0.0)));
            waiting.extend(
                fresh
                    .drain(..)
                    .filter_map(|(step, layout)| self.price(best, step, layout)),
            );
            waiting.sort_by(|a, b| a.price.total_cmp(&b.price));
            let gainful = waiting
                .iter_mut()
                .take_while(|step| step.price < 0.0)
                .enumerate()
                .find_map(|(index, step)| {
                    let wanted = step.mends.is_empty()
                        || step
                            .mends
                            .iter()
                            .any(|fault| self.drafts[best].findings.contains(fault));
                    let next = wanted
                        .then(|| self.take(best, &step.step, step.layout))
                        .flatten();
                    Some((
                        index,
                        next.filter(|&next| self.drafts[next].cost < self.drafts[best].cost)?,
                    ))
                });
            let Some((index, next)) = gainful else { break };
            taken.push(waiting.remove(index));
            best = next;
        }
        for step in &taken {
            best = self.try_rivals(best, step, &waiting);
        }
    }

    /// Tries, in place of a step that was taken, the others that mend the same fault.
    fn try_rivals(&mut self, mut best: usize, taken: &Move, others: &[Move]) -> usize {
        let back = Step {
            undo: taken.step.make.clone(),
            make: taken.step.undo.clone(),
        };
        let Some(without) = self.drafts[best].patch.after(&back) else {
            return best;
        };
        let layout = self.drafts[best].layout - taken.layout;
        let rivals = others.iter().filter(|other| {
            other.price < taken.price + RIVALRY
                && other.mends.iter().any(|fault| taken.mends.contains(fault))
        });
        for rival in rivals {
            let next = without
                .after(&rival.step)
                .and_then(|patch| self.draft(patch, layout + rival.layout));
            best = next
                .filter(|&next| self.drafts[next].cost < self.drafts[best].cost)
                .unwrap_or(best);
        }
        best
    }

    fn take(&mut self, from: usize, step: &Step, layout: Cost) -> Option<usize> {
        let from = &self.drafts[from];
        let (patch, layout) = (from.patch.after(step)?, from.layout + layout);
        let surface = |patch, layout| self.style.cost(patch) + layout;
        let slack = ODDNESS
            + if self.settings.top > 1 {
                cost::SLIP
            } else {
                0.0
            };
        let hopeless =
            surface(&patch, layout) > surface(&from.patch, from.layout) + from.penalty + slack;
        if hopeless {
            None
        } else {
            self.draft(patch, layout)
        }
    }

    fn price(&mut self, from: usize, step: Step, layout: Cost) -> Option<Move> {
        let next = self.take(from, &step, layout)?;
        let (from, next) = (&self.drafts[from], &self.drafts[next]);
        let mends = from
            .findings
            .iter()
            .take(256)
            .filter(|fault| !next.findings.contains(fault))
            .copied()
            .collect();
        Some(Move {
            step,
            layout,
            price: next.cost - from.cost,
            mends,
        })
    }

    fn analyse(&mut self, patch: &Patch) -> Option<(Analysis, Vec<Origin>)> {
        self.clock.enter(Layer::Syntax);
        let size = self.source.tokens.len() + 8;
        self.steps = self.steps.checked_sub(size)?;
        let (mut words, mut origins) = (Vec::with_capacity(size), Vec::with_capacity(size));
        patch.apply(self.source, |word, origin| {
            words.push(word);
            origins.push(origin);
        });
        Some((
            Analysis::of(
                Tree::parse(words)?,
                self.symbols,
                self.settings.mode.last_layer(),
                self.clock,
            ),
            origins,
        ))
    }

    fn draft(&mut self, patch: Patch, layout: Cost) -> Option<usize> {
        if let Some(&known) = self.known.get(&patch) {
            return known;
        }
        let index = self.analyse(&patch).map(|(analysis, origins)| {
            let findings: Vec<_> = analysis
                .faults
                .iter()
                .map(|fault| finding(fault, &analysis, &origins, &patch))
                .collect();
            self.steps = self.steps.saturating_sub(20 * findings.len());
            let penalty = penalty(&findings);
            let cost = self.style.cost(&patch) + layout + penalty + analysis.oddness;
            self.drafts.push(Draft {
                patch: patch.clone(),
                cost,
                findings,
                layout,
                penalty,
            });
            self.latest = Some((self.drafts.len() - 1, analysis, origins));
            self.drafts.len() - 1
        });
        self.known.insert(patch, index);
        index
    }

    /// Steps for those faults of a draft that have had none yet.
    fn proposals(&mut self, draft: usize) -> Vec<Step> {
        let Draft {
            patch, findings, ..
        } = self.drafts[draft].clone();
        let is_new =
            |finding: &Finding| !finding.problem.is_warning() && !self.causes.contains(finding);
        let new: Vec<usize> = (0..findings.len().min(100))
            .filter(|&index| is_new(&findings[index]))
            .collect();
        let analysed = match self.latest.take() {
            _ if new.is_empty() => None,
            Some((index, analysis, origins)) if index == draft => Some((analysis, origins)),
            _ => self.analyse(&patch),
        };
        let Some((analysis, origins)) = analysed else {
            return Vec::new();
        };
        let mut steps = Vec::new();
        for index in new {
            self.causes.push(findings[index]);
            for mut fix in self.fixes(&analysis, &analysis.faults[index]) {
                fix.iter_mut()
                    .for_each(|change| change.fault = Some(self.causes.len() - 1));
                let step = step_for(&fix, &patch, &origins, self.source);
                steps.extend(self.proposed.insert(step.clone()).then_some(step));
            }
        }
        steps
    }

    fn fixes(&mut self, analysis: &Analysis, fault: &Fault) -> Vec<Fix> {
        let (style, text, vocabulary) = (self.style, self.source.text, &self.vocabulary);
        let typed = self.settings.mode.last_layer() >= Layer::Types;
        // With no types to confirm a guess, most of the word must be right.
        let written = self.symbols.text(analysis.tree.words[fault.token]);
        let distance = if typed {
            self.settings.distance
        } else {
            self.settings
                .distance
                .min(written.len().div_ceil(3).max(written.len() / 2))
        };
        let mut fixer = Fixer {
            analysis,
            symbols: self.symbols,
            style,
            text,
            vocabulary,
            distance,
            fixes: Vec::new(),
        };
        self.clock.enter(Layer::Spelling);
        fixer.respell(fault);
        if typed {
            self.clock.enter(fault.problem.layer());
            fixer.rework(fault);
        }
        fixer.fixes
    }
}

fn finding(fault: &Fault, analysis: &Analysis, origins: &[Origin], patch: &Patch) -> Finding {
    let token = match origins[fault.token] {
        Origin::Token(at) => at as usize,
        Origin::Change(index, _) => patch.changes()[usize::from(index)].at,
    };
    Finding {
        problem: fault.problem,
        token,
        subject: analysis.tree.words[fault.token],
    }
}

/// What it costs to leave `findings`. A free name that is used again may well be meant.
fn penalty(findings: &[Finding]) -> Cost {
    let mut free = FxHashSet::default();
    let price = |finding: &Finding| match finding.problem {
        problem if problem.is_warning() => 1.0,
        _ if finding.subject == Word::HOLE => 4.0,
        Problem::Unbound if !free.insert(finding.subject) => 4.0,
        _ => cost::FAULT,
    };
    findings.iter().map(price).sum()
}

/// Restates a fix to the patched program as a step from `patch`, absorbing the changes it touches.
fn step_for(fix: &Fix, patch: &Patch, origins: &[Origin], source: &Source) -> Step {
    let mut step = Step::default();
    for change in fix {
        let made = |at: usize| match origins[at] {
            Origin::Token(token) => Err(token as usize),
            Origin::Change(index, offset) => {
                Ok((&patch.changes()[usize::from(index)], usize::from(offset)))
            }
        };
        let removes = usize::from(change.end > change.at);
        let (first, last) = (made(change.at), made(change.end - removes));
        let (at, before) = first.map_or_else(
            |token| (token, &[][..]),
            |(old, offset)| (old.at, &old.words[..offset]),
        );
        let (end, after) = last.map_or_else(
            |token| (token + removes, &[][..]),
            |(old, offset)| (old.end, &old.words[offset + removes..]),
        );
        let at_edge = |old: &Change| {
            [first, last]
                .iter()
                .flatten()
                .any(|(edge, _)| std::ptr::eq(*edge, old))
        };
        let absorbed: Vec<_> = patch
            .changes()
            .iter()
            .filter(|old| at_edge(old) || (old.at < end && at < old.end))
            .collect();
        let words = [before, &change.words, after].concat().into();
        let cost = change.cost + absorbed.iter().map(|old| old.cost).sum::<Cost>();
        let (layer, fault) = absorbed
            .first()
            .map_or((change.layer, change.fault), |old| (old.layer, old.fault));
        let merged = Change {
            at,
            end,
            words,
            cost,
            layer,
            fault,
        };
        step.undo.extend(absorbed.into_iter().cloned());
        if !source.tokens[at..end]
            .iter()
            .map(|token| token.word)
            .eq(merged.words.iter().copied())
        {
            step.make.push(merged);
        }
    }
    step
}
