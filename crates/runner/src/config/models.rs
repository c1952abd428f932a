//! `[[model]]` and `[[language]]` tables, and the tools that are made of them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use benchclaim_claim::Spec;
use benchclaim_tasks::{Declaration, Options};
use serde_json::Value;
use toml::Spanned;

use super::tool::ToolTable;
use super::{Config, Declared};
use crate::{Choice, RunError};

/// The declared models and languages, with their defaults filled in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    models: BTreeMap<String, Value>,
    languages: BTreeMap<String, Value>,
}

/// The keys of a tool that is a model.
pub(super) struct ModelKeys {
    pub(super) model: Option<String>,
    pub(super) language: Option<String>,
    pub(super) attempts: Option<NonZeroU32>,
    pub(super) prompt: Option<String>,
    pub(super) system: Option<String>,
}

impl Catalog {
    pub(super) fn read(
        models: &[Spanned<Options>],
        languages: &[Spanned<Options>],
        place: &dyn Fn(usize) -> String,
    ) -> Result<Self, RunError> {
        let by_name = |tables: &[Spanned<Options>], kind: fn(&Options) -> Declaration<'_>| {
            let mut named = BTreeMap::new();
            for table in tables {
                let bad = |problem: &str| RunError::config(place(table.span().start), problem);
                let resolved = kind(table.get_ref()).resolve().map_err(|why| bad(&why))?;
                let name = resolved["name"].as_str().unwrap_or_default().to_owned();
                if named.insert(name, resolved).is_some() {
                    return Err(bad("another table has this name; give each its own"));
                }
            }
            Ok(named)
        };
        Ok(Self {
            models: by_name(models, |table| Declaration::Model(table))?,
            languages: by_name(languages, |table| Declaration::Language(table))?,
        })
    }

    fn model(&self, name: &str) -> Result<&Value, String> {
        let known = || self.models.keys().collect::<Vec<_>>();
        let unknown = || {
            format!(
                "no [[model]] is called {name:?}; declare it, or choose among {:?}",
                known()
            )
        };
        self.models.get(name).ok_or_else(unknown)
    }

    /// The settings of a tool, or `None` if it is a program.
    pub(super) fn settings(&self, task: &str, keys: ModelKeys) -> Result<Option<Options>, String> {
        let writes_code = task == "codegen";
        let model = |name: &str| Ok::<_, String>(("model", self.model(name)?.clone()));
        let settings =
            match keys {
                ModelKeys {
                    model: None,
                    language: None,
                    attempts: None,
                    prompt: None,
                    system: None,
                } if !writes_code => return Ok(None),
                ModelKeys {
                    model: Some(name),
                    language: Some(language),
                    attempts,
                    prompt: None,
                    system: None,
                } if writes_code => {
                    let declared = self.languages.get(&language.to_lowercase()).cloned();
                    let language =
                        declared.map_or_else(|| Declaration::BuiltIn(&language).resolve(), Ok)?;
                    vec![
                        model(&name)?,
                        ("language", language),
                        ("attempts", attempts.map_or(1, u32::from).into()),
                    ]
                }
                ModelKeys {
                    model: Some(name),
                    language: None,
                    attempts: None,
                    prompt: Some(prompt),
                    system,
                } if !writes_code => {
                    vec![
                        model(&name)?,
                        ("prompt", prompt.into()),
                        ("system", system.into()),
                    ]
                }
                _ if writes_code => return Err(
                    "a tool of this task has a `model` and a `language`, and no command or prompt"
                        .into(),
                ),
                _ => {
                    return Err(
                        "a model that does this task has a `model` and a `prompt`, and no language"
                            .into(),
                    );
                }
            };
        Ok(Some(
            settings
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value))
                .collect(),
        ))
    }
}

/// The name of a tool's `model` or `language`.
fn part<'a>(spec: &'a Spec, key: &str) -> Option<&'a str> {
    spec.settings.get(key)?["name"].as_str()
}

/// Sets what the command line says of every model.
pub(crate) fn adjust(spec: &mut Spec, choice: &Choice) {
    if let (Some(seed), Some(Value::Object(model))) = (choice.seed, spec.settings.get_mut("model"))
    {
        // Providers take 32 bits, some of them signed.
        model.insert("seed".into(), (seed % (1 << 31)).into());
    }
    if let (Some(attempts), Some(own)) = (choice.attempts, spec.settings.get_mut("attempts")) {
        *own = attempts.get().into();
    }
}

impl Config {
    /// The `[[model]]` called `name`, with its defaults.
    #[doc(hidden)]
    pub fn model(&self, name: &str) -> Result<&Value, RunError> {
        self.catalog
            .model(name)
            .map_err(|why| RunError::config(self.path.display(), why))
    }

    /// Every `[[language]]`, with its defaults.
    #[doc(hidden)]
    pub fn languages(&self) -> Value {
        self.catalog.languages.values().cloned().collect()
    }

    /// A tool for each pair of the models and languages that `choice` names, in their order. What
    /// it leaves open is taken from the declared tools, and a declared pair keeps its table.
    pub(crate) fn paired(&self, task: &str, choice: &Choice) -> Result<Vec<Spec>, RunError> {
        let bad = |why: String| RunError::config(self.path.display(), why);
        let declared = || {
            self.engines
                .iter()
                .chain(&self.references)
                .filter(|tool| tool.task == task)
        };
        let chosen = |named: &[String], key: &str| {
            let mut names = named.to_vec();
            if named.is_empty() {
                names
                    .extend(declared().filter_map(|tool| part(&tool.spec, key).map(str::to_owned)));
            }
            if names.is_empty() {
                return Err(bad(format!(
                    "no tool of the task {task} has a {key}; name one with --{key}"
                )));
            }
            Ok(names)
        };
        let (models, languages) = (
            chosen(&choice.models, "model")?,
            chosen(&choice.languages, "language")?,
        );
        let mut specs: Vec<Spec> = Vec::new();
        for (model, language) in models
            .iter()
            .flat_map(|model| languages.iter().map(move |language| (model, language)))
        {
            let is_pair = |tool: &&Declared| {
                part(&tool.spec, "model") == Some(model)
                    && part(&tool.spec, "language")
                        .is_some_and(|name| name.eq_ignore_ascii_case(language))
            };
            let spec = match declared().find(is_pair) {
                Some(tool) => tool.spec.clone(),
                None => {
                    let table = serde_json::json!({ "name": format!("{model}/{language}"), "task": task, "model": model, "language": language });
                    serde_json::from_value::<ToolTable>(table)?
                        .into_spec(&self.catalog)
                        .map_err(bad)?
                }
            };
            if specs.iter().all(|other| other.name != spec.name) {
                specs.push(spec);
            }
        }
        Ok(specs)
    }
}
