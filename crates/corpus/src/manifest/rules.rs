//! The rules that hold between clips.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;

use crate::{Clip, CorpusError, Problem, Split, limits};

/// Checks `clips`, which are sorted by id. `lines` places them, and may be empty.
pub(crate) fn check(clips: &[Clip], lines: &[usize], origin: &Path) -> Result<(), CorpusError> {
    let line = |index: usize| lines.get(index).copied();
    let refuse = |line, problem| Err(CorpusError::manifest(origin, line, problem));
    if clips.is_empty() {
        return refuse(None, Problem::NoClips);
    }
    if clips.len() > limits::CLIPS {
        return refuse(None, Problem::TooManyClips);
    }
    if let Some(first) = clips.windows(2).position(|pair| pair[0].id == pair[1].id) {
        let (id, other) = (clips[first].id.clone(), line(first));
        return refuse(line(first + 1), Problem::RepeatedId { id, other });
    }
    // Twins come first, since import puts them in one group, whose name would tell of only one.
    if let Some((held, trained)) = on_both_sides(clips, question) {
        let (id, twin) = (clips[trained].id.clone(), clips[held].id.clone());
        let other = line(held);
        return refuse(line(trained), Problem::Leak { id, twin, other });
    }
    if let Some((held, trained)) = on_both_sides(clips, |clip| clip.group.as_str()) {
        let (group, other) = (clips[held].group.clone(), line(held));
        return refuse(line(trained), Problem::Straddles { group, other });
    }
    Ok(())
}

/// What a clip asks of a tool. With no input, that is all in its `meta`.
fn question(clip: &Clip) -> impl Hash + Eq {
    let meta = clip.input.is_nothing().then_some(&clip.meta);
    (clip.content(), meta)
}

/// A holdout clip and a train clip with the same key.
fn on_both_sides<'a, K: Hash + Eq>(
    clips: &'a [Clip],
    key: impl Fn(&'a Clip) -> K,
) -> Option<(usize, usize)> {
    let side = |split| (0..).zip(clips).filter(move |it| it.1.split == split);
    let train: HashMap<K, usize> = side(Split::Train)
        .map(|(index, clip)| (key(clip), index))
        .collect();
    side(Split::Holdout).find_map(|(index, clip)| Some((index, *train.get(&key(clip))?)))
}
