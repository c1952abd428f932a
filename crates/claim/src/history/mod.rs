//! A whole ledger with every verdict judged again, and what later lines say of each run.

mod comparison;
mod filter;
mod leaderboard;
mod links;
mod outline;
mod trend;

use std::collections::HashMap;

use benchclaim_ledger::{Id, Kind, Ledger, LedgerError, Line, Located};
use chrono::{DateTime, Utc};

use crate::{Judgement, Record, Remark, Says, rejudge};
pub use comparison::Comparison;
pub use filter::Filter;
pub use leaderboard::{Board, Place};
pub use links::current;
use outline::Subjects;
pub use outline::{Outline, Run, Status, Subject};
pub use trend::{Measure, Shift, Trend};

/// One intact line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Entry {
    /// A claim or a replay.
    Run(Box<Outline>),
    /// A retraction, an attestation, or another tool's record.
    Remark(Id, Box<Remark>),
    /// A line that cannot be read as either, and why.
    Unread(Id, String),
}

/// The record that `line` holds or imports.
fn record_in(line: &Line) -> Option<Record> {
    match line.wrapped() {
        Some(wrapped) => Record::of(&wrapped.ok()?).ok(),
        None => Record::of(line).ok(),
    }
}

impl Run {
    /// The run in `line`, with nothing that a ledger says of it.
    #[doc(hidden)]
    pub fn alone(line: &Line) -> Option<Self> {
        let (Entry::Run(outline), _) = Entry::of(line, &Subjects::default()) else {
            return None;
        };
        record_in(line).map(|record| Self {
            outline: *outline,
            record,
        })
    }
}

impl Entry {
    /// The entry, and why the line does not verify if it does not.
    fn of(line: &Line, subjects: &Subjects) -> (Self, Option<String>) {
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

    /// The line that it withdraws, attests or replays.
    pub fn target(&self) -> Option<Id> {
        match self {
            Self::Run(run) => run.replay.map(|(original, _)| original),
            Self::Remark(_, remark) => match remark.says {
                Says::Retract { target, .. } | Says::Attest { target } => Some(target),
                Says::Import(_) | Says::Foreign { .. } => None,
            },
            Self::Unread(..) => None,
        }
    }
}

/// Every intact line of a ledger, parents before children.
///
/// It keeps an [`Outline`] of each run, and reads a record again when it is asked for.
#[derive(Debug)]
pub struct History {
    entries: Vec<Entry>,
    places: HashMap<Id, usize>,
    problems: Vec<String>,
    located: Located,
    more: HashMap<Id, Line>,
}

impl History {
    /// Reads and judges all of `ledger`, and after it those of `more` that it lacks.
    pub fn read(ledger: &Ledger, more: &[Line]) -> Result<Self, LedgerError> {
        let subjects = Subjects::default();
        let entry = |line: &Line| Entry::of(line, &subjects);
        let (checked, located) = ledger.check_and_locate(|line| Some(entry(line)))?;
        let mut history = Self {
            entries: Vec::with_capacity(checked.lines + more.len()),
            places: HashMap::with_capacity(checked.lines + more.len()),
            problems: checked.problems.iter().map(ToString::to_string).collect(),
            located,
            more: more.iter().map(|line| (line.id(), line.clone())).collect(),
        };
        let forged = more.iter().filter_map(|line| {
            let problem = line.authenticate(1).err()?;
            Some(format!(
                "line {} does not verify: {problem}",
                line.id().short()
            ))
        });
        history.problems.extend(forged);
        // A line's signatures are those of all its copies.
        let found =
            checked
                .found
                .into_iter()
                .map(|(_, id, first)| match history.located.is_repeated(id) {
                    true => history.located.line(id).map(|line| entry(&line)),
                    false => Ok(first),
                });
        for found in found.chain(more.iter().map(entry).map(Ok)) {
            let (entry, refutation) = found?;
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
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &Outline> {
        self.entries.iter().filter_map(Entry::run)
    }

    /// One line.
    pub fn get(&self, id: Id) -> Option<&Entry> {
        self.entries.get(*self.places.get(&id)?)
    }

    /// One line's own text, read again.
    pub fn line(&self, id: Id) -> Result<Line, LedgerError> {
        match self.more.get(&id) {
            Some(line) => Ok(line.clone()),
            None => self.located.line(id),
        }
    }

    /// One of its runs in full.
    pub fn load(&self, run: &Outline) -> Result<Run, LedgerError> {
        let record = record_in(&self.line(run.id)?).ok_or_else(|| self.located.lacks(run.id))?;
        Ok(Run {
            outline: run.clone(),
            record,
        })
    }

    /// Some of its runs in full.
    pub fn load_all(&self, runs: &[&Outline]) -> Result<Vec<Run>, LedgerError> {
        runs.iter().map(|run| self.load(run)).collect()
    }

    /// All that `bench verify` would find wrong, in words.
    #[doc(hidden)]
    pub fn problems(&self) -> &[String] {
        &self.problems
    }
}
