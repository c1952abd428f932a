//! Getting every run into the ledger, even one that is killed.
//!
//! A run's journal holds its record with nothing measured, and then the times of each round.

use std::path::PathBuf;

use benchclaim_claim::{Attempts, Record};
use benchclaim_gate::judge;
use benchclaim_ledger::{Id, Journal, Kind, Ledger, LedgerError, Line, Signer};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::checkpoint::Checkpoint;
use crate::conclude::describe;
use crate::drive::Times;
use crate::observed::Observed;
use crate::{Event, RunError, Warning, Watcher};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Began(Box<Record>),
    /// The scenario's index, and the times of each tool.
    Round(usize, Vec<Option<Times>>),
}

impl Entry {
    pub(crate) fn write(&self, journal: Option<&Journal>) -> Result<(), RunError> {
        journal.map_or(Ok(()), |journal| {
            Ok(journal.note(&serde_json::to_value(self)?)?)
        })
    }
}

/// A run that has ended and is not yet in the ledger. If it is dropped, the next writer records it
/// as interrupted.
pub struct Finished {
    /// The run and its verdict.
    pub record: Record,
    pub(crate) journal: Option<Journal>,
    pub(crate) checkpoint: Option<Checkpoint>,
    /// A folder that is needed only until the line is on disk.
    pub(crate) spent: Option<PathBuf>,
}

impl Finished {
    pub(crate) fn new(record: Record) -> Self {
        Self {
            record,
            journal: None,
            checkpoint: None,
            spent: None,
        }
    }

    /// Appends the record, and returns once it is on disk.
    pub fn append(&mut self, ledger: &Ledger, signer: Option<&Signer>) -> Result<Line, RunError> {
        let record = &mut self.record;
        let kind = record.kind();
        if kind == Kind::Claim {
            // An unreadable ledger must not lose the line: the append below fails, and prints it.
            let attempts = Attempts::at(ledger, &record.plan).ok().flatten();
            record.attempt = attempts.map(|attempts| attempts.next(record.verdict.outcome));
        }
        let appended = ledger.append_with(kind, record.fields()?, signer);
        if let Ok(_) | Err(LedgerError::Unsigned { .. }) = appended {
            self.journal.take().map(Journal::finish).transpose()?;
            // The line is safe, so what cannot be removed now is only litter.
            let checkpoint = self
                .checkpoint
                .take()
                .filter(|_| !record.evidence.interrupted);
            let _ = checkpoint.map(Checkpoint::finish);
            let _ = self
                .spent
                .take()
                .map(|folder| crate::scratch::remove(&folder));
        }
        Ok(appended?)
    }
}

/// Records, as interrupted, every run whose process has died. A run that is alive is left alone.
pub fn record_abandoned(ledger: &Ledger, watcher: Watcher<'_>) -> Result<(), RunError> {
    for journal in ledger.abandoned_journals()? {
        match restore(&journal)? {
            // The run may have died only after its line was written.
            Some(record) if line_begun_at(ledger, record.started)?.is_none() => {
                let line = Finished {
                    journal: Some(journal),
                    ..Finished::new(record)
                }
                .append(ledger, None)?;
                watcher(Event::Warning(Warning::Recovered(line.id())));
            }
            _ => journal.finish()?,
        }
    }
    Ok(())
}

/// The line of the run that began at `started`, if the ledger has it.
pub(crate) fn line_begun_at(
    ledger: &Ledger,
    started: DateTime<Utc>,
) -> Result<Option<Id>, RunError> {
    if !ledger.path().exists() {
        return Ok(None);
    }
    let started = [serde_json::to_value(started)?];
    let rows = ledger.project(&["/started"])?;
    Ok(rows
        .iter()
        .find(|row| row.values == started)
        .map(|row| row.id))
}

fn restore(journal: &Journal) -> Result<Option<Record>, RunError> {
    let mut entries = journal
        .entries()?
        .into_iter()
        .map_while(|entry| Entry::deserialize(entry).ok());
    let Some(Entry::Began(mut record)) = entries.next() else {
        return Ok(None);
    };
    let unseen = |(_, tools): (_, &[_])| tools.iter().map(|_| Observed::default()).collect();
    let mut parts: Vec<Vec<_>> = record.evidence.parts().into_iter().map(unseen).collect();
    for entry in entries {
        if let Entry::Round(part, times) = entry {
            let tools = parts.get_mut(part).into_iter().flatten();
            tools
                .zip(times)
                .for_each(|(tool, times)| tool.rounds.extend(times));
        }
    }
    describe(&parts, &mut record);
    record.verdict = judge(&record.plan.policy, &record.evidence);
    Ok(Some(*record))
}
