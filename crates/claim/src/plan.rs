//! All that is needed to run a claim again.

use std::fmt;

use benchclaim_gate::{Caveat, Policy, Role};
use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Digest};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Guard, Helper, HelperKind, Scenario, Tool};

/// What is run, on what, and how it is judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Plan {
    /// The data.
    pub corpus: CorpusPlan,
    /// The engine first, if there is one, and then the references.
    pub tools: Vec<Tool>,
    /// The tools that take part in scoring.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub helpers: Vec<Helper>,
    /// The bounds, and the version of the rules.
    pub policy: Policy,
    /// Where the project's files come from, if it is in git.
    pub source: Option<Source>,
    /// The program that measured.
    pub harness: Harness,
    /// The seeds.
    pub seeds: Seeds,
    /// How many bootstrap samples are drawn.
    pub resamples: u32,
    /// How many untimed passes come before the rounds. Memory is taken in these.
    pub warmups: u32,
    /// What the tools ran inside.
    pub conditions: Conditions,
    /// The scenarios, in the order in which they run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scenarios: Vec<Scenario>,
    /// The determinism guard of a run with no scenarios.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Guard>,
}

/// The data of a claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct CorpusPlan {
    /// The manifest's name.
    pub name: String,
    /// The manifest's version.
    pub version: u32,
    /// The task.
    pub task: String,
    /// The digest of all in the manifest that can change a result.
    pub digest: Digest,
    /// The manifest's path from the project's folder, unless it lies outside the repository.
    pub manifest: Option<String>,
    /// Where missing files can be fetched, in words, so that a replay can ask first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// `holdout` or `train`.
    pub split: String,
    /// The task's options as they were used: the manifest's, and over them the command line's.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub options: Map<String, Value>,
    /// The ids of the clips that were run, if not all of the split's were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only: Option<Vec<String>>,
}

/// The git state of the project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Source {
    /// The remote, less any credentials. A local path is left out.
    pub repository: Option<String>,
    /// The commit that was checked out.
    pub commit: String,
    /// Whether the files that the claim used differ from that commit's.
    pub dirty: bool,
    /// The folder of `bench.toml` within the repository; empty for its top.
    pub folder: String,
    /// A digest of the commit's files, less the ledger and its evidence.
    pub tree: Digest,
    /// A digest of the tracked files that count for a release, as they were in the working tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Digest>,
}

/// The build of `bench` that measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Harness {
    /// Its version.
    pub version: String,
}

/// The seeds of a run, each below 2^53.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Seeds {
    /// For the order of the tools in each round.
    pub order: u64,
    /// For the bootstrap samples.
    pub bootstrap: u64,
}

/// What the tools ran inside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Conditions {
    /// The method of confinement, or `None` if the tools ran unconfined.
    pub confined: Option<String>,
    /// The memory at which a confined tool was ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_memory: Option<Bytes>,
    /// The processes and threads that a confined tool could have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_processes: Option<u32>,
    /// The processors that the tools were pinned to, such as `0-3`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpuset: Option<String>,
    /// The container that they ran in. The record's machine has its limits as seen from inside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container: Option<ContainerPlan>,
    /// Whether a sandbox or container is given the machine's GPUs. A run that has neither sets this if a tool used one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gpu: bool,
}

impl Conditions {
    /// Whether the tools ran in a sandbox or a container.
    pub fn encloses(&self) -> bool {
        self.confined.is_some() || self.container.is_some()
    }
}

/// A container's image, and the limits that were asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ContainerPlan {
    /// The image as the user named it.
    pub image: String,
    /// Its id. Unset only until the engine has been asked.
    pub digest: Option<Digest>,
    /// The digest of its layers and variables. Unlike the id, it is the same in every store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Digest>,
    /// `NAME@sha256:...`, by which it can be pulled, if it has been in a registry.
    pub registry_digest: Option<String>,
    /// The engine and its version.
    pub engine: Option<String>,
    /// The quota, in processors.
    pub cpus: Option<f64>,
    /// The memory limit.
    pub memory: Option<Bytes>,
    /// The user in the container, if not the host's own ids.
    pub user: Option<String>,
}

impl fmt::Display for ContainerPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = [
            self.digest.map(|digest| digest.short()),
            self.cpus.map(|cpus| format!("{cpus} CPU")),
            self.memory.map(|memory| memory.to_string()),
            self.user.as_ref().map(|user| format!("user {user}")),
        ];
        f.write_str(&self.image)?;
        details
            .iter()
            .flatten()
            .try_for_each(|detail| write!(f, ", {detail}"))
    }
}

impl Plan {
    /// The engine, unless this is a baseline.
    pub fn engine(&self) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.role == Role::Engine)
    }

    /// The plan as a line holds it.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The helper of one kind.
    pub fn helper(&self, kind: HelperKind) -> Option<&Helper> {
        self.helpers.iter().find(|helper| helper.kind == kind)
    }

    /// Why a run of this plan cannot hold, whatever it measures.
    pub fn caveats(&self) -> Vec<Caveat> {
        let reasons = [
            (self.corpus.split != "holdout", Caveat::Train),
            (self.corpus.only.is_some(), Caveat::Subset),
            (
                self.tools.iter().any(|tool| tool.spec.is_mock()),
                Caveat::Mock,
            ),
        ];
        reasons
            .into_iter()
            .filter_map(|(applies, caveat)| applies.then_some(caveat))
            .collect()
    }

    /// The command of `tool` in `scenario`. A baseline takes the engine's arguments.
    #[doc(hidden)]
    pub fn command_in(&self, scenario: &Scenario, tool: &Tool) -> Vec<String> {
        let named = self.engine().filter(|_| tool.spec.at.is_some());
        let own = scenario.tool_args.get(&named.unwrap_or(tool).spec.name);
        [&tool.spec.command[..], own.unwrap_or(&scenario.args)].concat()
    }

    /// A plan for each scenario, with its commands, bounds and guard; or this plan, if it has none.
    #[doc(hidden)]
    pub fn parts(&self) -> Vec<Self> {
        if self.scenarios.is_empty() {
            return vec![self.clone()];
        }
        let part = |scenario: &Scenario| {
            let mut part = self.clone();
            for tool in &mut part.tools {
                tool.spec.command = self.command_in(scenario, tool);
            }
            part.policy = self.policy.of_scenario(&scenario.name).clone();
            part.digest = Some(scenario.digest.clone());
            part.scenarios = vec![scenario.clone()];
            part
        };
        self.scenarios.iter().map(part).collect()
    }
}
