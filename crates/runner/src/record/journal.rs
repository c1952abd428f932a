//! Getting every run into the ledger, even one that is killed.
//!
//! A run's journal holds its record with nothing measured, and then the times of each round.

use std::path::PathBuf;

use benchclaim_claim::{Attempts, Record};
use benchclaim_corpus::Corpus;
use benchclaim_gate::judge;
use benchclaim_ledger::{Id, Journal, Kind, Ledger, LedgerError, Line, Signer};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::json;

use super::conclude::describe;
use crate::base::{Event, RunError, Warning, Watcher, scratch};
use crate::measure::{Checkpoint, Observed, Times};
use crate::site::Context;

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
            let _ = self.spent.take().map(|folder| scratch::remove(&folder));
        }
        Ok(appended?)
    }
}

/// Stores the evidence that is known before a run.
pub(crate) fn keep_inputs(
    context: Context<'_>,
    record: &mut Record,
    corpus: &Corpus,
    log: &str,
) -> Result<(), RunError> {
    record_abandoned(context.ledger, context.watcher)?;
    let mut manifest = corpus.manifest().clone();
    // The root is no part of the corpus, and may name folders of this machine.
    manifest.root = None;
    let store = context.ledger.evidence();
    record.files.manifest = Some(store.put(manifest.to_toml().as_bytes())?);
    record.files.log = (!log.is_empty())
        .then(|| store.put(log.as_bytes()))
        .transpose()?;
    Ok(())
}

/// Stores that evidence, and opens the journal.
pub(crate) fn begin(
    context: Context<'_>,
    record: &mut Record,
    corpus: &Corpus,
    log: &str,
) -> Result<Journal, RunError> {
    keep_inputs(context, record, corpus, log)?;
    let journal = context.ledger.begin_journal()?;
    journal.note(&json!({ "began": record.fields()? }))?;
    Ok(journal)
}

/// Notes the `times` of each tool in one round of the scenario `part`.
pub(crate) fn note_round(
    journal: &Journal,
    part: usize,
    times: &[Option<Times>],
) -> Result<(), RunError> {
    Ok(journal.note(&json!({ "round": [part, times] }))?)
}

/// Records, as interrupted, every run whose process has died. A run that is alive is left alone.
pub(crate) fn record_abandoned(ledger: &Ledger, watcher: Watcher<'_>) -> Result<(), RunError> {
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
    let begun = ledger.sift(&["/started"], |values| (values == started).then_some(()))?;
    Ok(begun.first().map(|(id, ())| *id))
}

fn restore(journal: &Journal) -> Result<Option<Record>, RunError> {
    let mut entries = journal.entries()?.into_iter();
    let began = entries.next().map(|entry| entry["began"].to_string());
    let Some(Ok(mut record)) = began.as_deref().map(Record::from_json) else {
        return Ok(None);
    };
    let unseen = |(_, tools): (_, &[_])| tools.iter().map(|_| Observed::default()).collect();
    let mut parts: Vec<Vec<_>> = record.evidence.parts().into_iter().map(unseen).collect();
    let rounds = entries.map(|entry| <(usize, Vec<Option<Times>>)>::deserialize(&entry["round"]));
    for (part, times) in rounds.map_while(Result::ok) {
        for (tool, times) in parts.get_mut(part).into_iter().flatten().zip(times) {
            tool.rounds.extend(times);
        }
    }
    describe(&parts, &mut record);
    record.verdict = judge(&record.plan.policy, &record.evidence);
    Ok(Some(record))
}
