//! Tools that are made of a model and a language.

use benchclaim_claim::Spec;
use serde_json::Value;

use super::config::{Declared, ToolTable};
use super::{Choice, Config};
use crate::base::RunError;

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
