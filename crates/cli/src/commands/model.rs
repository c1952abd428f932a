//! `bench model`.

use std::path::PathBuf;

use benchclaim_tasks::model::{Api, Client, Model, Prompted};
use benchclaim_types::fs::read_encoded;
use serde::Deserialize;

use crate::context::Context;
use crate::exit::{Failure, Result};
use crate::options::EncodingFlag;
use crate::serve::serve;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Answer serve requests by asking a `[[model]]` about each input
    Serve {
        /// The model's name in bench.toml
        name: String,
        /// The question, with {input} where the input goes
        #[arg(long, value_name = "TEXT", default_value = "{input}")]
        prompt: String,
        /// Read the question from a file
        #[arg(long, value_name = "PATH", conflicts_with = "prompt")]
        prompt_file: Option<PathBuf>,
        /// The system prompt
        #[arg(long, value_name = "TEXT")]
        system: Option<String>,
        /// Answer with the code block of each reply, and not with the whole reply
        #[arg(long)]
        code: bool,
        #[command(flatten)]
        encoding: EncodingFlag,
    },
}

pub fn run(args: Args, context: &Context) -> Result {
    let Args::Serve {
        name,
        prompt,
        prompt_file,
        system,
        code,
        encoding,
    } = args;
    let model = Model::deserialize(serde_json::to_value(context.config()?.model(&name)?)?)?;
    if model.api == Api::Mock {
        return Err(Failure::new(
            "a served tool cannot be marked as a mock; give the tool `model` and `prompt` instead",
        ));
    }
    let prompt = prompt_file.map_or(Ok(prompt), |path| {
        read_encoded(&path, encoding.get()).map_err(Failure::io(&path))
    })?;
    let client = Client::new(model.clone()).map_err(Failure::new)?;
    let tool = Prompted {
        model,
        prompt,
        system,
    };
    serve(encoding.get(), |input| {
        let reply = client
            .ask(&tool.chat(input), 0)
            .map_err(std::io::Error::other)?;
        Ok(Prompted::output(&reply, code)
            .map_err(std::io::Error::other)?
            .into())
    })
}
