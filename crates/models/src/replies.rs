//! Replies that were paid for, kept so that none is asked for twice.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use benchclaim_scoring::{Clients, Flaw, ScoreError, TaskError};
use benchclaim_types::Digest;
use benchclaim_types::sync::lock;
use serde::Serialize;

use super::chat::{Chat, Reply};
use super::{Client, Model};

/// A model's replies, by the digest of their request.
pub struct Replies {
    /// The model that is asked.
    pub model: Model,
    kept: HashMap<Digest, Reply>,
    /// With none, nothing is asked.
    live: Option<Live>,
}

struct Live {
    client: Arc<Client>,
    path: PathBuf,
    journal: Mutex<File>,
}

impl Replies {
    /// Asks `model` for all but what an unfinished run left at `path`, and adds new replies there.
    pub fn resume(model: Model, path: &Path, clients: &Clients) -> Result<Self, TaskError> {
        let mut open = clients.open.borrow_mut();
        let shared = (open.iter())
            .filter_map(|client| Arc::clone(client).downcast::<Client>().ok())
            .find(|client| *client.model() == model);
        let client = shared
            .map_or_else(|| Client::new(model.clone()).map(Arc::new), Ok)
            .map_err(|error| TaskError::input("cannot ask", error))?;
        open.push(client.clone());
        let open = || {
            fs::create_dir_all(benchclaim_types::fs::folder_of(path))?;
            Ok((
                File::options().create(true).append(true).open(path)?,
                fs::read(path)?,
            ))
        };
        let (journal, bytes) = open().map_err(TaskError::reading(path))?;
        // A line that a crash cut short is one reply to ask for again.
        let kept = bytes
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok());
        let live = Live {
            client,
            path: path.to_owned(),
            journal: Mutex::new(journal),
        };
        Ok(Self {
            model,
            kept: kept.collect(),
            live: Some(live),
        })
    }

    /// These replies and no others. It needs no key, and sends nothing.
    pub fn recorded(model: Model, kept: impl Iterator<Item = (Digest, Reply)>) -> Self {
        Self {
            model,
            kept: kept.collect(),
            live: None,
        }
    }

    /// How many replies an unfinished run left.
    pub fn resumed(&self) -> usize {
        self.live.as_ref().map_or(0, |_| self.kept.len())
    }

    /// Names a request to this model by `question`, which holds all else that sets it apart.
    pub fn request(&self, question: impl Serialize) -> Digest {
        Digest::of(serde_json::to_vec(&(self.model.identity(), question)).unwrap_or_default())
    }

    /// The reply to `request`. A provider's fault leaves the clip unchecked.
    pub fn get(&self, request: Digest, chat: &Chat, sample: u32) -> Result<Reply, ScoreError> {
        if let Some(kept) = self.kept.get(&request) {
            return Ok(kept.clone());
        }
        let live = self
            .live
            .as_ref()
            .ok_or_else(|| Flaw::unchecked(NOT_KEPT))?;
        let reply = live
            .client
            .ask(chat, sample)
            .map_err(|fault| Flaw::unchecked(fault.to_string()))?;
        let line = format!("\n{}", serde_json::json!([request, reply]));
        lock(&live.journal)
            .write_all(line.as_bytes())
            .map_err(|error| TaskError::input(live.path.display(), error))?;
        Ok(reply)
    }

    /// Ends the run, so that the next one asks afresh.
    pub fn forget(&self) {
        // If it stays, the next run says that it resumes.
        let _ = self.live.as_ref().map(|live| fs::remove_file(&live.path));
    }
}

pub(super) const NOT_KEPT: &str = "the line's evidence holds no reply to this question";
