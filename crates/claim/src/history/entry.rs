//! One line of a history, judged again and cut down to what is kept of it.

use benchclaim_ledger::{Id, Kind, Line};
use chrono::{DateTime, Utc};

use super::outline::Subjects;
use crate::{Judgement, Outline, Record, Remark, Run, Says, rejudge};

/// One intact line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Entry {
    /// A claim, a replay or a challenge.
    Run(Box<Outline>),
    /// A retraction, an attestation, or another tool's record.
    Remark(Id, Box<Remark>),
    /// A line that cannot be read as either, and why.
    Unread(Id, String),
}

/// The record that `line` holds or imports.
pub(super) fn record_in(line: &Line) -> Option<Record> {
    match line.wrapped() {
        Some(wrapped) => Record::of(&wrapped.ok()?).ok(),
        None => Record::of(line).ok(),
    }
}

impl Run {
    /// The run in `line`, with nothing that a ledger says of it.
    pub fn alone(line: &Line) -> Option<Self> {
        let (Entry::Run(outline), _) = Entry::of(line, &Subjects::default()) else {
            return None;
        };
        record_in(line).map(|record| Self {
            outline: *outline,
            record,
            challenges: Vec::new(),
        })
    }
}

impl Entry {
    /// The entry, and why the line does not verify if it does not.
    pub(super) fn of(line: &Line, subjects: &Subjects) -> (Self, Option<String>) {
        let id = line.id();
        let (record, own, imported) = match Remark::of(line) {
            Some(Ok(Remark {
                says: Says::Import(wrapped),
                ..
            })) => (Record::of(&wrapped), Some(wrapped), true),
            Some(Ok(remark)) => return (Self::Remark(id, remark.into()), None),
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
            Ok(record) => {
                let mut run = Box::new(Outline::of(id, &record, subjects));
                run.imported = imported;
                run.signers = signers.iter().flatten().map(ToString::to_string).collect();
                run.refutation = refutation
                    .clone()
                    .or_else(|| signers.err().map(|why| why.to_string()));
                Self::Run(run)
            }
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
    pub fn run(&self) -> Option<&Outline> {
        match self {
            Self::Run(run) => Some(run),
            _ => None,
        }
    }

    /// The line's kind, if it could be read.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Run(run) => Some(run.kind()),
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
            Self::Run(run) => Some(run.started),
            Self::Remark(_, remark) => remark.time,
            Self::Unread(..) => None,
        }
    }

    /// The line that it withdraws, attests, replays or challenges.
    pub fn target(&self) -> Option<Id> {
        match self {
            Self::Run(run) => (run.replay.map(|(original, _)| original))
                .or(run.challenge.map(|(original, _)| original)),
            Self::Remark(_, remark) => match remark.says {
                Says::Retract { target, .. } | Says::Attest { target } => Some(target),
                Says::Import(_) | Says::Foreign { .. } => None,
            },
            Self::Unread(..) => None,
        }
    }
}
