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
mod chat;
mod client;
pub mod code;
mod config;
mod prompted;
mod replies;
mod streaming;
mod wire;

pub use self::chat::{Chat, Cost, Reply, Stop, Tokens};
pub use self::client::{Client, Fault};
pub use self::config::{Api, BadModel, Model, Price};
pub use self::prompted::Prompted;
pub use self::replies::Replies;
pub use self::streaming::Streaming;
#[cfg(fuzzing)]
pub use self::streaming::check_stream;
