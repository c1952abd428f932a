//! The whole of `bench.toml`.

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use benchclaim_claim::{Language, Model, Spec};
use benchclaim_types::fs::folder_of;
use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Limit, saved};
use serde::Deserialize;
use toml::Spanned;

use super::catalog::Catalog;
use super::scenario::DigestRule;
use super::{GateTable, Pinning, Release, ScenarioTable, ToolTable, paths};
use crate::base::RunError;
use crate::site::publish::redaction::secrets_of;

/// The task that FFai's files give to the judge of speech synthesis.
const FFAI_JUDGE: &str = "tts-judge";

/// A project's tools, bounds and release requirements.
#[derive(Debug)]
pub struct Config {
    pub(crate) path: PathBuf,
    pub(crate) engines: Vec<Declared>,
    pub(crate) references: Vec<Declared>,
    pub(crate) judges: Vec<Declared>,
    pub(crate) scorers: Vec<Declared>,
    pub(crate) gate: GateTable,
    pub(crate) catalog: Catalog,
    pub(crate) conditions: Pinning,
    pub(crate) corpora: BTreeMap<String, CorpusTable>,
    pub(crate) scenarios: Vec<ScenarioTable>,
    release: Release,
}

/// A tool in `bench.toml`.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub(crate) task: String,
    pub(crate) spec: Spec,
    /// The file and line of its table.
    pub(crate) place: String,
    /// Whether it takes part only where it is named.
    pub(crate) on_request: bool,
}

/// `bench.toml` as written.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// The tools that claims are about.
    #[serde(default)]
    #[schemars(with = "Vec<ToolTable>")]
    engine: Vec<Spanned<ToolTable>>,
    /// The tools that they are compared with.
    #[serde(default)]
    #[schemars(with = "Vec<ToolTable>")]
    reference: Vec<Spanned<ToolTable>>,
    /// Tools that turn outputs into what is scored, as a recogniser does for speech.
    #[serde(default)]
    #[schemars(with = "Vec<ToolTable>")]
    judge: Vec<Spanned<ToolTable>>,
    /// Programs that give the gated metric.
    #[serde(default)]
    #[schemars(with = "Vec<ToolTable>")]
    scorer: Vec<Spanned<ToolTable>>,
    /// Models behind an API.
    #[serde(default)]
    #[schemars(with = "Vec<benchclaim_tasks::Options>")]
    model: Vec<Spanned<benchclaim_tasks::Options>>,
    /// Languages for models to write.
    #[serde(default)]
    #[schemars(with = "Vec<benchclaim_tasks::Options>")]
    language: Vec<Spanned<benchclaim_tasks::Options>>,
    #[serde(default)]
    gate: GateTable,
    #[serde(default)]
    conditions: Pinning,
    /// Settings for each corpus, by its name.
    #[serde(default)]
    corpus: BTreeMap<String, CorpusTable>,
    /// The scenarios of every corpus that has none of its own.
    #[serde(default)]
    #[schemars(length(max = 16))]
    scenario: Vec<ScenarioTable>,
    #[serde(default)]
    release: Release,
}

/// `[corpus.NAME]`: what a claim on one corpus uses unless its flags say otherwise.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CorpusTable {
    /// The name of the engine.
    pub(crate) engine: Option<String>,
    /// The names of the references.
    pub(crate) references: Option<Vec<String>>,
    /// The name of the judge.
    pub(crate) judge: Option<String>,
    #[schemars(length(max = 16))]
    pub(crate) scenario: Option<Vec<ScenarioTable>>,
    pub(crate) digest: Option<DigestRule>,
    /// Whether the content of its clips may be published. By default it may if git tracks them or they have a public source.
    pub(crate) public: Option<bool>,
    /// Untimed passes before the rounds.
    #[schemars(extend("default" = 1))]
    pub(crate) warmups: Option<std::num::NonZeroU32>,
    #[serde(default)]
    pub(crate) gate: GateTable,
    #[serde(default)]
    pub(crate) conditions: Pinning,
}

/// Parsed TOML takes tens of times its size.
const LIMIT: Limit = Limit {
    most: Bytes::mib(4),
    remedy: "keep long values in files, or check that it is the right file",
};

impl Config {
    /// Reads the file at `path`.
    pub fn load(path: &Path) -> Result<Self, RunError> {
        match LIMIT.read_text(path) {
            Ok(text) => Self::parse(&text, path),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(RunError::config(
                path.display(),
                "there is no such file; write one with `bench init`, or name yours with --config",
            )),
            Err(error) => Err(RunError::io(path)(error)),
        }
    }

    /// Reads `text`, which came from `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, RunError> {
        let text = &*saved::toml_with_lf(text);
        let place = |offset: usize| place_in(path, text, offset);
        let file: File = toml::from_str(text).map_err(|error| {
            let (message, at) = (
                error.message().trim_end(),
                error.span().map_or(0, |it| it.start),
            );
            let line = text
                .lines()
                .nth(benchclaim_types::text::line_at(text.as_bytes(), at) - 1);
            let remedy = saved::toml_remedy(message, line.unwrap_or_default());
            RunError::config(
                place(at),
                format!("{message}; {}", remedy.unwrap_or("mend that line")),
            )
        })?;
        let catalog = Catalog::read(&file.model, &file.language, &place)?;
        let mut names = HashSet::new();
        let mut declare = |tables: Vec<Spanned<ToolTable>>, needs_task: bool| {
            let each = tables.into_iter().map(|table| {
                let place = place(table.span().start);
                let table = table.into_inner();
                let (task, name) = (table.task.clone(), table.name.clone());
                let bad =
                    |problem: String| RunError::config(&place, format!("{name:?}: {problem}"));
                if !names.insert(name.clone()) {
                    return Err(bad("another tool has this name; give each its own".into()));
                }
                if task.is_empty() && needs_task {
                    return Err(bad(
                        "it has no `task`; add one, such as task = \"codec\"".into()
                    ));
                }
                // A build that lacks one task can still make claims on the others.
                if !task.is_empty()
                    && task != FFAI_JUDGE
                    && let Err(error @ benchclaim_tasks::TaskError::Unknown { .. }) =
                        benchclaim_tasks::find(&task)
                {
                    return Err(bad(error.to_string()));
                }
                let on_request = table.on_request;
                let mut spec = table.into_spec(&catalog).map_err(bad)?;
                if spec.check_command.is_some() && !needs_task {
                    return Err(bad(
                        "only a measured tool has a `check_command`; remove it".into()
                    ));
                }
                paths::respell(&mut spec, folder_of(path)).map_err(bad)?;
                Ok(Declared {
                    task,
                    spec,
                    place,
                    on_request,
                })
            });
            each.collect::<Result<Vec<_>, _>>()
        };
        let engines = declare(file.engine, true)?;
        let (mut judges, references): (Vec<_>, _) = declare(file.reference, true)?
            .into_iter()
            .partition(|tool| tool.task == FFAI_JUDGE);
        judges.extend(declare(file.judge, false)?);
        let scorers = declare(file.scorer, false)?;
        let File {
            gate,
            conditions,
            corpus: corpora,
            scenario: scenarios,
            release,
            ..
        } = file;
        Ok(Self {
            path: path.to_owned(),
            catalog,
            engines,
            references,
            judges,
            scorers,
            gate,
            conditions,
            corpora,
            scenarios,
            release,
        })
    }

    /// The file that this was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An error in this file as a whole.
    pub(crate) fn refuse(&self, problem: impl ToString) -> RunError {
        RunError::config(self.path.display(), problem)
    }

    /// The `[[model]]` called `name`.
    pub fn model(&self, name: &str) -> Result<&Model, RunError> {
        self.catalog.model(name).map_err(|why| self.refuse(why))
    }

    /// Every `[[language]]`.
    pub fn languages(&self) -> Vec<&Language> {
        self.catalog.languages.values().collect()
    }

    /// The names of the variables that any of its tools must not publish.
    pub fn secrets(&self) -> Vec<String> {
        let tools = [&self.engines, &self.references, &self.judges, &self.scorers];
        (tools.into_iter().flatten())
            .flat_map(|tool| secrets_of(&tool.spec))
            .collect()
    }

    /// What a release needs.
    pub(crate) fn release(&self) -> &Release {
        &self.release
    }

    /// Where the tool called `name` is declared.
    pub fn place_of(&self, name: &str) -> Option<&str> {
        let mut tools = self
            .engines
            .iter()
            .chain(&self.references)
            .chain(&self.judges)
            .chain(&self.scorers);
        tools
            .find(|tool| tool.spec.name == name)
            .map(|tool| tool.place.as_str())
    }
}

fn place_in(path: &Path, text: &str, offset: usize) -> String {
    let before = text.get(..offset).unwrap_or(text);
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    format!(
        "{}:{}:{column}",
        path.display(),
        before.matches('\n').count() + 1
    )
}
