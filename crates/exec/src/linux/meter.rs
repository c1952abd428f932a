//! Samples the memory of a process tree.

use std::fs;
use std::time::{Duration, Instant};

use benchclaim_types::Bytes;
use rustix::process::{DumpableBehavior, dumpable_behavior, set_dumpable_behavior};

use super::shared::SharedMemory;
use super::sys;
use super::tree::{Process, Tree, kibibytes};
use crate::{GpuMemory, Memory};

/// The name under which these figures are recorded. Change it if their meaning changes.
///
/// Its last term covers the runs that are not watched too, which give their `max_rss`.
const METHOD: &str = "max(tree-pss+memfd+dev-shm+sysv,all-runs-ru_maxrss)";

const SHORTEST_GAP: Duration = Duration::from_millis(2);

/// Processes that outlive the first are watched until they have been idle this long...
const SETTLED_AFTER: Duration = Duration::from_millis(500);
/// ...but no longer than this.
const LONGEST_GRACE: Duration = Duration::from_secs(5);

/// The history is thinned at this length, since the launcher must stay small.
const HISTORY: usize = 512;

/// The kernel keeps only a rough count of a process's pages, so a floor is raised by this much.
const ROUGHNESS: Bytes = Bytes::mib(1);

/// The launcher's own peak, as last read. A job that was not started small has it in its `ru_maxrss`.
#[derive(Default)]
pub(super) struct Floor(Bytes);

impl Floor {
    /// Whether `max_rss` is too large to be the launcher's.
    pub(super) fn is_below(&mut self, max_rss: Bytes) -> bool {
        if max_rss > self.0 {
            let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
            let Some(own) = kibibytes(&status, "VmHWM:") else {
                return false;
            };
            self.0 = self.0.max(own + ROUGHNESS);
        }
        max_rss > self.0
    }
}

/// Gives back the memory that the launcher has freed, and lowers its peak to what is left.
///
/// Call it only between jobs, since the launcher can be inspected for a moment.
pub(super) fn forget_own_peak() {
    sys::trim_heap();
    if let Ok(before) = dumpable_behavior() {
        // The files in `/proc` of a process that cannot be inspected are root's.
        let _ = set_dumpable_behavior(DumpableBehavior::Dumpable);
        let _ = fs::write("/proc/self/clear_refs", "5");
        let _ = set_dumpable_behavior(before);
    }
}

pub(super) struct Meter {
    shared: SharedMemory,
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
    pub(super) fn new(began: Instant, shared: SharedMemory) -> Self {
        Self {
            shared,
            began,
            due: began + SHORTEST_GAP,
            peak: Bytes(0),
            last_busy: began,
            history: Vec::new(),
            spacing: SHORTEST_GAP,
            at_rest: None,
        }
    }

    /// Takes the tracer's word on whether the job may have put a file in the folder of shared memory.
    pub(super) fn heed_trace(&mut self, may_have_files: bool) {
        self.shared.may_have_files = may_have_files;
    }

    pub(super) fn due(&self) -> Instant {
        self.due
    }

    /// Says whether a sample was due.
    pub(super) fn sample_if_due(&mut self, tree: &mut Tree) -> bool {
        let is_due = self.due <= Instant::now();
        if is_due {
            self.sample(tree);
        }
        is_due
    }

    /// Samples a served tool that has done its work, however short that was.
    pub(super) fn sample_at_rest(&mut self, tree: &mut Tree) {
        self.at_rest = Some(self.sample(tree)).filter(|held| held.0 > 0);
    }

    fn sample(&mut self, tree: &mut Tree) -> Bytes {
        let now = Instant::now();
        let members = tree.sampled_members();
        let mut held = self.held_by(&members);
        if held > self.peak && members.len() > 1 {
            // A fork or an exit between two reads shifts shares of the same pages from one process
            // to another, and they are counted twice. So a new peak must be seen twice.
            held = held.min(self.held_by(&members));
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

    fn held_by(&mut self, members: &[Process]) -> Bytes {
        let sample = self.shared.sample(members);
        self.peak = self.peak.max(sample.released);
        sample.held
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

    /// Gives the figures of a tree that is gone. What it has left in shared memory still counts.
    pub(super) fn finish(mut self, max_rss: Bytes) -> Memory {
        let left = self.held_by(&[]);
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
            peak: self.peak.max(left).max(max_rss),
            steady: median.or(self.at_rest),
            method: METHOD.to_owned(),
            gpu: self.shared.has_seen_gpu.then(GpuMemory::default),
        }
    }
}
