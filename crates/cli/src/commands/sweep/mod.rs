//! `bench sweep`: one claim for each value of a parameter, or of a property of the clips.

mod bins;

use std::path::PathBuf;

use benchclaim_claim::SweepPoint;
use benchclaim_corpus::{Corpus, Split};
use benchclaim_report::{Point, Sweep};
use benchclaim_runner::{Choice, Parameter};
use benchclaim_types::fs::write_atomic;

use super::claim::ChoiceArgs;
use super::ledger::SignArgs;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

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

/// What to sweep, apart from the flags of a claim.
struct Axis {
    name: String,
    is_parameter: bool,
    values: Vec<String>,
    sample: Option<usize>,
}

impl Axis {
    fn points(&self, corpus: &Corpus, choice: &Choice) -> Result<Vec<(Point, Choice)>> {
        let mut clips = corpus.require(choice.split.unwrap_or(Split::Holdout))?;
        clips.retain(|clip| {
            choice
                .only
                .as_ref()
                .is_none_or(|only| only.contains(&clip.id))
        });
        let point = |value: String, x, only: Option<Vec<String>>| {
            let mut choice = choice.clone();
            choice.only = only.or(choice.only);
            choice.parameter = self.is_parameter.then(|| Parameter {
                name: self.name.clone(),
                value: value.clone(),
            });
            (
                Point {
                    value,
                    x,
                    line: None,
                },
                choice,
            )
        };
        if !self.is_parameter {
            let bins = bins::divide(corpus, &clips, &self.name, &self.values, self.sample)?;
            return Ok(bins
                .into_iter()
                .map(|bin| point(bin.label, bin.mean, Some(bin.ids)))
                .collect());
        }
        let ids = || clips.iter().map(|clip| clip.id.clone()).collect();
        let only = self.sample.map(|most| bins::thinned(ids(), Some(most)));
        let number = |value: &str| value.parse().ok().filter(|x: &f64| x.is_finite());
        Ok(self
            .values
            .iter()
            .map(|value| point(value.clone(), number(value), only.clone()))
            .collect())
    }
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
    let (mut sweep, mut began, mut exit) = (Sweep::along(&axis.name), None, Exit::Yes);
    for (mut point, choice) in points {
        print::note(format_args!("{} {}:", axis.name, point.value));
        let mut finished = context.with_runner(!args.no_append, |runner| {
            runner.claim(&config, &corpus, &choice)
        })?;
        let suffix = choice
            .parameter
            .map(|parameter| parameter.suffix())
            .unwrap_or_default();
        finished.record.sweep = Some(SweepPoint {
            began: *began.get_or_insert(finished.record.started),
            axis: axis.name.clone(),
            value: point.value.clone(),
            x: point.x,
            suffix: suffix.clone(),
        });
        if !args.no_append {
            point.line = Some(
                context
                    .append(&mut finished, signer.as_ref())?
                    .id()
                    .to_string(),
            );
        }
        let record = &finished.record;
        if record.evidence.interrupted {
            exit = Exit::Undecided;
            break;
        }
        sweep.add(&point, &suffix, &record.evidence, record.verdict.outcome);
    }
    show(&sweep, context)?;
    for (path, text) in [(&args.csv, sweep.csv()), (&args.plot, sweep.svg())] {
        path.as_ref().map_or(Ok(()), |path| {
            write_atomic(path, text.as_bytes()).map_err(Failure::io(path))
        })?;
    }
    Ok(exit)
}

fn show(sweep: &Sweep, context: &Context) -> Result<()> {
    if !context.json {
        return print::view(sweep.table());
    }
    let mut json = serde_json::to_value(sweep)?;
    json["fits"] = serde_json::to_value(
        sweep
            .fits()
            .into_iter()
            .collect::<std::collections::BTreeMap<_, _>>(),
    )?;
    print::json(&json)
}
