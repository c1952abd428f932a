//! Which request goes next and when, and when a phase is over. All threads share one schedule.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How the requests of one phase are paced.
#[derive(Clone, Copy)]
pub(crate) enum Pace {
    /// So many go, each as soon as a connection is free.
    Count(u64),
    /// So many go at this rate, whether or not the server keeps up.
    Rate(u64, f64),
    /// They go as soon as a connection is free, for this long and until at least so many are answered.
    Closed(Duration, u64),
}

pub(crate) enum Next {
    /// The request with this index is to be sent, and was due then.
    Send(usize, Instant),
    /// The next request is due then.
    At(Instant),
    Over,
}

pub(crate) struct Schedule {
    pub(crate) pace: Pace,
    began: Instant,
    /// The number of different requests.
    kinds: u64,
    sent: AtomicU64,
    ended: AtomicU64,
    /// How many requests had ended when the clock was stopped, and when that was.
    window: OnceLock<(u64, Duration)>,
    is_given_up: AtomicBool,
}

impl Schedule {
    pub(crate) fn new(pace: Pace, kinds: usize, began: Instant) -> Self {
        Self {
            pace,
            began,
            kinds: kinds.max(1) as u64,
            sent: AtomicU64::new(0),
            ended: AtomicU64::new(0),
            window: OnceLock::new(),
            is_given_up: AtomicBool::new(false),
        }
    }

    /// What a free connection is to do `now`.
    pub(crate) fn next(&self, now: Instant) -> Next {
        loop {
            let number = self.sent.load(Relaxed);
            let due = match self.pace {
                _ if self.is_given_up() || self.window.get().is_some() => return Next::Over,
                Pace::Count(total) | Pace::Rate(total, _) if number >= total => return Next::Over,
                Pace::Rate(_, rate) => self.began + Duration::from_secs_f64(number as f64 / rate),
                Pace::Count(_) | Pace::Closed(..) => now,
            };
            if due > now {
                return Next::At(due);
            }
            if (self
                .sent
                .compare_exchange(number, number + 1, Relaxed, Relaxed))
            .is_ok()
            {
                return Next::Send((number % self.kinds) as usize, due);
            }
        }
    }

    /// Counts a request that has ended `now`.
    ///
    /// The clock stops at a response, and after whole turns through the requests, so that a slow server
    /// and a quick one are timed on the same mix.
    pub(crate) fn note_end(&self, now: Instant) {
        let (ended, elapsed) = (self.ended.fetch_add(1, Relaxed) + 1, now - self.began);
        let is_last = match self.pace {
            Pace::Count(total) | Pace::Rate(total, _) => ended == total,
            Pace::Closed(duration, least) => {
                elapsed >= duration && ended >= least && ended % self.kinds == 0
            }
        };
        // The last request at a fixed rate has its share of the time too, however soon it is answered.
        let elapsed = match self.pace {
            Pace::Rate(total, rate) => elapsed.max(Duration::from_secs_f64(total as f64 / rate)),
            _ => elapsed,
        };
        if is_last {
            let _ = self.window.set((ended, elapsed));
        }
    }

    pub(crate) fn give_up(&self) {
        self.is_given_up.store(true, Relaxed);
    }

    pub(crate) fn is_given_up(&self) -> bool {
        self.is_given_up.load(Relaxed)
    }

    /// How many requests count and the time that they took, if the phase came to its end.
    pub(crate) fn window(&self) -> Option<(u64, Duration)> {
        self.window.get().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLI: Duration = Duration::from_millis(1);

    #[test]
    fn at_a_fixed_rate_a_late_request_is_due_when_it_should_have_gone() {
        let began = Instant::now();
        let schedule = Schedule::new(Pace::Rate(3, 1000.0), 2, began);
        assert!(matches!(schedule.next(began), Next::Send(0, due) if due == began));
        assert!(matches!(schedule.next(began), Next::At(due) if due == began + MILLI));
        let late = began + 500 * MILLI;
        assert!(matches!(schedule.next(late), Next::Send(1, due) if due == began + MILLI));
        assert!(matches!(schedule.next(late), Next::Send(0, due) if due == began + 2 * MILLI));
        assert!(matches!(schedule.next(late), Next::Over));
        (0..3).for_each(|_| schedule.note_end(began + 2 * MILLI));
        assert_eq!(schedule.window(), Some((3, 3 * MILLI)));
    }

    #[test]
    fn the_clock_stops_after_its_time_its_least_count_and_a_whole_turn() {
        for (duration, least, ended) in [(7, 1, 9), (1, 4, 6), (3, 3, 3)] {
            let began = Instant::now();
            let schedule = Schedule::new(Pace::Closed(duration * MILLI, least), 3, began);
            (1..20).for_each(|nth| schedule.note_end(began + nth * MILLI));
            assert_eq!(schedule.window(), Some((ended.into(), ended * MILLI)));
        }
    }
}
