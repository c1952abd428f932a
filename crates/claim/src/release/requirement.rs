//! What a release requires, and whether a recorded plan is the one that `bench.toml` gives today.

use std::collections::BTreeSet;
use std::path::Path;

use benchclaim_gate::{Outcome, Standing};
use benchclaim_ledger::Id;
use benchclaim_types::{Digest, Nanos};
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;

use crate::{Pins, Plan, Spec, Tool};

/// What a release asks of the ledger for one corpus and engine.
#[derive(Clone, Debug)]
pub struct Requirement<'a> {
    /// The claim as `bench.toml` would make it now. A tool that is not at hand has no pins.
    pub today: &'a Plan,
    /// Know the project's own programs by the source tree, and not by their hashes.
    pub by_source: bool,
    /// The time now, and the greatest age of a claim.
    pub max_age: Option<(DateTime<Utc>, Nanos)>,
    /// How many independent replays must agree.
    pub replays: usize,
}

/// A way in which a claim is not the one that a release needs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "mismatch", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum Mismatch {
    /// The engine's program or files had other hashes, or today's could not be hashed.
    Engine,
    /// The source tree was another, or one of the two is dirty.
    Source,
    /// The engine had other arguments, variables or limits.
    Arguments,
    /// The corpus had another digest.
    Corpus,
    /// It was not run on the whole holdout.
    NotHoldout,
    /// Another `part` of the plan differs, such as the task's options or the container.
    Setting { part: String },
    /// Today's reference, judge or scorer `name` was not there, or was not as it is now.
    Tool { name: String },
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
}

/// What a tool does. Its name is no part of that, so a new name is no new tool.
fn same_work(a: &Spec, b: &Spec) -> bool {
    (a.drive, &a.command, &a.decode_command, &a.env, &a.settings)
        == (b.drive, &b.command, &b.decode_command, &b.env, &b.settings)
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
    let mut commands = [&spec.command].into_iter().chain(&spec.decode_command);
    let searched = !path.contains('/')
        && commands.any(|command| command.first().is_some_and(|program| program == path));
    path == "{bench}" || (!searched && Path::new(path).is_relative() && !path.starts_with("{home}"))
}

/// The parts of a plan that say under what the tools ran, by name. A part that a later release adds
/// is among them, so it can never be overlooked.
fn settings(plan: &Plan) -> serde_json::Map<String, Value> {
    let mut value = plan.to_value();
    value["options"] = plan.corpus.options.clone().into();
    let elsewhere = [
        (
            "",
            &[
                "corpus",
                "tools",
                "helpers",
                "policy",
                "source",
                "harness",
                "seeds",
                "resamples",
                "warmups",
                "shards",
            ][..],
        ),
        ("/conditions", &["confined", "max_memory", "max_processes"]),
        ("/conditions/container", &["engine", "registry_digest"]),
    ];
    for (pointer, keys) in elsewhere {
        if let Some(Value::Object(members)) = value.pointer_mut(pointer) {
            members.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    serde_json::from_value(value).unwrap_or_default()
}

impl Requirement<'_> {
    /// How `plan` differs from today's in its engine, its holdout or its conditions.
    pub(super) fn subject_mismatches(&self, plan: &Plan) -> Vec<Mismatch> {
        let today = self.today;
        let (Some(own), Some(asked)) = (plan.engine(), today.engine()) else {
            return vec![Mismatch::Engine];
        };
        let clean = |plan: &Plan| {
            plan.source
                .as_ref()
                .filter(|source| !source.dirty)
                .map(|source| source.tree)
        };
        let same_build = match self.by_source {
            true => self.has_hashes_of(&own.pins, (&asked.spec, &asked.pins)),
            false => {
                asked.pins.is_some()
                    && own.pins.as_ref().map(hashes) == asked.pins.as_ref().map(hashes)
            }
        };
        let same_source = !self.by_source || (clean(plan).is_some() && clean(plan) == clean(today));
        let (own_settings, asked_settings) = (settings(plan), settings(today));
        let parts = own_settings
            .keys()
            .chain(asked_settings.keys())
            .collect::<BTreeSet<_>>();
        let parts = parts
            .into_iter()
            .filter(|part| own_settings.get(*part) != asked_settings.get(*part));
        let found = [
            (!same_build).then_some(Mismatch::Engine),
            (!same_source).then_some(Mismatch::Source),
            (!same_work(&own.spec, &asked.spec)).then_some(Mismatch::Arguments),
            (plan.corpus.digest != today.corpus.digest).then_some(Mismatch::Corpus),
            (!plan.caveats().is_empty()).then_some(Mismatch::NotHoldout),
        ];
        found
            .into_iter()
            .flatten()
            .chain(parts.map(|part| Mismatch::Setting { part: part.clone() }))
            .collect()
    }

    /// Whether a recorded reference or helper is today's. One that is not at hand here is known by its command.
    fn is_same(
        &self,
        (own, own_pins): (&Spec, &Option<Pins>),
        (asked, asked_pins): (&Spec, &Option<Pins>),
    ) -> bool {
        same_work(own, asked) && self.has_hashes_of(own_pins, (asked, asked_pins))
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
    pub(super) fn add_other_mismatches(&self, plan: &Plan, found: &mut Vec<Mismatch>) {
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
        for asked in needed.filter(|asked| {
            !plan
                .tools
                .iter()
                .any(|own| own.standing == asked.standing && self.is_rival(own, asked))
        }) {
            found.push(match &asked.spec.at {
                Some(at) => Mismatch::Baseline {
                    name: at.name.clone(),
                },
                None => Mismatch::Tool {
                    name: asked.spec.name.clone(),
                },
            });
        }
        for asked in &self.today.helpers {
            if !plan.helpers.iter().any(|own| {
                own.kind == asked.kind
                    && self.is_same((&own.spec, &own.pins), (&asked.spec, &asked.pins))
            }) {
                found.push(Mismatch::Tool {
                    name: asked.spec.name.clone(),
                });
            }
        }
        let keys = plan.policy.weaker_keys(&self.today.policy);
        found.extend((!keys.is_empty()).then_some(Mismatch::Policy { keys }));
    }
}
