//! One tool's answer to one clip, and what can be wrong with it.

use std::path::PathBuf;

use benchclaim_corpus::{Clip, Corpus, CorpusError};
use benchclaim_gate::Fault;
use benchclaim_types::{Bytes, Digest, text};
use serde::{Deserialize, Serialize};

use crate::TaskError;

/// A file made for a tool.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name, with no folder.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// A scorer holds many times the size of a text in tokens, boxes or turns.
const MAX_TEXT: Bytes = Bytes::mib(64);

/// What a tool wrote, kept in a file.
#[derive(Clone, Debug)]
pub struct Output {
    /// Where it is kept.
    pub path: PathBuf,
    /// Its digest.
    pub sha256: Digest,
    /// Its length.
    pub size: Bytes,
}

impl Output {
    /// Reads it.
    pub fn bytes(&self) -> Result<Vec<u8>, TaskError> {
        std::fs::read(&self.path).map_err(TaskError::reading(&self.path))
    }

    /// The outputs at each setting of a ladder, of which this is the list. They are kept beside it, by hash.
    pub fn rungs(&self) -> Result<Vec<Self>, TaskError> {
        #[derive(Deserialize)]
        struct Rung {
            sha256: Digest,
            size: Bytes,
        }
        let rungs: Vec<Rung> = serde_json::from_slice(&self.bytes()?).map_err(|_| {
            TaskError::input(
                "an output",
                "it is not that of a ladder; give the tool a `ladder`",
            )
        })?;
        let beside = |Rung { sha256, size }| Self {
            path: self.path.with_file_name(sha256.to_string()),
            sha256,
            size,
        };
        Ok(rungs.into_iter().map(beside).collect())
    }

    /// Reads it as text, less any byte-order mark. Anything but UTF-8 is the tool's flaw, and so
    /// is more text than a scorer takes.
    pub fn text(&self) -> Result<String, ScoreError> {
        if self.size > MAX_TEXT {
            let detail =
                format!("it gave more than the {MAX_TEXT} of text that is scored for one clip");
            return Err(Flaw::new(Fault::Flooded, detail).into());
        }
        match String::from_utf8(self.bytes()?) {
            Ok(text) => Ok(text
                .strip_prefix('\u{feff}')
                .map(Into::into)
                .unwrap_or(text)),
            Err(error) => {
                let line = text::line_at(error.as_bytes(), error.utf8_error().valid_up_to());
                Err(Flaw::malformed(format!("line {line} of the output is not valid UTF-8")).into())
            }
        }
    }
}

/// One tool's answer to one clip.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The corpus.
    pub corpus: &'a Corpus,
    /// The clip.
    pub clip: &'a Clip,
    /// The size of the input that the tool got.
    pub input_size: Bytes,
    /// What the tool wrote.
    pub output: &'a Output,
    /// What the follow-up tool made of that.
    pub derived: Option<&'a Output>,
    /// The reference's output, if the task takes its truth from one.
    pub peer: Option<&'a Output>,
}

/// What is wrong with one output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Flaw {
    /// Its kind.
    pub fault: Fault,
    /// Particulars, which the terminal shows. They stay on the author's machine.
    pub detail: String,
}

impl Flaw {
    fn new(fault: Fault, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { fault, detail }
    }
    /// The output is not in the task's format.
    pub fn malformed(detail: impl Into<String>) -> Self {
        Self::new(Fault::Malformed, detail)
    }

    /// The output fails the task's own check.
    pub fn mismatch(detail: impl Into<String>) -> Self {
        Self::new(Fault::Mismatch, detail)
    }

    /// The output could not be checked, through no fault of the tool.
    pub fn unchecked(detail: impl Into<String>) -> Self {
        Self::new(Fault::Unchecked, detail)
    }
}

/// An output that could be counted.
#[derive(Clone, Debug)]
pub struct Scored<T> {
    /// Its counts.
    pub tally: T,
    /// Set if it fails correctness all the same.
    pub flaw: Option<Flaw>,
}

impl<T> From<T> for Scored<T> {
    fn from(tally: T) -> Self {
        Self { tally, flaw: None }
    }
}

/// Why an output could not be counted.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub enum ScoreError {
    /// The clip fails, and the run goes on.
    Flaw(#[from] Flaw),
    /// The corpus or the machine is at fault, and the run stops.
    Fatal(#[from] TaskError),
}

impl From<CorpusError> for ScoreError {
    fn from(error: CorpusError) -> Self {
        Self::Fatal(error.into())
    }
}
