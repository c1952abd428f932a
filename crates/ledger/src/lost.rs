//! Lines that git's history has and the file has lost, as after `git revert`.

use std::collections::HashSet;
use std::io::BufRead;
use std::sync::Arc;

use benchclaim_types::git;
use serde::Deserialize;
use serde_json::Value;

use crate::file::Snapshot;
use crate::graph::{self, Node};
use crate::{BlobRef, Id, Ledger, LedgerError, Line, check};

impl Ledger {
    /// This ledger, and each place where git's history had it before a move.
    fn places(&self) -> Vec<Self> {
        let former = git::former_paths(self.path()).into_iter().map(Self::at);
        [self.clone()].into_iter().chain(former).collect()
    }

    /// The intact lines that a commit of this branch had, and that the file lacks now, parents first.
    pub fn lost_lines(&self) -> Result<Vec<Line>, LedgerError> {
        let (mut known, mut lost) = (None::<HashSet<Id>>, Vec::new());
        let (mut last, mut failure) = (Arc::new(Vec::new()), Ok(()));
        let mut search = |version: &mut dyn BufRead| {
            // A version with which the file begins has lost nothing, and need not be parsed.
            let other = self.snapshot()?.unless_it_starts_with(version);
            let other = other.map_err(LedgerError::io(self.path()))?;
            // Most of the others are only the start of the one that was searched before them.
            let Some(bytes) = other.filter(|bytes| !last.starts_with(bytes)) else {
                return Ok(());
            };
            let known = match &mut known {
                Some(known) => known,
                None => known.insert(self.check(|_, _| None::<()>)?.ids.into_iter().collect()),
            };
            let snapshot = Snapshot::of_bytes(bytes);
            let is_lost = |line: &Line| !known.contains(&line.id());
            let found = check::check(&snapshot, |_, line| is_lost(line).then(|| line.clone()));
            for (_, id, line) in found.map_err(LedgerError::io(self.path()))?.found {
                known.insert(id);
                lost.push(line);
            }
            if let Snapshot::InMemory(bytes) = snapshot {
                last = bytes;
            }
            Ok::<_, LedgerError>(())
        };
        let mut each = |version: &mut dyn BufRead| {
            if failure.is_ok() {
                failure = search(version);
            }
        };
        let read = self
            .places()
            .iter()
            .try_for_each(|it| git::each_version(it.path(), &mut each));
        read.map_err(LedgerError::io(self.path())).and(failure)?;
        let nodes: Vec<Node> = lost.iter().map(|it| (it.id(), it.parents())).collect();
        Ok(graph::order(&nodes)
            .into_iter()
            .map(|at| lost[at].clone())
            .collect())
    }

    /// Appends the [lost lines](Self::lost_lines) again, with the evidence that git has of them.
    pub fn restore(&self) -> Result<Vec<Line>, LedgerError> {
        let (lost, store, places) = (self.lost_lines()?, self.evidence(), self.places());
        let files = lost
            .iter()
            .filter_map(|line| line.body().get("files").and_then(Value::as_object));
        for blob in files
            .flat_map(|files| files.values())
            .flat_map(BlobRef::deserialize)
        {
            let mut kept = None;
            for place in places.iter().filter(|_| store.get(&blob).is_err()) {
                let path = place.evidence().path(&blob.sha256);
                let mut take = |version: &mut dyn BufRead| {
                    let mut bytes = Vec::new();
                    if version.read_to_end(&mut bytes).is_ok() && BlobRef::of(&bytes) == blob {
                        kept = Some(bytes);
                    }
                };
                git::each_version(&path, &mut take).map_err(LedgerError::io(&path))?;
            }
            kept.map(|bytes| store.put(&bytes)).transpose()?;
        }
        if !lost.is_empty() {
            let written = self.appender().and_then(|appender| appender.write(&lost));
            written.map_err(LedgerError::io(self.path()))?;
        }
        Ok(lost)
    }
}
