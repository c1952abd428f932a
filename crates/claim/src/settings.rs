//! The settings of a tool that is a model, as far as the harness reads them.
//!
//! The clients and the task read the rest, and hold all of it to their own types when the tool is
//! declared and when it is started. Here the rest is kept as it is, so a line reads back whole.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What [`Spec::settings`](crate::Spec::settings) holds for a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Who is asked.
    pub model: Model,
    /// What is asked for.
    #[serde(flatten)]
    pub request: Request,
}

/// What a model is asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Request {
    /// A program.
    Code {
        /// The language that it is written in.
        language: Box<Language>,
        /// How many replies the model may give to one problem.
        attempts: NonZeroU32,
    },
    /// An answer to each input.
    Prompt {
        /// The question, with `{input}` where the input goes.
        prompt: String,
        /// The system prompt.
        system: Option<String>,
    },
}

/// A `[[model]]` table with its defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    /// What tools call it.
    pub name: String,
    /// Its protocol, or `mock`.
    pub api: String,
    /// The seed of its first sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// A `[[language]]` table with its defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Language {
    /// What tools and problems call it.
    pub name: String,
    /// The files of the project that its commands need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Settings {
    /// The language, if the model writes programs.
    pub fn language(&self) -> Option<&Language> {
        match &self.request {
            Request::Code { language, .. } => Some(language),
            Request::Prompt { .. } => None,
        }
    }

    /// How many replies the model may give to one clip.
    pub fn attempts(&self) -> u32 {
        match self.request {
            Request::Code { attempts, .. } => attempts.get(),
            Request::Prompt { .. } => 1,
        }
    }

    /// The texts that may name a path: the files of the language, and the words of its commands.
    pub fn paths_mut(&mut self) -> Vec<&mut String> {
        let Request::Code { language, .. } = &mut self.request else {
            return Vec::new();
        };
        let is_command = |key: &str| matches!(key, "check" | "parse" | "run" | "version_command");
        let chosen = language.rest.iter_mut().filter(|(key, _)| is_command(key));
        let mut values: Vec<_> = chosen.map(|(_, value)| value).collect();
        let mut texts: Vec<_> = language.files.iter_mut().collect();
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => texts.push(text),
                Value::Array(items) => values.extend(items),
                Value::Object(members) => values.extend(members.values_mut()),
                _ => {}
            }
        }
        texts
    }
}
