//! `bench corpus lint`.

use std::path::PathBuf;

use benchclaim_corpus::{Corpus, Rule};
use serde::Serialize;
use serde_json::json;

use super::{answer, counted};
use crate::context::Context;
use crate::exit::{Exit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The corpus's manifest
    manifest: PathBuf,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
}

/// A finding of any rule, general or a task's own.
#[derive(Serialize)]
struct Row {
    file: String,
    line: Option<usize>,
    severity: Severity,
    rule: String,
    message: String,
    clips: Vec<String>,
}

impl Row {
    fn text(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let severity = if self.severity == Severity::Error {
            "error"
        } else {
            "warning"
        };
        format!(
            "{}{line}: {severity} [{}] {}",
            self.file, self.rule, self.message
        )
    }
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    let corpus = Corpus::open(&args.manifest)?;
    let rows = general(&corpus);
    #[cfg(feature = "codegen")]
    let rows: Vec<Row> = rows
        .into_iter()
        .chain(problems(&corpus, context)?)
        .collect();
    let errors = rows
        .iter()
        .filter(|row| row.severity == Severity::Error)
        .count();
    let ok = if args.strict {
        rows.is_empty()
    } else {
        errors == 0
    };
    let mut lines: Vec<_> = rows.iter().map(Row::text).collect();
    lines.push(format!(
        "{}, {}",
        counted(errors, "error"),
        counted(rows.len() - errors, "warning")
    ));
    answer(context, &lines, &json!({ "ok": ok, "findings": rows }))?;
    Ok(if ok { Exit::Yes } else { Exit::No })
}

fn general(corpus: &Corpus) -> Vec<Row> {
    let row = |finding: benchclaim_corpus::Finding| Row {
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

/// The findings on a set of code-generation problems. What was not checked goes to standard error.
#[cfg(feature = "codegen")]
fn problems(corpus: &Corpus, context: &Context) -> Result<Vec<Row>> {
    use benchclaim_codegen::lint::Weight;

    let mut rows = Vec::new();
    for finding in crate::commands::codegen::lint(corpus, context)? {
        let (rule, weight) = finding.rule.describe();
        let severity = match weight {
            Weight::Error => Severity::Error,
            Weight::Warning => Severity::Warning,
            Weight::Note => {
                crate::print::note(format_args!("note [{rule}] {}", finding.message));
                continue;
            }
        };
        let (file, message, clips) = match finding.problem {
            Some((id, file)) => (
                corpus.root().join(file),
                format!("{id}: {}", finding.message),
                vec![id],
            ),
            None => (
                corpus.manifest_path().map(Into::into).unwrap_or_default(),
                finding.message,
                Vec::new(),
            ),
        };
        rows.push(Row {
            file: file.display().to_string(),
            line: None,
            severity,
            rule: rule.into(),
            message,
            clips,
        });
    }
    Ok(rows)
}
