//! The diarization error rate of one recording, in one sweep over whole nanoseconds.

use benchclaim_gate::Metrics;
use benchclaim_scoring::{Tally, metrics};
use benchclaim_types::Nanos;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::labels::{Span, Turns};

/// What is left out of the score.
#[derive(Clone, Copy, Default)]
pub(super) struct Rules {
    /// Nanoseconds on each side of every reference boundary.
    pub(super) collar: i64,
    /// Whether to leave out the time in which two or more reference speakers talk.
    pub(super) skip_overlap: bool,
}

/// Speaker time: a second in which two people talk counts twice.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Times {
    pub(super) speech_ns: Nanos,
    pub(super) missed_ns: Nanos,
    pub(super) false_alarm_ns: Nanos,
    pub(super) confusion_ns: Nanos,
}

impl Tally for Times {
    fn merge(&mut self, other: &Self) {
        self.speech_ns += other.speech_ns;
        self.missed_ns += other.missed_ns;
        self.false_alarm_ns += other.false_alarm_ns;
        self.confusion_ns += other.confusion_ns;
    }
}

impl Times {
    pub(super) fn errors(&self) -> Nanos {
        self.missed_ns + self.false_alarm_ns + self.confusion_ns
    }

    /// With no speech to score it is 0 or, after any false alarm, 1, as in pyannote.
    pub(super) fn rate(&self) -> f64 {
        match (self.errors().0, self.speech_ns.0) {
            (errors, 0) => errors.min(1) as f64,
            (errors, speech) => errors as f64 / speech as f64,
        }
    }

    fn seconds(&self) -> [f64; 4] {
        [
            self.missed_ns,
            self.false_alarm_ns,
            self.confusion_ns,
            self.speech_ns,
        ]
        .map(Nanos::as_secs_f64)
    }

    pub(super) fn figures(&self) -> Metrics {
        let [missed, false_alarm, confusion, speech] = self.seconds().map(Some);
        metrics([
            ("der", Some(self.rate())),
            ("missed_seconds", missed),
            ("false_alarm_seconds", false_alarm),
            ("confusion_seconds", confusion),
            ("speech_seconds", speech),
        ])
    }

    pub(super) fn describe(&self) -> String {
        let [missed, false_alarm, confusion, speech] = self.seconds();
        format!(
            "DER {:.2}%: {missed:.2} s missed, {false_alarm:.2} s false alarm and {confusion:.2} s confused, of {speech:.2} s of speech",
            self.rate() * 100.0
        )
    }
}

#[derive(Clone, Copy)]
enum Layer {
    Truth(usize),
    System(usize),
    Region,
    Collar,
}

/// Who is talking. A speaker with several open turns is there once.
struct Talking {
    open_turns: Vec<i32>,
    speakers: Vec<usize>,
}

impl Talking {
    fn new(turns: &Turns) -> Self {
        Self {
            open_turns: vec![0; turns.speakers()],
            speakers: Vec::new(),
        }
    }

    fn change(&mut self, speaker: usize, step: i32) {
        self.open_turns[speaker] += step;
        match (self.open_turns[speaker], step) {
            (1, 1) => self.speakers.push(speaker),
            (0, _) => self.speakers.retain(|&other| other != speaker),
            _ => {}
        }
    }
}

/// Scores `system` within `regions`, or everywhere if there are none.
pub(super) fn score(
    truth: &Turns,
    system: &Turns,
    regions: Option<&[Span]>,
    rules: Rules,
) -> Times {
    let (mut real, mut said) = (Talking::new(truth), Talking::new(system));
    let (mut open_regions, mut open_collars) = (i32::from(regions.is_none()), 0);
    let mut together = HashMap::<(usize, usize), i64>::default();
    let (mut times, mut now) = (Times::default(), i64::MIN);
    for (at, step, layer) in edges(truth, system, regions.unwrap_or_default(), rules.collar) {
        let (reals, saids) = (real.speakers.len(), said.speakers.len());
        let scored = open_regions > 0 && open_collars == 0 && !(rules.skip_overlap && reals > 1);
        if scored && at > now && reals + saids > 0 {
            let time = |speakers: usize| Nanos(at.abs_diff(now) * speakers as u64);
            times.merge(&Times {
                speech_ns: time(reals),
                missed_ns: time(reals.saturating_sub(saids)),
                false_alarm_ns: time(saids.saturating_sub(reals)),
                confusion_ns: time(reals.min(saids)),
            });
            for pair in real
                .speakers
                .iter()
                .flat_map(|&a| said.speakers.iter().map(move |&b| (a, b)))
            {
                *together.entry(pair).or_default() += at - now;
            }
        }
        now = at;
        match layer {
            Layer::Truth(speaker) => real.change(speaker, step),
            Layer::System(speaker) => said.change(speaker, step),
            Layer::Region => open_regions += step,
            Layer::Collar => open_collars += step,
        }
    }
    let shared = |a, b| together.get(&(a, b)).copied().unwrap_or(0);
    times.confusion_ns.0 -= best_total(truth.speakers(), system.speakers(), &shared).unsigned_abs();
    times
}

/// The greatest sum of `weight(row, column)` that uses no row or column twice.
fn best_total(rows: usize, columns: usize, weight: &dyn Fn(usize, usize) -> i64) -> i64 {
    // No weight is above 2^53, so each is exact as a float, and the solver refuses only infinities.
    let cells = (0..rows * columns).map(|cell| weight(cell / columns, cell % columns) as f64);
    let (rows, columns) =
        lsap::solve(rows, columns, &cells.collect::<Vec<_>>(), true).unwrap_or_default();
    rows.into_iter()
        .zip(columns)
        .map(|(row, column)| weight(row, column))
        .sum()
}

/// Every start (+1) and end (-1), in order of time.
fn edges(truth: &Turns, system: &Turns, regions: &[Span], collar: i64) -> Vec<(i64, i32, Layer)> {
    let real = truth
        .iter()
        .map(|(speaker, span)| (span, Layer::Truth(speaker)));
    let said = system
        .iter()
        .map(|(speaker, span)| (span, Layer::System(speaker)));
    let regions = regions.iter().map(|&span| (span, Layer::Region));
    let boundaries = truth
        .iter()
        .filter(|_| collar > 0)
        .flat_map(|(_, span)| [span.start, span.end]);
    let collars = boundaries.map(|at| {
        (
            Span {
                start: at - collar,
                end: at + collar,
            },
            Layer::Collar,
        )
    });
    let spans = real.chain(said).chain(regions).chain(collars);
    let mut edges: Vec<_> = spans
        .flat_map(|(span, layer)| [(span.start, 1, layer), (span.end, -1, layer)])
        .collect();
    edges.sort_by_key(|&(at, ..)| at);
    edges
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn by_trying_all(rows: &[Vec<i64>], used: u32) -> i64 {
        let Some((row, rest)) = rows.split_first() else {
            return 0;
        };
        let free = row
            .iter()
            .enumerate()
            .filter(|(column, _)| used >> column & 1 == 0);
        let totals = free.map(|(column, weight)| weight + by_trying_all(rest, used | 1 << column));
        totals.fold(by_trying_all(rest, used), i64::max)
    }

    proptest! {
        #[test]
        fn no_other_mapping_is_better(columns in 1usize..6, cells in prop::collection::vec(0i64..9, 0..26), base in prop::sample::select(&[0, 1_999_999_999_999_990][..])) {
            let cells: Vec<i64> = cells.iter().map(|cell| cell + base * (cell % 2)).collect();
            let rows: Vec<Vec<i64>> = cells.chunks_exact(columns).map(<[i64]>::to_vec).collect();
            let best = super::best_total(rows.len(), columns, &|row, column| rows[row][column]);
            prop_assert_eq!(best, by_trying_all(&rows, 0));
        }
    }
}
