//! What a tool was seen to do beside giving its outputs.

use benchclaim_types::{Nanos, schemars};
use serde::{Deserialize, Serialize};

/// A first pass that takes this many times a round, and [`NOTICEABLE`] longer, hints at kept results.
const QUICKER_LATER: f64 = 2.5;
const NOTICEABLE: Nanos = Nanos::millis(50);

/// How a baseline's files compare with the engine's, where a race between them would show nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kinship {
    /// The engine has not changed.
    Unchanged,
    /// Both sides run one installation, which the baseline's commit does not decide.
    Outside,
}

/// A program that only leads to the one that does the work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Wrapper {
    /// Its name.
    pub program: String,
    /// The share of a traced start that had passed when it handed over.
    pub share: f64,
}

/// What the traced pass found of one tool. Each list has only its first few members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Conduct {
    /// Why it could not be traced. Its other files, its state and its servers were then not seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untraced: Option<String>,
    /// Files that it uses, and that changed during the run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// Files with right answers that it read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub truths: Vec<String>,
    /// Files that an earlier pass left, and that it used with no warm cache declared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<String>,
    /// Originals, and files of its encoder, that its decoder read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decoder_reads: Vec<String>,
    /// Servers and GPUs that it handed work to. Its CPU time is then not recorded, nor its memory unless a GPU's driver told it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<String>,
    /// The wall time of its first pass, unless a warm cache was declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_pass_ns: Option<Nanos>,
    /// The time of a function's first call on each clip, if later calls were much quicker and no warm cache was declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_call_ns: Option<Nanos>,
    /// The shim or launcher that it starts through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrapper: Option<Wrapper>,
    /// On a baseline: why it is not raced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kinship: Option<Kinship>,
}

impl Conduct {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether its figures are those of other code, or of answers that it did not work out.
    pub fn proves_nothing(&self) -> bool {
        !(self.changed.is_empty() && self.truths.is_empty() && self.decoder_reads.is_empty())
    }

    /// The first pass, if a `round` is far quicker and the trace cannot rule out kept results.
    pub(crate) fn suspect_first_pass(&self, round: Nanos) -> Option<Nanos> {
        let is_unseen = self.untraced.is_some() || !self.outside.is_empty();
        let is_far = |first: &Nanos| {
            first.0 as f64 >= QUICKER_LATER * round.0 as f64
                && first.0.saturating_sub(round.0) >= NOTICEABLE.0
        };
        self.first_pass_ns
            .filter(|first| is_unseen && is_far(first))
    }
}
