//! `bench ledger export`.

use benchclaim_claim::{Filter, Remarks};
use benchclaim_report::Report;
use tempfile::NamedTempFile;

use crate::context::{Context, record_of, require_sound};
use crate::exit::{Exit, Failure, Result};
use crate::output::{OutputArgs, write_file};
use crate::print;
use crate::signing::SignArgs;
use crate::stored::with_report;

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
    Dsse,
    /// A SQLite database; with no -o, it is written beside the ledger
    Sqlite,
    /// The same tables as SQL, for SQLite or PostgreSQL
    Sql,
    /// The current claims in the Bencher Metric Format
    Bencher,
}

pub fn run(args: Args, context: &Context) -> Result {
    let of_lines = |write: &dyn Fn(&Report) -> Result<()>| match args.sign.signer() {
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
                let copied = std::io::copy(&mut database(report)?, file);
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
    require_sound(&line)?;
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
    let envelope = benchclaim_report::envelope(&line, &record.plan, signer.as_ref());
    args.output.write(envelope.map_err(Failure::new)?, context)
}

/// The file that results from running the report's SQL in a new database.
fn database(report: &Report) -> Result<NamedTempFile> {
    let scratch = NamedTempFile::new().map_err(Failure::io(&std::env::temp_dir()))?;
    let failed = |error| Failure::new(format_args!("{}: {error}", scratch.path().display()));
    let database = rusqlite::Connection::open(scratch.path()).map_err(failed)?;
    let run = |statements: &str| database.execute_batch(statements).map_err(failed);
    run("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")?;
    report.sql().try_for_each(|statements| run(&statements?))?;
    Ok(scratch)
}
