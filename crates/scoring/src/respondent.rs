//! Tools that are not programs: models behind an API, which are asked from within the harness.

use std::any::Any;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_corpus::Clip;
use benchclaim_gate::Fault;
use benchclaim_types::Nanos;
use benchclaim_types::text::Encoding;
use serde::{Deserialize, Serialize};

use crate::{Options, ScoreError};

/// What is needed to start a [`Respondent`].
pub struct ModelRequest<'a> {
    /// The tool's settings in the plan.
    pub settings: &'a Options,
    /// The folder of `bench.toml`.
    pub project: &'a Path,
    /// Where its answers come from.
    pub answers: Answers<'a>,
    /// The same for all tools of a run.
    pub clients: &'a Clients,
}

/// The clients of one run. Tools that ask the same model share its limits and its spending cap.
#[derive(Default)]
pub struct Clients {
    /// Those that were opened, each of a type that its opener knows.
    pub open: RefCell<Vec<Arc<dyn Any + Send + Sync>>>,
}

/// Where a model tool's answers come from.
#[derive(Clone, Copy)]
pub enum Answers<'a> {
    /// The tool is asked. Until the run is finished, what it has answered is kept in this file,
    /// and the next run goes on from there.
    Asked(&'a Path),
    /// Nothing is asked: these answers of an earlier run are checked again.
    Kept(&'a [Answer]),
}

/// One output of a model tool, as the evidence keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// The tool.
    pub tool: String,
    /// The clip's id.
    pub clip: String,
    /// The round, counted from 0.
    pub round: u32,
    /// How long the tool took.
    pub time_ns: Nanos,
    /// What it gave.
    pub output: String,
    /// The tokens that it took, where the output does not hold them itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
}

/// One clip in one round.
pub struct Question<'a> {
    /// The clip.
    pub clip: &'a Clip,
    /// The tool's copy of its input.
    pub input: &'a Path,
    /// The encoding of the corpus's texts.
    pub encoding: Encoding,
    /// The round, counted from 0.
    pub round: u32,
}

/// A tool whose every answer is paid for.
pub trait Respondent: Sync {
    /// Its output, and the time that this took.
    fn answer(&self, question: &Question<'_>) -> Result<(String, Nanos), ScoreError>;

    /// The tokens that an answer which it has given took, unless the task counts them itself.
    fn tokens(&self, _clip: &str, _round: u32) -> Option<u64> {
        None
    }

    /// How many questions it may be given at once.
    fn width(&self) -> usize {
        1
    }

    /// What it is made of.
    fn parts(&self) -> Parts {
        Parts::default()
    }

    /// Says that the run is whole and gets no line, so that nothing is left to resume.
    fn finish(&self) {}
}

/// What a model tool is made of.
#[derive(Default)]
pub struct Parts {
    /// Its version.
    pub version: Option<String>,
    /// The programs that it starts, each with the name that it is declared by.
    pub programs: Vec<(String, PathBuf)>,
    /// How many replies an unfinished run has left for this one.
    pub resumed: usize,
}

/// The words to a model whose server the harness starts itself, and the reading of its streamed replies.
pub trait Streamer {
    /// How many requests are under way at once.
    fn concurrency(&self) -> u32;

    /// The path, the headers and the body that ask about `input`.
    fn request(&self, input: &str) -> (&'static str, Vec<(&'static str, String)>, String);

    /// The reply in a whole `stream`. The error is the fault, our words for it, and the server's.
    fn read(&self, stream: &[u8]) -> Result<Streamed, (Fault, &'static str, String)>;
}

/// A reply that was streamed.
#[derive(Debug, PartialEq)]
pub struct Streamed {
    /// What the task scores.
    pub output: String,
    /// How many tokens the model made, its reasoning included.
    pub tokens: u64,
    /// How many bytes of the stream it takes to have the first token.
    pub first_token_end: usize,
}
