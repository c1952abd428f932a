//! Each way in which two runs were set up differently.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Pins, Record, Spec};

/// The part of a run that differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    /// A tool's settings, programs or files.
    Tools,
    /// The data.
    Corpus,
    /// The bounds.
    Policy,
    /// The commit.
    Source,
    /// The harness, and what the tools ran inside.
    Conditions,
    /// The machine.
    Machine,
}

/// One value that differs. `null` stands for one that is not there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// Where it belongs.
    pub topic: Topic,
    /// Its name within that.
    pub what: String,
    /// Its value in the first run.
    pub was: Value,
    /// Its value in the second.
    pub now: Value,
}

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
