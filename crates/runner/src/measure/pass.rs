//! What one pass of one tool over all clips is for, and what it gives.

use std::collections::BTreeMap;

use benchclaim_claim::race::Run;
use benchclaim_exec::{Memory, Waits};
use benchclaim_gate::Clock;
use benchclaim_ledger::BlobRef;
use benchclaim_scoring::Flaw;
use benchclaim_types::{Bytes, Digest, Nanos};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::first_calls::FirstCall;
use super::served::Served;
use super::watch::{Sight, Traces};

/// What a pass is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// The pass fills an empty cache. Its outputs and memory are those of a cold run, and are not kept.
    Seed,
    /// The pass is untimed, and memory is watched.
    Warmup,
    /// The pass is untimed, and only shows whether the tool uses what earlier passes left.
    Probe,
    /// The pass is timed. At `most` so many rounds are run, and the rest should take `left`.
    Round { number: u32, most: u32, left: Nanos },
}

/// What one clip gave in one pass.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    /// The output, which is now in the store, or why there is none.
    pub(crate) output: Result<BlobRef, Flaw>,
    /// How long it took, where the harness could see that.
    pub(crate) wall: Option<Nanos>,
}

/// The time of a function or a server is that of so many calls on each clip, or so many requests.
pub(crate) const REPEATS: u32 = 1000;

/// What the pass of a function or a server took, beside the time that it gives.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Repeated {
    /// The time until its process was ready.
    pub(crate) ready: Nanos,
    /// The time of the whole pass.
    pub(crate) spent: Nanos,
}

/// The times of one pass.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Times {
    /// The time from end to end, loading included.
    pub(crate) wall: Nanos,
    pub(crate) cpu: Option<Nanos>,
    /// The time until a served tool was ready.
    pub(crate) load: Option<Nanos>,
    /// How much of the time may have been lost to other work.
    pub(crate) waits: Option<Waits>,
    /// If this is set, `wall` and `waits` are for [`REPEATS`] calls on each clip or requests, with no loading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) repeated: Option<Repeated>,
}

/// All that was seen of one pass.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Pass {
    /// A reply for each clip in order. Fewer if the pass was cut short.
    #[serde(skip)]
    pub(crate) replies: Vec<Reply>,
    /// What a guard made of each clip that had no output before.
    pub(crate) digests: Vec<(usize, Digest)>,
    /// Each process with the index of its clip, if the rules ask to keep them.
    #[serde(skip)]
    pub(crate) runs: Vec<(usize, Run)>,
    /// The tokens that a model took for each clip.
    #[serde(skip)]
    pub(crate) tokens: Vec<Option<u64>>,
    /// Whether a guard has ended it.
    pub(crate) stopped: bool,
    pub(crate) times: Times,
    /// The time to first audio, of each request for which the tool signalled it.
    pub(crate) first_audio: Vec<Nanos>,
    /// A function's first call on each clip.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) first_calls: Vec<FirstCall>,
    /// What a server did under load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) served: Option<Served>,
    /// The memory of each process, if it was watched.
    pub(crate) memory: Vec<Memory>,
    /// The largest resident set of any one process, whether or not memory was watched.
    pub(crate) max_rss: Option<Bytes>,
    /// Whether a process did its work and its CPU time is not known.
    #[serde(default)]
    pub(crate) lacks_cpu: bool,
    /// Seconds that the tool reported of itself, summed by name.
    pub(crate) self_reported: BTreeMap<String, f64>,
    #[serde(skip)]
    pub(crate) traces: Traces,
    /// What the traces showed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sight: Option<Box<Sight>>,
    pub(crate) interrupted: bool,
    /// This is set if the outputs are those of an earlier run, so that nothing was timed.
    #[serde(skip)]
    pub(crate) is_untimed: bool,
}

impl Times {
    /// The times of a pass in which one call on each clip, or one request, took `nanos`.
    /// It may have lost the `share` of that to other work.
    pub(crate) fn repeated(nanos: f64, share: Option<f64>, repeated: Repeated) -> Self {
        let scaled = |share: f64| Nanos((nanos * share * f64::from(REPEATS)).round() as u64);
        let waits = share.map(|share| Waits {
            whole: scaled(share.min(1.0)),
            loading: Nanos(0),
        });
        Self {
            wall: scaled(1.0),
            waits,
            repeated: Some(repeated),
            ..Self::default()
        }
    }

    /// How long the pass kept the run waiting.
    pub(crate) fn cost(&self) -> Nanos {
        self.repeated.map_or(self.wall, |own| own.spent)
    }

    pub(crate) fn warm(&self) -> Nanos {
        Nanos(self.wall.0.saturating_sub(self.load.unwrap_or_default().0))
    }

    pub(crate) fn on(&self, clock: Clock) -> Option<Nanos> {
        match clock {
            Clock::Wall => Some(self.wall),
            Clock::Warm => Some(self.warm()),
            Clock::Cpu => self.cpu,
        }
    }

    /// The part of the time on `clock` that may have been lost to other work.
    pub(crate) fn wait_on(&self, clock: Clock) -> Option<Nanos> {
        let Waits { whole, loading } = self.waits?;
        let wait = match clock {
            Clock::Wall => whole,
            Clock::Warm => Nanos(whole.0.saturating_sub(loading.0)),
            Clock::Cpu => return None,
        };
        Some(wait.min(self.on(clock)?))
    }

    /// Adds the CPU time and waits of further work. A sum of which a part is unknown is unknown.
    pub(crate) fn add_use(&mut self, cpu: Option<Nanos>, waits: Option<Waits>) {
        self.cpu = self.cpu.zip(cpu).map(|(own, other)| own + other);
        self.waits = self.waits.zip(waits).map(|(own, other)| Waits {
            whole: own.whole + other.whole,
            loading: own.loading + other.loading,
        });
    }
}

/// What tools print when they cannot work under a tracer.
const SIGNS_OF_TRACING: [&str; 5] = [
    "ptrace",
    "PTRACE",
    "LeakSanitizer",
    "no new privileges",
    "setuid",
];

impl Pass {
    /// Whether it was cut short, or gave no output for a clip.
    pub(crate) fn has_failed(&self) -> bool {
        self.interrupted || self.replies.iter().any(|reply| reply.output.is_err())
    }

    /// Has the time of each reply stand for a run, where the one process of the pass says nothing of a clip.
    pub(crate) fn show_replies_as_runs(&mut self) {
        let Some((_, process)) = self.runs.pop() else {
            return;
        };
        let run = |wall| Run {
            wall,
            cpu: None,
            system: None,
            status: None,
            ..process
        };
        let replies = self.replies.iter().enumerate();
        self.runs = Vec::from_iter(replies.filter_map(|(clip, it)| Some((clip, run(it.wall?)))));
    }

    /// Whether the tool seems to have failed only because it was traced.
    pub(crate) fn is_hurt_by_tracing(&self) -> bool {
        let mut flaws = self
            .replies
            .iter()
            .filter_map(|reply| reply.output.as_ref().err());
        self.traces.whole.is_some()
            && flaws.any(|flaw| {
                SIGNS_OF_TRACING
                    .iter()
                    .any(|sign| flaw.detail.contains(sign))
            })
    }

    /// Sums the fields of `reply` in which a tool times itself.
    pub(crate) fn note_own_times(&mut self, reply: &Value) {
        for (name, value) in reply.as_object().into_iter().flatten() {
            // A name is published, so it must be a plain one.
            let is_plain = name
                .bytes()
                .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'_');
            let is_time = is_plain
                && name.len() <= 40
                && (name.ends_with("_secs") || name.ends_with("_seconds"));
            let room = self.self_reported.len() < 8 || self.self_reported.contains_key(name);
            if let Some(seconds) = value
                .as_f64()
                .filter(|seconds| is_time && room && (0.0..1e8).contains(seconds))
            {
                *self.self_reported.entry(name.clone()).or_default() += seconds;
            }
        }
    }
}
