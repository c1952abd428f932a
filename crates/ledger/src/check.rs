//! Reading a whole ledger. Nothing here trusts a cache.

use std::collections::BTreeSet;
use std::io;
use std::sync::Mutex;

use benchclaim_types::sync::lock;
use foldhash::{HashMap, HashMapExt, HashSet};

use crate::file::Snapshot;
use crate::graph::{self, Node};
use crate::records::Record;
use crate::{Fingerprint, Id, Ledger, LedgerError, Line, Problem};

/// What [`Ledger::check`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked<T> {
    /// How many different intact lines there are.
    pub lines: usize,
    /// The lines that no other line follows.
    pub heads: Vec<Id>,
    /// Every intact line, parents before children.
    pub ids: Vec<Id>,
    /// Each line with each key that signed it, over all copies of the line.
    pub signatures: BTreeSet<(Id, Fingerprint)>,
    /// Every fault, in file order.
    pub problems: Vec<Problem>,
    /// What the caller's function returned, with the line's number and id, parents before children.
    pub found: Vec<(usize, Id, T)>,
    /// The parents of each of `ids`, unless the lines are one chain.
    forks: Vec<Box<[Id]>>,
}

impl<T> Checked<T> {
    /// Orders what was `found` so that a line follows its ancestors, and of two lines on different
    /// branches the one with the later `time` comes last, wherever a merge has put them in the file.
    pub fn order_by_time<K: Ord + Copy>(&mut self, time: impl Fn(&T) -> Option<K>) {
        if self.forks.is_empty() {
            return;
        }
        let times = self
            .found
            .iter()
            .filter_map(|(_, id, it)| Some((*id, time(it)?)));
        let times: HashMap<Id, K> = times.collect();
        let nodes: Vec<Node> = (self
            .ids
            .iter()
            .copied()
            .zip(self.forks.iter().map(|it| &**it)))
        .collect();
        let order = graph::order_by_time(&nodes, |id| times.get(&id).copied());
        let places: HashMap<Id, usize> =
            order.into_iter().map(|at| self.ids[at]).zip(0..).collect();
        self.found
            .sort_by_cached_key(|(_, id, _)| places.get(id).copied());
    }
}

impl Ledger {
    /// Checks ids, ancestry and signatures, and calls `each` on every intact line.
    ///
    /// Lines are streamed to all cores, and only their ancestry is kept.
    pub fn check<T: Send>(
        &self,
        each: impl Fn(usize, &Line) -> Option<T> + Sync,
    ) -> Result<Checked<T>, LedgerError> {
        check(&self.snapshot()?, |record, line| each(record.number, line))
            .map_err(LedgerError::io(self.path()))
    }
}

pub(crate) fn check<T: Send>(
    snapshot: &Snapshot,
    each: impl Fn(&Record, &Line) -> Option<T> + Sync,
) -> io::Result<Checked<T>> {
    let kept = Mutex::new(HashMap::new());
    let (all, numbers) = pass(snapshot, &|record, line| {
        if let Some(found) = each(record, line).map(Box::new) {
            lock(&kept).insert(record.number, found);
        }
    })?;
    let mut kept = lock(&kept);
    let found = numbers.into_iter().zip(&all.ids);
    let found = found.filter_map(|(number, id)| Some((number, *id, *kept.remove(&number)?)));
    let found = found.collect();
    Ok(all.with(found))
}

/// The part of a check that is compiled only once. It also gives the number of each of the ids.
fn pass(
    snapshot: &Snapshot,
    each: &(dyn Fn(&Record, &Line) + Sync),
) -> io::Result<(Checked<()>, Vec<usize>)> {
    let (mut seen, mut problems, mut signatures) = (Vec::new(), Vec::new(), BTreeSet::new());
    snapshot.records()?.scan(
        |record| {
            let (number, line) = (record.number, record.parse()?);
            each(record, &line);
            let parents: Box<[Id]> = line.parents().into();
            Ok(((number, line.id(), parents), line.authenticate(number)))
        },
        |result| match result {
            Ok((line, signers)) => {
                match signers {
                    Ok(signers) => signatures.extend(signers.into_iter().map(|key| (line.1, key))),
                    Err(problem) => problems.push(problem),
                }
                seen.push(line);
            }
            Err(problem) => problems.push(problem),
        },
    )?;
    let nodes: Vec<Node> = seen
        .iter()
        .map(|(_, id, parents)| (*id, &**parents))
        .collect();
    let (mut checked, order) = Checked::of_nodes(&nodes, |at| seen[at].0, problems);
    checked.signatures = signatures;
    Ok((checked, order.into_iter().map(|at| seen[at].0).collect()))
}

impl Checked<()> {
    /// What follows from the ancestry of the intact lines, and the place in `nodes` of each of the ids.
    pub(crate) fn of_nodes(
        nodes: &[Node],
        number: impl Fn(usize) -> usize,
        mut problems: Vec<Problem>,
    ) -> (Self, Vec<usize>) {
        let order = trace(nodes, number, &mut problems);
        let is_chain = (order.windows(2)).all(|pair| nodes[pair[1]].1.contains(&nodes[pair[0]].0));
        let forks = order.iter().filter(|_| !is_chain);
        let checked = Self {
            forks: forks.map(|&at| nodes[at].1.into()).collect(),
            lines: order.len(),
            heads: graph::heads(nodes),
            ids: order.iter().map(|&at| nodes[at].0).collect(),
            signatures: BTreeSet::new(),
            problems,
            found: Vec::new(),
        };
        (checked, order)
    }

    pub(crate) fn with<T>(self, found: Vec<(usize, Id, T)>) -> Checked<T> {
        Checked {
            found,
            lines: self.lines,
            heads: self.heads,
            ids: self.ids,
            signatures: self.signatures,
            problems: self.problems,
            forks: self.forks,
        }
    }
}

impl Line {
    /// Checks what the id does not: the signatures, and any line that this one wraps.
    ///
    /// Returns the keys that signed it. `number` is the line number for the problem to give.
    pub fn authenticate(&self, number: usize) -> Result<Vec<Fingerprint>, Problem> {
        if let Some(wrapped) = self.wrapped() {
            let bad = |reason: String| Problem::BadImport { number, reason };
            let wrapped = wrapped.map_err(|error| bad(error.to_string()))?;
            wrapped.signers().map_err(|error| bad(error.to_string()))?;
        }
        self.signers().map_err(|error| Problem::BadSignature {
            number,
            reason: error.to_string(),
        })
    }
}

/// Orders `nodes` by ancestry, and adds a problem for each parent that is gone.
fn trace(
    nodes: &[Node],
    number: impl Fn(usize) -> usize,
    problems: &mut Vec<Problem>,
) -> Vec<usize> {
    let order = graph::order(nodes);
    let mut accounted: Option<HashSet<Id>> = None;
    for &at in &order {
        // Most lines follow the one before, which needs no table to see.
        let previous = at.checked_sub(1).map(|before| nodes[before].0);
        for &parent in nodes[at].1.iter().filter(|it| Some(**it) != previous) {
            let accounted = accounted.get_or_insert_with(|| {
                let altered = problems.iter().filter_map(|problem| match problem {
                    Problem::Altered { stated, .. } => Some(*stated),
                    _ => None,
                });
                nodes.iter().map(|(id, _)| *id).chain(altered).collect()
            });
            if accounted.insert(parent) {
                problems.push(Problem::MissingParent {
                    number: number(at),
                    parent,
                });
            }
        }
    }
    problems.sort_by_key(Problem::number);
    order
}
