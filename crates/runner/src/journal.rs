//! Getting every run into the ledger, even one that is killed.
//!
//! A run's journal holds its record with nothing measured, and then the times of each round.

use benchclaim_claim::{Attempts, Record};
use benchclaim_gate::judge;
use benchclaim_ledger::{Journal, Kind, Ledger, LedgerError, Line, Signer};
use serde::{Deserialize, Serialize};

use crate::drive::Times;
use crate::observed::Observed;
use crate::{Event, RunError, Warning, Watcher};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Began(Box<Record>),
    /// The times of each tool.
    Round(Vec<Option<Times>>),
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
}

impl Finished {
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
        }
        Ok(appended?)
    }
}

/// Records, as interrupted, every run whose process has died. A run that is alive is left alone.
pub fn record_abandoned(ledger: &Ledger, watcher: Watcher<'_>) -> Result<(), RunError> {
    for journal in ledger.abandoned_journals()? {
        match restore(&journal)? {
            Some(record) if !is_recorded(ledger, &record)? => {
                let line = Finished {
                    record,
                    journal: Some(journal),
                }
                .append(ledger, None)?;
                watcher(Event::Warning(Warning::Recovered(line.id())));
            }
            _ => journal.finish()?,
        }
    }
    Ok(())
}

/// Whether the run died only after its line was written.
fn is_recorded(ledger: &Ledger, record: &Record) -> Result<bool, RunError> {
    let started = [serde_json::to_value(record.started)?];
    Ok(ledger
        .project(&["/started"])?
        .iter()
        .any(|row| row.values == started))
}

fn restore(journal: &Journal) -> Result<Option<Record>, RunError> {
    let mut entries = journal
        .entries()?
        .into_iter()
        .map_while(|entry| Entry::deserialize(entry).ok());
    let Some(Entry::Began(mut record)) = entries.next() else {
        return Ok(None);
    };
    let mut tools: Vec<_> = record
        .plan
        .tools
        .iter()
        .map(|_| Observed::default())
        .collect();
    for entry in entries {
        if let Entry::Round(times) = entry {
            tools
                .iter_mut()
                .zip(times)
                .for_each(|(tool, times)| tool.rounds.extend(times));
        }
    }
    let evidence = &mut record.evidence;
    for (seen, tool) in tools.iter().zip(&mut evidence.tools) {
        seen.describe(
            tool,
            record.plan.policy.speed.clock,
            evidence.clips,
            evidence.input_bytes,
        );
    }
    record.verdict = judge(&record.plan.policy, evidence);
    Ok(Some(*record))
}
