//! Ancestry: which lines are heads, and which come before which.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::Id;

/// A line's id and its parents.
pub(crate) type Node<'a> = (Id, &'a [Id]);

/// The ids that no line names as a parent, sorted.
pub(crate) fn heads(nodes: &[Node]) -> Vec<Id> {
    // Most lines are named by the very next one, which needs no table to see.
    let is_followed = |at: usize| {
        nodes
            .get(at + 1)
            .is_some_and(|next| next.1.contains(&nodes[at].0))
    };
    let ends = (0..nodes.len()).filter(|&at| !is_followed(at));
    let mut ends: HashSet<&Id> = ends.map(|at| &nodes[at].0).collect();
    for parent in nodes.iter().flat_map(|(_, parents)| *parents) {
        ends.remove(parent);
    }
    let mut heads: Vec<Id> = ends.into_iter().copied().collect();
    heads.sort();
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

/// The places of `nodes`, which are parents before children, with parents still before children and
/// otherwise the later `time` last. A node with no time holds nothing back.
///
/// The order is made from its end, so that one line with a wrong clock moves no line but its ancestors.
pub(crate) fn order_by_time<K: Ord>(nodes: &[Node], time: impl Fn(Id) -> Option<K>) -> Vec<usize> {
    let places: HashMap<Id, usize> = nodes.iter().map(|(id, _)| *id).zip(0..).collect();
    let parents = |at: usize| nodes[at].1.iter().filter_map(|id| places.get(id).copied());
    let mut children = vec![0_usize; nodes.len()];
    (0..nodes.len())
        .flat_map(parents)
        .for_each(|parent| children[parent] += 1);
    let entry = |at: usize| {
        let time = time(nodes[at].0);
        (time.is_none(), time, at)
    };
    let heads = (0..nodes.len()).filter(|&at| children[at] == 0);
    let (mut ready, mut order): (BinaryHeap<_>, _) = (heads.map(entry).collect(), Vec::new());
    while let Some((.., at)) = ready.pop() {
        order.push(at);
        for parent in parents(at) {
            children[parent] -= 1;
            ready.extend((children[parent] == 0).then(|| entry(parent)));
        }
    }
    order.reverse();
    order
}
