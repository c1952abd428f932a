//! Replies that were paid for, kept so that none is asked for twice.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use benchclaim_types::Digest;

use super::sample::{Sample, Turn};
use crate::model::Reply;

/// Replies by the digest of their request.
#[derive(Default)]
pub(super) struct Replies {
    kept: HashMap<Digest, Reply>,
    journal: Option<(PathBuf, Mutex<File>)>,
}

impl Replies {
    /// The replies that an unfinished run left at `path`. New ones are added there as they come.
    pub(super) fn resume(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(benchclaim_types::fs::folder_of(path))?;
        let file = File::options().create(true).append(true).open(path)?;
        let bytes = fs::read(path)?;
        // A line that a crash cut short is one reply to ask for again.
        let turns = bytes
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<Turn>(line).ok());
        let kept = turns.map(|turn| (turn.request, turn.reply)).collect();
        Ok(Self {
            kept,
            journal: Some((path.to_owned(), Mutex::new(file))),
        })
    }

    /// The replies in samples that a run recorded.
    pub(super) fn recorded(samples: impl IntoIterator<Item = Sample>) -> Self {
        let turns = samples.into_iter().flat_map(|sample| sample.turns);
        Self {
            kept: turns.map(|turn| (turn.request, turn.reply)).collect(),
            journal: None,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    pub(super) fn get(&self, request: &Digest) -> Option<&Reply> {
        self.kept.get(request)
    }

    pub(super) fn keep(&self, request: Digest, reply: &Reply) -> io::Result<()> {
        let Some((_, file)) = &self.journal else {
            return Ok(());
        };
        let line = serde_json::to_string(&Turn {
            request,
            reply: reply.clone(),
            error: None,
        })?;
        file.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write_all(format!("\n{line}").as_bytes())
    }

    /// Ends the run, so that the next one asks afresh.
    pub(super) fn forget(&self) -> io::Result<()> {
        self.journal
            .as_ref()
            .map_or(Ok(()), |(path, _)| fs::remove_file(path))
    }
}
