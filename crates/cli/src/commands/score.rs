//! `bench score`.

use std::path::PathBuf;

use benchclaim_report::table;
use benchclaim_tasks::ScoreRequest;
use benchclaim_types::text::number;
use serde_json::Value;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::options::{TaskName, TaskOptions, given};
use crate::print;
use crate::task_context::add_languages;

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
    /// The format of the files, where it cannot be told. asr, ocr, vlm, classify, translate: table, json, kaldi, trn, stm, ctm, srt, vtt, tesseract, lines or text. detect: coco, yolo, ultralytics or ultralytics-coco
    #[arg(long, value_name = "NAME")]
    format: Option<String>,
    /// The format of the predictions, where it is not that of the truth
    #[arg(long, value_name = "NAME")]
    predictions_format: Option<String>,
    /// The encoding of the predictions, where it is not that of the truth
    #[arg(long, value_name = "NAME")]
    predictions_encoding: Option<String>,
    /// classify, translate: the column of a table that holds the truth
    #[arg(long, value_name = "COLUMN")]
    truth_column: Option<String>,
    /// classify, translate: the column of a table that holds the predictions
    #[arg(long, value_name = "COLUMN")]
    predictions_column: Option<String>,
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
    let task = benchclaim_tasks::find(&args.task)?;
    let problems = Some(args.problems).filter(|ids| !ids.is_empty());
    let mut options = args.options.to_map();
    options.extend(given([
        ("language", args.language.map(Value::from)),
        ("format", args.format.map(Value::from)),
        (
            "predictions_format",
            args.predictions_format.map(Value::from),
        ),
        ("truth_column", args.truth_column.map(Value::from)),
        (
            "predictions_column",
            args.predictions_column.map(Value::from),
        ),
        ("k", args.k.map(Value::from)),
        ("problems", problems.map(Value::from)),
        (
            "predictions_encoding",
            args.predictions_encoding.map(Value::from),
        ),
    ]));
    add_languages(task.definition, &mut options, context)?;
    let scores = task.score(&ScoreRequest {
        truth: &args.truth,
        predictions: &args.predictions,
        options: &options,
        worst: args.worst,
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
