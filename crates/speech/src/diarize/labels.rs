//! Speaker turns and scored regions.

use foldhash::HashMap;

/// The latest time that a label may give, in seconds: over eleven days.
pub(super) const LATEST: f64 = 1e6;

/// The most speakers in one recording. With [`LATEST`] it keeps every sum within 63 bits.
pub(super) const MAX_SPEAKERS: usize = 4_000;

/// pyannote takes a turn of a microsecond or less for no turn at all.
const SHORTEST_TURN: i64 = 1_000;

/// A stretch of a recording, in nanoseconds from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) start: i64,
    pub(super) end: i64,
}

impl Span {
    /// The span between two times in seconds, if they are in order and within [`LATEST`].
    pub(super) fn between(start: f64, end: f64) -> Option<Self> {
        let (start, end) = (nanos(start)?, nanos(end)?);
        (start <= end).then_some(Self { start, end })
    }

    pub(super) fn seconds(self) -> [f64; 2] {
        [self.start, self.end].map(|nanos| nanos as f64 / 1e9)
    }
}

pub(super) fn nanos(seconds: f64) -> Option<i64> {
    (seconds.abs() <= LATEST).then(|| (seconds * 1e9).round() as i64)
}

/// Who speaks when, in one recording. Speakers are numbered as they appear.
#[derive(Default)]
pub(super) struct Turns {
    numbers: HashMap<String, usize>,
    turns: Vec<(usize, Span)>,
}

impl Turns {
    pub(super) fn push(&mut self, speaker: &str, span: Span) {
        if span.end - span.start <= SHORTEST_TURN {
            return;
        }
        let next = self.numbers.len();
        let known = self.numbers.get(speaker).copied();
        let number =
            known.unwrap_or_else(|| *self.numbers.entry(speaker.to_owned()).or_insert(next));
        self.turns.push((number, span));
    }

    pub(super) fn speakers(&self) -> usize {
        self.numbers.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, Span)> {
        self.turns.iter().copied()
    }
}
