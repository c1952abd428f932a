//! Two runs side by side: how they were set up differently, and what a replay found of its original.

use std::collections::{BTreeMap, BTreeSet};

use benchclaim_gate::{GateName, Metric, QualityPolicy, Role, ToolEvidence};
use benchclaim_ledger::Id;
use serde::Serialize;
use serde_json::Value;

use crate::comparison::ratio;
use crate::{
    Agreement, Comparison, Difference, Pins, Provenance, Ratio, Record, Recurrence, Replay,
    Shortfall, Spec, Topic,
};

/// How many times worse than the published bound a replay's whole interval may be, and still agree.
const MOST_WORSE: f64 = 1.25;
/// How many rounds a run with no interval needs for the range of its rounds to stand in for one.
const FEWEST_ROUNDS: usize = 3;

type Facts = BTreeMap<(Topic, String), Value>;

/// Adds the leaves of `value`, named by their dotted paths after `name`. A list is one leaf.
fn add(facts: &mut Facts, topic: Topic, name: &str, value: impl Serialize) {
    match serde_json::to_value(value).unwrap_or_default() {
        Value::Object(members) => {
            let dot = if name.is_empty() || name.ends_with(' ') {
                ""
            } else {
                "."
            };
            members
                .into_iter()
                .for_each(|(key, value)| add(facts, topic, &format!("{name}{dot}{key}"), value));
        }
        leaf => drop(facts.insert((topic, name.to_owned()), leaf)),
    }
}

fn add_tool(facts: &mut Facts, spec: &Spec, pins: Option<&Pins>) {
    let name = &spec.name;
    add(facts, Topic::Tools, &format!("{name}: "), spec);
    add(
        facts,
        Topic::Tools,
        &format!("{name}: found"),
        pins.is_some(),
    );
    let Some(pins) = pins else { return };
    add(
        facts,
        Topic::Tools,
        &format!("{name}: version"),
        &pins.version,
    );
    if let Some(traced) = &pins.traced {
        let mut note = |what: String, value: String| {
            add(facts, Topic::Tools, &format!("{name}: {what}"), value)
        };
        note("all files used".into(), traced.sha256.to_string());
        traced
            .files
            .iter()
            .for_each(|file| note(format!("used {}", file.path), file.sha256.to_string()));
        traced
            .packages
            .iter()
            .for_each(|it| note(format!("package {}", it.name), it.version.clone()));
    }
    for (kind, pins) in [("program", &pins.programs), ("file", &pins.files)] {
        pins.iter().for_each(|pin| {
            add(
                facts,
                Topic::Tools,
                &format!("{name}: {kind} {}", pin.path),
                pin.sha256,
            )
        });
    }
}

fn facts(record: &Record) -> Facts {
    let (plan, mut facts) = (&record.plan, Facts::new());
    for tool in &plan.tools {
        add_tool(&mut facts, &tool.spec, tool.pins.as_ref());
        add(
            &mut facts,
            Topic::Tools,
            &format!("{}: standing", tool.spec.name),
            tool.standing,
        );
    }
    plan.helpers
        .iter()
        .for_each(|helper| add_tool(&mut facts, &helper.spec, helper.pins.as_ref()));
    add(&mut facts, Topic::Corpus, "", &plan.corpus);
    add(&mut facts, Topic::Policy, "", &plan.policy);
    add(&mut facts, Topic::Source, "", &plan.source);
    add(&mut facts, Topic::Conditions, "", &plan.conditions);
    add(&mut facts, Topic::Conditions, "harness", &plan.harness);
    add(&mut facts, Topic::Conditions, "warmups", plan.warmups);
    add(&mut facts, Topic::Machine, "", &record.machine);
    facts
}

impl Record {
    /// Each way in which `later` was set up differently, by topic. Seeds and results are left out.
    pub fn differences(&self, later: &Self) -> Vec<Difference> {
        let (was, now) = (facts(self), facts(later));
        let differing = |key: &(Topic, String)| {
            let [was, now] = [&was, &now].map(|facts| facts.get(key).cloned().unwrap_or_default());
            // A line writes 2.0 as 2.
            let same = was == now
                || was
                    .as_f64()
                    .is_some_and(|number| Some(number) == now.as_f64());
            (!same).then(|| Difference {
                topic: key.0,
                what: key.1.clone(),
                was,
                now,
            })
        };
        was.keys()
            .chain(now.keys())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter_map(differing)
            .collect()
    }
}

fn close(a: Option<f64>, b: Option<f64>) -> bool {
    a == b
        || a.zip(b)
            .is_some_and(|(a, b)| benchclaim_gate::same_figure(a, b))
}

impl Recurrence {
    fn of(
        was: &ToolEvidence,
        now: &ToolEvidence,
        deterministic: bool,
        metric: &Metric,
        policy: &QualityPolicy,
    ) -> Self {
        let outputs_equal = was.outputs.zip(now.outputs).map(|(was, now)| was == now);
        let values = (metric.value(&was.metrics), metric.value(&now.metrics));
        let scored = !was.metrics.is_empty() && !now.metrics.is_empty();
        let all_back = was
            .metrics
            .iter()
            .all(|(name, value)| close(*value, now.metrics.get(name).copied().flatten()));
        // The original flattered its claim: by more than the gate's own tolerance, or with no other output to show for it.
        let flattered = |(claimed, found): (f64, f64)| match was.role {
            Role::Engine => metric.loss(found) > policy.allowed_loss(metric.loss(claimed)),
            Role::Reference => metric.loss(claimed) > policy.allowed_loss(metric.loss(found)),
        };
        let unexplained = outputs_equal == Some(true) && !close(values.0, values.1);
        Self {
            name: was.name.clone(),
            scenario: None,
            outputs_equal,
            quality_equal: scored.then_some(all_back),
            was: values.0,
            now: values.1,
            contradicted: deterministic
                && scored
                && (unexplained || values.0.zip(values.1).is_some_and(flattered)),
        }
    }
}

/// The interval of the ratio of times in `pair`. With too few rounds for one, it is the range of the rounds.
fn interval(pair: &Comparison<'_>) -> Option<(f64, f64)> {
    let time = pair.median?;
    time.low.zip(time.high).or_else(|| {
        let rounds = pair.engine.rounds_ns.iter().zip(&pair.reference.rounds_ns);
        let ratios = rounds.map(|(own, other)| own.0 as f64 / other.0.max(1) as f64);
        let is_enough = ratios.len() >= FEWEST_ROUNDS;
        (ratios.clone().reduce(f64::min).zip(ratios.reduce(f64::max))).filter(|_| is_enough)
    })
}

impl Shortfall {
    /// How the pair `now` falls short of what was published of the same pair, if it does.
    fn of(was: &Comparison<'_>, now: &Comparison<'_>) -> Option<Self> {
        let ((_, bound), (best, _)) = (interval(was)?, interval(now)?);
        let found = Self {
            reference: now.reference.name.clone(),
            scenario: now.scenario.map(str::to_owned),
            was: was.median?.ratio,
            bound,
            now: now.median?.ratio,
            best,
        };
        (was.reference.is_rival() && best > bound * MOST_WORSE).then_some(found)
    }
}

impl Replay {
    /// Compares the run `replay` with `original`, whose line is `of`.
    #[doc(hidden)]
    pub fn compare(of: Id, original: &Record, replay: &Record, provenance: Provenance) -> Self {
        let (mut tools, mut ratios) = (Vec::new(), Vec::new());
        for ((scenario, was), (_, now)) in original
            .evidence
            .parts()
            .into_iter()
            .zip(replay.evidence.parts())
        {
            let policy = replay.plan.policy.of_part(scenario);
            let scenario = || scenario.map(str::to_owned);
            for (tool, (own_was, own_now)) in replay.plan.tools.iter().zip(was.iter().zip(now)) {
                let recurrence = Recurrence::of(
                    own_was,
                    own_now,
                    tool.spec.deterministic,
                    &replay.evidence.metric,
                    &policy.quality,
                );
                tools.push(Recurrence {
                    scenario: scenario(),
                    ..recurrence
                });
                if tool.role == Role::Reference && replay.plan.engine().is_some() {
                    ratios.extend([GateName::Speed, GateName::Footprint].map(|gate| Ratio {
                        gate,
                        reference: tool.spec.name.clone(),
                        scenario: scenario(),
                        was: ratio(gate, &was[0], own_was),
                        now: ratio(gate, &now[0], own_now),
                    }));
                }
            }
        }
        let mut found = Self {
            of,
            provenance,
            outcome: original.verdict.outcome,
            gates: original.verdict.gates.each().map(|(_, gate)| gate.outcome),
            tools,
            ratios,
            shortfalls: (original.comparisons().iter().zip(&replay.comparisons()))
                .filter_map(|(was, now)| Shortfall::of(was, now))
                .collect(),
            differences: original.differences(replay),
            agreement: Agreement::Undecided,
        };
        found.agreement = found.agreement_with(&replay.verdict);
        found
    }
}
