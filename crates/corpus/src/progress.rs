//! What a long job tells its caller.

use std::sync::atomic::{AtomicU64, Ordering};

/// The kind of work under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Hashing the corpus's files. Counts files.
    Hashing,
    /// Looking through a mirror. Counts files.
    Searching,
    /// Downloading. Counts bytes.
    Downloading,
    /// Taking files out of an archive or a commit. Counts files.
    Unpacking,
    /// Waiting for git or a generator. Counts nothing.
    Waiting,
}

/// How far a stage has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The kind of work, which gives the unit.
    pub stage: Stage,
    /// The URL or folder being worked on. It may come from a stranger.
    pub subject: &'a str,
    /// Units done.
    pub done: u64,
    /// Units in all, where known.
    pub total: Option<u64>,
}

/// Called often, and from several threads.
pub type OnProgress<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

/// Counts the work of one stage, on behalf of many threads.
pub(crate) struct Counter<'a> {
    start: Progress<'a>,
    done: AtomicU64,
    report: Option<OnProgress<'a>>,
}

impl<'a> Counter<'a> {
    pub(crate) fn new(
        stage: Stage,
        subject: &'a str,
        total: Option<u64>,
        report: Option<OnProgress<'a>>,
    ) -> Self {
        let start = Progress {
            stage,
            subject,
            done: 0,
            total,
        };
        Self {
            start,
            done: 0.into(),
            report,
        }
    }

    /// Tells of `more` units done.
    pub(crate) fn add(&self, more: u64) {
        if let Some(report) = self.report {
            let done = more + self.done.fetch_add(more, Ordering::Relaxed);
            report(Progress { done, ..self.start });
        }
    }
}
