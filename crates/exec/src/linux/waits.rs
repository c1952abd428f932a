//! How much of a job's time it may have lost to other work on its processors.
//!
//! The time that its threads spent in a run queue says too much, since a tool with more threads than
//! processors waits for itself. [`Span::lost`] therefore holds that time to what others can have taken.

use std::cell::Cell;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use benchclaim_types::Nanos;

use super::machine::affinity;
use super::threads::Schedstat;
use crate::{CpuSet, Waits};

/// No line of `/proc/stat` about a processor is longer than this.
const LINE_BYTES: usize = 256;

/// Idle time is counted in ticks of 10 ms, so a reading of this age is as good as a new one.
const STILL_FRESH: Duration = Duration::from_millis(1);

/// The processors that jobs run on, and the files that tell of their load.
pub(super) struct Processors {
    allowed: Vec<usize>,
    stat: Option<File>,
    launcher: Option<File>,
    /// The last reading of their idle time, and when it was taken.
    last_idle: Cell<Option<(Nanos, Instant)>>,
}

impl Processors {
    pub(super) fn open() -> Self {
        Self {
            allowed: affinity().iter().flat_map(CpuSet::iter).collect(),
            stat: File::open("/proc/stat").ok(),
            launcher: File::open("/proc/self/schedstat").ok(),
            last_idle: Cell::default(),
        }
    }

    /// How long these processors have been idle in all, to within a tick of 10 ms for each.
    fn idle(&self) -> Option<Nanos> {
        let mut buffer = vec![0; LINE_BYTES * (self.allowed.last()? + 2)];
        let ticks = idle_ticks(head(self.stat.as_ref()?, &mut buffer)?, &self.allowed)?;
        let tick = Nanos::secs(1)
            .0
            .checked_div(rustix::param::clock_ticks_per_second())?;
        let idle = Nanos(ticks.saturating_mul(tick));
        self.last_idle.set(Some((idle, Instant::now())));
        Some(idle)
    }

    /// The idle time and when it was read. The reading at the end of one job mostly serves the start of the next.
    fn recent_idle(&self) -> (Option<Nanos>, Instant) {
        match self.last_idle.get() {
            Some((idle, at)) if at.elapsed() < STILL_FRESH => (Some(idle), at),
            _ => (self.idle(), Instant::now()),
        }
    }

    /// How long the launcher has waited for a processor in its whole life.
    fn launcher_queued(&self) -> Option<Nanos> {
        Some(Schedstat::parse(head(self.launcher.as_ref()?, &mut [0; 96])?)?.queued)
    }
}

fn head<'a>(file: &File, buffer: &'a mut [u8]) -> Option<&'a str> {
    let length = file.read_at(buffer, 0).ok()?;
    str::from_utf8(buffer.get(..length)?).ok()
}

/// The idle time of `cpus` in the text of `/proc/stat`, if it lists them all.
fn idle_ticks(stat: &str, cpus: &[usize]) -> Option<u64> {
    let idle = |line: &str| {
        let (cpu, figures) = line.strip_prefix("cpu")?.split_once(' ')?;
        cpus.binary_search(&cpu.parse().ok()?).ok()?;
        // A processor is idle too while a process that last ran on it waits for a disk.
        let idle_and_iowait = figures.split_ascii_whitespace().skip(3).take(2);
        idle_and_iowait
            .map(|ticks| ticks.parse::<u64>().ok())
            .sum::<Option<u64>>()
    };
    let each: Vec<u64> = stat.lines().filter_map(idle).collect();
    (each.len() == cpus.len()).then(|| each.iter().sum())
}

/// The readings from which one job's [`Waits`] are worked out.
pub(super) struct WaitWatch {
    since: Instant,
    idle_before: Option<Nanos>,
    /// The launcher's own waits when it last found the job still running.
    launcher_before: Nanos,
    /// How long the launcher then waited before it saw the job's end, which is in the job's time.
    launcher_late: Nanos,
    /// The waits of a served tool's threads up to its first request...
    at_ready: Option<Nanos>,
    /// ...and up to its last reply.
    at_close: Option<Nanos>,
}

impl WaitWatch {
    /// Takes the readings before a job's spawn, if this kernel counts waits.
    pub(super) fn begin(processors: &Processors) -> Option<Self> {
        let (idle_before, since) = processors.recent_idle();
        Some(Self {
            idle_before,
            since,
            launcher_before: processors.launcher_queued()?,
            launcher_late: Nanos(0),
            at_ready: None,
            at_close: None,
        })
    }

    /// Notes that the job still runs, so that the launcher's waits so far have not delayed its end.
    pub(super) fn still_running(&mut self, processors: &Processors) {
        self.launcher_before = processors.launcher_queued().unwrap_or_default();
    }

    pub(super) fn ended(&mut self, processors: &Processors) {
        let now = processors.launcher_queued().unwrap_or_default();
        self.launcher_late = less(now, self.launcher_before);
    }

    pub(super) fn is_loading(&self) -> bool {
        self.at_ready.is_none()
    }

    pub(super) fn ready(&mut self, seen: Schedstat) {
        self.at_ready = Some(seen.queued);
    }

    pub(super) fn closing(&mut self, seen: Schedstat) {
        self.at_close = Some(seen.queued);
    }

    /// `seen` is the sum over the job's threads, and `cpu` is the time of its whole tree.
    pub(super) fn finish(
        self,
        processors: &Processors,
        seen: Schedstat,
        wall: Nanos,
        cpu: Nanos,
    ) -> Waits {
        let count = processors.allowed.len() as u64;
        let offered = Nanos(Nanos::from(self.since.elapsed()).0.saturating_mul(count));
        let idle = processors.idle().zip(self.idle_before);
        let span = Span {
            seen,
            launcher_late: self.launcher_late,
            wall,
            cpu: cpu.max(seen.ran),
            processors: count,
            busy: idle.map(|(after, before)| less(offered, less(after, before))),
        };
        let lost = span.lost();
        let until = |queued| scaled(lost, queued, seen.queued).min(lost);
        let whole = self.at_close.map_or(lost, until);
        Waits {
            whole,
            loading: self.at_ready.map_or(Nanos(0), until).min(whole),
        }
    }
}

/// What is known of a job and its processors, from its spawn to its end.
#[derive(Clone, Copy)]
struct Span {
    seen: Schedstat,
    launcher_late: Nanos,
    wall: Nanos,
    cpu: Nanos,
    processors: u64,
    /// How long the processors worked in all, for this job or any other.
    busy: Option<Nanos>,
}

impl Span {
    /// The wall time that the job may have lost to other work.
    fn lost(self) -> Nanos {
        // Work that was done after a thread's last reading is taken to have waited as the rest did.
        let queued = scaled(self.seen.queued, self.cpu, self.seen.ran).max(self.seen.queued);
        let others = self.busy.map_or(self.wall, |busy| less(busy, self.cpu));
        let fastest = Nanos(self.cpu.0 / self.processors.max(1));
        (queued + self.launcher_late)
            .min(others)
            .min(less(self.wall, fastest))
    }
}

fn less(from: Nanos, taken: Nanos) -> Nanos {
    Nanos(from.0.saturating_sub(taken.0))
}

/// `time` multiplied by `part / whole`, or zero if `whole` is.
fn scaled(time: Nanos, part: Nanos, whole: Nanos) -> Nanos {
    let exact = (u128::from(time.0) * u128::from(part.0)).checked_div(whole.0.into());
    Nanos(exact.map_or(0, |exact| exact.try_into().unwrap_or(u64::MAX)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A span in milliseconds, in which every thread was seen to its end.
    fn span(processors: u64, [wall, cpu, queued, busy]: [u64; 4]) -> Span {
        Span {
            seen: Schedstat {
                ran: Nanos::millis(cpu),
                queued: Nanos::millis(queued),
            },
            launcher_late: Nanos(0),
            wall: Nanos::millis(wall),
            cpu: Nanos::millis(cpu),
            processors,
            busy: Some(Nanos::millis(busy)),
        }
    }

    #[test]
    fn a_tool_that_shares_its_processor_loses_what_it_queued() {
        assert_eq!(span(1, [180, 60, 120, 180]).lost(), Nanos::millis(120));
    }

    #[test]
    fn a_tool_that_sleeps_loses_nothing_to_a_busy_machine() {
        assert_eq!(span(2, [110, 1, 0, 220]).lost(), Nanos(0));
    }

    #[test]
    fn threads_that_wait_for_each_other_lose_only_what_others_took() {
        assert_eq!(span(2, [200, 300, 600, 300]).lost(), Nanos(0));
        assert_eq!(span(2, [210, 300, 650, 315]).lost(), Nanos::millis(15));
    }

    #[test]
    fn no_tool_is_taken_for_faster_than_its_processors_allow() {
        assert_eq!(span(2, [200, 200, 900, 400]).lost(), Nanos::millis(100));
    }

    #[test]
    fn work_that_no_reading_saw_waits_as_the_rest_did() {
        let mut half_seen = span(1, [200, 30, 40, 200]);
        half_seen.cpu = Nanos::millis(60);
        assert_eq!(half_seen.lost(), Nanos::millis(80));
    }

    #[test]
    fn only_the_allowed_processors_count_and_each_must_be_listed() {
        let stat = "cpu  9 9 9 99 9 0\ncpu0 1 2 3 40 5 6\ncpu1 1 2 3 400 50 6\nintr 1 2 3 4 5";
        assert_eq!(idle_ticks(stat, &[1]), Some(450));
        assert_eq!(idle_ticks(stat, &[0, 1]), Some(495));
        assert_eq!(idle_ticks(stat, &[1, 2]), None);
    }
}
