//! The scenarios and the guard of a plan.

use std::collections::HashSet;

use benchclaim_claim::{Guard, Plan, Scenario};
use benchclaim_gate::Policy;

use super::config::{CorpusTable, ScenarioTable};
use super::{Choice, Config};
use crate::site::Project;

/// A line holds the speed-up between each two scenarios.
const MOST_SCENARIOS: usize = 16;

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
        self.check_scenarios(tables)?;
        let specs = plan.tools.iter().map(|tool| &tool.spec);
        let secrets: Vec<String> = specs.flat_map(|spec| spec.secrets.clone()).collect();
        let published = |args: &Vec<String>| -> Vec<String> {
            let each = args.iter();
            each.map(|text| project.conceal(&secrets, text)).collect()
        };
        self.add_scenario_bounds(&mut plan.policy, table, choice);
        for table in tables {
            let own = table.digest.clone().map(|rule| rule.0);
            plan.scenarios.push(Scenario {
                name: table.name.clone(),
                cache: table.cache,
                args: published(&table.args),
                tool_args: (table.tool_args.iter())
                    .map(|(tool, args)| (project.conceal(&secrets, tool), published(args)))
                    .collect(),
                digest: own.or(shared.clone()).unwrap_or(Guard::Output),
            });
        }
        plan.digest = shared.filter(|_| tables.is_empty());
        Ok(())
    }

    /// Gives `policy` a whole policy for each scenario that has bounds of its own.
    pub(super) fn add_scenario_bounds(
        &self,
        policy: &mut Policy,
        table: &CorpusTable,
        choice: &Choice,
    ) {
        let base = policy.clone();
        for table in table.scenario.as_ref().unwrap_or(&self.scenarios) {
            let mut own = base.clone();
            table.gate.apply(&mut own);
            choice.apply(&mut own);
            if own != base {
                policy.scenarios.insert(table.name.clone(), own);
            }
        }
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
