//! Getting every run into the ledger, even one that is killed.
//!
//! A run's journal holds its record with nothing measured, then the times of each round, and last
//! its whole record.

use std::path::{Component, PathBuf};

use benchclaim_claim::{Attempts, Record};
use benchclaim_corpus::Corpus;
use benchclaim_gate::judge;
use benchclaim_ledger::{Id, Journal, Kind, Ledger, LedgerError, Line, Signer};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Value, json};

use super::conclude::describe;
use super::withheld;
use crate::base::{Event, RunError, Warning, Watcher, scratch};
use crate::measure::{Checkpoint, Observed, Times};
use crate::site::Context;
use crate::site::publish::Private;

/// A run that has ended and is not yet in the ledger. If its append fails, the next writer records it
/// with its verdict. If it is dropped with no append, the next writer records it as interrupted.
pub struct Finished {
    /// The run and its verdict.
    pub record: Record,
    pub(crate) journal: Option<Journal>,
    pub(crate) checkpoint: Option<Checkpoint>,
    /// What is needed only until the line is on disk, such as paid replies. All are in the state folder.
    pub(crate) spent: Vec<PathBuf>,
}

impl Finished {
    pub(crate) fn new(record: Record) -> Self {
        Self {
            record,
            journal: None,
            checkpoint: None,
            spent: Vec::new(),
        }
    }

    /// Appends the record, and returns once it is on disk.
    pub fn append(&mut self, ledger: &Ledger, signer: Option<&Signer>) -> Result<Line, RunError> {
        // If this fails too, the append's error still holds the line.
        let _ = self.note_end(ledger);
        let record = &mut self.record;
        Private(ledger).hand_over(&record.files).map_err(|error| {
            let (outcome, remedy) = (
                record.verdict.outcome,
                "once that can be written, the next `bench claim` or `bench gate` here appends it",
            );
            RunError::config(
                "the evidence",
                format!("{error}. The run's verdict is {outcome}; {remedy}"),
            )
        })?;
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
            self.spent
                .drain(..)
                .for_each(|it| drop(scratch::remove(&it)));
        }
        Ok(appended?)
    }

    /// Notes the whole record, and what is to go once its line is safe.
    pub(crate) fn note_end(&mut self, ledger: &Ledger) -> Result<(), RunError> {
        let journal = match &self.journal {
            Some(journal) => journal,
            None => self.journal.insert(ledger.begin_journal()?),
        };
        let is_whole = !self.record.evidence.interrupted;
        let checkpoint = self.checkpoint.iter().filter(|_| is_whole);
        let spent =
            (self.spent.iter().map(PathBuf::as_path)).chain(checkpoint.map(Checkpoint::path));
        let state = ledger.state_dir();
        let spent: Vec<_> = spent
            .filter_map(|it| it.strip_prefix(&state).ok())
            .collect();
        Ok(journal.note(&json!({ "ended": self.record.fields()?, "spent": spent }))?)
    }
}

/// Stores the evidence that is known before a run.
pub(crate) fn keep_inputs(
    context: Context<'_>,
    record: &mut Record,
    corpus: &Corpus,
    log: &str,
) -> Result<(), RunError> {
    let manifest = withheld::manifest(context.project, corpus.manifest(), record.public);
    let (ledger, kind) = (context.ledger, record.kind());
    let keep = |text: &str| match kind {
        // A claim whose evidence cannot be written stops here, before anything is measured.
        Kind::Claim => Ok(ledger.evidence().put(text.as_bytes())?),
        _ => Private(ledger).evidence(kind, |store| store.put(text.as_bytes())),
    };
    record.files.manifest = Some(keep(&manifest.to_toml())?);
    record.files.log = (!log.is_empty()).then(|| keep(log)).transpose()?;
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

/// Records every run whose process has gone: with its verdict if it had one, and else as interrupted.
/// A run that is alive is left alone.
pub(crate) fn record_abandoned(ledger: &Ledger, watcher: Watcher<'_>) -> Result<(), RunError> {
    for journal in ledger.abandoned_journals()? {
        let entries = journal.entries()?;
        let ended = entries.iter().rev().find_map(|entry| ended(entry, ledger));
        let warning = match ended {
            Some(_) => Warning::Appended,
            None => Warning::Recovered,
        };
        match ended.or_else(|| restore(entries).map(Finished::new)) {
            // The run may have died only after its line was written.
            Some(mut run) if line_begun_at(ledger, run.record.started)?.is_none() => {
                run.journal = Some(journal);
                watcher(Event::Warning(warning(run.append(ledger, None)?.id())));
            }
            run => {
                let mut spent = run.iter().flat_map(|run| &run.spent);
                spent.try_for_each(|path| scratch::remove(path))?;
                journal.finish()?;
            }
        }
    }
    Ok(())
}

/// The run of which a journal's `entry` notes the end.
fn ended(entry: &Value, ledger: &Ledger) -> Option<Finished> {
    let record = Record::from_json(&entry.get("ended")?.to_string()).ok()?;
    let names = Vec::<PathBuf>::deserialize(&entry["spent"]).ok()?;
    let is_plain = |name: &&PathBuf| {
        name.file_name().is_some()
            && name
                .components()
                .all(|it| matches!(it, Component::Normal(_)))
    };
    let spent = names.iter().filter(is_plain);
    Some(Finished {
        spent: spent.map(|name| ledger.state_dir().join(name)).collect(),
        ..Finished::new(record)
    })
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

/// The record of a run that was killed, from the entries of its journal.
fn restore(entries: Vec<Value>) -> Option<Record> {
    let mut entries = entries.into_iter();
    let mut record = Record::from_json(&entries.next()?["began"].to_string()).ok()?;
    let unseen = |(_, tools): (_, &[_])| tools.iter().map(|_| Observed::default()).collect();
    let mut parts: Vec<Vec<_>> = record.evidence.parts().into_iter().map(unseen).collect();
    let rounds = entries.map(|entry| <(usize, Vec<Option<Times>>)>::deserialize(&entry["round"]));
    for (part, times) in rounds.map_while(Result::ok) {
        for (tool, times) in parts.get_mut(part).into_iter().flatten().zip(times) {
            tool.rounds.extend(times);
        }
    }
    describe(&parts, &mut record);
    // Nothing is known of the files that its tools used.
    record.replayable = None;
    record.verdict = judge(&record.plan.policy, &record.evidence);
    Some(record)
}
