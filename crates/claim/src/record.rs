//! The body of a `claim`, `replay` or `challenge` line.

use benchclaim_gate::{Evidence, RULE, Verdict};
use benchclaim_ledger::{BlobRef, FORMAT, Id, Kind, Line};
use benchclaim_types::schemars;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Attempt, Plan, Replayable};

/// What is known of the machine, by key. No verdict depends on it.
pub type Machine = Map<String, Value>;

/// One run and its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Record {
    /// What was run.
    pub plan: Plan,
    /// Where.
    pub machine: Machine,
    /// When it began.
    pub started: DateTime<Utc>,
    /// When it ended, unless it was killed.
    pub finished: Option<DateTime<Utc>>,
    /// What was measured.
    pub evidence: Evidence,
    /// The evidence that is too large for a line.
    pub files: Files,
    /// Whether the content of its clips was public, so that its evidence and reports may quote them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub public: bool,
    /// What the gates decided.
    pub verdict: Verdict,
    /// Whether a stranger could replay it. It is unset for a replay, a race and a run that was stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replayable: Option<Replayable>,
    /// Whether its tools gave the same results in a clean checkout, before the line was written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rehearsed: bool,
    /// Which attempt this was in the writer's ledger. Unset for a baseline or a replay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<Attempt>,
    /// Its place in a sweep, if it was part of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sweep: Option<SweepPoint>,
    /// The interrupted line that this run went on from. Its rounds are the first of this one's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumes: Option<Id>,
    /// Each shard in order, if the run was made in parts. `machine` is then the first one's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shards: Vec<ShardRun>,
    /// Set if this run is a replay of another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<crate::Replay>,
    /// Set if this run is another's claim against a rival of the writer's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub challenge: Option<crate::Challenge>,
}

/// Where and when one shard ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ShardRun {
    /// What its scheduler calls the machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// The machine.
    pub machine: Machine,
    /// How many clips it had.
    pub clips: u64,
    /// When it began.
    pub started: DateTime<Utc>,
    /// When it ended.
    pub finished: Option<DateTime<Utc>>,
}

/// One point of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct SweepPoint {
    /// When the sweep began. All its points have the same time.
    pub began: DateTime<Utc>,
    /// The parameter or property that was swept.
    pub axis: String,
    /// The value or the range, as people read it.
    pub value: String,
    /// The value, or the mean of the clips' values, if it is a number.
    pub x: Option<f64>,
    /// What the point added to the names of the tools that it changed.
    pub suffix: String,
}

/// Files in the evidence store. None holds an input or a truth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Files {
    /// The corpus manifest.
    pub manifest: Option<BlobRef>,
    /// Each tool's tally, digest and time for each clip.
    pub clips: Option<BlobRef>,
    /// How each setup command ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<BlobRef>,
    /// What models answered. It was paid for, and cannot be made again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<BlobRef>,
    /// The same where that is private. The file is then in `.bench/private`, and is no part of the evidence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub private_answers: Option<BlobRef>,
    /// Every file that each tool was seen to use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pins: Option<BlobRef>,
}

impl Files {
    /// Each file that is named, with what it holds.
    pub fn each(&self) -> impl Iterator<Item = (&'static str, BlobRef)> {
        let named = [
            ("manifest", self.manifest),
            ("clips", self.clips),
            ("log", self.log),
            ("answers", self.answers),
            ("pins", self.pins),
        ];
        named
            .into_iter()
            .filter_map(|(name, blob)| Some((name, blob?)))
    }
}

/// Why an intact line cannot be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unjudged {
    /// Its format is unknown.
    #[error("its format version ({}) is unknown; use a later release of bench", .0.map_or("none".into(), |v| v.to_string()))]
    Format(Option<u64>),
    /// Its kind is unknown.
    #[error("its kind is unknown; use a later release of bench")]
    Kind,
    /// Its rules are unknown.
    #[error("its rule version ({0}) is unknown; use a later release of bench")]
    Rule(u64),
}

/// Why a line could not be read as a [`Record`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// It is a line of another kind.
    #[error("it is a line of kind {0:?}, which records no run")]
    NotARun(Kind),
    /// It comes from a later release.
    #[error("it is intact, but {0}")]
    Unjudged(Unjudged),
    /// It lacks a part of a record.
    #[error("it is not a whole record: {0}")]
    Malformed(#[from] serde_json::Error),
}

impl Record {
    /// A run that has begun, with the verdict that `evidence` gives so far.
    #[doc(hidden)]
    pub fn new(plan: Plan, machine: Machine, started: DateTime<Utc>, evidence: Evidence) -> Self {
        let verdict = benchclaim_gate::judge(&plan.policy, &evidence);
        Self {
            plan,
            machine,
            started,
            finished: None,
            evidence,
            files: Files::default(),
            public: false,
            verdict,
            replayable: None,
            rehearsed: false,
            attempt: None,
            sweep: None,
            resumes: None,
            shards: Vec::new(),
            replay: None,
            challenge: None,
        }
    }

    /// The kind of line that holds this record.
    pub fn kind(&self) -> Kind {
        match (&self.replay, &self.challenge) {
            (Some(_), _) => Kind::Replay,
            (None, Some(_)) => Kind::Challenge,
            (None, None) => Kind::Claim,
        }
    }

    /// The last time that it is known to have been running.
    pub(crate) fn ended(&self) -> DateTime<Utc> {
        self.started.max(self.finished.unwrap_or(self.started))
    }

    /// Reads the body of a line, whatever its rule.
    pub fn from_json(text: &str) -> Result<Self, serde_json::Error> {
        serde_json::from_str(text)
    }

    /// Reads the record in `line`. The verdict is taken as written; [`rejudge`](crate::rejudge) checks it.
    pub fn of(line: &Line) -> Result<Self, RecordError> {
        if line.version() != Some(FORMAT) {
            return Err(RecordError::Unjudged(Unjudged::Format(line.version())));
        }
        match line.kind() {
            Some(Kind::Claim | Kind::Replay | Kind::Challenge) => {}
            Some(kind) => return Err(RecordError::NotARun(kind)),
            None => return Err(RecordError::Unjudged(Unjudged::Kind)),
        }
        let record = Self::from_json(line.body_text());
        // Other rules may have another shape, so their version is looked for even if reading failed.
        let rule = match &record {
            Ok(record) => Some(record.plan.policy.rule.into()),
            Err(_) => line
                .body()
                .pointer("/plan/policy/rule")
                .and_then(Value::as_u64),
        };
        match rule {
            Some(rule) if !(1..=RULE.into()).contains(&rule) => {
                Err(RecordError::Unjudged(Unjudged::Rule(rule)))
            }
            _ => Ok(record?),
        }
    }

    /// The fields of this record's line.
    pub fn fields(&self) -> Result<Map<String, Value>, serde_json::Error> {
        serde_json::from_value(serde_json::to_value(self)?)
    }
}
