//! Ancestry: which lines are heads, and which come before which.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use crate::Id;

/// A line's id and its parents.
pub(crate) type Node<'a> = (Id, &'a [Id]);

/// The ids that no line names as a parent, sorted.
pub(crate) fn heads(nodes: &[Node]) -> Vec<Id> {
    let named: HashSet<&Id> = nodes.iter().flat_map(|(_, parents)| *parents).collect();
    let ids = nodes.iter().map(|(id, _)| *id);
    let mut heads: Vec<Id> = ids.filter(|id| !named.contains(id)).collect();
    heads.sort();
    heads.dedup();
    heads
}

/// The position of each id's first node, parents before children and otherwise in the given order.
///
/// A parent that is absent holds nothing back. Hashes cannot form a cycle.
pub(crate) fn order(nodes: &[Node]) -> Vec<usize> {
    let mut placed: HashSet<&Id> = HashSet::with_capacity(nodes.len());
    let mut present: Option<HashSet<&Id>> = None;
    let mut waiting: HashMap<&Id, Vec<usize>> = HashMap::new();
    let mut unmet = vec![0_usize; nodes.len()];
    let mut order = Vec::with_capacity(nodes.len());
    let mut ready = BinaryHeap::new();
    for (at, (_, parents)) in nodes.iter().enumerate() {
        for parent in parents.iter().filter(|parent| !placed.contains(parent)) {
            let present = present.get_or_insert_with(|| nodes.iter().map(|(id, _)| id).collect());
            if present.contains(parent) {
                waiting.entry(parent).or_default().push(at);
                unmet[at] += 1;
            }
        }
        if unmet[at] == 0 {
            ready.push(Reverse(at));
        }
        while let Some(Reverse(next)) = ready.pop() {
            let id = &nodes[next].0;
            if !placed.insert(id) {
                continue;
            }
            order.push(next);
            for child in waiting.remove(id).unwrap_or_default() {
                unmet[child] -= 1;
                if unmet[child] == 0 {
                    ready.push(Reverse(child));
                }
            }
        }
    }
    order
}
