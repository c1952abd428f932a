//! `bench corpus lint`.

use std::path::PathBuf;

use benchclaim_corpus::{Corpus, Rule};
use benchclaim_scoring::{Finding, Severity, own_options};
use serde_json::json;

use super::{answer, counted};
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::options::{EncodingFlag, given};
use crate::print;
use crate::task_context::{add_languages, past_tallies};

#[derive(clap::Args)]
pub struct Args {
    /// The corpus's manifest
    manifest: PathBuf,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    encoding: EncodingFlag,
}

fn text(found: &Finding) -> String {
    let Finding {
        file,
        rule,
        message,
        ..
    } = found;
    let line = found.line.map_or(String::new(), |line| format!(":{line}"));
    let severity = format!("{:?}", found.severity).to_lowercase();
    format!("{file}{line}: {severity} [{rule}] {message}")
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    let corpus = Corpus::open(&args.manifest)?;
    let mut rows = general(&corpus);
    rows.extend(of_task(&corpus, args.encoding, context)?);
    let errors = rows
        .iter()
        .filter(|row| row.severity == Severity::Error)
        .count();
    let ok = if args.strict {
        rows.is_empty()
    } else {
        errors == 0
    };
    let mut lines: Vec<_> = rows.iter().map(text).collect();
    lines.push(format!(
        "{}, {}",
        counted(errors, "error"),
        counted(rows.len() - errors, "warning")
    ));
    answer(context, &lines, &json!({ "ok": ok, "findings": rows }))?;
    Ok(if ok { Exit::Yes } else { Exit::No })
}

fn general(corpus: &Corpus) -> Vec<Finding> {
    let row = |finding: benchclaim_corpus::Finding| Finding {
        file: finding.file.display().to_string(),
        line: finding.line,
        severity: if finding.rule == Rule::EmptyHoldout {
            Severity::Error
        } else {
            Severity::Warning
        },
        rule: finding.rule.to_string(),
        message: finding.message,
        clips: finding.clips,
    };
    corpus.lint().into_iter().map(row).collect()
}

/// The task's own findings. What it did not check goes to standard error.
fn of_task(corpus: &Corpus, flag: EncodingFlag, context: &Context) -> Result<Vec<Finding>> {
    let manifest = corpus.manifest();
    let task = benchclaim_tasks::find(&manifest.task).ok();
    let Some((task, lint)) = task.and_then(|it| Some((it.definition, it.definition.lint?))) else {
        return Ok(Vec::new());
    };
    let mut options = manifest.options.clone();
    options.extend(given([("encoding", flag.option())]));
    add_languages(task, &mut options, context)?;
    let (options, encoding) = own_options(&options)?;
    let past = past_tallies(manifest, &context.ledger())?;
    let mut found = lint(corpus, &options, encoding, &past)?;
    for note in found.extract_if(.., |it| it.severity == Severity::Note) {
        print::note(format_args!("note [{}] {}", note.rule, note.message));
    }
    Ok(found)
}
