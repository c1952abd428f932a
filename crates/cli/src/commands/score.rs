//! `bench score`.

use std::path::PathBuf;

use benchclaim_report::{number, table};
use benchclaim_tasks::ScoreRequest;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::options::{TaskName, TaskOptions};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// The task whose scorer to use
    #[arg(value_parser = TaskName)]
    task: String,
    /// The right answers
    #[arg(long, value_name = "PATH")]
    truth: PathBuf,
    /// A tool's answers
    #[arg(long, value_name = "PATH")]
    predictions: PathBuf,
    /// Also show the N worst items
    #[arg(long, value_name = "N", default_value_t = 0, num_args = 0..=1, default_missing_value = "5")]
    worst: usize,
    /// codegen: the language of the samples [default: python]
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// codegen: the values of k for pass@k, such as 1,10
    #[arg(short, long, value_name = "K")]
    k: Option<String>,
    /// codegen: score this problem alone; repeat for more
    #[arg(long = "problem", value_name = "ID")]
    problems: Vec<String>,
    #[command(flatten)]
    options: TaskOptions,
}

pub fn run(args: Args, context: &Context) -> Result {
    let Args {
        task,
        truth,
        predictions,
        worst,
        options,
        ..
    } = &args;
    let mut options = options.to_map();
    options.extend(
        args.language
            .clone()
            .map(|name| ("language".into(), name.into())),
    );
    options.extend(args.k.clone().map(|k| ("k".into(), k.into())));
    if !args.problems.is_empty() {
        options.insert("problems".into(), args.problems.clone().into());
    }
    #[cfg(feature = "codegen")]
    if task == "codegen" {
        super::codegen::add_languages(&mut options, context)?;
    }
    let scores = benchclaim_tasks::find(task)?.score(&ScoreRequest {
        truth,
        predictions,
        options: &options,
        worst: *worst,
    })?;
    scores.warnings.iter().for_each(print::warning);
    if context.json {
        print::json(&scores)?;
    } else {
        let row = |(name, value): (&String, &Option<f64>)| {
            vec![name.clone(), value.map_or("not measured".into(), number)]
        };
        print::view(table(
            &["metric", "value"],
            1,
            scores.metrics.iter().map(row),
        ))?;
        scores.notes.iter().try_for_each(print::text)?;
    }
    Ok(Exit::Yes)
}
