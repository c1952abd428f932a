//! chrF: n-grams of up to six characters, less white space, with recall weighing twice as much as precision.

use std::array::from_fn;
use std::slice;

use serde::{Deserialize, Serialize};

use super::grams::Grams;
use super::tokens::is_space;

const ORDER: usize = 6;
const BETA_SQUARED: f64 = 4.0;

/// For each order, the n-grams of the translation, of the reference, and of both.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Chrf([[u64; 3]; ORDER]);

impl Chrf {
    /// The counts against the first of the references that score best.
    pub(super) fn of(said: &str, references: &[&str]) -> Self {
        let grams = |text: &str| {
            let letters = text.chars().rev().filter(|&c| !is_space(c));
            Grams::<ORDER>::of(letters.map(|c| u32::from(c) + 1))
        };
        let own = grams(said);
        let against = |reference: &&str| {
            let other = grams(reference);
            // As in sacrebleu, an order that the reference is too short for costs nothing.
            Self(from_fn(|at| match other.count(at + 1) {
                0 => [0; 3],
                wanted => [
                    own.count(at + 1),
                    wanted,
                    own.shared(slice::from_ref(&other), at + 1),
                ],
            }))
        };
        let better = |best: Self, next: Self| {
            if next.score() > best.score() {
                next
            } else {
                best
            }
        };
        references
            .iter()
            .map(against)
            .reduce(better)
            .unwrap_or_default()
    }

    pub(super) fn add(&mut self, other: &Self) {
        for (sum, &count) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
        {
            *sum = sum.saturating_add(count);
        }
    }

    /// The score, from 0 to 100. The steps are sacrebleu's, so that references tie just where they do there.
    pub(super) fn score(&self) -> f64 {
        let (mut precision, mut recall, mut orders) = (0.0, 0.0, 0.0);
        for &[given, wanted, matched] in self.0.iter().filter(|it| it[0] > 0 && it[1] > 0) {
            precision += matched as f64 / given as f64;
            recall += matched as f64 / wanted as f64;
            orders += 1.0;
        }
        if precision == 0.0 {
            return 0.0;
        }
        let (precision, recall) = (precision / orders, recall / orders);
        100.0 * ((1.0 + BETA_SQUARED) * precision * recall / (BETA_SQUARED * precision + recall))
    }
}
