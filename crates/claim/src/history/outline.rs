//! What a history keeps of each run: a few hundred bytes, where its record takes tens of thousands.

use std::collections::HashSet;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use benchclaim_gate::{Clock, GateOutcome, Outcome, Role, Standing};
use benchclaim_ledger::{Id, Kind};
use benchclaim_types::Digest;
use benchclaim_types::sync::lock;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Agreement, Attempt, Comparison, Fared, Record, SweepPoint, Tool};

/// What may be said of a run today. Only [`Holds`](Self::Holds) is a claim that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// All four gates passed, and the line verifies and is not withdrawn.
    Holds,
    /// A gate failed.
    Fails,
    /// No gate failed, and yet the claim does not hold.
    Undecided,
    /// The run was stopped.
    Interrupted,
    /// It has no engine, and claims nothing.
    Baseline,
    /// A later line withdraws it.
    Retracted,
    /// It contradicts itself, or a signature on it is bad.
    Unverified,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Who was measured on what. Runs that are alike in this share one.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subject {
    /// The corpus's name.
    pub corpus: String,
    /// The corpus's digest.
    pub digest: Digest,
    /// The split that was run.
    pub split: String,
    /// Whether all of the split was run, and not chosen clips.
    pub whole: bool,
    /// The names of the references.
    pub references: Vec<String>,
    pub(super) engine: Option<String>,
    pub(super) manifest: Option<String>,
    pub(super) task: String,
    /// Whom the engine is compared with. Every earlier build of it is the one rival `None`.
    pub(super) rivals: Vec<Option<String>>,
    /// The scenario, engine, reference and clock of each comparison.
    pub(super) pairs: Vec<(Option<String>, String, String, Clock)>,
    /// Of how outputs were scored, and which tools ran in each scenario.
    results: Digest,
}

impl Subject {
    fn of(record: &Record, comparisons: &[Comparison]) -> Self {
        let (plan, corpus) = (&record.plan, &record.plan.corpus);
        let name = |tool: &Tool| tool.spec.name.clone();
        let rival = |tool: &Tool| match tool.standing {
            Standing::Rival => Some(Some(name(tool))),
            Standing::Baseline => Some(None),
            Standing::Engine | Standing::Context => None,
        };
        let pair = |pair: &Comparison| {
            let scenario = pair.scenario.map(str::to_owned);
            (
                scenario,
                pair.engine.name.clone(),
                pair.reference_name().to_owned(),
                plan.policy.of_part(pair.scenario).speed.clock,
            )
        };
        let mut ran = Vec::new();
        for (scenario, tools) in record.evidence.parts() {
            ran.extend(
                tools
                    .iter()
                    .map(|tool| (scenario, &tool.name, tool.missing)),
            );
        }
        let references = plan
            .tools
            .iter()
            .filter(|tool| tool.role == Role::Reference);
        Self {
            corpus: corpus.name.clone(),
            digest: corpus.digest,
            split: corpus.split.clone(),
            whole: corpus.only.is_none(),
            references: references.map(name).collect(),
            engine: plan.engine().map(name),
            manifest: corpus.manifest.clone(),
            task: corpus.task.clone(),
            rivals: plan.tools.iter().filter_map(rival).collect(),
            pairs: comparisons.iter().map(pair).collect(),
            results: Digest::of(format!("{}{ran:?}", scoring(record))),
        }
    }
}

/// All but the corpus digest that decides how an output is scored.
pub(super) fn scoring(record: &Record) -> String {
    let (plan, metric) = (&record.plan, &record.evidence.metric);
    let helpers: Vec<_> = plan
        .helpers
        .iter()
        .map(|helper| (&helper.spec.command, &helper.pins))
        .collect();
    // A BD-rate is against the first rival, so those against different ones do not compare.
    let references = plan
        .tools
        .iter()
        .filter(|it| it.role == benchclaim_gate::Role::Reference && it.pins.is_some());
    let anchor = references.min_by_key(|it| it.standing == benchclaim_gate::Standing::Context);
    let anchor = anchor
        .filter(|it| !it.spec.ladder.is_empty())
        .map(|it| format!("{:?}", (&it.spec.command, &it.spec.ladder)));
    format!("{:?}", (&plan.corpus.options, metric, helpers)) + &anchor.unwrap_or_default()
}

/// The subjects met so far.
#[derive(Default)]
pub(super) struct Subjects(Mutex<HashSet<Arc<Subject>>>);

impl Subjects {
    pub(super) fn share(&self, subject: Subject) -> Arc<Subject> {
        let mut known = lock(&self.0);
        known.get(&subject).cloned().unwrap_or_else(|| {
            let subject = Arc::new(subject);
            known.insert(Arc::clone(&subject));
            subject
        })
    }
}

/// A challenge, as the claim that it bears on knows it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Challenger {
    /// The line that holds the challenge.
    pub id: Id,
    /// How the claim fared in it.
    pub fared: Fared,
    /// Whether the challenge verifies, is not withdrawn and ran to its end.
    pub stands: bool,
    /// Whether it is of an earlier attempt, which this claim supersedes.
    pub is_of_earlier: bool,
}

/// A claim, a replay or a challenge in its place in the ledger. [`History::load`](super::History::load) adds its record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// The line that holds it. For an imported run, that is the `import` line.
    pub id: Id,
    /// Who was measured on what.
    pub subject: Arc<Subject>,
    /// When it began.
    pub started: DateTime<Utc>,
    /// The commit that was measured.
    pub commit: Option<String>,
    /// Whether the tree differed from that commit.
    pub dirty: bool,
    /// Whether a stranger could replay it, if its line says.
    pub replayable: Option<bool>,
    /// The outcome as written; [`status`](Self::status) says whether to believe it.
    pub outcome: Outcome,
    /// Those of correctness, quality, speed and footprint, as written.
    pub gates: [GateOutcome; 4],
    /// The line that it replays, and what it found.
    pub replay: Option<(Id, Agreement)>,
    /// The claim that it challenges, and how that fared.
    pub challenge: Option<(Id, Fared)>,
    /// What it changed of that claim beside the rivals. It then says nothing of the claim.
    pub departure: Option<&'static str>,
    /// The challenges of this claim, and of the attempts that it supersedes.
    pub challengers: Vec<Challenger>,
    /// Its place in a sweep.
    pub sweep: Option<Box<SweepPoint>>,
    /// Whether it is somebody else's word.
    pub imported: bool,
    /// The fingerprints of the keys that signed it.
    pub signers: Vec<String>,
    /// Why it does not verify.
    pub refutation: Option<String>,
    /// The line that withdraws it, and the reason given.
    pub retraction: Option<(Id, String)>,
    /// The latest attempt that takes its place.
    pub superseded_by: Option<Id>,
    /// Its place among all attempts for its engine and corpus.
    pub attempt: Option<Attempt>,
    /// The lines that replay it.
    pub replays: Vec<Id>,
    /// The lines that attest it.
    pub attestations: Vec<Id>,
    /// The version of the rules that judged it.
    pub rule: u32,
    /// Whether it held under an earlier rule, and would not under the present one.
    pub has_lapsed: bool,
    /// The last time that it is known to have been running.
    pub(super) ended: DateTime<Utc>,
    pub(super) sharded: bool,
    /// The ratios of time, footprint and loss for each of the subject's pairs.
    pub(super) ratios: Box<[[Option<f64>; 3]]>,
    pub(super) best_of_n: bool,
}

impl Outline {
    /// All that `record` says by itself.
    pub(super) fn of(id: Id, record: &Record, subjects: &Subjects) -> Self {
        let (comparisons, policy) = (record.comparisons(), &record.plan.policy);
        let source = record.plan.source.as_ref();
        let ratios = |pair: &Comparison| {
            [
                pair.median.map(|time| time.ratio),
                pair.footprint,
                pair.loss,
            ]
        };
        Self {
            id,
            subject: subjects.share(Subject::of(record, &comparisons)),
            started: record.started,
            commit: source.map(|source| source.commit.clone()),
            dirty: source.is_some_and(|source| source.dirty),
            replayable: record.replayable.as_ref().map(|own| own.is),
            outcome: record.verdict.outcome,
            gates: record.verdict.gates.each().map(|(_, gate)| gate.outcome),
            replay: (record.replay.as_ref()).map(|replay| (replay.of, replay.agreement)),
            challenge: (record.challenge.as_ref()).map(|it| (it.of, it.fared(&record.verdict))),
            departure: None,
            challengers: Vec::new(),
            sweep: record.sweep.clone().map(Box::new),
            imported: false,
            signers: Vec::new(),
            refutation: None,
            retraction: None,
            superseded_by: None,
            attempt: None,
            replays: Vec::new(),
            attestations: Vec::new(),
            rule: policy.rule,
            has_lapsed: record.has_lapsed(),
            ended: record.ended(),
            sharded: !record.shards.is_empty(),
            ratios: comparisons.iter().map(ratios).collect(),
            best_of_n: policy.is_best_of_n(),
        }
    }

    /// What may be said of it today.
    pub fn status(&self) -> Status {
        match self.outcome {
            _ if self.refutation.is_some() => Status::Unverified,
            _ if self.retraction.is_some() => Status::Retracted,
            Outcome::Pass => Status::Holds,
            Outcome::Fail => Status::Fails,
            Outcome::Interrupted => Status::Interrupted,
            Outcome::Undecided if self.engine().is_none() => Status::Baseline,
            Outcome::Undecided => Status::Undecided,
        }
    }

    /// The engine's name, unless this is a baseline.
    pub fn engine(&self) -> Option<&str> {
        self.subject.engine.as_deref()
    }

    /// Whether it is this ledger's own claim or baseline, and no replay or challenge.
    pub fn is_own(&self) -> bool {
        self.kind() == Kind::Claim
    }

    /// The challenges of this very line that stand, with the worst for the claim first, and then the latest.
    pub fn standing_challengers(&self) -> Vec<Challenger> {
        let all = self.challengers.iter().rev().copied();
        let mut standing: Vec<_> = all.filter(|it| it.stands && !it.is_of_earlier).collect();
        standing.sort_by_key(|it| it.fared);
        standing
    }

    /// Whether its figures may be used: it verifies, stands and ran to its end.
    pub fn is_sound(&self) -> bool {
        !matches!(
            self.status(),
            Status::Unverified | Status::Retracted | Status::Interrupted
        )
    }

    /// Whether speed was judged with no test, in any scenario.
    pub fn is_best_of_n(&self) -> bool {
        self.best_of_n
    }

    pub(super) fn kind(&self) -> Kind {
        match self.replay {
            _ if self.imported => Kind::Import,
            Some(_) => Kind::Replay,
            None if self.challenge.is_some() => Kind::Challenge,
            None => Kind::Claim,
        }
    }

    /// Whether it is a sound run of our own, on a whole split.
    pub(super) fn counts(&self) -> bool {
        self.is_own() && self.is_sound() && self.subject.whole
    }

    /// Whether it counts, and that split is the holdout.
    pub(super) fn counts_on_holdout(&self) -> bool {
        self.counts() && self.subject.split == "holdout"
    }
}

/// A run in full.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Its place in the ledger.
    pub outline: Outline,
    /// What it recorded.
    pub record: Record,
    /// The first three of its [`standing_challengers`](Outline::standing_challengers), in full.
    pub challenges: Vec<Run>,
}

impl Deref for Run {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}
