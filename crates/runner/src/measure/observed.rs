//! What has been seen of one tool so far.

use std::collections::BTreeMap;

use benchclaim_claim::race::Run;
use benchclaim_exec::{GpuMemory, Memory};
use benchclaim_gate::{Clock, Fault, Latency, SpeedPolicy, Summary, ToolEvidence};
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_scoring::{Flaw, Output};
use benchclaim_types::{Bytes, Digest, Nanos};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::first_calls::{FirstCall, remembered};
use super::pass::{Pass, REPEATS, Times};
use super::served::Served;
use super::watch::Sight;

/// One tool's passes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Observed {
    pub(crate) clips: Vec<ClipRun>,
    pub(crate) rounds: Vec<Times>,
    /// Set once the tool has failed to give an output, or has changed one. It is then run no more.
    pub(crate) broken: bool,
    /// Whether this process has warmed it up. The steps of a checkpoint do not.
    #[serde(skip)]
    pub(crate) is_warm: bool,
    /// The most memory of any warm-up, with the peak raised to the largest process of any round.
    pub(crate) memory: Option<Memory>,
    /// Whether any pass has lost CPU time. A warm-up, which is watched closely, sees losses that a
    /// round does not, so no later round's CPU time is believed.
    #[serde(skip)]
    pub(super) lacks_cpu: bool,
    /// The time of one pass of the decoder.
    pub(crate) decode: Option<Nanos>,
    /// The times to first audio, over all clips and rounds.
    first_audio: Vec<Nanos>,
    /// What a server did under load.
    #[serde(default)]
    served: Option<Served>,
    /// The time of a start that does nothing, for a tool that starts for each clip.
    #[serde(default)]
    pub(super) idle_start: Option<Nanos>,
    /// The seconds that the tool reported of itself in its last pass.
    pub(crate) self_reported: BTreeMap<String, f64>,
    /// What it and its decoder use and do.
    pub(crate) sight: Sight,
    /// What each judge and scorer used on its outputs, by name.
    pub(crate) helpers: BTreeMap<String, Sight>,
}

/// One clip over one tool's passes.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ClipRun {
    /// Each different output. A deterministic tool has one.
    pub(crate) outputs: Vec<Variant>,
    pub(crate) flaw: Option<Flaw>,
    /// Its time in each round.
    pub(crate) times: Vec<Nanos>,
    /// The quickest first call of a function in any round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_call: Option<FirstCall>,
    /// The tokens that a model took in each round, where its provider counted them.
    #[serde(skip)]
    pub(crate) tokens: Vec<Option<u64>>,
    /// More that a race shows of it.
    #[serde(skip)]
    pub(crate) detail: Option<Box<Detail>>,
}

/// What is kept of a clip only to be shown.
#[derive(Default)]
pub(crate) struct Detail {
    /// Its process in each round.
    pub(crate) runs: Vec<Run>,
    /// The status of its last process, timed or not.
    pub(crate) status: Option<i32>,
    /// The output that was not the same as its first.
    pub(crate) stray: Option<BlobRef>,
}

/// One output of a clip.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Variant {
    pub(crate) blob: BlobRef,
    /// The digest of the part that a guard watches, if there is a guard.
    pub(crate) digest: Option<Box<Digest>>,
    /// How many rounds gave it; 0 if only a warm-up did.
    pub(crate) rounds: u32,
    pub(crate) judged: Option<Box<Judged>>,
    pub(crate) scored: bool,
    pub(crate) tally: Option<Box<RawValue>>,
}

/// An output as the judge got it, and what the judge made of it. Both are in the store of outputs.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Judged {
    pub(crate) input: BlobRef,
    pub(crate) output: BlobRef,
}

/// An output in the store.
pub(crate) fn stored(store: &Store, blob: BlobRef) -> Output {
    Output {
        path: store.path(&blob.sha256),
        sha256: blob.sha256,
        size: blob.size,
    }
}

impl ClipRun {
    /// Records a flaw. The first one stands, unless it was only that the clip went unchecked.
    pub(crate) fn fail(&mut self, flaw: Flaw) {
        if self
            .flaw
            .as_ref()
            .is_none_or(|first| first.fault == Fault::Unchecked)
        {
            self.flaw = Some(flaw);
        }
    }

    /// The outputs that are scored, each with its weight: those of the rounds, or else the first.
    pub(crate) fn counted(&self, deterministic: bool) -> impl Iterator<Item = (usize, u32)> {
        let by_rounds = !deterministic && self.outputs.iter().any(|variant| variant.rounds > 0);
        let weight = move |index: usize, variant: &Variant| {
            if by_rounds {
                variant.rounds
            } else {
                u32::from(index == 0)
            }
        };
        let weights = self
            .outputs
            .iter()
            .enumerate()
            .map(move |(index, variant)| (index, weight(index, variant)));
        weights.filter(|(_, weight)| *weight > 0)
    }

    fn add(&mut self, blob: BlobRef, deterministic: bool, timed: bool) -> Result<(), Flaw> {
        let rounds = u32::from(timed);
        match self.outputs.iter().position(|variant| variant.blob == blob) {
            Some(index) => self.outputs[index].rounds += rounds,
            None if deterministic && !self.outputs.is_empty() => {
                if let Some(detail) = &mut self.detail {
                    detail.stray = Some(blob);
                }
                let (first, now) = (self.outputs[0].blob.sha256.short(), blob.sha256.short());
                let detail = format!(
                    "its output changed between rounds, from {first} to {now}; if it is meant to, set deterministic = false"
                );
                return Err(Flaw {
                    fault: Fault::Unstable,
                    detail,
                });
            }
            None => {
                self.outputs.reserve_exact(1);
                self.outputs.push(Variant {
                    blob,
                    digest: None,
                    rounds,
                    judged: None,
                    scored: false,
                    tally: None,
                });
            }
        }
        Ok(())
    }
}

impl Observed {
    pub(crate) fn new(clips: usize) -> Self {
        Self {
            clips: (0..clips).map(|_| ClipRun::default()).collect(),
            ..Self::default()
        }
    }

    /// Takes in the outputs and memory of a pass, and its times for each clip if it was `timed`.
    pub(crate) fn absorb(&mut self, pass: Pass, deterministic: bool, timed: bool) {
        for (clip, run) in pass.runs {
            let detail = self.clips[clip].detail.get_or_insert_default();
            detail.status = run.status;
            detail.runs.extend(timed.then_some(run));
        }
        for (clip, reply) in self.clips.iter_mut().zip(pass.replies) {
            match reply
                .output
                .and_then(|blob| clip.add(blob, deterministic, timed))
            {
                Ok(()) => {
                    // Doubling would waste much over many clips.
                    if timed && clip.times.len() == clip.times.capacity() {
                        clip.times.reserve_exact(4 + clip.times.len() / 4);
                    }
                    clip.times.extend(reply.wall.filter(|_| timed));
                }
                Err(flaw) => {
                    clip.fail(flaw);
                    self.broken = true;
                }
            }
        }
        (self.clips.iter_mut().zip(pass.tokens))
            .for_each(|(clip, tokens)| clip.tokens.push(tokens));
        for (clip, first) in self.clips.iter_mut().zip(pass.first_calls) {
            clip.first_call = Some(clip.first_call.map_or(first, |own| own.quicker(first)));
        }
        if let Some(served) = pass.served {
            self.served.get_or_insert_default().absorb(served, timed);
        }
        for (clip, digest) in pass.digests {
            if let Some(first) = self
                .clips
                .get_mut(clip)
                .and_then(|run| run.outputs.first_mut())
            {
                first.digest.get_or_insert(Box::new(digest));
            }
        }
        let mut steady: Vec<Bytes> = pass
            .memory
            .iter()
            .filter_map(|memory| memory.steady)
            .collect();
        steady.sort_unstable();
        let largest = pass
            .memory
            .into_iter()
            .chain(self.memory.take())
            .reduce(Memory::larger);
        self.memory = largest.map(|memory| Memory {
            steady: steady.get(steady.len() / 2).copied().or(memory.steady),
            peak: memory.peak.max(pass.max_rss.unwrap_or_default()),
            ..memory
        });
        self.lacks_cpu |= pass.lacks_cpu;
        self.first_audio
            .extend(pass.first_audio.into_iter().filter(|_| timed));
        self.self_reported = pass.self_reported;
        pass.sight
            .into_iter()
            .for_each(|sight| self.sight.join(*sight));
    }

    /// The figures of two shards together, less their clips: times add up, and the peak is the larger.
    pub(crate) fn beside(mut self, other: Self) -> Self {
        let sum = |a: Option<Nanos>, b| Some(a? + b?);
        let rounds = self
            .rounds
            .iter()
            .copied()
            .zip(other.rounds)
            .map(|(mut own, other)| {
                // One machine would have loaded a served tool once, and not once for each shard.
                let again = own.load.zip(other.load).map_or(Nanos(0), |(a, b)| a.min(b));
                own.wall = Nanos((own.wall + other.wall).0.saturating_sub(again.0));
                own.load = own.load.zip(other.load).map(|(a, b)| a.max(b));
                own.add_use(other.cpu, other.waits);
                own
            });
        self.rounds = rounds.collect();
        self.broken |= other.broken;
        self.memory = (self.memory.zip(other.memory))
            .filter(|(own, other)| own.method == other.method)
            .map(|(own, other)| own.larger(other));
        self.decode = sum(self.decode, other.decode);
        self.first_audio.extend(other.first_audio);
        let (own, more) = (&self.sight.conduct, &other.sight.conduct);
        let first_pass = sum(own.first_pass_ns, more.first_pass_ns);
        let kinship = own.kinship.filter(|own| Some(*own) == more.kinship);
        self.sight.join(other.sight);
        (self.sight.conduct.first_pass_ns, self.sight.conduct.kinship) = (first_pass, kinship);
        for (name, sight) in other.helpers {
            self.helpers.entry(name).or_default().join(sight);
        }
        for (name, seconds) in other.self_reported {
            *self.self_reported.entry(name).or_default() += seconds;
        }
        self
    }

    /// Whether a clip has gone wrong through the tool's own fault.
    pub(crate) fn is_faulty(&self) -> bool {
        self.clips.iter().any(|clip| {
            clip.flaw
                .as_ref()
                .is_some_and(|flaw| flaw.fault != Fault::Unchecked)
        })
    }

    /// What it held on GPUs, if the samples of its memory found it on any.
    pub(crate) fn gpu(&self) -> Option<&GpuMemory> {
        self.memory.as_ref()?.gpu.as_ref()
    }

    /// Whether work went where its CPU time is not counted.
    fn works_outside(&self) -> bool {
        !self.sight.conduct.outside.is_empty() || self.gpu().is_some()
    }

    /// What it held on GPUs, if that is known and no work went anywhere else.
    fn counted_outside(&self) -> Option<Bytes> {
        let mut places = self.sight.conduct.outside.iter();
        (self.gpu()?.peak).filter(|_| places.all(|place| GpuMemory::covers(place)))
    }

    /// The time of each round on `clock`, or none if that clock is not known for them all.
    pub(crate) fn rounds_on(&self, clock: Clock) -> Vec<Nanos> {
        if clock == Clock::Cpu && self.works_outside() {
            return Vec::new();
        }
        self.rounds
            .iter()
            .map(|times| times.on(clock))
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// Writes into `tool` all that decides when the rounds end. This runs after every round, so it does no more.
    pub(super) fn describe_rounds(&self, tool: &mut ToolEvidence, speed: &SpeedPolicy) {
        tool.rounds_ns = self.rounds_on(speed.clock);
        let waits = self.rounds.iter().map(|times| times.wait_on(speed.clock));
        tool.waits_ns = waits.collect::<Option<_>>().unwrap_or_default();
        tool.timing.traffic = (self.served.as_ref()).map(|served| served.traffic(speed.confidence));
    }

    /// Writes the times and memory into `tool`. The rest of its evidence is pooled from the clips.
    pub(crate) fn describe(
        &self,
        tool: &mut ToolEvidence,
        speed: &SpeedPolicy,
        clips: u64,
        input_bytes: Bytes,
    ) {
        let median = |pick: fn(&Times) -> Option<Nanos>| {
            Summary::median(&self.rounds.iter().filter_map(pick).collect::<Vec<_>>())
        };
        let per = |amount: u64, time: Option<Nanos>| {
            time.filter(|time| time.0 > 0)
                .map(|time| amount as f64 / time.as_secs_f64())
        };
        self.describe_rounds(tool, speed);
        let is_repeated = self.rounds.iter().any(|times| times.repeated.is_some());
        tool.timing.repeats = is_repeated.then_some(REPEATS);
        tool.timing.rounds = Summary::of(&tool.round_times());
        let (timing, warm) = (&mut tool.timing, median(|times| Some(times.warm())));
        timing.end_to_end_ns = median(|times| Some(times.wall)).map(|it| timing.for_one(it));
        timing.warm_ns = warm.map(|it| timing.for_one(it));
        timing.load_ns = median(|times| times.load.or(times.repeated.map(|own| own.ready)));
        timing.cpu_ns = Summary::median(&self.rounds_on(Clock::Cpu));
        timing.cpu_use = timing
            .cpu_ns
            .and_then(|cpu| Some(per(cpu.0, timing.end_to_end_ns)? / 1e9));
        let (repeats, warm) = (
            timing.repeats.unwrap_or(1),
            warm.filter(|_| self.served.is_none()),
        );
        timing.clips_per_second = per(clips, warm).map(|rate| rate * f64::from(repeats));
        timing.bytes_per_second = per(input_bytes.0, warm).map(|rate| rate * f64::from(repeats));
        timing.idle_start_ns = self.idle_start;
        timing.first_audio = Latency::of(&self.first_audio);
        timing.decode_ns = self.decode;
        timing.self_reported = self.self_reported.clone();
        tool.conduct = self.sight.published();
        tool.conduct.first_call_ns = remembered(
            self.clips
                .iter()
                .map(|run| (run.first_call, &run.times[..])),
        );
        if self.gpu().is_some() && tool.conduct.outside.is_empty() {
            tool.conduct.outside.push("a GPU".into());
        }
        tool.gpu_bytes = self.counted_outside();
        let is_whole = !self.works_outside() || tool.gpu_bytes.is_some();
        if let Some(memory) = self.memory.as_ref().filter(|_| is_whole) {
            tool.peak_bytes = Some(memory.peak + tool.gpu_bytes.unwrap_or_default());
            tool.steady_bytes = memory.steady;
            tool.memory_method = Some(memory.method.clone());
        }
    }
}
