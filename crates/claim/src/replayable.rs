//! Whether a stranger could replay a claim, and what a replay must provide for each tool.

use benchclaim_types::{Digest, schemars};
use serde::{Deserialize, Serialize};

/// How many reasons a line gives.
const MOST_REASONS: usize = 20;

/// Whether somebody with only the commit and the programs that a line names could run it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Replayable {
    /// Whether they could.
    pub is: bool,
    /// Each thing that they would lack, with what the author can do about it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub why: Vec<String>,
}

impl Replayable {
    /// A claim is replayable unless there are `reasons` against that.
    pub fn unless(reasons: impl IntoIterator<Item = String>) -> Self {
        let mut why: Vec<String> = Vec::new();
        for reason in reasons {
            if !why.contains(&reason) {
                why.push(reason);
            }
        }
        if why.len() > MOST_REASONS {
            let more = why.split_off(MOST_REASONS - 1).len();
            why.push(format!("there are {more} more reasons"));
        }
        Self {
            is: why.is_empty(),
            why,
        }
    }
}

/// Where a declared file or folder can be fetched. The hash beside it decides whether what comes is kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileSource {
    /// A download of the file itself.
    Url {
        /// An HTTP or HTTPS address.
        url: String,
    },
    /// A part of an archive.
    Archive {
        /// An HTTP or HTTPS address.
        url: String,
        /// The archive's own hash.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sha256: Option<Digest>,
        /// The file or folder in the archive. It is empty for the whole archive.
        member: String,
    },
    /// A part of a commit.
    Git {
        /// The repository.
        url: String,
        /// The full id of the commit.
        commit: String,
        /// The file or folder in the commit. It is empty for the whole commit.
        member: String,
    },
}
