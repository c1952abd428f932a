//! Samples the memory of a process tree.

use std::time::{Duration, Instant};

use benchclaim_types::Bytes;

use super::tree::{Process, Tree};
use crate::Memory;

/// The name under which these figures are recorded. Change it if their meaning changes.
const METHOD: &str = "max(tree-pss,ru_maxrss)";

const SHORTEST_GAP: Duration = Duration::from_millis(2);

/// Processes that outlive the first are watched until they have been idle this long...
const SETTLED_AFTER: Duration = Duration::from_millis(500);
/// ...but no longer than this.
const LONGEST_GRACE: Duration = Duration::from_secs(5);

/// The history is thinned at this length, since the launcher must stay small.
const HISTORY: usize = 512;

pub(super) struct Meter {
    began: Instant,
    due: Instant,
    peak: Bytes,
    last_busy: Instant,
    /// Samples at least `spacing` apart.
    history: Vec<(Instant, Bytes)>,
    spacing: Duration,
    at_rest: Option<Bytes>,
}

impl Meter {
    pub(super) fn new(began: Instant) -> Self {
        Self {
            began,
            due: began + SHORTEST_GAP,
            peak: Bytes(0),
            last_busy: began,
            history: Vec::new(),
            spacing: SHORTEST_GAP,
            at_rest: None,
        }
    }

    pub(super) fn due(&self) -> Instant {
        self.due
    }

    pub(super) fn sample_if_due(&mut self, tree: &mut Tree) {
        if self.due <= Instant::now() {
            self.sample(tree);
        }
    }

    /// Samples a served tool that has done its work, however short that was.
    pub(super) fn sample_at_rest(&mut self, tree: &mut Tree) {
        self.at_rest = Some(self.sample(tree)).filter(|held| held.0 > 0);
    }

    fn sample(&mut self, tree: &mut Tree) -> Bytes {
        let now = Instant::now();
        let members = tree.members();
        let mut held: Bytes = members.iter().map(Process::pss).sum();
        if held > self.peak && members.len() > 1 {
            // A fork or an exit between two reads shifts shares of the same pages from one process
            // to another, and they are counted twice. So a new peak must be seen twice.
            held = held.min(members.iter().map(Process::pss).sum());
        }
        if held > self.peak || members.iter().any(|member| member.busy) {
            self.last_busy = now;
        }
        self.peak = self.peak.max(held);
        if held.0 > 0 {
            self.remember(now, held);
        }
        // Reading PSS locks the tool's address space, so leave it alone for most of the time.
        self.due =
            Instant::now() + (now.elapsed() * 3).clamp(SHORTEST_GAP, Duration::from_millis(100));
        held
    }

    fn remember(&mut self, now: Instant, held: Bytes) {
        if self
            .history
            .last()
            .is_none_or(|(last, _)| now - *last >= self.spacing)
        {
            self.history.push((now, held));
        }
        if self.history.len() == HISTORY {
            self.history = self.history.iter().copied().step_by(2).collect();
            self.spacing = (now - self.began) / (HISTORY as u32 / 2);
        }
    }

    /// Whether processes that were left behind at `since` are still worth watching.
    pub(super) fn may_grow(&self, since: Instant) -> bool {
        since.elapsed() < LONGEST_GRACE && self.last_busy.max(since).elapsed() < SETTLED_AFTER
    }

    pub(super) fn finish(self, max_rss: Bytes) -> Memory {
        let mut late: Vec<Bytes> = self.history[self.history.len() / 2..]
            .iter()
            .map(|sample| sample.1)
            .collect();
        late.sort_unstable();
        let median = late
            .get(late.len() / 2)
            .copied()
            .filter(|_| late.len() >= 3);
        Memory {
            peak: self.peak.max(max_rss),
            steady: median.or(self.at_rest),
            method: METHOD.to_owned(),
        }
    }
}
