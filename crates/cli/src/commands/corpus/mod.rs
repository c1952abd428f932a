//! `bench corpus`.

use std::path::PathBuf;

use benchclaim_corpus::PinOptions;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::options::TaskOptions;
use crate::print;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Pin the files of a folder in corpora/NAME.toml
    Import {
        /// The data
        path: PathBuf,
        /// The task that scores it
        #[arg(long)]
        task: String,
        /// The corpus's name
        #[arg(long)]
        name: String,
        /// The share of groups to hold out
        #[arg(long, default_value_t = 0.8)]
        holdout: f64,
        #[command(flatten)]
        options: TaskOptions,
    },
}

pub fn run(args: Args, _context: &Context) -> Result {
    let Args::Import {
        path,
        task,
        name,
        holdout,
        options,
    } = args;
    let manifest_path = PathBuf::from(format!("corpora/{name}.toml"));
    let draft = benchclaim_tasks::find(&task)?.import(&path, &options.to_map())?;
    let manifest = draft.pin(&PinOptions {
        name,
        task,
        holdout,
        license: None,
        manifest_path: manifest_path.clone(),
    })?;
    benchclaim_types::fs::write_atomic(&manifest_path, manifest.to_toml().as_bytes())
        .map_err(Failure::io(&manifest_path))?;
    print::text(format_args!("Wrote {}", manifest_path.display()))?;
    Ok(Exit::Yes)
}
