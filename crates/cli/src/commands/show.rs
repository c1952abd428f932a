//! `bench show`.

use std::path::PathBuf;

use benchclaim_claim::{Attempts, Record, Remark, Remarks, Run, Says};

use benchclaim_ledger::{Ledger, Line};

use benchclaim_runner::{Inspection, inspect, revealed};

use benchclaim_types::text::{number, printable};

use crate::context::{Context, record_of, require_sound};
use crate::exit::{Exit, Failure, Result};
use crate::print;
use crate::stored::corpus_of;

#[derive(clap::Args)]
pub struct Args {
    /// An id or its prefix, a file that holds one line, or -
    line: String,
    /// Show each tool's N worst clips instead, with their differences from the truth
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "5")]
    worst: Option<usize>,
    /// Show the times of all clips, and not only of the 20 on which the engine does worst
    #[arg(long, conflicts_with = "worst")]
    clips: bool,
    /// The manifest for --worst, if it is not where the line says
    #[arg(long, value_name = "MANIFEST", requires = "worst")]
    corpus: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result {
    let line = context.line(&args.line)?;
    require_sound(&line)?;
    match (args.worst, Remark::of(&line)) {
        (Some(limit), _) => worst(&record_of(&line)?, args.corpus, limit, context)?,
        _ if context.json => print::exact(&line)?,
        (_, Some(Ok(remark))) => remark_in_full(&line, &remark, &context.ledger())?,
        _ => whole(&line, if args.clips { usize::MAX } else { 20 }, context)?,
    }
    Ok(Exit::Yes)
}

fn whole(line: &Line, clips: usize, context: &Context) -> Result<()> {
    let ledger = context.ledger();
    let record = revealed(&record_of(line)?, &ledger);
    let attempt =
        Attempts::at(&ledger, &record.plan)?.and_then(|attempts| attempts.place_of(line.id()));
    print::view(benchclaim_report::summary(
        &record,
        Some(line.id()),
        attempt.or(record.attempt),
    ))?;
    let remarks = standing(line, &ledger)?;
    for id in remarks.challenges(line.id()) {
        let run = Run::alone(&ledger.find(&id.to_string())?);
        let stands = |run: &Run| run.is_sound() && run.record.departure_from(&record).is_none();
        (run.filter(stands).iter())
            .try_for_each(|run| print::view(benchclaim_report::challenged_by(run)))?;
    }
    print::view(beside_its_claim(&record, &ledger))?;
    let clips = benchclaim_report::clip_times(&record, &ledger.evidence(), clips);
    print::view(
        benchclaim_report::replayed(&record) + &clips + &benchclaim_report::details(&record),
    )
}

/// A retraction, an attestation or an import, with any run that it brought in.
fn remark_in_full(line: &Line, remark: &Remark, ledger: &Ledger) -> Result<()> {
    let time = remark
        .time
        .map(|time| time.format("%Y-%m-%d %H:%M UTC  ").to_string());
    print::text(format_args!(
        "{}  {}{}",
        line.id().short(),
        time.unwrap_or_default(),
        remark.says
    ))?;
    standing(line, ledger)?;
    let Says::Import(wrapped) = &remark.says else {
        return Ok(());
    };
    let record = record_of(wrapped)?;
    print::view(benchclaim_report::summary(
        &record,
        Some(wrapped.id()),
        None,
    ))?;
    signers("Signed", wrapped)?;
    print::view(beside_its_claim(&record, ledger))?;
    print::view(benchclaim_report::details(&record))
}

/// The claim that `record` challenges, if it is a challenge.
fn beside_its_claim(record: &Record, ledger: &Ledger) -> String {
    let original = (record.challenge.as_ref()).and_then(|it| ledger.find(&it.of.to_string()).ok());
    let original = original.and_then(|line| Record::of(&line).ok());
    benchclaim_report::challenged(record, original.as_ref())
}

/// Prints who signed a line and what later lines say of it, and gives all that they say.
fn standing(line: &Line, ledger: &Ledger) -> Result<Remarks> {
    let remarks = Remarks::in_ledger(ledger)?;
    if let Some((by, why)) = remarks.retraction(line.id()) {
        print::text(format_args!(
            "  RETRACTED by line {}: {}",
            by.short(),
            printable(why)
        ))?;
    }
    signers("Signed", line)?;
    (remarks.attestations(line.id()))
        .try_for_each(|id| signers("Attested", &ledger.find(&id.to_string())?))?;
    Ok(remarks)
}

fn signers(verb: &str, line: &Line) -> Result<()> {
    let keys = line.signers().unwrap_or_default();
    keys.iter()
        .try_for_each(|key| print::text(format_args!("  {verb} by {key}")))
}

fn worst(
    record: &Record,
    manifest: Option<PathBuf>,
    limit: usize,
    context: &Context,
) -> Result<()> {
    let corpus = corpus_of(record, manifest, context)?;
    if corpus
        .as_ref()
        .is_none_or(|corpus| corpus.digest() != record.plan.corpus.digest)
    {
        print::warning(
            "the line's corpus is not at hand, so no differences are shown; name it with --corpus",
        );
    }
    let tools = inspect(record, &context.ledger(), corpus.as_ref(), limit)
        .map_err(|error| Failure::of(error.is_integrity(), error))?;
    if context.json {
        return print::json(&tools);
    }
    let indented = |text: &str| {
        text.lines()
            .map(|line| format!("\n    {line}"))
            .collect::<String>()
    };
    for Inspection { tool, notes, clips } in tools {
        print::text(format_args!("\n{tool}{}", indented(&notes.join("\n"))))?;
        for clip in clips {
            let value = clip.value.map_or("not scored".into(), |value| {
                format!("{} {}", record.evidence.metric.name, number(value))
            });
            let output = clip
                .output
                .map(|path| format!("output: {}", path.display()));
            let more: Vec<String> = [clip.fault, clip.difference, output]
                .into_iter()
                .flatten()
                .collect();
            print::text(format_args!(
                "  {}: {value}{}",
                clip.id,
                indented(&more.join("\n"))
            ))?;
        }
    }
    Ok(())
}
