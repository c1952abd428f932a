//! Grouping near-duplicate programs, without comparing each with every other.

use std::collections::HashMap;

use crate::lang;

/// Each program's runs of three tokens as sorted numbers, in which the rarer run has the lower.
fn runs_of(programs: &[String]) -> Vec<Vec<u32>> {
    let (mut numbers, mut uses) = (HashMap::new(), Vec::<u32>::new());
    let mut all = Vec::new();
    for program in programs {
        let words = lang::words(program);
        // Programs too short to have a run are all alike.
        let runs = words.windows(3).map(|run| Some([run[0], run[1], run[2]]));
        let number = |run| {
            let next = numbers.len() as u32;
            *numbers.entry(run).or_insert(next)
        };
        let mut runs: Vec<u32> = runs
            .chain((words.len() < 3).then_some(None))
            .map(number)
            .collect();
        runs.sort_unstable();
        runs.dedup();
        uses.resize(numbers.len(), 0);
        runs.iter().for_each(|&run| uses[run as usize] += 1);
        all.push(runs);
    }
    let mut by_use: Vec<usize> = (0..uses.len()).collect();
    by_use.sort_by_key(|&run| uses[run]);
    let mut ranks = vec![0; uses.len()];
    (0..).zip(by_use).for_each(|(rank, run)| ranks[run] = rank);
    for runs in &mut all {
        runs.iter_mut().for_each(|run| *run = ranks[*run as usize]);
        runs.sort_unstable();
    }
    all
}

/// Whether half of all their runs are in both.
fn are_kin(a: &[u32], b: &[u32]) -> bool {
    let needed = (a.len() + b.len()).div_ceil(3);
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while shared < needed && shared + (a.len() - i).min(b.len() - j) >= needed {
        shared += usize::from(a[i] == b[j]);
        (i, j) = (i + usize::from(a[i] <= b[j]), j + usize::from(b[j] <= a[i]));
    }
    shared == needed
}

fn head_of(heads: &mut [usize], mut program: usize) -> usize {
    while heads[program] != program {
        heads[program] = heads[heads[program]];
        program = heads[program];
    }
    program
}

/// For each program, the first of its family. Two are kin if they share half of their runs of
/// three tokens.
///
/// Kin have a run in common among the rarer half of each one's, so only those are looked up
/// (prefix filtering; Chaudhuri, Ganti and Kaushik 2006).
pub(super) fn families(programs: &[String]) -> Vec<usize> {
    let runs = runs_of(programs);
    let mut heads: Vec<usize> = (0..runs.len()).collect();
    let mut last_met = heads.clone();
    let mut holders = HashMap::<u32, Vec<usize>>::new();
    for (later, own) in runs.iter().enumerate() {
        for &run in &own[..=own.len() / 2] {
            let holders = holders.entry(run).or_default();
            for &earlier in holders.iter() {
                if std::mem::replace(&mut last_met[earlier], later) == later {
                    continue;
                }
                let (a, b) = (head_of(&mut heads, earlier), head_of(&mut heads, later));
                if a != b && are_kin(own, &runs[earlier]) {
                    heads[a.max(b)] = a.min(b);
                }
            }
            holders.push(later);
        }
    }
    (0..runs.len())
        .map(|program| head_of(&mut heads, program))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use benchclaim_types::Rng;

    use super::*;

    fn by_every_pair(programs: &[String]) -> Vec<usize> {
        let runs = |program: &String| -> BTreeSet<String> {
            lang::words(program)
                .windows(3)
                .map(|run| run.join(" "))
                .collect()
        };
        let runs: Vec<_> = programs.iter().map(runs).collect();
        let mut heads: Vec<usize> = (0..runs.len()).collect();
        for (i, j) in (0..runs.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            if 2 * runs[i].intersection(&runs[j]).count() >= runs[i].union(&runs[j]).count() {
                let (kept, merged) = (heads[i].min(heads[j]), heads[i].max(heads[j]));
                let merged = heads.iter_mut().filter(|head| **head == merged);
                merged.for_each(|head| *head = kept);
            }
        }
        heads
    }

    #[test]
    fn the_families_are_those_that_comparing_every_pair_gives() {
        let (mut rng, mut joined) = (Rng::new(1), 0);
        for _ in 0..100 {
            let mut program = |_| {
                let words = (0..rng.below(16)).map(|_| ["a ", "b ", "c "][rng.below(3)]);
                words.collect()
            };
            let programs: Vec<String> = (0..30).map(&mut program).collect();
            let heads = families(&programs);
            assert_eq!(heads, by_every_pair(&programs), "{programs:?}");
            joined += (0..).zip(heads).filter(|(own, head)| own != head).count();
        }
        assert!((500..2500).contains(&joined), "{joined}");
    }
}
