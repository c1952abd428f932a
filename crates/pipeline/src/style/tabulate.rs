//! Makes `data/habits.txt` from sample programs.

use std::collections::{BTreeMap, BTreeSet};

use super::names::parts;
use crate::check::{Scopes, Sort};
use crate::syntax::{Kind, Source, Symbols, Tree};

/// One program adds at most this much to a count, so that a long or repetitive one does not rule.
const MOST: u32 = 6;

/// Counts runs of tokens, gaps, and the words in variables' names, over those `programs` that parse.
#[doc(hidden)]
pub fn tabulate_habits<'a>(programs: impl IntoIterator<Item = &'a str>) -> String {
    let mut totals: BTreeMap<String, Vec<u32>> = BTreeMap::new();
    for program in programs {
        for (key, counts) in habits_of(program).unwrap_or_default() {
            let total = totals.entry(key).or_insert_with(|| vec![0; counts.len()]);
            let scale = counts.iter().sum::<u32>().div_ceil(MOST);
            total
                .iter_mut()
                .zip(counts)
                .for_each(|(total, count)| *total += (count + scale / 2) / scale);
        }
    }
    let line = |(key, counts): (String, Vec<u32>)| {
        counts
            .iter()
            .fold(key, |line, count| format!("{line} {count}"))
            + "\n"
    };
    totals
        .into_iter()
        .filter(|(_, counts)| counts.iter().sum::<u32>() > 1)
        .map(line)
        .collect()
}

fn habits_of(program: &str) -> Option<BTreeMap<String, Vec<u32>>> {
    let mut symbols = Symbols::default();
    let source = Source::read(program, &mut symbols);
    let tree = Tree::parse(source.tokens.iter().map(|token| token.word).collect())?;
    let mut counts: BTreeMap<String, Vec<u32>> = BTreeMap::new();
    let mut count = |key, column: usize, columns| {
        counts.entry(key).or_insert_with(|| vec![0; columns])[column] += 1
    };
    let mut run = [Kind::End.text(); 4];
    for token in &source.tokens {
        run = [run[1], run[2], run[3], token.word.kind.text()];
        count(format!("run {}", run.join(" ")), 0, 1);
        count(format!("gap {}", run[2..].join(" ")), token.gap as usize, 5);
    }
    let scopes = Scopes::of(&tree, &symbols, &mut Vec::new());
    let words = scopes.binders.iter().flat_map(|binder| {
        parts(symbols.text(binder.word))
            .map(|part| (part, usize::from(binder.sort == Sort::Process)))
    });
    let prose = parts(program)
        .filter(|part| (3..16).contains(&part.len()))
        .map(|part| (part, 2));
    for (part, column) in words.chain(prose).collect::<BTreeSet<_>>() {
        count(format!("word {part}"), column, 3);
    }
    Some(counts)
}
