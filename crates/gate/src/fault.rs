//! How clips went wrong.

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

/// How many clips ended each way, for one tool. Each clip is counted once.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct ClipCounts {
    /// Well formed, stable, and past the task's own check.
    pub good: u64,
    /// No output: a crash, a timeout, a flood, a changed input.
    pub failed: u64,
    /// Output that is malformed or fails the task's own check.
    pub wrong: u64,
    /// Output that differed between rounds.
    pub unstable: u64,
    /// Not run or not checked, through no fault of the tool.
    pub unchecked: u64,
}

impl ClipCounts {
    /// The clips that went wrong through the tool's own fault.
    pub fn faulty(&self) -> u64 {
        self.failed
            .saturating_add(self.wrong)
            .saturating_add(self.unstable)
    }
}

/// The way in which a clip went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// The tool could not start, exited with an error or was killed by a signal.
    Crashed,
    /// The tool ran past its timeout.
    TimedOut,
    /// The tool wrote more than the limit.
    Flooded,
    /// The tool was killed for using more memory than its limit.
    OutOfMemory,
    /// The tool deleted or rewrote its input.
    ChangedInput,
    /// The tool gave no answer for the clip.
    NoOutput,
    /// The tool answered with an error.
    Refused,
    /// The tool broke the serve or batch protocol.
    Protocol,
    /// The output is not in the task's format.
    Malformed,
    /// The output fails the task's own check.
    Mismatch,
    /// The output differed between rounds.
    Unstable,
    /// Something other than the tool kept the clip from being checked.
    Unchecked,
}

impl Fault {
    /// Counts one clip with this fault.
    pub fn count(self, counts: &mut ClipCounts) {
        *match self {
            Self::Malformed | Self::Mismatch => &mut counts.wrong,
            Self::Unstable => &mut counts.unstable,
            Self::Unchecked => &mut counts.unchecked,
            _ => &mut counts.failed,
        } += 1;
    }
}

/// One clip that went wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ClipFault {
    /// The clip's id.
    pub clip: String,
    /// How.
    pub fault: Fault,
    /// The fault in the harness's own words, and the file of `.bench` that has the particulars.
    pub detail: String,
}

impl ClipFault {
    /// The start of a `detail`, which names the fault. Whatever a tool printed follows a colon or a line break.
    pub fn kind_in(detail: &str) -> &str {
        let first = detail.lines().next().unwrap_or_default();
        first.split(": ").next().unwrap_or_default()
    }
}
