//! Diagnostics and explanations, on standard error.

use benchclaim_pipeline::{Diagnostic, Edit, Mode, Outcome, Report, Span};
use benchclaim_types::text::{head, printable, tail};

use super::args::Args;
use super::program::Program;
use crate::print;

/// How many characters are quoted on each side of a span.
const CONTEXT: usize = 50;

pub fn report(program: &Program, report: &Report, args: &Args) {
    let best = report.corrections.first();
    let say = |diagnostic: &Diagnostic| {
        let is_left = best.is_some() && !diagnostic.problem.is_warning();
        let lead = if is_left { "not repaired: " } else { "" };
        let text = format!(
            "{}: {lead}{}\n{}",
            place(program, &diagnostic.span),
            described(diagnostic),
            excerpt(program, &diagnostic.span)
        );
        if report.outcome() == Outcome::Unrepaired && !diagnostic.problem.is_warning() {
            print::error(text)
        } else {
            print::warning(text)
        }
    };
    for (correction, rank) in report.corrections.iter().zip(1..).filter(|_| args.explain) {
        if args.top > 1 {
            print::note(format_args!("repair {rank}:"));
        }
        for edit in &correction.edits {
            let (reason, excerpt) = (described(&edit.reason), excerpt(program, &edit.span));
            print::note(format_args!(
                "{}: {reason}\n{excerpt} {}",
                place(program, &edit.span),
                action(program, edit)
            ));
        }
    }
    let left = best.map_or(&report.diagnostics, |best| &best.remaining);
    left.iter().for_each(say);
    match report.outcome() {
        Outcome::Unrepaired if args.mode == Mode::Accurate => print::note("no repair was found"),
        Outcome::Unrepaired => print::note("no repair was found; --mode accurate looks harder"),
        Outcome::Valid if args.explain => {
            print::note(format_args!("{}: nothing to repair", program.name))
        }
        _ => {}
    }
}

fn place(program: &Program, span: &Span) -> String {
    format!("{}:{}:{}", program.name, span.line, span.column)
}

fn described(diagnostic: &Diagnostic) -> String {
    format!(
        "{} [{}]",
        printable(&diagnostic.message()),
        diagnostic.problem.layer().name()
    )
}

fn action(program: &Program, edit: &Edit) -> String {
    let quoted = |text: &str| printable(&head(text.trim_ascii(), CONTEXT)).into_owned();
    match (
        quoted(&program.text[edit.span.bytes.clone()]),
        quoted(&edit.replacement),
    ) {
        (old, new) if old.is_empty() => format!("insert `{new}`"),
        (old, new) if new.is_empty() => format!("delete `{old}`"),
        (old, new) => format!("replace `{old}` with `{new}`"),
    }
}

/// The span's first line, and a line that marks the span.
fn excerpt(program: &Program, span: &Span) -> String {
    let (before, rest) = program.text.split_at(span.bytes.start);
    let (before, rest) = (
        before.rsplit(['\r', '\n']).next().unwrap_or_default(),
        rest.split(['\r', '\n']).next().unwrap_or_default(),
    );
    let (inside, after) = rest.split_at(span.bytes.len().min(rest.len()));
    let shown = |text: String| printable(&text.replace('\t', "    ")).into_owned();
    let [before, inside, after] = [
        tail(before, CONTEXT),
        head(inside, CONTEXT),
        head(after, CONTEXT),
    ]
    .map(shown);
    let (indent, marks) = (
        " ".repeat(before.chars().count()),
        "^".repeat(inside.chars().count().max(1)),
    );
    format!(
        "{:>5} | {before}{inside}{after}\n      | {indent}{marks}",
        span.line
    )
}
