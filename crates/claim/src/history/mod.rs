//! A whole ledger with every verdict judged again, and what later lines say of each run.

mod comparison;
mod filter;
mod leaderboard;
mod links;
mod trend;

use std::collections::HashMap;
use std::fmt;

use benchclaim_gate::Outcome;
use benchclaim_ledger::{Id, Kind, Ledger, LedgerError, Line};
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{Attempt, Judgement, Record, Remark, Says, rejudge};
pub use comparison::Comparison;
pub use filter::Filter;
pub use leaderboard::{Board, Place};
pub use links::current;
pub use trend::{Measure, Shift, Trend};

/// What may be said of a run today. Only [`Holds`](Self::Holds) is a claim that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// All four gates passed, and the line verifies and is not withdrawn.
    Holds,
    /// A gate failed.
    Fails,
    /// No gate failed, and yet the claim does not hold.
    Undecided,
    /// The run was stopped.
    Interrupted,
    /// It has no engine, and claims nothing.
    Baseline,
    /// A later line withdraws it.
    Retracted,
    /// It contradicts itself, or a signature on it is bad.
    Unverified,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Undecided => "undecided",
            Self::Interrupted => "interrupted",
            Self::Baseline => "baseline",
            Self::Retracted => "retracted",
            Self::Unverified => "unverified",
        })
    }
}

/// A claim or a replay, in its place in the ledger.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The line that holds it. For an imported run, that is the `import` line.
    pub id: Id,
    /// What it recorded.
    pub record: Record,
    /// Whether it is somebody else's word.
    pub imported: bool,
    /// The fingerprints of the keys that signed it.
    pub signers: Vec<String>,
    /// Why it does not verify.
    pub refutation: Option<String>,
    /// The line that withdraws it, and the reason given.
    pub retraction: Option<(Id, String)>,
    /// The latest attempt that takes its place.
    pub superseded_by: Option<Id>,
    /// Its place among all attempts for its engine and corpus.
    pub attempt: Option<Attempt>,
    /// The lines that replay it.
    pub replays: Vec<Id>,
    /// The lines that attest it.
    pub attestations: Vec<Id>,
}

impl Run {
    /// What may be said of it today.
    pub fn status(&self) -> Status {
        match self.record.verdict.outcome {
            _ if self.refutation.is_some() => Status::Unverified,
            _ if self.retraction.is_some() => Status::Retracted,
            Outcome::Pass => Status::Holds,
            Outcome::Fail => Status::Fails,
            Outcome::Interrupted => Status::Interrupted,
            Outcome::Undecided if self.engine().is_none() => Status::Baseline,
            Outcome::Undecided => Status::Undecided,
        }
    }

    /// The engine's name, unless this is a baseline.
    pub fn engine(&self) -> Option<&str> {
        self.record
            .plan
            .engine()
            .map(|tool| tool.spec.name.as_str())
    }

    /// Whether it is this ledger's own claim or baseline, and no replay.
    pub fn is_own(&self) -> bool {
        !self.imported && self.record.replay.is_none()
    }

    /// Whether its figures may be used: it verifies, stands and ran to its end.
    pub fn is_sound(&self) -> bool {
        !matches!(
            self.status(),
            Status::Unverified | Status::Retracted | Status::Interrupted
        )
    }

    /// Whether it is a sound run of our own, on a whole split.
    fn counts(&self) -> bool {
        self.is_own() && self.is_sound() && self.record.plan.corpus.only.is_none()
    }

    /// Whether speed was judged with no test, in any scenario.
    pub fn is_best_of_n(&self) -> bool {
        let policy = &self.record.plan.policy;
        std::iter::once(policy)
            .chain(policy.scenarios.values())
            .any(|policy| policy.speed.confidence == 0.0)
    }
}

/// One intact line.
#[derive(Clone, Debug)]
pub enum Entry {
    /// A claim or a replay.
    Run(Box<Run>),
    /// A retraction, an attestation, or another tool's record.
    Remark(Id, Remark),
    /// A line that cannot be read as either, and why.
    Unread(Id, String),
}

impl Entry {
    /// A line by itself, with nothing that a ledger says of it.
    pub fn alone(line: &Line) -> Self {
        Self::of(line).0
    }

    /// The entry, and why the line does not verify if it does not.
    fn of(line: &Line) -> (Self, Option<String>) {
        let id = line.id();
        let (record, own, imported) = match Remark::of(line) {
            Some(Ok(Remark {
                says: Says::Import(wrapped),
                ..
            })) => (Record::of(&wrapped), Some(wrapped), true),
            Some(Ok(remark)) => return (Self::Remark(id, remark), None),
            _ => (Record::of(line), None, false),
        };
        let own = own.as_deref().unwrap_or(line);
        // Most lines are sound, and are spared being read a second time.
        let sound = record
            .as_ref()
            .is_ok_and(|record| own.kind() == Some(record.kind()) && record.check().is_ok());
        let refutation = match (!sound).then(|| rejudge(line)) {
            Some(Judgement::Refuted(why)) => Some(why.to_string()),
            _ => None,
        };
        let signers = line.signers().and_then(|_| own.signers());
        let entry = match record {
            Err(why) => Self::Unread(id, refutation.clone().unwrap_or_else(|| why.to_string())),
            Ok(record) => Self::Run(Box::new(Run {
                id,
                record,
                imported,
                refutation: refutation
                    .clone()
                    .or_else(|| signers.as_ref().err().map(ToString::to_string)),
                signers: signers.iter().flatten().map(ToString::to_string).collect(),
                retraction: None,
                superseded_by: None,
                attempt: None,
                replays: Vec::new(),
                attestations: Vec::new(),
            })),
        };
        (entry, refutation)
    }

    /// The line's id.
    pub fn id(&self) -> Id {
        match self {
            Self::Run(run) => run.id,
            Self::Remark(id, _) | Self::Unread(id, _) => *id,
        }
    }

    /// The run, if it is one.
    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Run(run) => Some(run),
            _ => None,
        }
    }

    /// The line's kind, if it could be read.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Run(run) if run.imported => Some(Kind::Import),
            Self::Run(run) => Some(run.record.kind()),
            Self::Remark(_, remark) => Some(match remark.says {
                Says::Retract { .. } => Kind::Retract,
                Says::Attest { .. } => Kind::Attest,
                Says::Import(_) | Says::Foreign { .. } => Kind::Import,
            }),
            Self::Unread(..) => None,
        }
    }

    /// When its writer says that it began.
    pub fn time(&self) -> Option<DateTime<Utc>> {
        match self {
            Self::Run(run) => Some(run.record.started),
            Self::Remark(_, remark) => remark.time,
            Self::Unread(..) => None,
        }
    }

    /// The line that it withdraws, attests or replays.
    pub fn target(&self) -> Option<Id> {
        match self {
            Self::Run(run) => run.record.replay.as_ref().map(|replay| replay.of),
            Self::Remark(
                _,
                Remark {
                    says: Says::Retract { target, .. } | Says::Attest { target },
                    ..
                },
            ) => Some(*target),
            _ => None,
        }
    }
}

/// Every intact line of a ledger, parents before children.
#[derive(Clone, Debug, Default)]
pub struct History {
    entries: Vec<Entry>,
    places: HashMap<Id, usize>,
    problems: Vec<String>,
}

impl History {
    /// Reads and judges all of `ledger`, and after it those of `more` that it lacks.
    pub fn read(ledger: &Ledger, more: &[Line]) -> Result<Self, LedgerError> {
        let checked = ledger.check(|_, line| Some(Entry::of(line)))?;
        let mut history = Self {
            problems: checked.problems.iter().map(ToString::to_string).collect(),
            ..Self::default()
        };
        let found = checked.found.into_iter().map(|(_, _, found)| found);
        for (entry, refutation) in found.chain(more.iter().map(Entry::of)) {
            let (id, place) = (entry.id(), history.entries.len());
            if *history.places.entry(id).or_insert(place) == place {
                history.problems.extend(
                    refutation.map(|why| format!("line {} does not verify: {why}", id.short())),
                );
                history.entries.push(entry);
            }
        }
        links::tie(&mut history.entries);
        Ok(history)
    }

    /// The lines.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The claims and replays among them.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.entries.iter().filter_map(Entry::run)
    }

    /// One line.
    pub fn get(&self, id: Id) -> Option<&Entry> {
        self.entries.get(*self.places.get(&id)?)
    }

    /// All that `bench verify` would find wrong, in words.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }
}
