//! The steps of an alignment, and their counts.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

/// One step of an alignment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// The next token is the same on both sides.
    Hit,
    /// The next reference token became the next hypothesis token.
    Substitute,
    /// The next reference token is missing from the hypothesis.
    Delete,
    /// The next hypothesis token is not in the reference.
    Insert,
}

/// How many tokens an alignment keeps, replaces, drops and adds. Counts pool by addition.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Counts {
    /// Tokens that are the same on both sides.
    pub hits: u64,
    /// Reference tokens that became another token.
    pub substitutions: u64,
    /// Reference tokens that the hypothesis lacks.
    pub deletions: u64,
    /// Hypothesis tokens that the reference lacks.
    pub insertions: u64,
}

impl Counts {
    /// The edit distance.
    pub fn errors(&self) -> u64 {
        self.substitutions
            .saturating_add(self.deletions)
            .saturating_add(self.insertions)
    }

    /// The number of tokens in the reference.
    pub fn reference_len(&self) -> u64 {
        self.hits
            .saturating_add(self.substitutions)
            .saturating_add(self.deletions)
    }

    /// Errors for each reference token. With no reference it is the number of errors, as in jiwer.
    pub fn rate(&self) -> f64 {
        self.errors() as f64 / self.reference_len().max(1) as f64
    }

    pub(super) fn record(&mut self, edit: Edit, times: usize) {
        *match edit {
            Edit::Hit => &mut self.hits,
            Edit::Substitute => &mut self.substitutions,
            Edit::Delete => &mut self.deletions,
            Edit::Insert => &mut self.insertions,
        } += times as u64;
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.hits = self.hits.saturating_add(other.hits);
        self.substitutions = self.substitutions.saturating_add(other.substitutions);
        self.deletions = self.deletions.saturating_add(other.deletions);
        self.insertions = self.insertions.saturating_add(other.insertions);
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
