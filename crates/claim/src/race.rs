//! What a race found beside its record. It quotes the tools' outputs, so it is for a terminal and is never stored.

use std::collections::BTreeMap;

use benchclaim_gate::Fault;
use benchclaim_types::{Bytes, Nanos};

use crate::Record;

/// A race that has ended.
pub struct Raced {
    /// The run and its verdict, with all that a line would withhold.
    pub record: Record,
    /// The same, as a claim's line would have it.
    pub publishable: Record,
    /// The cases, in the user's order. A race with no parameter has one.
    pub cases: Vec<Case>,
    /// The folder in a copy of which the commands ran, if there was one.
    pub folder: Option<String>,
}

/// What all commands did with one value of each parameter.
pub struct Case {
    /// The id of its clip.
    pub id: String,
    /// The value of each parameter.
    pub parameters: BTreeMap<String, String>,
    /// A lane for each command.
    pub lanes: Vec<Lane>,
}

/// What one command did with one case.
pub struct Lane {
    /// Its timed runs.
    pub runs: Vec<Run>,
    /// What went wrong, if anything did.
    pub trouble: Option<Trouble>,
}

/// One process of a command, from its start to its end.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// The time from end to end.
    pub wall: Nanos,
    /// The user and system time of its whole tree.
    pub cpu: Option<Nanos>,
    /// The system time alone.
    pub system: Option<Nanos>,
    /// The largest resident set of any of its processes.
    pub max_rss: Option<Bytes>,
    /// The status with which it exited, if it did.
    pub status: Option<i32>,
}

/// How one command failed one case.
pub struct Trouble {
    /// The kind of fault.
    pub fault: Fault,
    /// What happened, in a few words.
    pub what: String,
    /// The end of what the failing process printed on standard error.
    pub said: String,
    /// The status with which the command itself exited, if that was the fault.
    pub status: Option<i32>,
    /// A variable of the user's that the command or `said` names, and that the command did not get.
    pub variable: Option<String>,
    /// Where its output departs from another, if that was the fault.
    pub contrast: Option<Contrast>,
}

/// The first difference between two outputs.
pub struct Contrast {
    /// Where it is, unless it cannot be shown.
    pub place: Option<String>,
    /// Whose each output is, and what it has at that place.
    pub sides: [(String, String); 2],
    /// A mode of comparison by which the two are equal.
    pub remedy: Option<&'static str>,
}

impl Raced {
    /// Whether every command ran every case, and their outputs agree.
    pub fn went_well(&self) -> bool {
        let mut lanes = self.cases.iter().flat_map(|case| &case.lanes);
        lanes.all(|lane| lane.trouble.is_none())
    }

    /// Whether it went well, and its figures are those of the commands as they are.
    pub fn is_sound(&self) -> bool {
        let mut tools = self.record.evidence.tools.iter();
        self.went_well() && !tools.any(|tool| tool.conduct.proves_nothing())
    }
}
