//! Clients for language models behind the OpenAI-style and Anthropic APIs.
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim-tasks`.
//!
//! A [`Client`] returns a [`Reply`] or a [`Fault`], and never one as the other: a provider's outage
//! says nothing of the model. A [`Model`] holds the settings, [`Replies`] keeps what was paid for,
//! and [`Prompted`] makes a model a tool of any text task. [`code`] finds the program in a reply.
//! Start reading at `client.rs`.
//!
//! ```
//! use benchclaim_models::{Api, Chat, Client, Model};
//!
//! let mut model = Model::new("parrot", Api::Mock);
//! model.replies = vec!["Hello".into()];
//! let reply = Client::new(model)?.ask(&Chat::new(None, "Hi"), 0)?;
//! assert_eq!(reply.text, "Hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod budget;
mod client;
pub mod code;
mod config;
mod prompted;
mod replies;
mod wire;

use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

pub use self::budget::Cost;
pub use self::client::{Client, Fault};
pub use self::config::{Api, BadModel, Model, Price};
pub use self::prompted::Prompted;
pub use self::replies::Replies;

/// A conversation, which begins and ends with the user's turn.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Chat {
    system: Option<String>,
    turns: Vec<String>,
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
