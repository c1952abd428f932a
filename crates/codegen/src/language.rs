//! A `[[language]]` table: how to ask for code in a language, run it and call it.

use std::collections::BTreeMap;

use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Nanos};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::functions::Functions;
use super::problem::{Kind, Problem, stays_inside};

const BUILT_IN: [(&str, &str); 4] = [
    ("ailang", include_str!("languages/ailang.toml")),
    ("geno", include_str!("languages/geno.toml")),
    ("python", include_str!("languages/python.toml")),
    ("rust", include_str!("languages/rust.toml")),
];

/// A programming language. Commands run confined, in a folder that holds only the sample.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// What tools and problems call it.
    pub name: String,
    /// What prompts call it, if not `name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) title: Option<String>,
    /// The ending of its files.
    pub(super) extension: String,
    /// Where the answer is written, if not `solution.EXTENSION`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<String>,
    /// What the model is told of the language, as the system prompt.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    primer: String,
    /// Run after a failure, to tell whether the code parsed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) parse: Vec<String>,
    /// With no `parse` command, the words by which `check` reports a syntax error.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) syntax_errors: Vec<String>,
    /// Type-checks, and builds if the language needs that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) check: Vec<String>,
    /// Runs the program.
    #[schemars(length(min = 1))]
    pub(super) run: Vec<String>,
    /// Prints the version of the toolchain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) version_command: Vec<String>,
    /// Files and folders of the project that the commands need. They are shown read-only, and hashed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) files: Vec<String>,
    /// Variables for the commands.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) env: BTreeMap<String, String>,
    #[serde(default)]
    pub(super) limits: Limits,
    /// Absent if the language can only be asked for whole programs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) functions: Option<Functions>,
    /// Words that must each begin a line of an author's solution to a function problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) solution_clauses: Vec<String>,
}

/// What one command may use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Limits {
    /// For `run`.
    #[serde(with = "benchclaim_types::amount")]
    #[schemars(with = "benchclaim_types::amount::Amount<Nanos>")]
    pub time: Nanos,
    /// For `parse` and `check`.
    #[serde(with = "benchclaim_types::amount")]
    #[schemars(with = "benchclaim_types::amount::Amount<Nanos>")]
    pub check_time: Nanos,
    /// Its memory.
    #[serde(with = "benchclaim_types::amount")]
    #[schemars(with = "benchclaim_types::amount::Amount<Bytes>")]
    pub memory: Bytes,
    /// Its processes and threads.
    pub processes: u32,
    /// What it writes.
    #[serde(with = "benchclaim_types::amount")]
    #[schemars(with = "benchclaim_types::amount::Amount<Bytes>")]
    pub output: Bytes,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Nanos::secs(10),
            check_time: Nanos::secs(60),
            memory: Bytes::mib(2048),
            processes: 64,
            output: Bytes::mib(8),
        }
    }
}

/// A language that cannot be used as it is declared.
#[derive(Debug, thiserror::Error)]
#[error("language `{name}`: {why}")]
pub struct BadLanguage {
    name: String,
    why: String,
}

impl Language {
    /// The declaration of a built-in language, as `bench.toml` would hold it.
    pub fn recipe(name: &str) -> Option<&'static str> {
        BUILT_IN
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, text)| *text)
    }

    /// The names of the built-in languages.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The language called `name`: one of `declared`, or else a built-in one.
    pub fn find(name: &str, declared: &[Self]) -> Result<Self, BadLanguage> {
        if let Some(language) = declared
            .iter()
            .find(|language| language.name.eq_ignore_ascii_case(name))
        {
            return language.clone().checked();
        }
        let bad = |why: String| BadLanguage {
            name: name.to_owned(),
            why,
        };
        let known = Self::built_in().collect::<Vec<_>>().join(", ");
        let text = Self::recipe(&name.to_lowercase()).ok_or_else(|| {
            bad(format!(
                "declare it in a [[language]] table, or use one of {known}"
            ))
        })?;
        let recipe: Json = toml::from_str(text).map_err(|error| bad(error.to_string()))?;
        let language = Self::of_table(&recipe["language"][0]);
        language.map_err(|error| bad(error.to_string()))?.checked()
    }

    /// Reads a `[[language]]` table. Callers come through here, so that its reader is compiled once.
    pub fn of_table(table: &Json) -> Result<Self, serde_json::Error> {
        Self::deserialize(table)
    }

    /// Itself, if it can be used. Problems name languages in any case, so its name is lowered.
    pub fn checked(mut self) -> Result<Self, BadLanguage> {
        if let Some(why) = self.fault() {
            return Err(self.bad(why));
        }
        self.title = Some(self.title().to_owned());
        self.name = self.name.to_lowercase();
        Ok(self)
    }

    /// The error for a fault of this language.
    pub(super) fn bad(&self, why: String) -> BadLanguage {
        let name = self.name.clone();
        BadLanguage { name, why }
    }

    fn fault(&self) -> Option<String> {
        if self.run.is_empty() {
            return Some("`run` needs a command".into());
        }
        if !stays_inside(&self.solution_file()) || !stays_inside(&self.driver_file()) {
            return Some("`file` and `extension` must give a relative path with no `..`".into());
        }
        self.functions.as_ref()?.fault()
    }

    /// Why the tests of `problem` cannot be written in this language, if they cannot.
    pub(super) fn cannot_test(&self, problem: &Problem) -> Option<String> {
        let lacks = match (&problem.kind, &self.functions) {
            (Kind::Program { .. }, _) | (Kind::Function { .. }, Some(_)) => return None,
            (Kind::Script { .. }, Some(table)) if table.statements.is_some() => return None,
            (_, None) => "a [language.functions] table",
            (_, Some(_)) => "`functions.statements`",
        };
        Some(format!(
            "to call its function, the language `{}` needs {lacks}",
            self.name
        ))
    }

    /// The system prompt, if there is one.
    pub fn primer(&self) -> Option<&str> {
        Some(self.primer.trim()).filter(|primer| !primer.is_empty())
    }

    pub(super) fn title(&self) -> &str {
        self.title.as_ref().unwrap_or(&self.name)
    }

    pub(super) fn solution_file(&self) -> String {
        self.file
            .clone()
            .unwrap_or_else(|| format!("solution.{}", self.extension))
    }

    /// A driver that holds the code takes its place. Any other lies beside it.
    pub(super) fn driver_file(&self) -> String {
        match &self.functions {
            Some(functions) if functions.driver.contains("{code}") => self.solution_file(),
            _ => format!("driver.{}", self.extension),
        }
    }
}
