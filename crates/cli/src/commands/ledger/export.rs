//! `bench ledger export`.

use benchclaim_claim::{Filter, Plan, Remarks};
use benchclaim_ledger::{LedgerError, dsse};
use benchclaim_report::Report;
use serde_json::{Value, json};

use super::{OutputArgs, SignArgs, sqlite, write_file};
use crate::commands::report::with_report;
use crate::context::{Context, record_of};
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// An id or its prefix, a file that holds one line, or -
    line: Option<String>,
    /// What to write
    #[arg(long)]
    format: Format,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sign: SignArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One claim, as an in-toto statement in a DSSE envelope
    #[value(alias = "in-toto")]
    Dsse,
    /// A SQLite database; with no -o, it is written beside the ledger
    Sqlite,
    /// The same tables as SQL, for SQLite or PostgreSQL
    Sql,
    /// The current claims in the Bencher Metric Format
    Bencher,
}

pub fn run(args: Args, context: &Context) -> Result {
    let of_lines = |write: &dyn Fn(&Report) -> Result<()>| match args.sign.sign {
        Some(_) => Err(Failure::new(
            "only --format dsse can be signed; leave out --sign",
        )),
        None => with_report(args.line.as_slice(), &Filter::default(), context, write),
    };
    let beside_ledger = context.ledger_path.with_extension("sqlite");
    match args.format {
        Format::Dsse => envelope(&args, context).map(|()| Exit::Yes),
        Format::Sqlite => of_lines(&|report| {
            let path = args.output.path().unwrap_or(&beside_ledger);
            write_file(path, context, |file| {
                let copied = std::io::copy(&mut sqlite::database(report)?, file);
                copied.map(drop).map_err(Failure::io(path))
            })
        }),
        Format::Sql => of_lines(&|report| args.output.write_pieces(report.sql(), context)),
        Format::Bencher => of_lines(&|report| args.output.write(report.bencher()?, context)),
    }
}

fn envelope(args: &Args, context: &Context) -> Result<()> {
    let argument = args.line.as_deref().ok_or_else(|| {
        Failure::new("an envelope holds one claim; name its LINE, from `bench log`")
    })?;
    let line = context.line(argument)?;
    let (record, id) = (record_of(&line)?, line.id().short());
    let refuted = |why: &dyn std::fmt::Display| {
        Failure::of(true, format_args!("line {id} does not verify: {why}"))
    };
    record.check().map_err(|why| refuted(&why))?;
    line.signers().map_err(|why| refuted(&why))?;
    if let Some((_, why)) = Remarks::in_ledger(&context.ledger())?.retraction(line.id()) {
        print::warning(format_args!(
            "line {id} is withdrawn, which the envelope does not say: {why}"
        ));
    }
    let signer = args.sign.signer();
    if signer.is_none() {
        print::warning(
            "the envelope is unsigned, and most verifiers will refuse it; add --sign KEY",
        );
    }
    let envelope = dsse::envelope(&line, &subjects(&record.plan), signer.as_ref())
        .map_err(LedgerError::from)?;
    args.output.write(envelope, context)
}

/// What the claim is about: the engine's files, the commit that they came from, and the corpus.
fn subjects(plan: &Plan) -> Vec<Value> {
    let pins = plan.engine().and_then(|engine| engine.pins.as_ref());
    let files = pins
        .into_iter()
        .flat_map(|pins| pins.programs.iter().chain(&pins.files));
    let mut subjects: Vec<Value> = Vec::new();
    for subject in files.map(|pin| json!({ "name": pin.path, "digest": { "sha256": pin.sha256 } }))
    {
        if !subjects.contains(&subject) {
            subjects.push(subject);
        }
    }
    // What was measured in a dirty tree is not that commit.
    if let Some(source) = plan.source.as_ref().filter(|source| !source.dirty) {
        let name = source.repository.as_deref().unwrap_or("source");
        subjects.push(json!({ "name": name, "digest": { "gitCommit": source.commit } }));
    }
    subjects.push(json!({ "name": format!("corpus:{}", plan.corpus.name), "digest": { "sha256": plan.corpus.digest } }));
    subjects
}
