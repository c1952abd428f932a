//! What lines mean for each other: retractions, replays, challenges, attempts, and which attempt is the latest.

use std::hash::Hash;
use std::sync::Arc;

use benchclaim_gate::Outcome;
use benchclaim_ledger::Id;
use foldhash::{HashMap, HashMapExt, HashSet};

use super::{Challenger, Entry, Outline, Subject};
use crate::{Attempt, Remarks, Says};

/// A subject as small numbers, so that no names are compared for each of its runs.
struct Keys {
    /// The engine on the split of the corpus, which is known by its name, by its digest, and by both.
    /// A corpus is the same if either is.
    corpus: [usize; 3],
    rivals: Vec<usize>,
}

/// The number of `key` among those in `known`, which it joins if it is new.
fn number<K: Hash + Eq>(known: &mut HashMap<K, usize>, key: K) -> usize {
    let next = known.len();
    *known.entry(key).or_insert(next)
}

/// The keys of each subject of `runs` by its address, and how many keys of corpora there are.
fn keys(runs: &[&mut Outline]) -> (HashMap<*const Subject, Keys>, usize) {
    let (mut all, mut corpora, mut rivals) = (HashMap::new(), HashMap::new(), HashMap::new());
    for subject in runs.iter().map(|run| &run.subject) {
        all.entry(Arc::as_ptr(subject)).or_insert_with(|| Keys {
            corpus: [(true, false), (false, true), (true, true)].map(|(name, digest)| {
                let corpus = (
                    name.then_some(&subject.corpus),
                    digest.then_some(subject.digest),
                );
                number(&mut corpora, (&subject.engine, &subject.split, corpus))
            }),
            rivals: (subject
                .rivals
                .iter()
                .map(|rival| number(&mut rivals, rival)))
            .collect(),
        });
    }
    (all, corpora.len())
}

pub(super) fn tie(entries: &mut [Entry]) {
    let (mut remarks, mut replays) = (Remarks::default(), HashMap::<Id, Vec<Id>>::new());
    for entry in entries.iter() {
        match (entry, entry.target()) {
            (Entry::Run(run), Some(original)) if run.replay.is_some() => {
                replays.entry(original).or_default().push(run.id)
            }
            (Entry::Remark(id, remark), Some(_)) => remarks.add(*id, Says::clone(&remark.says)),
            _ => {}
        }
    }
    let mut runs = Vec::new();
    let mut challengers = HashMap::<Id, Vec<Challenger>>::new();
    for entry in entries {
        let Entry::Run(run) = entry else { continue };
        run.retraction = remarks
            .retraction(run.id)
            .map(|(by, why)| (by, why.to_owned()));
        run.attestations = remarks.attestations(run.id).collect();
        run.replays = replays.remove(&run.id).unwrap_or_default();
        if let Some((original, fared)) = run.challenge.filter(|_| run.departure.is_none()) {
            challengers.entry(original).or_default().push(Challenger {
                id: run.id,
                fared,
                stands: run.is_sound(),
                is_of_earlier: false,
            });
        }
        runs.extend(Some(&mut **run).filter(|run| run.is_own()));
    }
    let (keys, corpora) = keys(&runs);
    let keys_of = |run: &Outline| &keys[&Arc::as_ptr(&run.subject)];
    count_attempts(&mut runs, keys_of, corpora);
    supersede(&mut runs, keys_of, corpora);
    if !challengers.is_empty() {
        attach(challengers, &mut runs);
    }
}

/// Gives each claim its challengers. The attempt that takes its place gets them too, so that claiming again hides none.
fn attach(mut own: HashMap<Id, Vec<Challenger>>, runs: &mut [&mut Outline]) {
    let mut inherited = HashMap::<Id, Vec<Challenger>>::new();
    for run in runs.iter_mut() {
        run.challengers = own.remove(&run.id).unwrap_or_default();
        let earlier = inherited.remove(&run.id).into_iter().flatten();
        run.challengers.extend(earlier);
        if let Some(later) = run.superseded_by.filter(|_| !run.challengers.is_empty()) {
            let earlier = run.challengers.iter().map(|it| Challenger {
                is_of_earlier: true,
                ..*it
            });
            inherited.entry(later).or_default().extend(earlier);
        }
    }
}

/// The count of [`Attempts`](crate::Attempts), for all runs in one pass.
fn count_attempts<'a>(
    runs: &mut [&mut Outline],
    keys: impl Fn(&Outline) -> &'a Keys,
    corpora: usize,
) {
    let union = |counts: &[[u64; 2]], run: &Outline, column: usize| {
        let [name, digest, both] = keys(run).corpus.map(|key| counts[key][column]);
        name + digest - both
    };
    let mut counts = vec![[0; 2]; corpora];
    for run in runs.iter_mut().filter(|run| run.engine().is_some()) {
        let held = run.refutation.is_none() && run.outcome == Outcome::Pass;
        for key in keys(run).corpus {
            counts[key] = [counts[key][0] + 1, counts[key][1] + u64::from(held)];
        }
        run.attempt = Some(Attempt {
            number: union(&counts, run, 0),
            of: 0,
            held: 0,
        });
    }
    for run in runs {
        let (of, held) = (union(&counts, run, 0), union(&counts, run, 1));
        run.attempt = run.attempt.map(|attempt| Attempt {
            of,
            held,
            ..attempt
        });
    }
}

/// The latest runs under one key, each as its place and id.
#[derive(Clone, Default)]
struct Latest {
    of_all: Option<(usize, Id)>,
    with_no_rival: Option<(usize, Id)>,
    against: HashMap<usize, (usize, Id)>,
}

/// A later run that counts takes the place of an earlier one, unless each has rivals and they share none.
fn supersede<'a>(runs: &mut [&mut Outline], keys: impl Fn(&Outline) -> &'a Keys, corpora: usize) {
    // Shards may be merged long after they ran, so such a line goes before the runs that began later.
    let mut runs: Vec<&mut Outline> = runs.iter_mut().map(|run| &mut **run).collect();
    for place in 0..runs.len() {
        let merged = &runs[place];
        let is_later = |run: &&&mut Outline| merged.sharded && run.started > merged.started;
        let later = runs[..place].iter().rev().take_while(is_later).count();
        runs[place - later..=place].rotate_right(1);
    }
    let (mut latest, mut later) = (vec![Latest::default(); corpora], Vec::new());
    for (place, run) in runs.iter_mut().enumerate().rev() {
        let Keys { corpus, rivals } = keys(run);
        for &key in &corpus[..2] {
            let latest = &mut latest[key];
            later.extend(if rivals.is_empty() {
                latest.of_all
            } else {
                latest.with_no_rival
            });
            later.extend(rivals.iter().filter_map(|rival| latest.against.get(rival)));
            if run.counts() {
                let this = (place, run.id);
                latest.of_all.get_or_insert(this);
                latest.with_no_rival = latest.with_no_rival.or(rivals.is_empty().then_some(this));
                for rival in rivals {
                    latest.against.entry(*rival).or_insert(this);
                }
            }
        }
        run.superseded_by = later
            .drain(..)
            .max_by_key(|(place, _)| *place)
            .map(|(_, id)| id);
    }
}

/// The latest word on each claim among `runs`, which are oldest first, by corpus and engine with baselines last.
///
/// That is each whole run on the holdout that no other supersedes. An engine and corpus with no such run
/// are shown by their last. Replays and the points of sweeps are left out.
pub fn current<'a>(runs: &[&'a Outline]) -> Vec<&'a Outline> {
    let subject = |run: &'a Outline| (run.subject.corpus.as_str(), run.engine());
    let own = || {
        runs.iter()
            .copied()
            .filter(|run| run.is_own() && run.sweep.is_none())
    };
    let stands = |run: &&Outline| run.counts_on_holdout() && run.superseded_by.is_none();
    let mut current: Vec<&Outline> = own().filter(stands).collect();
    let mut shown: HashSet<_> = current.iter().map(|run| subject(run)).collect();
    current.extend(
        own()
            .rev()
            .filter(|run| run.superseded_by.is_none() && shown.insert(subject(run))),
    );
    current.sort_by_key(|run| (run.engine().is_none(), subject(run)));
    current
}
