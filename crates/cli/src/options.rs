//! The flags that set a task's options, shared by `claim`, `score` and `corpus import`.

use benchclaim_tasks::Options;
use serde_json::Value;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of the task")]
pub struct TaskOptions {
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

impl TaskOptions {
    pub fn to_map(&self) -> Options {
        self.pairs.iter().cloned().collect()
    }
}
