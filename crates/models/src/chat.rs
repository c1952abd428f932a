//! A conversation with a model, and its reply.

use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

/// A conversation, which begins and ends with the user's turn.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Chat {
    pub(super) system: Option<String>,
    pub(super) turns: Vec<String>,
}

impl Chat {
    /// A conversation of one question.
    pub fn new(system: Option<String>, question: impl Into<String>) -> Self {
        Self {
            system,
            turns: vec![question.into()],
        }
    }

    /// Adds the model's answer and the user's next question.
    pub fn follow_up(&mut self, answer: &str, question: String) {
        // Both APIs refuse an empty turn.
        let answer = if answer.trim().is_empty() {
            "(no answer)"
        } else {
            answer
        };
        self.turns.extend([answer.to_owned(), question]);
    }
}

/// What a model answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The text, less any reasoning that the API returns apart from it.
    pub text: String,
    /// Why it ends where it does.
    pub stop: Stop,
    /// The provider's own count, if it gave one.
    pub tokens: Option<Tokens>,
    /// The count at the declared prices.
    pub cost: Option<Cost>,
    /// The time of the request that succeeded, without earlier tries and waits.
    pub duration: Nanos,
    /// The model that the provider says answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub served_by: Option<String>,
}

impl Reply {
    /// A reply that no model gave.
    pub fn mock(text: String) -> Self {
        Self {
            text,
            stop: Stop::Finished,
            tokens: None,
            cost: None,
            duration: Nanos(0),
            served_by: None,
        }
    }
}

/// Why a reply ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The model had finished.
    Finished,
    /// The token limit or the context window was reached.
    CutOff,
    /// The model or the provider's filter declined.
    Refused,
}

/// Token counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// In the prompt, cached or not.
    pub input: u64,
    /// In the reply, reasoning included.
    pub output: u64,
}

impl Tokens {
    /// Input and output together.
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl std::ops::Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
        }
    }
}

/// Money, in billionths of the currency that prices are given in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cost(pub u64);

impl Cost {
    const PER_UNIT: f64 = 1e9;

    /// In whole units of the currency.
    pub fn as_f64(self) -> f64 {
        self.0 as f64 / Self::PER_UNIT
    }

    pub(super) fn of(amount: f64) -> Self {
        Self((amount * Self::PER_UNIT).round() as u64)
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}
