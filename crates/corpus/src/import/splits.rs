//! Gives clips their groups and sides, so that no group straddles and nothing leaks.

use std::collections::HashMap;
use std::hash::Hash;

use crate::{Clip, Manifest, Split};

/// Fills in `group` where it is empty, and `split` where `fixed` leaves it open.
///
/// Clips that are tied by a group or by equal inputs, however indirectly, go to one side: the side
/// that the data set or `previous` gives one of them, or else that of their first group.
pub(super) fn assign(
    clips: &mut [Clip],
    fixed: &[Option<Split>],
    holdout: f64,
    previous: Option<&Manifest>,
) {
    let twins = firsts(clips.iter().map(Clip::content));
    for (index, &twin) in twins.iter().enumerate() {
        if clips[index].group.is_empty() {
            let Clip { id, group, .. } = &clips[twin];
            clips[index].group = if twin == index { id } else { group }.clone();
        }
    }
    let mut sets = Sets((0..clips.len()).collect());
    for ties in [twins, firsts(clips.iter().map(|clip| &clip.group))] {
        ties.into_iter()
            .enumerate()
            .for_each(|(index, first)| sets.join(index, first));
    }
    let mut sides = vec![None; clips.len()];
    let earlier = earlier(clips, previous);
    for (index, &side) in (0..).zip(fixed).chain((0..).zip(&earlier)) {
        let set = sets.find(index);
        sides[set] = sides[set].or(side);
    }
    for (index, own) in fixed.iter().enumerate() {
        let set = sets.find(index);
        let side = *sides[set].get_or_insert_with(|| Split::of_group(&clips[set].group, holdout));
        clips[index].split = own.unwrap_or(side);
    }
}

/// The side that each clip's input, id or group had in an earlier version.
fn earlier(clips: &[Clip], previous: Option<&Manifest>) -> Vec<Option<Split>> {
    let old = previous.map_or(&[][..], |manifest| &manifest.clips);
    let by_content: HashMap<_, _> = old.iter().map(|it| (it.content(), it.split)).collect();
    let by_id: HashMap<_, _> = old.iter().map(|it| (&it.id, it.split)).collect();
    let by_group: HashMap<_, _> = old.iter().map(|it| (&it.group, it.split)).collect();
    let side = |clip: &Clip| {
        let found = by_content.get(&clip.content()).or(by_id.get(&clip.id));
        found.or(by_group.get(&clip.group)).copied()
    };
    clips.iter().map(side).collect()
}

/// For each key, the index at which it first came.
fn firsts<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut seen = HashMap::new();
    keys.enumerate()
        .map(|(index, key)| *seen.entry(key).or_insert(index))
        .collect()
}

/// Disjoint sets of indices, each named by its smallest.
struct Sets(Vec<usize>);

impl Sets {
    fn find(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }
}
