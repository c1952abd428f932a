//! Diagnostics and explanations, on standard error.

use benchclaim_pipeline::{Correction, Diagnostic, Edit, Mode, Outcome, Report, Span};
use benchclaim_types::text::{head, printable, tail};

use super::args::Args;
use super::program::Program;
use crate::print;

/// How many characters are quoted on each side of a span.
const CONTEXT: usize = 50;

pub fn report(program: &Program, report: &Report, args: &Args) {
    let best = report.corrections.first();
    summarize(program, &report.corrections, "", args);
    let left = best.map_or(&report.diagnostics, |best| &best.remaining);
    for diagnostic in left {
        let is_error = !diagnostic.problem.is_warning();
        let lead = if is_error && best.is_some() {
            "not repaired: "
        } else {
            ""
        };
        let text = format!(
            "{}: {lead}{}\n{}",
            place(program, &diagnostic.span),
            described(diagnostic),
            excerpt(program, &diagnostic.span)
        );
        if is_error && best.is_none() {
            print::error(text)
        } else {
            print::warning(text)
        }
    }
    let is_made = |edit: &&Edit| best.is_some_and(|best| best.edits.contains(edit));
    match (report.outcome(), report.offers.first().zip(report.doubt)) {
        (Outcome::Unrepaired, Some((_, doubt))) => {
            summarize(program, &report.offers, "offered: ", args);
            print::note(format_args!(
                "the repair is only offered, since {}",
                doubt.message()
            ));
        }
        (_, Some((offer, _))) => (offer.edits.iter())
            .filter(|edit| !is_made(edit))
            .for_each(|edit| tell(program, edit, "suggestion: ", args)),
        (Outcome::Unrepaired, None) if args.mode == Mode::Accurate => {
            print::note("no repair was found")
        }
        (Outcome::Unrepaired, None) => {
            print::note("no repair was found; --mode accurate looks harder")
        }
        (Outcome::Valid, None) if args.explain => {
            print::note(format_args!("{}: nothing to repair", program.name))
        }
        _ => {}
    }
}

/// The line of the program that [`report`] speaks of first.
pub fn first_line(report: &Report) -> Option<usize> {
    let edit = (report.corrections.first()).and_then(|best| best.edits.first());
    let span = edit
        .map(|edit| &edit.span)
        .or(report.diagnostics.first().map(|found| &found.span));
    span.map(|span| span.line)
}

/// Tells every edit of the repairs that are printed.
fn summarize(program: &Program, repairs: &[Correction], lead: &str, args: &Args) {
    for (repair, rank) in repairs.iter().zip(1..) {
        if args.top > 1 {
            print::note(format_args!("repair {rank}:"));
        }
        for edit in &repair.edits {
            tell(program, edit, lead, args);
        }
    }
}

/// Tells an edit in one line, or with `--explain` under the line that it changes.
fn tell(program: &Program, edit: &Edit, lead: &str, args: &Args) {
    let (place, reason) = (place(program, &edit.span), described(&edit.reason));
    let action = action(program, edit);
    if args.explain {
        let excerpt = excerpt(program, &edit.span);
        print::note(format_args!("{place}: {lead}{reason}\n{excerpt} {action}"));
    } else {
        print::note(format_args!("{place}: {lead}{action}: {reason}"));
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
