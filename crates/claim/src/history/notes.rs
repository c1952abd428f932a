//! A run's outline as the ledger's cache keeps it. Only the program that wrote a note reads it.

use std::sync::Arc;

use benchclaim_gate::{GateOutcome, Outcome};
use benchclaim_ledger::{Id, Line, Note, NoteTaker};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::outline::Subjects;
use super::{Entry, Outline, Subject};
use crate::{Agreement, Fared, SweepPoint};

/// All of an [`Outline`] that its line says by itself, less the id and the subject.
#[derive(Serialize, Deserialize)]
struct Own {
    started: (i64, u32),
    ended: (i64, u32),
    commit: Option<String>,
    dirty: bool,
    replayable: Option<bool>,
    outcome: Outcome,
    gates: [GateOutcome; 4],
    replay: Option<(Id, Agreement)>,
    challenge: Option<(Id, Fared)>,
    sweep: Option<Box<SweepPoint>>,
    imported: bool,
    signers: Vec<String>,
    rule: u32,
    has_lapsed: bool,
    sharded: bool,
    ratios: Box<[[Option<f64>; 3]]>,
    best_of_n: bool,
}

impl NoteTaker for Subjects {
    const NAME: &'static str = "history";
    type Found = (Entry, Option<String>);
    type Shared = Arc<Subject>;

    fn read(&self, line: &Line) -> Self::Found {
        Entry::of(line, self)
    }

    /// Only a sound run has a note. Other lines are few or short.
    fn note(&self, found: Self::Found) -> Option<Note> {
        let (Entry::Run(run), None) = found else {
            return None;
        };
        let numbers = |time: DateTime<Utc>| (time.timestamp(), time.timestamp_subsec_nanos());
        let own = run.refutation.is_none().then_some(Own {
            started: numbers(run.started),
            ended: numbers(run.ended),
            commit: run.commit,
            dirty: run.dirty,
            replayable: run.replayable,
            outcome: run.outcome,
            gates: run.gates,
            replay: run.replay,
            challenge: run.challenge,
            sweep: run.sweep,
            imported: run.imported,
            signers: run.signers,
            rule: run.rule,
            has_lapsed: run.has_lapsed,
            sharded: run.sharded,
            ratios: run.ratios,
            best_of_n: run.best_of_n,
        })?;
        Some(Note {
            shared: postcard::to_stdvec(&*run.subject).ok()?,
            own: postcard::to_stdvec(&own).ok()?,
        })
    }

    fn shared(&self, shared: &[u8]) -> Option<Arc<Subject>> {
        Some(self.share(postcard::from_bytes(shared).ok()?))
    }

    fn revive(&self, id: Id, subject: &Arc<Subject>, own: &[u8]) -> Option<Self::Found> {
        let own: Own = postcard::from_bytes(own).ok()?;
        let time = |(seconds, nanos)| DateTime::from_timestamp(seconds, nanos);
        let run = Outline {
            id,
            subject: Arc::clone(subject),
            started: time(own.started)?,
            ended: time(own.ended)?,
            commit: own.commit,
            dirty: own.dirty,
            replayable: own.replayable,
            outcome: own.outcome,
            gates: own.gates,
            replay: own.replay,
            challenge: own.challenge,
            sweep: own.sweep,
            imported: own.imported,
            signers: own.signers,
            rule: own.rule,
            has_lapsed: own.has_lapsed,
            sharded: own.sharded,
            ratios: own.ratios,
            best_of_n: own.best_of_n,
            departure: None,
            challengers: Vec::new(),
            refutation: None,
            retraction: None,
            superseded_by: None,
            attempt: None,
            replays: Vec::new(),
            attestations: Vec::new(),
        };
        Some((Entry::Run(Box::new(run)), None))
    }
}
