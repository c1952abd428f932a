//! Turns the counts in `data/habits.txt` into a hash table and a sorted word list.

use crate::grammar::TERMINALS;
use crate::{Result, key, terminal};

/// Slots of key, count and, for a context, the number of different tokens seen after it.
struct Table(Vec<(u32, u16, u16)>, usize);

impl Table {
    /// Adds to a key's counts, and says whether the key is new.
    fn add(&mut self, key: u32, count: u16, kinds: u16) -> Result<bool> {
        let slot = key::slot(&self.0, key);
        let (old, total, seen) = self.0[slot];
        let total = total
            .checked_add(count)
            .ok_or("a count in habits.txt is too large")?;
        self.0[slot] = (key, total, seen + kinds);
        self.1 += usize::from(old == 0);
        if self.1 > key::SLOTS * 7 / 8 {
            return Err("habits.txt has outgrown its table".into());
        }
        Ok(old == 0)
    }

    /// Counts a run of tokens. As in Kneser-Ney smoothing, its shorter endings count only the
    /// different tokens that come before them.
    fn add_run(&mut self, run: &[usize], mut count: u16) -> Result<()> {
        let key_of = |run: &[usize]| run.iter().rev().fold(key::EMPTY, |k, &t| key::extend(k, t));
        for start in 0..run.len() {
            let new = self.add(key_of(&run[start..]), count, 0)?;
            self.add(
                key::context(key_of(&run[start..run.len() - 1])),
                count,
                new.into(),
            )?;
            if !new {
                break;
            }
            count = 1;
        }
        Ok(())
    }
}

pub fn tables(text: &str) -> Result<String> {
    let mut table = Table(vec![(0, 0, 0); key::SLOTS], 0);
    let mut sides = vec![[[0u32; 5]; 2]; TERMINALS];
    let mut words = Vec::new();
    let mut triples = vec![0u64; key::TRIPLES.div_ceil(64)];
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["run", a, b, c, d, count] => {
                let run = [terminal(a)?, terminal(b)?, terminal(c)?, terminal(d)?];
                table.add_run(&run, count.parse()?)?;
            }
            ["gap", left, right, ref counts @ ..] => {
                let (left, right) = (terminal(left)?, terminal(right)?);
                for (gap, count) in counts.iter().enumerate().filter(|(_, n)| **n != "0") {
                    let count: u16 = count.parse()?;
                    table.add(key::gap(left, right, gap), count, 0)?;
                    sides[left][0][gap] += u32::from(count);
                    sides[right][1][gap] += u32::from(count);
                }
            }
            ["word", word, names, processes, _] => {
                key::triples(word).for_each(|triple| triples[triple / 64] |= 1 << (triple % 64));
                words.push((word, names.parse::<u16>()?, processes.parse::<u16>()?));
            }
            _ => return Err(format!("habits.txt: cannot read `{line}`").into()),
        }
    }
    words.sort_unstable();
    Ok(format!(
        "static TABLE: [(u32, u16, u16); key::SLOTS] = {:?};\n\
         static SIDES: [[[u32; 5]; 2]; {TERMINALS}] = {sides:?};\n\
         static TRIPLES: [u64; key::TRIPLES.div_ceil(64)] = {triples:?};\n\
         static WORDS: [(&str, u16, u16); {}] = {words:?};\n",
        table.0,
        words.len(),
    ))
}
