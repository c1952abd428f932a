//! `[[scenario]]` and `digest`: the settings that tools are measured under, and the guard.

use std::collections::{BTreeMap, HashSet};

use benchclaim_claim::{Cache, Drive, Guard, Plan, Scenario};
use serde::Deserialize;

use super::{CorpusTable, GateTable};
use crate::{Choice, Config, Project};

/// A line holds the speed-up between each two scenarios.
const MOST_SCENARIOS: usize = 16;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScenarioTable {
    name: String,
    #[serde(default)]
    cache: Cache,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    tool_args: BTreeMap<String, Vec<String>>,
    digest: Option<DigestRule>,
    #[serde(default)]
    gate: GateTable,
}

/// A guard that is well formed.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct DigestRule(Guard);

impl TryFrom<toml::Value> for DigestRule {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let is_sound = |guard: &Guard| match guard {
            Guard::Output => true,
            Guard::Pointer(pointer) => pointer.is_empty() || pointer.starts_with('/'),
            Guard::Without(fields) => fields.iter().all(|field| !field.is_empty()),
        };
        value.try_into().ok().filter(is_sound).map(Self).ok_or(
            r#"a digest is "output", { pointer = "/path/in/json" } or { without = ["field"] }"#,
        )
    }
}

impl Config {
    /// Gives `plan` the corpus's guard and scenarios, or else the file's scenarios.
    pub(crate) fn add_scenarios(
        &self,
        plan: &mut Plan,
        table: &CorpusTable,
        project: &Project,
        choice: &Choice,
    ) -> Result<(), String> {
        let tables = table.scenario.as_ref().unwrap_or(&self.scenarios);
        let shared = table.digest.clone().map(|rule| rule.0);
        let has_model = plan.tools.iter().any(|tool| tool.spec.drive == Drive::Api);
        if has_model && (shared.is_some() || !tables.is_empty()) {
            return Err("a model is never asked twice, so it can have no scenario and no digest; give this corpus `scenario = []`".into());
        }
        self.check_scenarios(tables)?;
        let specs = plan.tools.iter().map(|tool| &tool.spec);
        let secrets: Vec<String> = specs.flat_map(|spec| spec.secrets.clone()).collect();
        let published = |args: &Vec<String>| -> Vec<String> {
            let each = args.iter();
            each.map(|text| project.conceal(&secrets, text)).collect()
        };
        let base = plan.policy.clone();
        for table in tables {
            let mut policy = base.clone();
            table.gate.apply(&mut policy);
            choice.apply(&mut policy);
            if policy != base {
                plan.policy.scenarios.insert(table.name.clone(), policy);
            }
            let own = table.digest.clone().map(|rule| rule.0);
            plan.scenarios.push(Scenario {
                name: table.name.clone(),
                cache: table.cache,
                args: published(&table.args),
                tool_args: (table.tool_args.iter())
                    .map(|(tool, args)| (tool.clone(), published(args)))
                    .collect(),
                digest: own.or(shared.clone()).unwrap_or(Guard::Output),
            });
        }
        plan.digest = shared.filter(|_| tables.is_empty());
        Ok(())
    }

    fn check_scenarios(&self, tables: &[ScenarioTable]) -> Result<(), String> {
        if tables.len() > MOST_SCENARIOS {
            return Err(format!(
                "a claim has at most {MOST_SCENARIOS} scenarios; remove some"
            ));
        }
        let mut names = HashSet::new();
        for ScenarioTable {
            name, tool_args, ..
        } in tables
        {
            if name.is_empty() || !names.insert(name) {
                return Err(format!(
                    "the scenario name {name:?} is empty or repeated; give each its own"
                ));
            }
            if let Some(tool) = tool_args.keys().find(|tool| self.place_of(tool).is_none()) {
                return Err(format!(
                    "the scenario {name:?} has tool_args for {tool:?}, which is no tool; mend the name"
                ));
            }
        }
        Ok(())
    }
}
