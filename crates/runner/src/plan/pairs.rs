//! Tools that are made of a model and a language, and what the flags say of every model.

use benchclaim_claim::{Request, Settings, Spec};

use super::config::ToolTable;
use super::{Choice, Config};

/// Sets what the command line says of every model.
pub(super) fn adjust(spec: &mut Spec, choice: &Choice) {
    let Some(mut settings) = spec.model() else {
        return;
    };
    // Providers take 32 bits, some of them signed.
    let seed = choice.seed.map(|seed| (seed % (1 << 31)) as u32);
    settings.model.seed = seed.or(settings.model.seed);
    if let Request::Code { attempts, .. } = &mut settings.request {
        *attempts = choice.attempts.unwrap_or(*attempts);
    }
    spec.set_model(&settings);
}

fn language(settings: &Settings) -> Option<&String> {
    Some(&settings.language()?.name)
}

/// A tool for each pair of the models and languages that `choice` names, in their order. What
/// it leaves open is taken from the declared tools, and a declared pair keeps its table.
pub(super) fn paired(config: &Config, task: &str, choice: &Choice) -> Result<Vec<Spec>, String> {
    let declared: Vec<_> = (config.engines.iter().chain(&config.references))
        .filter(|tool| tool.task == task)
        .filter_map(|tool| Some((&tool.spec, tool.spec.model()?)))
        .collect();
    let chosen = |named: &[String], key: &str, name: fn(&Settings) -> Option<&String>| {
        let names = match named {
            [] => declared
                .iter()
                .filter_map(|(_, own)| name(own).cloned())
                .collect(),
            named => named.to_vec(),
        };
        let lacking = || format!("no tool of the task {task} has a {key}; name one with --{key}");
        Some(names)
            .filter(|names| !names.is_empty())
            .ok_or_else(lacking)
    };
    let models = chosen(&choice.models, "model", |own| Some(&own.model.name))?;
    let languages = chosen(&choice.languages, "language", language)?;
    let mut specs: Vec<Spec> = Vec::new();
    for model in &models {
        for wanted in &languages {
            let is_wanted = |name: &String| name.eq_ignore_ascii_case(wanted);
            let is_pair =
                |own: &Settings| own.model.name == *model && language(own).is_some_and(is_wanted);
            let spec = match declared.iter().find(|(_, own)| is_pair(own)) {
                Some(&(spec, _)) => spec.clone(),
                None => ToolTable::pair(task, model, wanted).into_spec(&config.catalog)?,
            };
            if specs.iter().all(|other| other.name != spec.name) {
                specs.push(spec);
            }
        }
    }
    Ok(specs)
}
