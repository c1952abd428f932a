//! `[[model]]` and `[[language]]` tables, and the tools that are made of them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use benchclaim_scoring::Options;
use benchclaim_tasks::Declaration;
use serde_json::Value;
use toml::Spanned;

use crate::base::RunError;

/// The declared models and languages, with their defaults filled in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    models: BTreeMap<String, Value>,
    pub(crate) languages: BTreeMap<String, Value>,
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

    pub(crate) fn model(&self, name: &str) -> Result<&Value, String> {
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
