//! A recipe: a few lines that stand for a whole corpus, and pin it by one digest.

use std::path::PathBuf;

use benchclaim_types::Digest;
use serde::{Deserialize, Serialize};

use crate::ErrorKind;
use crate::lang::Dialect;

/// How to make a corpus of broken programs.
///
/// ```
/// let recipe: benchclaim_rholang::Recipe = toml::from_str("seed = 1\nclips = 2")?;
/// let samples = recipe.samples(".".as_ref())?;
/// assert!(samples.len() == 2 && samples[0].broken != samples[0].original);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub(super) seed: u64,
    /// A manifest has this in the name of the generator, and not among its settings.
    #[serde(default = "first_dialect", skip_serializing)]
    pub(super) dialect: Dialect,
    /// In all, or with `from` for each program.
    pub(super) clips: usize,
    /// More clips, with no error.
    #[serde(default)]
    pub(super) valid: usize,
    #[serde(default)]
    pub(super) suite: Suite,
    /// In place of the standard mix of lengths.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lines: Option<[usize; 2]>,
    #[serde(default)]
    pub(super) keep: Keep,
    /// A manifest of valid programs, to be broken in place of generated ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) from: Option<PathBuf>,
    #[serde(skip_serializing)]
    pub(super) sha256: Option<Digest>,
}

/// A recipe that names no dialect makes the clips that it always did.
fn first_dialect() -> Dialect {
    Dialect::Rchain
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Suite {
    #[default]
    Standard,
    Adversarial,
}

/// Which of the clips to keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keep {
    #[serde(skip_serializing_if = "Option::is_none")]
    kinds: Option<Vec<ErrorKind>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_errors: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_lines: Option<usize>,
}

impl Keep {
    pub(super) fn allows(&self, kinds: &[ErrorKind], lines: usize) -> bool {
        self.kinds
            .as_ref()
            .is_none_or(|kept| kinds.iter().all(|kind| kept.contains(kind)))
            && self.max_errors.is_none_or(|most| kinds.len() <= most)
            && self.max_lines.is_none_or(|most| lines <= most)
    }
}

/// A program, and a copy of it with errors.
#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    /// Unique among the recipe's samples.
    pub id: String,
    /// Shared by the variants of one program.
    pub group: String,
    /// The kind of its errors, or what makes it hard.
    pub class: &'static str,
    /// The valid program.
    pub original: String,
    /// What a tool is given.
    pub broken: String,
    /// One entry for each error.
    pub kinds: Vec<ErrorKind>,
}
