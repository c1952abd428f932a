//! A tool's table.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use benchclaim_claim::{Drive, Request, Settings, Spec};
use benchclaim_types::amount::Amount;
use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Nanos};
use serde::Deserialize;

use super::catalog::Catalog;
use super::file_entry::{self, FileEntry};
use super::ladder::Ladder;
use super::placeholders;

/// Exactly one of command, serve_command, batch_command, function_command, server_command and model. A server may have a model too.
#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend(
    "oneOf" = [{ "required": ["command"] }, { "required": ["serve_command"] }, { "required": ["batch_command"] }, { "required": ["function_command"] }, { "anyOf": [{ "required": ["server_command"] }, { "required": ["model"] }] }],
    "dependencies" = {
        "model": { "oneOf": [{ "required": ["language"] }, { "required": ["prompt"] }] },
        "language": ["model"], "attempts": ["language"], "prompt": ["model"], "system": ["prompt"],
    },
))]
pub(crate) struct ToolTable {
    /// Any text that no other tool has.
    #[schemars(length(min = 1))]
    pub(super) name: String,
    /// Its task, which a judge or a scorer may leave out. `tts-judge` is FFai's name for a judge of tts.
    #[serde(default)]
    pub(super) task: String,
    /// A process for each clip. Without {input} it reads standard input, and without {output} it writes standard output.
    command: Option<Arguments>,
    /// One process, which answers a request for each clip.
    serve_command: Option<Arguments>,
    /// One process, which is given {filelist} and {outdir}.
    batch_command: Option<Arguments>,
    /// One process, which calls a function on each clip as often as it is asked to.
    function_command: Option<Arguments>,
    /// An HTTP server that listens on {port}, for the task http or with a `model`.
    server_command: Option<Arguments>,
    /// For codec and lossy: turns an output back into its input.
    decode_command: Option<Arguments>,
    /// For lossy: the settings at which it runs, each in the place of {setting}.
    ladder: Option<Ladder>,
    /// The folder in which `command` or `server_command` runs, such as "{input}". By default that of bench.toml.
    cwd: Option<String>,
    /// Each run gets a fresh copy of the input, and what it leaves there is its output.
    #[serde(default)]
    writes_input: bool,
    /// Runs untimed before each run of `command`.
    prepare: Option<Arguments>,
    /// Runs untimed after each run, with the output as {input} or on standard input. What it prints is compared in the output's place.
    check_command: Option<Arguments>,
    /// The statuses of `command` that are no failure.
    #[schemars(length(min = 1), extend("default" = [0]))]
    exit_codes: Option<Vec<u8>>,
    /// Its first line is recorded.
    version_command: Option<Arguments>,
    /// Scripts, models and folders to hash.
    #[serde(default)]
    files: Vec<FileEntry>,
    /// Commands that build the tool. Untimed, and confined only in a replay.
    setup: Option<Setup>,
    /// Only a reference with the engine's `config` is a rival.
    config: Option<String>,
    /// For one clip.
    #[schemars(extend("default" = "60s"))]
    timeout: Option<Amount<Nanos>>,
    /// For a served tool to get ready. By default `timeout`.
    load_timeout: Option<Amount<Nanos>>,
    /// The most that it may write to a stream or a file.
    #[schemars(extend("default" = "1GiB"))]
    max_output: Option<Amount<Bytes>>,
    /// Variables beside the fixed ones.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// Names of variables that are passed on, and recorded by name only.
    #[serde(default)]
    secrets: Vec<String>,
    /// The reference may be missing.
    #[serde(default)]
    optional: bool,
    /// It takes part only in claims that name it, by a flag or in a `[corpus.NAME]` table.
    #[serde(default)]
    pub(super) on_request: bool,
    /// The output must be the same in every round.
    #[schemars(extend("default" = true))]
    deterministic: Option<bool>,
    /// The name of a `[[model]]`, in place of a command.
    model: Option<String>,
    /// For codegen: the language that the model writes.
    language: Option<String>,
    /// For codegen: the tries that the model has at each answer.
    #[schemars(extend("default" = 1))]
    attempts: Option<NonZeroU32>,
    /// For other tasks: the question, with {input} where the input goes.
    prompt: Option<String>,
    /// The system prompt that goes with `prompt`.
    system: Option<String>,
}

/// A program and its arguments.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(with = "Vec<String>", extend("minItems" = 1))]
struct Arguments(Vec<String>);

impl TryFrom<toml::Value> for Arguments {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let expected = r#"a command is a list of strings, and never goes to a shell: write ["gzip", "-c", "{input}"]"#;
        let list: Vec<String> = value.try_into().map_err(|_| expected)?;
        match list.first() {
            Some(program) if !program.is_empty() && !list.iter().any(|a| a.contains('\0')) => {
                Ok(Self(list))
            }
            _ => Err(expected),
        }
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(
    untagged,
    expecting = r#"setup is a list of commands, such as [["make", "all"]]"#
)]
enum Setup {
    Many(Vec<Arguments>),
    One(Arguments),
}

impl ToolTable {
    /// The table of a model that writes a language, for a pair that `bench.toml` does not declare.
    pub(crate) fn pair(task: &str, model: &str, language: &str) -> Self {
        Self {
            name: format!("{model}/{language}"),
            task: task.to_owned(),
            model: Some(model.to_owned()),
            language: Some(language.to_owned()),
            ..Self::default()
        }
    }

    /// The settings of the tool, or `None` if it is a program.
    fn settings(&self, catalog: &Catalog) -> Result<Option<Settings>, String> {
        // A build that lacks the task cannot know what it asks for, and takes the table's word.
        let task = benchclaim_tasks::find(&self.task);
        let writes_code = task.map_or(self.language.is_some(), |task| task.definition.runs_code);
        let keys = (&self.language, self.attempts, &self.prompt, &self.system);
        let (model, request) =
            match (&self.model, keys, writes_code) {
                (None, (None, None, None, None), false) => return Ok(None),
                (Some(model), (Some(language), attempts, None, None), true) => {
                    let language = Box::new(catalog.language(language)?);
                    let attempts = attempts.unwrap_or(NonZeroU32::MIN);
                    (model, Request::Code { language, attempts })
                }
                (Some(model), (None, None, Some(prompt), system), false) => {
                    let (prompt, system) = (prompt.clone(), system.clone());
                    (model, Request::Prompt { prompt, system })
                }
                (.., true) => return Err(
                    "a tool of this task has a `model` and a `language`, and no command or prompt"
                        .into(),
                ),
                (.., false) => {
                    return Err(
                        "a model that does this task has a `model` and a `prompt`, and no language"
                            .into(),
                    );
                }
            };
        let model = catalog.model(model)?.clone();
        Ok(Some(Settings { model, request }))
    }

    /// The tool with all defaults filled in, or what is wrong with it.
    pub(crate) fn into_spec(mut self, catalog: &Catalog) -> Result<Spec, String> {
        let settings = self.settings(catalog)?;
        let needed = settings
            .iter()
            .filter_map(Settings::language)
            .flat_map(|own| &own.files);
        self.files.extend(needed.cloned().map(FileEntry::Path));
        let mut commands = [
            (Drive::Command, self.command),
            (Drive::Serve, self.serve_command),
            (Drive::Batch, self.batch_command),
            (Drive::Function, self.function_command),
            (Drive::Server, self.server_command),
        ]
        .into_iter()
        .filter_map(|(drive, command)| Some((drive, command?.0)));
        let (drive, command) = match (commands.next(), commands.next(), &settings) {
            (None, _, Some(_)) => (Drive::Api, Vec::new()),
            (Some(only), None, None) | (Some(only @ (Drive::Server, _)), None, Some(_)) => only,
            (.., Some(_)) => return Err("give it a command or a model, and not both".into()),
            (.., None) => return Err("give it exactly one of command, serve_command, batch_command, function_command and server_command".into()),
        };
        if drive.is_repeated() && self.ladder.is_some() {
            return Err("a `ladder` needs a command, a serve_command or a batch_command".into());
        }
        placeholders::check(drive, &command, &self.env, self.cwd.as_deref())?;
        let of_a_run = [
            ("cwd", self.cwd.is_some() && drive != Drive::Server),
            ("writes_input", self.writes_input),
            ("prepare", self.prepare.is_some()),
            ("check_command", self.check_command.is_some()),
            ("exit_codes", self.exit_codes.is_some()),
        ];
        if let Some((key, _)) =
            (of_a_run.into_iter()).find(|(_, is_set)| *is_set && drive != Drive::Command)
        {
            return Err(format!(
                "`{key}` needs a process for each clip; give the tool a `command`, or remove that key"
            ));
        }
        if self.exit_codes.as_ref().is_some_and(Vec::is_empty) {
            return Err(
                "no run could succeed; list a status in `exit_codes`, such as [0, 1]".into(),
            );
        }
        if self.check_command.is_some() && self.decode_command.is_some() {
            return Err("a decoder must get the output itself; remove `check_command`".into());
        }
        let bad_name = |name: &&String| name.is_empty() || name.contains(['=', '\0']);
        if let Some(name) = self.env.keys().chain(&self.secrets).find(bad_name) {
            return Err(format!(
                "{name:?} is no name for a variable; under secrets write the name alone"
            ));
        }
        if let Some(name) = self
            .secrets
            .iter()
            .find(|name| self.env.contains_key(*name))
        {
            return Err(format!(
                "{name} is a secret, so take its value out of env and export it"
            ));
        }
        let timeout = self.timeout.map_or(Nanos::secs(60), |amount| amount.0);
        if self.name.trim().is_empty() || timeout == Nanos(0) {
            return Err("give it a name, and a timeout above zero".into());
        }
        let (files, sources) = file_entry::settle(self.files)?;
        let mut spec = Spec {
            name: self.name,
            drive,
            command,
            decode_command: self.decode_command.map(|command| command.0),
            ladder: self.ladder.map(|ladder| ladder.0).unwrap_or_default(),
            cwd: self.cwd,
            writes_input: self.writes_input,
            prepare: self.prepare.map(|command| command.0),
            check_command: self.check_command.map(|command| command.0),
            exit_codes: self.exit_codes.filter(|codes| codes != &[0]),
            version_command: self.version_command.map(|command| command.0),
            setup: match self.setup {
                Some(Setup::Many(commands)) => {
                    commands.into_iter().map(|command| command.0).collect()
                }
                Some(Setup::One(command)) => vec![command.0],
                None => Vec::new(),
            },
            files,
            sources,
            env: self.env,
            secrets: self.secrets,
            config: self.config,
            timeout_ns: timeout,
            load_timeout_ns: self.load_timeout.map_or(timeout, |amount| amount.0),
            max_output: self.max_output.map_or(Bytes::mib(1024), |amount| amount.0),
            optional: self.optional,
            at: None,
            deterministic: drive != Drive::Api && self.deterministic.unwrap_or(settings.is_none()),
            settings: Default::default(),
        };
        settings.inspect(|settings| spec.set_model(settings));
        Ok(spec)
    }
}
