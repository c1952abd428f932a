//! A tool as a plan holds it: how to run it, and what its files hashed to.

use std::collections::BTreeMap;

use benchclaim_gate::{Role, Standing};
use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Digest, Nanos};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{FileSource, Settings, Traced};

/// How a tool is given its clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Drive {
    /// A process for each clip.
    Command,
    /// One process that answers a request for each clip.
    Serve,
    /// One process that is given a list of all clips.
    Batch,
    /// No process: a model that the harness asks through an API, as its `settings` say.
    Api,
    /// One process that calls a function on each clip, as often as it is asked to.
    Function,
    /// An HTTP server that the harness starts and puts under load. With `settings` it serves a model.
    Server,
}

impl Drive {
    /// Whether every answer is paid for, so that none may be asked for twice.
    pub fn is_paid(self) -> bool {
        self == Self::Api
    }

    /// Whether its times are those of one call or one request, and leave out the start of its process.
    pub fn is_repeated(self) -> bool {
        matches!(self, Self::Function | Self::Server)
    }
}

/// All that decides how a tool runs.
///
/// In its texts `{home}` stands for the user's home folder, `{tmp-folder}` for their temporary one
/// and `{project}` for the folder of `bench.toml`, so that none of them is published.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Spec {
    /// Its name, which may be any text.
    pub name: String,
    /// How it is given its clips.
    pub drive: Drive,
    /// Its program and arguments.
    pub command: Vec<String>,
    /// What turns its output back into the input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decode_command: Option<Vec<String>>,
    /// The settings at which a lossy codec runs, each in the place of `{setting}`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ladder: Vec<String>,
    /// The folder in which its command runs, if that is not the project's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Whether each run gets a fresh copy of the input, and what it leaves there is its output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub writes_input: bool,
    /// What runs untimed before each run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prepare: Option<Vec<String>>,
    /// What runs untimed after each run, and prints what is compared in place of the output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_command: Option<Vec<String>>,
    /// The statuses that are no failure, if they are others than 0 alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_codes: Option<Vec<u8>>,
    /// What prints its version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version_command: Option<Vec<String>>,
    /// The commands that build it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup: Vec<Vec<String>>,
    /// Its scripts and models, each with the hash that `bench.toml` demands of it, if any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Option<Digest>>,
    /// Where those of its `files` that have a source can be fetched.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, FileSource>,
    /// Variables beside the fixed ones.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Variables that are passed on, and recorded by name only.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    /// Tools with the same `config` are like for like.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// The time allowed for one clip.
    pub timeout_ns: Nanos,
    /// The time allowed for a served tool to get ready.
    pub load_timeout_ns: Nanos,
    /// The most that it may write for one clip.
    pub max_output: Bytes,
    /// Whether it may be missing.
    pub optional: bool,
    /// Whether it must give the same output in every round.
    pub deterministic: bool,
    /// Set if it is built and run in a checkout of another commit, as a baseline is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Revision>,
    /// The settings of a model as a line holds them. [`model`](Self::model) gives them typed.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub settings: Map<String, Value>,
}

/// A commit, and the git ref by which it was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Revision {
    /// The ref.
    pub name: String,
    /// The commit that it stood for.
    pub commit: String,
}

impl Spec {
    /// Every argument of every command, and the value of every variable.
    #[doc(hidden)]
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let commands = [
            Some(&mut self.command),
            self.decode_command.as_mut(),
            self.prepare.as_mut(),
            self.check_command.as_mut(),
            self.version_command.as_mut(),
        ];
        commands
            .into_iter()
            .flatten()
            .chain(&mut self.setup)
            .flatten()
            .chain(self.env.values_mut())
            .chain(&mut self.cwd)
            .chain(&mut self.ladder)
    }

    /// The same texts, to read.
    #[doc(hidden)]
    pub fn texts(&self) -> Vec<String> {
        let mut own = self.clone();
        own.texts_mut().map(std::mem::take).collect()
    }

    /// The commands that work on its clips and outputs. A model has none.
    #[doc(hidden)]
    pub fn commands(&self) -> impl Iterator<Item = &Vec<String>> {
        let own = Some(&self.command).filter(|command| !command.is_empty());
        let others = [&self.decode_command, &self.prepare, &self.check_command];
        own.into_iter().chain(others.into_iter().flatten())
    }

    /// Whether a run that exits with `status` has done its work.
    #[doc(hidden)]
    pub fn accepts(&self, status: i32) -> bool {
        let codes = self.exit_codes.as_deref().unwrap_or(&[0]);
        u8::try_from(status).is_ok_and(|status| codes.contains(&status))
    }

    /// Whether it does what `other` does. Its name is no part of that, so a new name is no new tool.
    #[doc(hidden)]
    pub fn has_work_of(&self, other: &Self) -> bool {
        (self.drive, self.writes_input) == (other.drive, other.writes_input)
            && (&self.command, &self.decode_command) == (&other.command, &other.decode_command)
            && (&self.prepare, &self.check_command) == (&other.prepare, &other.check_command)
            && self.ladder == other.ladder
            && (&self.cwd, &self.exit_codes) == (&other.cwd, &other.exit_codes)
            && (&self.env, &self.settings) == (&other.env, &other.settings)
    }

    /// Whether it is a stand-in for a model, which tests the harness and nothing else.
    pub fn is_mock(&self) -> bool {
        self.model().is_some_and(|own| own.model.api == "mock")
    }

    /// Its `settings`, if it is a model.
    pub fn model(&self) -> Option<Settings> {
        self.settings.get("model")?;
        Settings::deserialize(&self.settings).ok()
    }

    /// Makes it the model that `settings` describe.
    pub fn set_model(&mut self, settings: &Settings) {
        if let Ok(Value::Object(members)) = serde_json::to_value(settings) {
            self.settings = members;
        }
    }

    /// The standing of this reference: a rival if it has the engine's `config`, and else context.
    #[doc(hidden)]
    pub fn standing_beside(&self, engine: Option<&Self>) -> Standing {
        match engine {
            Some(engine) if engine.config == self.config => Standing::Rival,
            _ => Standing::Context,
        }
    }
}

/// One file or folder, as it was when the claim was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct FilePin {
    /// Its name as `bench.toml` gives it.
    pub path: String,
    /// Its digest.
    pub sha256: Digest,
    /// Its size.
    pub size: Bytes,
}

/// What a tool was made of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Pins {
    /// The first line that its `version_command` printed.
    pub version: Option<String>,
    /// The programs that its commands start, and the scripts that they are given.
    pub programs: Vec<FilePin>,
    /// Its declared files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FilePin>,
    /// What else it was seen to use, if it was traced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traced: Option<Traced>,
}

impl Pins {
    /// The size of the programs and files together.
    pub fn size(&self) -> Bytes {
        let sizes: BTreeMap<_, _> = self
            .programs
            .iter()
            .chain(&self.files)
            .map(|pin| (pin.sha256, pin.size))
            .collect();
        sizes.into_values().sum()
    }
}

/// A tool that is measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Tool {
    /// Its side.
    pub role: Role,
    /// How it bears on the verdict.
    pub standing: Standing,
    /// How it runs.
    #[serde(flatten)]
    pub spec: Spec,
    /// What it was made of, or `None` if its program was not found.
    pub pins: Option<Pins>,
    /// Whether it has no pins because its setup failed. It is then broken, even if it is optional.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub setup_failed: bool,
}

/// What a helper is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HelperKind {
    /// It turns every tool's outputs into what is scored, as a recogniser does for speech.
    Judge,
    /// It gives the gated metric, from all of a tool's outputs at once.
    Scorer,
}

/// A tool that takes part in scoring. It is pinned like any other, and not measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Helper {
    /// What it is for.
    pub kind: HelperKind,
    /// How it runs.
    #[serde(flatten)]
    pub spec: Spec,
    /// What it was made of.
    pub pins: Option<Pins>,
}
