//! The lines that a report is about.

use benchclaim_claim::{Entry, Filter, History, Outline, Run, current};
use benchclaim_ledger::{Id, LedgerError};

/// A stretch of a long text, unless its line could not be read again.
pub type Piece = Result<String, LedgerError>;

/// Some lines of a ledger, to be written in any format. Those that have every run come in pieces.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    pub(crate) history: &'a History,
    /// Oldest first.
    pub(crate) entries: Vec<&'a Entry>,
    /// The runs among them.
    pub(crate) runs: Vec<&'a Outline>,
    /// The runs that the report leads with.
    pub(crate) featured: Vec<&'a Outline>,
}

impl<'a> Report<'a> {
    /// The lines that `filter` admits. It leads with those `named`, or else with the latest word on each claim.
    pub fn new(history: &'a History, filter: &Filter, named: &[Id]) -> Self {
        let mut entries = filter.select(history);
        let wanted = |id: Id| named.contains(&id);
        entries.retain(|entry| {
            named.is_empty() || wanted(entry.id()) || entry.target().is_some_and(wanted)
        });
        let runs: Vec<&Outline> = entries.iter().filter_map(|entry| entry.run()).collect();
        let featured = match named {
            [] => current(&runs),
            _ => runs.iter().copied().filter(|run| wanted(run.id)).collect(),
        };
        Self {
            history,
            entries,
            runs,
            featured,
        }
    }

    /// The runs that it leads with, in full, up to `limit`.
    pub fn featured(&self, limit: usize) -> Result<Vec<Run>, LedgerError> {
        self.history
            .load_all(&self.featured[..limit.min(self.featured.len())])
    }

    /// Whether it has no line.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The runs that replay `run`.
    pub(crate) fn replays_of(&self, run: &Outline) -> Vec<&'a Outline> {
        run.replays
            .iter()
            .filter_map(|id| self.history.get(*id)?.run())
            .collect()
    }
}
