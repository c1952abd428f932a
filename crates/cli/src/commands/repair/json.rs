//! The report as JSON.

use benchclaim_pipeline::{Correction, Diagnostic, Doubt, Edit, Outcome, Report, Span};
use serde_json::{Value, json};

use super::program::Program;

pub fn report(program: &Program, report: &Report, with_diffs: bool) -> Value {
    let best = report.corrections.first().map(|best| &best.text);
    let (outcome, text) = match report.outcome() {
        Outcome::Valid => ("valid", Some(&program.text)),
        Outcome::Repaired => ("repaired", best),
        Outcome::Unrepaired => ("unrepaired", None),
    };
    let listed = |repairs: &[Correction]| -> Value {
        (repairs
            .iter()
            .map(|each| correction(program, each, with_diffs)))
        .collect()
    };
    json!({
        "outcome": outcome,
        "text": text,
        "diagnostics": diagnostics(&report.diagnostics),
        "corrections": listed(&report.corrections),
        "offers": listed(&report.offers),
        "doubt": report.doubt.map(Doubt::code),
    })
}

fn correction(program: &Program, correction: &Correction, with_diff: bool) -> Value {
    let mut value = json!({
        "text": correction.text,
        "cost": (f64::from(correction.cost) * 100.0).round() / 100.0,
        "edits": correction.edits.iter().map(edit).collect::<Value>(),
        "remaining": diagnostics(&correction.remaining),
    });
    if with_diff {
        value["diff"] = program.diff(&correction.text).into();
    }
    value
}

fn edit(edit: &Edit) -> Value {
    json!({ "span": span(&edit.span), "replacement": edit.replacement, "layer": edit.layer.name(), "reason": diagnostic(&edit.reason) })
}

fn diagnostics(diagnostics: &[Diagnostic]) -> Value {
    diagnostics.iter().map(diagnostic).collect()
}

fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let problem = diagnostic.problem;
    json!({
        "code": problem.code(),
        "layer": problem.layer().name(),
        "severity": if problem.is_warning() { "warning" } else { "error" },
        "message": diagnostic.message(),
        "span": span(&diagnostic.span),
    })
}

fn span(span: &Span) -> Value {
    json!({ "start": span.bytes.start, "end": span.bytes.end, "line": span.line, "column": span.column })
}
