//! Declaring and starting tools that are models, in a build that may have no client for them.

use benchclaim_scoring::{ModelRequest, Options, Respondent, Streamer, Task, TaskError};

/// Starts a model in the task's own way, or else with each input in a prompt.
pub fn start_model<'a>(
    task: &'a dyn Task,
    request: &ModelRequest<'_>,
) -> Result<Box<dyn Respondent + 'a>, TaskError> {
    match task.respondent(request)? {
        Some(own) => Ok(own),
        None => prompted(request, task.wants_code()),
    }
}

/// Asks a model whose server the harness starts, with each input in a prompt.
#[cfg(feature = "codegen")]
pub fn stream_model(task: &dyn Task, settings: &Options) -> Result<Box<dyn Streamer>, TaskError> {
    if !settings.contains_key("prompt") {
        let problem = "start the server yourself, and give its address as the model's base_url";
        return Err(TaskError::input(
            "a server_command takes a `prompt` and no `language`",
            problem,
        ));
    }
    let tool = benchclaim_scoring::parse_options(settings)?;
    Ok(Box::new(benchclaim_models::Streaming::new(
        tool,
        task.wants_code(),
    )?))
}

/// Always an error, since this build can ask no model.
#[cfg(not(feature = "codegen"))]
pub fn stream_model(_: &dyn Task, _: &Options) -> Result<Box<dyn Streamer>, TaskError> {
    Err(no_client())
}

/// A part of a model tool's settings, as `bench.toml` gives it.
pub enum Declaration<'a> {
    /// A `[[model]]` table.
    Model(&'a Options),
    /// A `[[language]]` table.
    Language(&'a Options),
    /// The name of a built-in language.
    BuiltIn(&'a str),
}

impl Declaration<'_> {
    /// The table with every default filled in, or what is wrong with it.
    #[cfg(feature = "codegen")]
    pub fn resolve(self) -> Result<serde_json::Value, String> {
        use benchclaim_codegen::Language;
        use benchclaim_models::Model;
        use serde::Deserialize;

        let resolve = || -> Result<_, Box<dyn std::error::Error>> {
            Ok(match self {
                Self::Model(table) => {
                    let model = Model::deserialize(table)?;
                    model.validate()?;
                    serde_json::to_value(model)?
                }
                Self::Language(table) => {
                    serde_json::to_value(Language::of_table(&table.clone().into())?.checked()?)?
                }
                Self::BuiltIn(name) => serde_json::to_value(Language::find(name, &[])?)?,
            })
        };
        resolve().map_err(|error| error.to_string())
    }

    /// The table as it is. This build can ask no model, but it can read the rest of the file.
    #[cfg(not(feature = "codegen"))]
    pub fn resolve(self) -> Result<serde_json::Value, String> {
        Ok(match self {
            Self::Model(table) | Self::Language(table) => table.clone().into(),
            Self::BuiltIn(name) => serde_json::json!({ "name": name }),
        })
    }
}

/// Starts a model that is given each input in a prompt.
#[cfg(feature = "codegen")]
fn prompted(
    request: &ModelRequest<'_>,
    wants_code: bool,
) -> Result<Box<dyn Respondent>, TaskError> {
    benchclaim_scoring::parse_options::<benchclaim_models::Prompted>(request.settings)?
        .start(request, wants_code)
}

#[cfg(not(feature = "codegen"))]
fn prompted(_: &ModelRequest<'_>, _: bool) -> Result<Box<dyn Respondent>, TaskError> {
    Err(no_client())
}

#[cfg(not(feature = "codegen"))]
fn no_client() -> TaskError {
    TaskError::input(
        "cannot ask a model",
        "build bench with the feature `codegen`",
    )
}
