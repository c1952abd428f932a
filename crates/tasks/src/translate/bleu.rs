//! BLEU: n-grams of up to four words, with the smoothing of NIST's script.

use std::array::from_fn;

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};

use super::grams::Grams;
use super::tokens::{Tokenizer, is_space};

const ORDER: usize = 4;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Bleu {
    /// For each order, the n-grams of the translation.
    pub(super) given: [u64; ORDER],
    /// Those of them that a reference has.
    pub(super) matched: [u64; ORDER],
    /// The words in the reference whose length is nearest.
    pub(super) wanted: u64,
}

impl Bleu {
    pub(super) fn of(tokenizer: Tokenizer, said: &str, references: &[&str]) -> Self {
        let texts = std::iter::once(&said).chain(references);
        let texts = Vec::from_iter(texts.map(|text| tokenizer.spaced(text)));
        let mut numbers = HashMap::with_capacity(texts[0].len().min(4096) / 3);
        let grams = Vec::from_iter(texts.iter().map(|text| {
            let words = text.rsplit(is_space).filter(|word| !word.is_empty());
            Grams::<ORDER>::of(words.map(|word| {
                let next = numbers.len() as u32 + 1;
                *numbers.entry(word).or_insert(next)
            }))
        }));
        let (own, others) = (&grams[0], &grams[1..]);
        let lengths = others.iter().map(|it| it.count(1));
        let nearest = lengths.min_by_key(|&length| (length.abs_diff(own.count(1)), length));
        Self {
            given: from_fn(|at| own.count(at + 1)),
            matched: from_fn(|at| own.shared(others, at + 1)),
            wanted: nearest.unwrap_or(0),
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.given = from_fn(|at| self.given[at].saturating_add(other.given[at]));
        self.matched = from_fn(|at| self.matched[at].saturating_add(other.matched[at]));
        self.wanted = self.wanted.saturating_add(other.wanted);
    }

    pub(super) fn brevity_penalty(&self) -> f64 {
        match self.given[0] < self.wanted {
            true => (1.0 - self.wanted as f64 / self.given[0] as f64).exp(),
            false => 1.0,
        }
    }

    /// The score, from 0 to 100.
    pub(super) fn score(&self) -> f64 {
        if self.matched == [0; ORDER] || self.given.contains(&0) {
            return 0.0;
        }
        let (mut stand_in, mut logs) = (1.0, 0.0);
        for (&matched, &given) in self.matched.iter().zip(&self.given) {
            // The first order with no match counts as half of one, the next as a quarter, and so on.
            if matched == 0 {
                stand_in /= 2.0;
            }
            logs += ((matched as f64).max(stand_in) / given as f64).ln();
        }
        100.0 * self.brevity_penalty() * (logs / ORDER as f64).exp()
    }
}
