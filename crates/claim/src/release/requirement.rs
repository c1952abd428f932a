//! What a release requires, and whether a recorded plan is the one that `bench.toml` gives today.

use std::collections::BTreeSet;
use std::path::Path;

use benchclaim_gate::{Outcome, Standing};
use benchclaim_ledger::Id;
use benchclaim_types::{Digest, Nanos};
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{ChangedFile, Present};
use crate::{Conditions, ContainerPlan, Pins, Plan, Record, Source, Spec, Tool};

/// How many files a mismatch names.
const MOST_NAMED: usize = 20;

/// What a release asks of the ledger for one corpus and engine.
#[derive(Clone)]
pub struct Requirement<'a> {
    /// The claim as `bench.toml` would make it now. A tool that is not at hand has no pins.
    pub today: &'a Plan,
    /// The files that are here now.
    pub present: &'a dyn Present,
    /// Know the project's own programs by the source tree, and not by their hashes.
    pub by_source: bool,
    /// The time now, and the greatest age of a claim.
    pub max_age: Option<(DateTime<Utc>, Nanos)>,
    /// How many independent replays must agree.
    pub replays: usize,
    /// Whether the claim must say that a stranger could replay it.
    pub replayable: bool,
}

/// A way in which a claim is not the one that a release needs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "mismatch", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum Mismatch {
    /// These `files` of the engine had other hashes, or today's could not be hashed.
    Engine { files: Vec<String> },
    /// The source tree was another. It differs in these `files`, where they can be named.
    Source { files: Vec<String> },
    /// The `version_command` of `name` said `was`, and says `now`.
    Version {
        name: String,
        was: Option<String>,
        now: Option<String>,
    },
    /// The engine had other arguments, variables or limits.
    Arguments,
    /// The corpus had another digest.
    Corpus,
    /// It was not run on the whole holdout.
    NotHoldout,
    /// Another `part` of the plan differs, such as the task's options or the container.
    Setting { part: String },
    /// Today's reference, judge or scorer `name` was not there, or was not as it is now, as in these `files`.
    Tool { name: String, files: Vec<String> },
    /// It was not run against the commit that the baseline `name` stands for.
    Baseline { name: String },
    /// Its policy is weaker in these `keys`.
    Policy { keys: Vec<&'static str> },
    /// It does not hold.
    Outcome { outcome: Outcome },
    /// It was withdrawn.
    Retracted { why: String },
    /// It is older than is allowed.
    TooOld { age_ns: Nanos },
    /// No allowed signer vouches for it.
    Untrusted,
    /// It does not say that a stranger could replay it. `why` is empty if it says nothing.
    NotReplayable { why: Vec<String> },
    /// Too few independent replays agree with it.
    Replays { agreeing: usize, needed: usize },
}

/// What stands in the way of a release.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "blocker", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum Blocker {
    /// No claim will do. `nearest` is the one that came closest, and `mismatches` how it fell short.
    NoClaim {
        nearest: Option<Id>,
        mismatches: Vec<Mismatch>,
    },
    /// An attempt at this very claim fails under today's rules, and has not been retracted.
    FailedAttempt { line: Id },
    /// The `rounds` of all `attempts` against `reference` hold too few `wins` together.
    Rounds {
        reference: String,
        scenario: Option<String>,
        attempts: Vec<Id>,
        wins: u32,
        rounds: u32,
    },
    /// An engine lost to the baseline in `line`, and its name has since moved on from that `commit`.
    BaselineLost { line: Id, commit: String },
    /// Git's history has these `lines`, and the ledger has lost them. Any of them may be a loss.
    LostLines { lines: Vec<Id> },
}

fn hashes(pins: &Pins) -> BTreeSet<(&str, Digest)> {
    pins.programs
        .iter()
        .chain(&pins.files)
        .map(|pin| (pin.path.as_str(), pin.sha256))
        .collect()
}

/// Whether a pinned path names something that the project's source builds or holds, and not a
/// program on the search path or a file elsewhere.
fn is_own(spec: &Spec, path: &str) -> bool {
    let mut commands = spec.commands();
    let searched = !path.contains('/')
        && commands.any(|command| command.first().is_some_and(|program| program == path));
    let is_elsewhere = path.starts_with("{home}") || path.starts_with("{tmp-folder}");
    path == "{bench}" || (!searched && Path::new(path).is_relative() && !is_elsewhere)
}

/// The names of the parts that say under what the tools ran, and in which `own` differs from `asked`.
/// Each part is named here, so one that a later release adds can never be overlooked.
fn other_settings(own: &Plan, asked: &Plan) -> impl Iterator<Item = &'static str> {
    let Plan {
        corpus,
        conditions,
        scenarios,
        digest,
        tools: _,
        helpers: _,
        policy: _,
        source: _,
        harness: _,
        seeds: _,
        resamples: _,
        warmups: _,
    } = own;
    let compared = |conditions: &Conditions| Conditions {
        confined: None,
        gpu: false,
        max_memory: None,
        max_processes: None,
        container: conditions.container.clone().map(|container| ContainerPlan {
            engine: None,
            digest: None,
            registry_digest: None,
            ..container
        }),
        ..conditions.clone()
    };
    let parts = [
        (
            "conditions",
            compared(conditions) != compared(&asked.conditions),
        ),
        ("digest", *digest != asked.digest),
        ("options", corpus.options != asked.corpus.options),
        ("scenarios", *scenarios != asked.scenarios),
    ];
    parts
        .into_iter()
        .filter_map(|(name, differs)| differs.then_some(name))
}

impl Requirement<'_> {
    /// How `plan` differs from today's in its engine, its holdout or its conditions.
    pub(super) fn subject_mismatches(&self, record: &Record) -> Vec<Mismatch> {
        let (today, plan) = (self.today, &record.plan);
        let (Some(own), Some(asked)) = (plan.engine(), today.engine()) else {
            return vec![Mismatch::Engine { files: Vec::new() }];
        };
        let same_build = match self.by_source {
            true => self.has_hashes_of(&own.pins, (&asked.spec, &asked.pins)),
            false => {
                asked.pins.is_some()
                    && own.pins.as_ref().map(hashes) == asked.pins.as_ref().map(hashes)
            }
        };
        let files = self.differing(record, (&own.spec, &own.pins), &asked.pins, !self.by_source);
        // Where the engine's own files are not known by their hashes, the source tree stands in.
        let is_traced = own.pins.as_ref().is_some_and(|pins| pins.traced.is_some())
            && (record.evidence.engine()).is_some_and(|it| it.conduct.untraced.is_none());
        let source = plan.source.as_ref();
        let code = |source: Option<&Source>| source.and_then(|source| source.code);
        let is_clean = |plan: &Plan| plan.source.as_ref().is_some_and(|source| !source.dirty);
        let tree = |plan: &Plan| plan.source.as_ref().map(|source| source.tree);
        let same_code = code(source).map_or(tree(plan) == tree(today), |own| {
            Some(own) == code(today.source.as_ref())
        });
        let same_source = match self.by_source {
            true => is_clean(plan) && is_clean(today) && same_code,
            false => is_traced || code(source).is_none() || same_code,
        };
        let found = [
            (!same_build || !files.is_empty()).then_some(Mismatch::Engine { files }),
            (!same_source).then_some(Mismatch::Source { files: Vec::new() }),
            (!own.spec.has_work_of(&asked.spec)).then_some(Mismatch::Arguments),
            (plan.corpus.digest != today.corpus.digest).then_some(Mismatch::Corpus),
            (!plan.caveats().is_empty()).then_some(Mismatch::NotHoldout),
        ];
        found
            .into_iter()
            .flatten()
            .chain(other_settings(plan, today).map(|part| Mismatch::Setting { part: part.into() }))
            .collect()
    }

    /// The files of a recorded tool that differ from those of `today`, or from what is here now.
    /// Unless all are `needed`, one that is not at hand is passed over.
    fn differing(
        &self,
        record: &Record,
        (spec, pins): (&Spec, &Option<Pins>),
        today: &Option<Pins>,
        needed: bool,
    ) -> Vec<String> {
        let Some(pins) = pins else {
            return Vec::new();
        };
        let recorded = hashes(pins);
        let named = (today.iter().flat_map(hashes))
            .filter(|pin| !(recorded.contains(pin) || (self.by_source && is_own(spec, pin.0))))
            .map(|(path, _)| path.to_owned());
        let counts =
            |file: &ChangedFile| (needed || !file.is_missing) && !(self.by_source && file.is_built);
        let traced = self
            .present
            .changed_files(record, spec, pins)
            .into_iter()
            .filter(counts);
        let is_gone = |path: &&str| {
            let mut now = today.iter().flat_map(hashes);
            needed && today.is_some() && now.all(|pin| pin.0 != *path)
        };
        let gone = recorded.iter().map(|pin| pin.0).filter(is_gone);
        let mut seen = BTreeSet::new();
        (named.chain(gone.map(Into::into)))
            .chain(traced.map(|file| file.path))
            .filter(|path| seen.insert(path.clone()))
            .take(MOST_NAMED)
            .collect()
    }

    /// How today's source tree differs from `source`, if it does.
    pub(super) fn source_mismatch(&self, source: Option<&Source>) -> Option<Mismatch> {
        let mut files = match (source, &self.today.source) {
            (None, None) => None,
            (Some(source), Some(_)) => self.present.changed_source(source),
            _ => Some(Vec::new()),
        }?;
        files.truncate(MOST_NAMED);
        Some(Mismatch::Source { files })
    }

    /// How the recorded tool `own` falls short of `asked`, whose command and named files it has.
    fn unlike(
        &self,
        record: &Record,
        own: (&Spec, &Option<Pins>),
        asked: (&Spec, &Option<Pins>),
    ) -> Option<Mismatch> {
        let (name, today) = (asked.0.name.clone(), asked.1.as_ref()?);
        let files = self.differing(record, own, asked.1, false);
        if !files.is_empty() {
            return Some(Mismatch::Tool { name, files });
        }
        let (was, now) = (own.1.as_ref()?.version.clone(), today.version.clone());
        (asked.0.version_command.is_some() && now.is_some() && was != now)
            .then_some(Mismatch::Version { name, was, now })
    }

    /// Whether a recorded reference or helper is today's. One that is not at hand here is known by its command.
    fn is_same(
        &self,
        (own, own_pins): (&Spec, &Option<Pins>),
        (asked, asked_pins): (&Spec, &Option<Pins>),
    ) -> bool {
        own.has_work_of(asked) && self.has_hashes_of(own_pins, (asked, asked_pins))
    }

    /// Whether `recorded` has the hash of each of today's files that is at hand and counts.
    fn has_hashes_of(
        &self,
        recorded: &Option<Pins>,
        (spec, today): (&Spec, &Option<Pins>),
    ) -> bool {
        let mut counted = today
            .iter()
            .flat_map(hashes)
            .filter(|(path, _)| !(self.by_source && is_own(spec, path)));
        recorded
            .as_ref()
            .map(hashes)
            .is_some_and(|recorded| counted.all(|pin| recorded.contains(&pin)))
    }

    /// Whether a recorded tool is the rival `asked` of today's plan. A baseline is known by its commit.
    pub(super) fn is_rival(&self, own: &Tool, asked: &Tool) -> bool {
        match (&own.spec.at, &asked.spec.at) {
            (Some(own), Some(asked)) => own.commit == asked.commit,
            (None, None) => {
                own.role == asked.role
                    && self.is_same((&own.spec, &own.pins), (&asked.spec, &asked.pins))
            }
            _ => false,
        }
    }

    /// The tools that today's engine must meet.
    pub(super) fn rivals(&self) -> impl Iterator<Item = &Tool> {
        self.today
            .tools
            .iter()
            .filter(|tool| matches!(tool.standing, Standing::Rival | Standing::Baseline))
    }

    /// Adds how `plan` differs from today's in its limits, references, helpers and bounds.
    pub(super) fn add_other_mismatches(&self, record: &Record, found: &mut Vec<Mismatch>) {
        let plan = &record.plan;
        let version = |plan: &Plan| plan.engine()?.pins.as_ref()?.version.clone();
        let asked = (self.today.engine())
            .filter(|it| it.spec.version_command.is_some() && it.pins.is_some());
        let (was, now) = (version(plan), version(self.today));
        if let Some(asked) = asked.filter(|_| was != now && (now.is_some() || !self.by_source)) {
            let name = asked.spec.name.clone();
            found.push(Mismatch::Version { name, was, now });
        }
        let limits = |spec: &Spec| {
            (
                spec.deterministic,
                spec.timeout_ns,
                spec.max_output,
                spec.setup.clone(),
            )
        };
        if plan.engine().map(|tool| limits(&tool.spec))
            != self.today.engine().map(|tool| limits(&tool.spec))
            && !found.contains(&Mismatch::Arguments)
        {
            found.push(Mismatch::Arguments);
        }
        let needed = self.rivals().filter(|asked| {
            !(asked.spec.optional && asked.pins.is_none() && asked.spec.at.is_none())
        });
        // This names the files in which the recorded tool of the same name differs.
        let lacking = |asked: (&Spec, &Option<Pins>)| {
            let tools = plan.tools.iter().map(|it| (&it.spec, &it.pins));
            let mut all = tools.chain(plan.helpers.iter().map(|it| (&it.spec, &it.pins)));
            let namesake = all.find(|own| own.0.name == asked.0.name);
            Mismatch::Tool {
                name: asked.0.name.clone(),
                files: namesake.map_or(Vec::new(), |own| {
                    self.differing(record, own, asked.1, false)
                }),
            }
        };
        for asked in needed {
            let own = (plan.tools.iter())
                .find(|own| own.standing == asked.standing && self.is_rival(own, asked));
            found.extend(match (own, &asked.spec.at) {
                (Some(own), None) => {
                    self.unlike(record, (&own.spec, &own.pins), (&asked.spec, &asked.pins))
                }
                (Some(_), Some(_)) => None,
                (None, Some(at)) => Some(Mismatch::Baseline {
                    name: at.name.clone(),
                }),
                (None, None) => Some(lacking((&asked.spec, &asked.pins))),
            });
        }
        for asked in &self.today.helpers {
            let today = (&asked.spec, &asked.pins);
            let own = (plan.helpers.iter())
                .find(|own| own.kind == asked.kind && self.is_same((&own.spec, &own.pins), today));
            found.extend(own.map_or_else(
                || Some(lacking(today)),
                |own| self.unlike(record, (&own.spec, &own.pins), today),
            ));
        }
        let said = record.replayable.as_ref();
        if self.replayable && !said.is_some_and(|own| own.is) {
            let why = said.map(|own| own.why.clone()).unwrap_or_default();
            found.push(Mismatch::NotReplayable { why });
        }
        let keys = plan.policy.weaker_keys(&self.today.policy);
        found.extend((!keys.is_empty()).then_some(Mismatch::Policy { keys }));
    }
}
