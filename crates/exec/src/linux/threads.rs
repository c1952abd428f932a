//! What the scheduler has counted of a job's threads: how long each ran, and waited to run.
//!
//! The kernel hands a dead process's CPU time to the parent that waits for it, but hands its waits
//! to nobody. So threads are read while they live, and each child of the launcher once more before
//! it is reaped.

use std::collections::{HashMap, HashSet};
use std::ops::Add;
use std::path::Path;
use std::time::{Duration, Instant};

use benchclaim_types::Nanos;

use super::tree::{Process, Tree, children, line_of, threads_of};

/// The readings of a job that is being timed are at least this far apart...
const SHORTEST_GAP: Duration = Duration::from_millis(20);
/// ...and this far for each thread, of which a reading takes a few hundredths of a millisecond.
const GAP_PER_THREAD: Duration = Duration::from_millis(10);
/// The gap also grows with the job's age, up to this length.
const LONGEST_GAP_BY_AGE: Duration = Duration::from_millis(250);

/// `wait4` rounds each process's times down to microseconds.
const ROUNDING: Nanos = Nanos::millis(1);

/// The first two figures of a `schedstat` file, or their sums over threads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Schedstat {
    /// The time spent on a processor.
    pub ran: Nanos,
    /// The time spent ready to run, with no processor.
    pub queued: Nanos,
}

impl Schedstat {
    /// A kernel that keeps no such figures has no file, or one of zeros.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split_ascii_whitespace().map(|word| word.parse().ok());
        let (ran, queued) = (Nanos(numbers.next()??), Nanos(numbers.next()??));
        (numbers.next()?? > 0).then_some(Self { ran, queued })
    }
}

impl Add for Schedstat {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            ran: self.ran + other.ran,
            queued: self.queued + other.queued,
        }
    }
}

/// The last reading of every thread that was seen in one job.
pub(super) struct Threads {
    began: Instant,
    due: Instant,
    living: HashMap<i32, Schedstat>,
    /// The sum over threads that are gone, which are not kept since the launcher must stay small.
    gone: Schedstat,
    /// Whether a process has told the kernel to discard its children when they end.
    discards_children: bool,
}

impl Threads {
    pub(super) fn new(began: Instant) -> Self {
        Self {
            began,
            due: began + SHORTEST_GAP,
            living: HashMap::new(),
            gone: Schedstat::default(),
            discards_children: false,
        }
    }

    /// Puts off the next reading, so that none falls within a short request.
    pub(super) fn postpone(&mut self) {
        self.due = self.due.max(Instant::now() + SHORTEST_GAP);
    }

    pub(super) fn read_if_due(&mut self, tree: &mut Tree) {
        if self.due <= Instant::now() {
            self.read(tree);
        }
    }

    /// Reads every thread of the tree. This takes no lock on a tool's memory.
    pub(super) fn read(&mut self, tree: &mut Tree) {
        let now = Instant::now();
        let mut processes = children("/proc/thread-self")
            .unwrap_or_else(|| tree.members().iter().map(|member| member.pid).collect());
        let mut met = HashSet::new();
        while let Some(pid) = processes.pop() {
            self.read_disposition(pid);
            for id in threads_of(pid).filter(|&id| met.insert(id)) {
                let folder = format!("/proc/{pid}/task/{id}");
                self.read_thread(id, &folder);
                processes.extend(children(&folder).into_iter().flatten());
            }
        }
        // A list of children may miss one while another ends, and none may be counted twice.
        let is_gone = |id: &i32| !met.contains(id) && !Path::new(&format!("/proc/{id}")).exists();
        let ended = self.living.extract_if(|id, _| is_gone(id));
        self.gone = ended.fold(self.gone, |sum, (_, last)| sum + last);
        let by_size = GAP_PER_THREAD.saturating_mul(met.len().try_into().unwrap_or(u32::MAX));
        let by_age = ((now - self.began) / 8).min(LONGEST_GAP_BY_AGE);
        self.due = now + SHORTEST_GAP.max(by_size).max(by_age);
    }

    /// Reads a process that has ended and is not yet reaped. Only its first thread is left.
    pub(super) fn read_ended(&mut self, pid: i32) {
        self.read_disposition(pid);
        self.read_thread(pid, &format!("/proc/{pid}"));
    }

    fn read_disposition(&mut self, pid: i32) {
        self.discards_children |= Process::read(pid).is_some_and(|it| it.ignores_children);
    }

    fn read_thread(&mut self, id: i32, folder: &str) {
        let mut buffer = [0; 96];
        let line = line_of(&format!("{folder}/schedstat"), &mut buffer);
        if let Some(now) = line.and_then(|line| Schedstat::parse(str::from_utf8(line).ok()?))
            && let Some(before) = self.living.insert(id, now)
            && before.ran > now.ran
        {
            // The id has passed to a new thread.
            self.gone = self.gone + before;
        }
    }

    /// The sum over all threads that were seen.
    pub(super) fn total(&self) -> Schedstat {
        self.living.values().fold(self.gone, |sum, &one| sum + one)
    }

    /// Whether `reaped`, the CPU time that `wait4` gave for the whole tree, may leave some out.
    ///
    /// The kernel drops the time of a child whose parent ignores SIGCHLD or has set `SA_NOCLDWAIT`.
    /// The first shows in `/proc`. The second shows only as time that was seen and is now missing.
    pub(super) fn has_lost_time(&self, reaped: Nanos) -> bool {
        self.discards_children || self.total().ran > reaped + ROUNDING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_keeps_no_figures_gives_none() {
        assert_eq!(Schedstat::parse("0 0 0\n"), None);
        assert_eq!(Schedstat::parse(""), None);
        let (ran, queued) = (Nanos(5), Nanos(0));
        assert_eq!(Schedstat::parse("5 0 1\n"), Some(Schedstat { ran, queued }));
    }

    #[test]
    fn time_that_was_seen_and_never_reaped_is_missed() {
        let mut threads = Threads::new(Instant::now());
        threads.gone.ran = Nanos::millis(100);
        assert!(threads.has_lost_time(Nanos::millis(3)));
        assert!(!threads.has_lost_time(Nanos(99_999_000)));
    }
}
