//! `[[model]]` and `[[language]]` tables.

use std::collections::BTreeMap;

use benchclaim_claim::{Language, Model};
use benchclaim_scoring::Options;
use benchclaim_tasks::Declaration;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::base::RunError;

/// The declared models and languages by their names, with their defaults filled in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    models: BTreeMap<String, Model>,
    pub(super) languages: BTreeMap<String, Language>,
}

fn resolved<T: DeserializeOwned>(declaration: Declaration<'_>) -> Result<T, String> {
    serde_json::from_value(declaration.resolve()?).map_err(|error| error.to_string())
}

fn add<T>(known: &mut BTreeMap<String, T>, name: String, table: T) -> Result<(), String> {
    let taken = known.insert(name, table);
    taken.map_or(Ok(()), |_| {
        Err("another table has this name; give each its own".into())
    })
}

impl Catalog {
    pub(super) fn read(
        models: &[Spanned<Options>],
        languages: &[Spanned<Options>],
        place: &dyn Fn(usize) -> String,
    ) -> Result<Self, RunError> {
        let mut catalog = Self::default();
        for table in models {
            resolved(Declaration::Model(table.get_ref()))
                .and_then(|model: Model| add(&mut catalog.models, model.name.clone(), model))
                .map_err(|why| RunError::config(place(table.span().start), why))?;
        }
        for table in languages {
            resolved(Declaration::Language(table.get_ref()))
                .and_then(|own: Language| add(&mut catalog.languages, own.name.clone(), own))
                .map_err(|why| RunError::config(place(table.span().start), why))?;
        }
        Ok(catalog)
    }

    pub(super) fn model(&self, name: &str) -> Result<&Model, String> {
        let known = || self.models.keys().collect::<Vec<_>>();
        let unknown = || {
            format!(
                "no [[model]] is called {name:?}; declare it, or choose among {:?}",
                known()
            )
        };
        self.models.get(name).ok_or_else(unknown)
    }

    /// The declared language called `name`, or else the built-in one.
    pub(super) fn language(&self, name: &str) -> Result<Language, String> {
        let declared = self.languages.get(&name.to_lowercase()).cloned();
        declared.map_or_else(|| resolved(Declaration::BuiltIn(name)), Ok)
    }
}
