//! Patches that parse, each priced once by every layer.

use std::cell::OnceCell;
use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Settings;
use crate::check::{Analysis, Fault};
use crate::cost::{self, Cost};
use crate::fix::{Fix, Fixer};
use crate::patch::{Change, Origin, Patch, Step};
use crate::problem::{Layer, Problem};
use crate::stats::Clock;
use crate::style::{Style, Vocabulary};
use crate::syntax::{Source, Symbols, Tree, Word};

/// The most tokens that are analysed for one program, over all its drafts.
const MOST_STEPS: usize = 4_000_000;

/// A fault, placed in the program as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finding {
    pub(crate) problem: Problem,
    pub(crate) token: usize,
    pub(crate) subject: Word,
}

pub(crate) struct Draft {
    pub(crate) patch: Patch,
    pub(crate) findings: Vec<Finding>,
    /// Its cost as it stands.
    pub(crate) cost: Cost,
    /// The cost expected once its faults are mended.
    pub(super) outlook: Cost,
    pub(super) layout: Cost,
    /// The parts of the cost and of the outlook that are for faults.
    pub(super) penalty: Cost,
    pub(super) mending: Cost,
}

pub(crate) struct Drafts<'a, 's> {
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
    /// The analysis of the draft with the best outlook, which is likely to be mended next.
    kept: Option<(usize, Analysis, Vec<Origin>)>,
    steps: usize,
}

impl Deref for Drafts<'_, '_> {
    type Target = [Draft];

    fn deref(&self) -> &[Draft] {
        &self.drafts
    }
}

fn budget(source: &Source, settings: &Settings) -> usize {
    ((40_000 + 4 * source.tokens.len()) * (10 + settings.beam)).min(MOST_STEPS)
}

impl<'a, 's> Drafts<'a, 's> {
    pub(crate) fn new(
        source: &'a Source<'a>,
        style: &'a Style<'a>,
        symbols: &'a mut Symbols<'s>,
        settings: &'a Settings,
        clock: &'a mut Clock,
    ) -> Self {
        let (vocabulary, drafts, known, causes) = Default::default();
        Drafts {
            source,
            style,
            symbols,
            settings,
            clock,
            vocabulary,
            drafts,
            known,
            causes,
            kept: None,
            steps: budget(source, settings),
        }
    }

    /// The drafts, and the faults that their changes point to.
    pub(crate) fn finish(self) -> (Vec<Draft>, Vec<Finding>) {
        (self.drafts, self.causes)
    }

    pub(crate) fn source(&self) -> &'a Source<'a> {
        self.source
    }

    pub(crate) fn style(&self) -> &'a Style<'a> {
        self.style
    }

    /// The fault that `change` mends, unless it mends a syntax error.
    pub(crate) fn cause(&self, change: &Change) -> Option<Finding> {
        change.fault.map(|index| self.causes[index])
    }

    /// Allows a few more analyses, so that a search which used all its steps can still be judged.
    pub(super) fn reserve(&mut self, analyses: usize) {
        self.steps = self.steps.max(analyses * (self.source.tokens.len() + 8));
    }

    /// A hash of what a draft means, if there are steps left to find it.
    pub(crate) fn fingerprint(&mut self, draft: usize) -> Option<u64> {
        let patch = self.drafts[draft].patch.clone();
        Some(self.analyse(&patch)?.0.fingerprint())
    }

    /// How many drafts a level may keep. It narrows as the budget of steps runs down.
    pub(super) fn width(&self) -> usize {
        let share = self.steps / (budget(self.source, self.settings) / 8);
        (1 + self.settings.beam.div_ceil(8) * share / 7).min(self.steps / self.source.tokens.len())
    }

    pub(crate) fn after(&mut self, from: usize, step: &Step, layout: Cost) -> Option<usize> {
        self.make(self[from].patch.after(step)?, self[from].layout + layout)
    }

    /// What `step` adds to a draft's cost before the later layers have their say.
    pub(crate) fn excess(&self, from: usize, step: &Step) -> Option<Cost> {
        Some(self.style.cost(&self[from].patch.after(step)?) - self.style.cost(&self[from].patch))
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

    /// Prices `patch`, if it parses and there are steps left.
    pub(crate) fn make(&mut self, patch: Patch, layout: Cost) -> Option<usize> {
        if let Some(&known) = self.known.get(&patch) {
            return known;
        }
        let index = self.analyse(&patch).map(|(analysis, origins)| {
            let findings: Vec<_> = analysis
                .faults
                .iter()
                .map(|fault| finding(fault, &analysis, &origins, &patch))
                .collect();
            self.steps = self
                .steps
                .saturating_sub(20 * findings.len() + 40 * patch.changes().len());
            let (penalty, mending) = penalties(&findings);
            let base = self.style.cost(&patch) + layout + analysis.oddness;
            let (index, outlook) = (self.drafts.len(), base + mending);
            self.drafts.push(Draft {
                patch: patch.clone(),
                findings,
                cost: base + penalty,
                outlook,
                layout,
                penalty,
                mending,
            });
            if self
                .kept
                .as_ref()
                .is_none_or(|kept| outlook < self.drafts[kept.0].outlook)
            {
                self.kept = Some((index, analysis, origins));
            }
            index
        });
        self.known.insert(patch, index);
        index
    }

    /// Steps that may mend a draft's finding number `index`.
    pub(super) fn proposals(&mut self, draft: usize, index: usize) -> Vec<Step> {
        let patch = self.drafts[draft].patch.clone();
        let kept = self
            .kept
            .take_if(|kept| kept.0 == draft)
            .map(|(_, analysis, origins)| (analysis, origins));
        let Some((analysis, origins)) = kept.or_else(|| self.analyse(&patch)) else {
            return Vec::new();
        };
        self.causes.push(self.drafts[draft].findings[index]);
        let mut fixes = self.fixes(&analysis, &origins, &analysis.faults[index]);
        fixes
            .iter_mut()
            .flatten()
            .for_each(|change| change.fault = Some(self.causes.len() - 1));
        fixes
            .iter()
            .map(|fix| step_for(fix, &patch, &origins, self.source))
            .collect()
    }

    fn fixes(&mut self, analysis: &Analysis, origins: &[Origin], fault: &Fault) -> Vec<Fix> {
        let typed = self.settings.mode.last_layer() >= Layer::Types;
        // With no types to confirm a guess, most of the word must be right.
        let length = self.symbols.text(analysis.tree.words[fault.token]).len();
        let distance = self.settings.distance.min(if typed {
            usize::MAX
        } else {
            length.div_ceil(3).max(length / 2)
        });
        let mut fixer = Fixer {
            analysis,
            symbols: self.symbols,
            style: self.style,
            source: self.source,
            origins,
            vocabulary: &self.vocabulary,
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

/// What it costs to leave `findings`, and what it is expected to cost to mend them.
fn penalties(findings: &[Finding]) -> (Cost, Cost) {
    let mut seen = FxHashSet::default();
    let price = |finding: &Finding| {
        let again = !seen.insert((finding.problem, finding.subject));
        match finding.problem {
            problem if problem.has_no_fix() => (1.0, 1.0),
            _ if finding.subject == Word::HOLE => (cost::FAULT / 2.0, 2.0),
            // One fix may mend them all, and a free name that is used again may well be meant.
            Problem::Unbound if again => (4.0, 1.0),
            Problem::NameAsProcess | Problem::ProcessAsName if again => (cost::FAULT, 1.0),
            _ => (cost::FAULT, cost::MENDING),
        }
    };
    findings
        .iter()
        .map(price)
        .fold((0.0, 0.0), |sum, price| (sum.0 + price.0, sum.1 + price.1))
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
            guess: change.guess || absorbed.iter().any(|old| old.guess),
            plain: change.plain && absorbed.iter().all(|old| old.plain),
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
