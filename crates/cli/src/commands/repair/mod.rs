//! `bench repair`.

mod explain;
mod json;
mod program;
mod stats;

use std::path::PathBuf;

use benchclaim_pipeline::{Mode, Outcome, Repairer, Report, Settings};
use benchclaim_types::fs::write_atomic;
use benchclaim_types::text::counted;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use serde_json::{Value, json};
use similar::TextDiff;

use self::program::Program;
use self::stats::Meter;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

#[derive(clap::Args)]
pub struct Args {
    /// A Rholang program; without one, or with -, standard input
    file: Option<PathBuf>,
    /// fast mends spelling and syntax; balanced, types and scope too; accurate, meaning and concurrency too
    #[arg(long, default_value = Mode::default().name(), value_parser = PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse::<Mode>()))]
    mode: Mode,
    /// Print the K best repairs
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = between(1, 100))]
    top: usize,
    /// Print a unified diff in place of the program
    #[arg(long)]
    diff: bool,
    /// Say on standard error what each edit mends, and where
    #[arg(long)]
    explain: bool,
    /// How many readings the search keeps [default: 5, 20 or 50, by mode]
    #[arg(long, value_name = "N", value_parser = between(1, Settings::MAX_BEAM))]
    beam: Option<usize>,
    /// The largest edit distance of a respelling [default: 3]
    #[arg(long, value_name = "N", value_parser = between(0, Settings::MAX_DISTANCE))]
    distance: Option<usize>,
    /// How many programs' answers --serve remembers; 0 for none [default: 1000]
    #[arg(long, value_name = "N")]
    cache: Option<usize>,
    /// Answer requests in the serve protocol until standard input ends
    #[arg(long, conflicts_with_all = ["file", "diff", "explain"])]
    serve: bool,
    /// On exit, write time per layer, cache hits and peak heap here, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
}

impl Args {
    fn settings(&self) -> Settings {
        let mut settings = Settings::new(self.mode);
        settings.top = self.top;
        settings.beam = self.beam.unwrap_or(settings.beam);
        settings.distance = self.distance.unwrap_or(settings.distance);
        settings.cache = self.cache.unwrap_or(settings.cache);
        settings
    }
}

pub fn run(args: Args, context: &Context) -> Result {
    if let Some(path) = &args.stats {
        context.check_output(path, None)?;
    }
    let mut meter = Meter::new(Repairer::new(args.settings()));
    let exit = if args.serve {
        crate::serve::serve(|text| Ok(answer(&mut meter, text, context.json)))
    } else {
        repair(&args, &mut meter, context.json)
    };
    if let Some(path) = &args.stats {
        write_atomic(path, format!("{}\n", meter.to_json()).as_bytes())
            .map_err(Failure::io(path))?;
    }
    exit
}

/// A served answer. A program that has no repair is answered with itself.
fn answer(meter: &mut Meter, text: &str, as_json: bool) -> Value {
    let report = meter.repair(text);
    let mut candidates: Vec<_> = report
        .iter()
        .flat_map(|report| &report.corrections)
        .map(|correction| &*correction.text)
        .collect();
    if candidates.is_empty() {
        candidates.push(text);
    }
    if as_json {
        json!({ "candidates": candidates }).to_string().into()
    } else {
        candidates[0].into()
    }
}

fn repair(args: &Args, meter: &mut Meter, as_json: bool) -> Result {
    let program = Program::read(args.file.as_deref())?;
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

fn diff(program: &Program, repaired: &str) -> String {
    let [old, new] = [&program.text, repaired].map(|text| [program.mark(), text].concat());
    TextDiff::from_lines(&old, &new)
        .unified_diff()
        .header(&program.name, &program.name)
        .to_string()
}

fn show(args: &Args, program: &Program, report: &Report) -> Result<()> {
    let mut out = String::new();
    if report.outcome() == Outcome::Valid && !args.diff {
        out.push_str(&program.text);
    }
    for (correction, rank) in report.corrections.iter().zip(1..) {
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
            diff(program, &correction.text)
        } else {
            correction.text.clone()
        };
    }
    program.print(&out, args.diff)
}
