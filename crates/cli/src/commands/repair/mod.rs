//! `bench repair`.

mod args;
mod explain;
mod json;
mod program;
mod stats;

use benchclaim_pipeline::{Outcome, Repairer, Report};
use benchclaim_types::fs::write_atomic;
use benchclaim_types::text::counted;
use serde_json::{Value, json};

use self::program::Program;
use self::stats::Meter;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

pub use self::args::Args;

pub fn run(args: Args, context: &Context) -> Result {
    if let Some(path) = &args.stats {
        context.check_output(path, None)?;
    }
    if args.heap && !cfg!(feature = "heap") {
        return Err(Failure::new(
            "--heap: this build does not count its heap; build bench with `--features heap`",
        ));
    }
    let mut meter = Meter::new(Repairer::new(args.settings()));
    let exit = if args.serve {
        crate::serve::serve(args.encoding.get(), |text| {
            Ok(answer(&mut meter, text, &args, context.json))
        })
    } else {
        repair(&args, &mut meter, context.json)
    };
    if let Some(path) = &args.stats {
        write_atomic(path, format!("{}\n", meter.to_json()).as_bytes())
            .map_err(Failure::io(path))?;
    }
    exit
}

/// A served answer. A program that has no repair is answered with itself, ahead of any offers.
fn answer(meter: &mut Meter, text: &str, args: &Args, as_json: bool) -> Value {
    let report = meter.repair(text).unwrap_or_default();
    let mut repairs = report.corrections.iter().map(|repair| &*repair.text);
    let first = repairs.next().unwrap_or(text);
    if !as_json {
        return first.into();
    }
    let offers = report.offers.iter().map(|offer| &*offer.text);
    let candidates: Vec<_> = [first].into_iter().chain(offers).chain(repairs).collect();
    let mut answer = json!({ "candidates": candidates, "line": explain::first_line(&report) });
    if args.heap {
        answer["heap"] = meter.latest_heap.into();
    }
    answer.to_string().into()
}

fn repair(args: &Args, meter: &mut Meter, as_json: bool) -> Result {
    let program = Program::read(args.file.as_deref(), args.encoding.get())?;
    let report = meter
        .repair(&program.text)
        .map_err(|refusal| Failure::new(format_args!("{}: {refusal}", program.name)))?;
    if as_json {
        print::json(&json::report(&program, &report, args.diff))?;
    } else {
        show(args, &program, &report)?;
    }
    if args.explain || !as_json {
        explain::report(&program, &report, args);
    }
    Ok(if report.outcome() == Outcome::Unrepaired {
        Exit::No
    } else {
        Exit::Yes
    })
}

fn show(args: &Args, program: &Program, report: &Report) -> Result<()> {
    let mut out = String::new();
    if report.outcome() == Outcome::Valid && !args.diff {
        out.push_str(&program.text);
    }
    let repairs = match report.outcome() {
        Outcome::Unrepaired => &report.offers,
        Outcome::Valid | Outcome::Repaired => &report.corrections,
    };
    for (correction, rank) in repairs.iter().zip(1..) {
        if args.top > 1 {
            let lead = if out.is_empty() || out.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            out += &format!(
                "{lead}// repair {rank}: cost {:.1}, {}\n",
                correction.cost,
                counted(correction.edits.len(), "edit")
            );
        }
        out += &if args.diff {
            program.diff(&correction.text)
        } else {
            correction.text.clone()
        };
    }
    program.print(&out, args.diff)
}
