//! Choosing lines.

use benchclaim_ledger::Kind;
use chrono::{DateTime, Utc};

use super::{Entry, History, Outline, Status};

/// Conditions on lines. A line must meet each one that is set, by any of its values.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The corpus's name, or the path of its manifest.
    pub corpora: Vec<String>,
    /// The engine's name.
    pub engines: Vec<String>,
    /// The name of a reference.
    pub references: Vec<String>,
    /// The task.
    pub tasks: Vec<String>,
    /// The first digits of the commit that was measured.
    pub commits: Vec<String>,
    /// What may be said of the run today.
    pub statuses: Vec<Status>,
    /// The kind of line.
    pub kinds: Vec<Kind>,
    /// The earliest time.
    pub since: Option<DateTime<Utc>>,
    /// The first time that is too late.
    pub until: Option<DateTime<Utc>>,
}

fn any<T>(wanted: &[T], fits: impl Fn(&T) -> bool) -> bool {
    wanted.is_empty() || wanted.iter().any(fits)
}

impl Filter {
    fn is_about(&self, run: Option<&Outline>) -> bool {
        let subject = run.map(|run| &run.subject);
        any(&self.corpora, |name| {
            subject.is_some_and(|subject| {
                subject.corpus == *name
                    || subject.manifest.as_deref() == Some(name.trim_start_matches("./"))
            })
        }) && any(&self.engines, |name| {
            run.and_then(Outline::engine) == Some(name)
        }) && any(&self.references, |name| {
            subject.is_some_and(|subject| subject.references.contains(name))
        }) && any(&self.tasks, |task| {
            subject.is_some_and(|subject| subject.task == *task)
        }) && any(&self.commits, |digits| {
            let commit = run.and_then(|run| run.commit.as_ref());
            commit.is_some_and(|commit| commit.starts_with(&digits.to_lowercase()))
        })
    }

    /// The lines of `history` that meet the conditions. A retraction or attestation has the subject of its target.
    pub fn select<'a>(&self, history: &'a History) -> Vec<&'a Entry> {
        let admits = |entry: &&Entry| {
            let subject = entry.run().or_else(|| history.get(entry.target()?)?.run());
            self.is_about(subject)
                && any(&self.statuses, |status| {
                    entry.run().is_some_and(|run| run.status() == *status)
                })
                && any(&self.kinds, |kind| entry.kind() == Some(*kind))
                && self
                    .since
                    .is_none_or(|since| entry.time().is_some_and(|time| time >= since))
                && self
                    .until
                    .is_none_or(|until| entry.time().is_some_and(|time| time < until))
        };
        history.entries().iter().filter(admits).collect()
    }
}
