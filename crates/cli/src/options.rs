//! The flags that name a task and set its options, shared by `claim`, `score` and `corpus import`.

use std::ffi::OsStr;

use benchclaim_tasks::{Options, TASKS};
use benchclaim_types::text::Encoding;
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use serde_json::Value;

/// Lists the tasks for help and completions. Any name passes, since the registry knows why one is absent.
#[derive(Clone)]
pub struct TaskName;

impl TypedValueParser for TaskName {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(TASKS.iter().map(|task| task.name.into())))
    }
}

/// The flag of every command that reads a user's text.
#[derive(Clone, Copy, clap::Args)]
pub struct EncodingFlag {
    /// The encoding of text files with no byte-order mark, such as windows-1252 or utf-16le [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl EncodingFlag {
    pub fn get(self) -> Encoding {
        self.encoding.unwrap_or_default()
    }

    /// The flag as the value of a task's option, if it was given.
    pub fn option(self) -> Option<Value> {
        self.encoding.map(|named| named.to_string().into())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of the task")]
pub struct TaskOptions {
    /// asr, tts: the text normaliser; english (the default), basic, unicode, lower or none
    #[arg(long, value_name = "MODE")]
    normalize: Option<String>,
    /// diarize: seconds left out on each side of every reference boundary
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    collar: Option<f64>,
    /// diarize: leave out overlapped speech
    #[arg(long)]
    skip_overlap: bool,
    /// diarize: score only the regions in this UEM file or folder
    #[arg(long, value_name = "PATH")]
    uem: Option<String>,
    #[command(flatten)]
    encoding: EncodingFlag,
    /// Set any option of the task; VALUE is JSON, or else text
    #[arg(long = "option", value_name = "KEY=VALUE", value_parser = key_and_value)]
    pairs: Vec<(String, Value)>,
}

fn key_and_value(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((
        key.trim().to_owned(),
        serde_json::from_str(value).unwrap_or_else(|_| value.into()),
    ))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds: &f64| seconds.is_finite());
    seconds.ok_or("give a number of seconds, such as 0.25")
}

impl TaskOptions {
    pub fn to_map(&self) -> Options {
        let flags = [
            ("normalize", self.normalize.clone().map(Value::from)),
            ("collar", self.collar.map(Value::from)),
            (
                "skip_overlap",
                self.skip_overlap.then_some(Value::from(true)),
            ),
            ("uem", self.uem.clone().map(Value::from)),
            ("encoding", self.encoding.option()),
        ];
        self.pairs.iter().cloned().chain(given(flags)).collect()
    }
}

/// The options of those flags that were given.
pub fn given<const N: usize>(flags: [(&str, Option<Value>); N]) -> Options {
    let flags = flags.into_iter();
    flags
        .filter_map(|(key, value)| Some((key.to_owned(), value?)))
        .collect()
}

/// Takes the name of a corpus.
pub fn corpus_name(name: &str) -> Result<String, &'static str> {
    if name.trim().is_empty()
        || name.starts_with('.')
        || name.contains(['/', '\\'])
        || name.contains(char::is_control)
    {
        return Err("a name is also a file's name: use no slash, and no dot at the start");
    }
    Ok(name.to_owned())
}
