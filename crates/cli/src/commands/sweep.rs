//! `bench sweep`: one claim for each value of a parameter, or of a property of the clips.

use std::path::PathBuf;

use benchclaim_corpus::Corpus;
use benchclaim_report::Sweep;
use benchclaim_runner::Axis;
use benchclaim_types::fs::write_atomic;

use crate::choice::ChoiceArgs;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;
use crate::signing::SignArgs;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("axis").required(true)))]
pub struct Args {
    /// The corpus's manifest
    #[arg(long, value_name = "MANIFEST")]
    corpus: PathBuf,
    /// Put each value in place of {NAME} in the tools' commands, or else give the engine --NAME VALUE
    #[arg(long, value_name = "NAME", group = "axis", requires = "values")]
    parameter: Option<String>,
    /// Divide the clips by `bytes`, `class`, or a key of their `meta`
    #[arg(long, value_name = "NAME", group = "axis")]
    property: Option<String>,
    /// The parameter's values, or the upper ends of the property's ranges
    #[arg(
        long,
        value_name = "A,B,...",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    values: Vec<String>,
    /// Run at most this many clips at each point, evenly spaced
    #[arg(long, value_name = "N")]
    sample: Option<std::num::NonZeroUsize>,
    /// Write the figures to this file as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a plot to this file as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Write nothing to the ledger
    #[arg(long)]
    no_append: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    sign: SignArgs,
}

pub fn run(args: Args, context: &Context) -> Result {
    let axis = Axis {
        is_parameter: args.parameter.is_some(),
        name: args.parameter.or(args.property).unwrap_or_default(),
        values: args.values,
        sample: args.sample.map(Into::into),
    };
    let (config, corpus) = (context.config()?, Corpus::open(&args.corpus)?);
    for path in args.csv.iter().chain(&args.plot) {
        context.check_output(path, Some(&args.corpus))?;
    }
    let points = axis.points(&corpus, &args.choice.into_choice())?;
    let signer = args.sign.proven_signer()?;
    let (mut sweep, mut exit) = (Sweep::along(&axis.name), Exit::Yes);
    let project = context.project()?;
    for (number, (mut point, choice)) in (1..).zip(points) {
        print::note(format_args!("{} {}:", axis.name, point.value));
        let mut finished = context.with_runner(!args.no_append, |runner| {
            runner.claim(&config, &corpus, &choice)
        })?;
        // A text in a clip's `meta` may be its prompt.
        if !(finished.record.public
            || axis.is_parameter
            || axis.name == "class"
            || point.x.is_some())
        {
            point.value = format!("value {number}");
        }
        for text in [&mut point.value, &mut point.suffix] {
            *text = project.publishable(&config.secrets(), text);
        }
        finished.record.sweep = Some(point);
        let line = (!args.no_append).then(|| context.append(&mut finished, signer.as_ref()));
        let id = line.transpose()?.map(|line| line.id());
        if finished.record.evidence.interrupted {
            exit = Exit::Undecided;
            break;
        }
        sweep.add(&finished.record, id);
    }
    match context.json {
        true => print::json(&sweep.json())?,
        false => print::view(sweep.table())?,
    }
    for (path, text) in [(&args.csv, sweep.csv()), (&args.plot, sweep.svg())] {
        path.as_ref().map_or(Ok(()), |path| {
            write_atomic(path, text.as_bytes()).map_err(Failure::io(path))
        })?;
    }
    Ok(exit)
}
