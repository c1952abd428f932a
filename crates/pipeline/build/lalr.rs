//! Builds LALR(1) tables. A conflict is an error, unless the grammar declares its token greedy.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::grammar::{Grammar, TERMINALS, Tokens};

/// Items, as a rule and a place in it, with their lookaheads.
type Items = BTreeMap<(usize, usize), Tokens>;

fn closure(grammar: &Grammar, kernel: &Items) -> Items {
    let mut items = kernel.clone();
    let mut wanted = vec![0; grammar.symbols()];
    let mut work: Vec<_> = kernel.keys().copied().collect();
    while let Some((rule, dot)) = work.pop() {
        let Some((&next, after)) = grammar.rules[rule].right[dot..].split_first() else {
            continue;
        };
        let (start, empty) = grammar.start(after);
        let ahead = start | if empty { items[&(rule, dot)] } else { 0 };
        if next < TERMINALS || ahead & !wanted[next] == 0 {
            continue;
        }
        wanted[next] |= ahead;
        for (index, rule) in grammar.rules.iter().enumerate() {
            if rule.left == next {
                items.insert((index, 0), wanted[next]);
                work.push((index, 0));
            }
        }
    }
    items
}

/// A row for each state and a column for each symbol: 0 is an error, `n` a move to state `n`,
/// `-n` a reduction by rule `n`, and `i16::MIN + n` one that only renames its symbol to `n`.
fn automaton(grammar: &Grammar) -> Result<Vec<Vec<i16>>> {
    let mut kernels = vec![Items::from([((0, 0), 0)])];
    let mut rows = BTreeMap::new();
    let mut stale = BTreeSet::from([0]);
    while let Some(state) = stale.pop_first() {
        let mut row = vec![0; grammar.symbols()];
        let mut set = |symbol: usize, action: i16| match std::mem::replace(&mut row[symbol], action)
        {
            0 => Ok(()),
            ..0 if action > 0 && grammar.greedy >> symbol & 1 == 1 => Ok(()),
            old => Err(format!(
                "actions {old} and {action} conflict on symbol {symbol}"
            )),
        };
        let mut moves: BTreeMap<usize, Items> = BTreeMap::new();
        for ((rule, dot), ahead) in closure(grammar, &kernels[state]) {
            if let Some(&next) = grammar.rules[rule].right.get(dot) {
                moves
                    .entry(next)
                    .or_default()
                    .insert((rule, dot + 1), ahead);
                continue;
            }
            for token in (0..TERMINALS).filter(|token| ahead >> token & 1 == 1) {
                set(token, reduction(grammar, rule)?)?;
            }
        }
        for (symbol, kernel) in moves {
            let (target, grew) = merge(&mut kernels, kernel);
            stale.extend(grew.then_some(target));
            set(symbol, i16::try_from(target)?)?;
        }
        rows.insert(state, row);
    }
    Ok(rows.into_values().collect())
}

fn reduction(grammar: &Grammar, index: usize) -> Result<i16> {
    let rule = &grammar.rules[index];
    let renames = rule.right.len() == 1 && rule.tag.is_none();
    Ok(if renames {
        i16::MIN + i16::try_from(rule.left)?
    } else {
        -i16::try_from(index)?
    })
}

/// Finds or adds the state with `kernel`'s items, and says whether it gained anything.
fn merge(kernels: &mut Vec<Items>, kernel: Items) -> (usize, bool) {
    let same = |known: &Items| known.len() == kernel.len() && known.keys().eq(kernel.keys());
    let Some(state) = kernels.iter().position(same) else {
        kernels.push(kernel);
        return (kernels.len() - 1, true);
    };
    let mut grew = false;
    for (known, ahead) in kernels[state].values_mut().zip(kernel.values()) {
        grew |= ahead & !*known != 0;
        *known |= ahead;
    }
    (state, grew)
}

/// For each token, those that may come straight after it somewhere.
fn followers(rows: &[Vec<i16>]) -> Vec<Tokens> {
    let allowed: Vec<Tokens> = (rows.iter())
        .map(|row| {
            (0..TERMINALS).fold(0, |set, token| set | Tokens::from(row[token] != 0) << token)
        })
        .collect();
    let after = |token: usize| {
        let targets = rows
            .iter()
            .map(|row| row[token])
            .filter(|&action| action > 0);
        targets.fold(0, |set, target| set | allowed[target as usize])
    };
    (0..TERMINALS).map(after).collect()
}

pub fn tables(grammar: &Grammar) -> Result<String> {
    let rows = automaton(grammar)?;
    let rules: Vec<String> = (grammar.rules.iter())
        .map(|rule| {
            let tag = (rule.tag.as_ref()).map_or("None".into(), |tag| format!("Some(Tag::{tag})"));
            format!(
                "Rule {{ left: {}, len: {}, tag: {tag} }}",
                rule.left,
                rule.right.len()
            )
        })
        .collect();
    Ok(format!(
        "static ACTIONS: [[i16; {}]; {}] = {rows:?};\n\
         static RULES: [Rule; {}] = [{}];\n\
         static FOLLOWERS: [u128; {TERMINALS}] = {:?};\n",
        grammar.symbols(),
        rows.len(),
        rules.len(),
        rules.join(", "),
        followers(&rows),
    ))
}
