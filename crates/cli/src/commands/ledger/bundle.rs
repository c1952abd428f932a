//! `bench ledger bundle`.

use std::path::PathBuf;

use benchclaim_runner::write_bundle;

use crate::context::{Context, record_of, require_sound};
use crate::exit::{Exit, Failure, Result};
use crate::print;
use crate::stored::corpus_of;

#[derive(clap::Args)]
pub struct Args {
    /// An id or its prefix, a file that holds one line, or -
    line: String,
    /// The tar file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The line's manifest, if it is not where the line says
    #[arg(long, value_name = "MANIFEST")]
    corpus: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result {
    let line = context.line(&args.line)?;
    require_sound(&line)?;
    let record = record_of(&line)?;
    if record
        .plan
        .source
        .as_ref()
        .is_some_and(|source| source.dirty)
    {
        print::warning(
            "the claim was made from a dirty tree, and of what was not committed the bundle has only the pinned files; replay it before you pass it on",
        );
    }
    let output = args.output.display();
    if args.output.exists()
        && benchclaim_runner::bundled_line(&args.output).is_none()
        && args.output.metadata().is_ok_and(|file| file.len() > 0)
    {
        return Err(Failure::new(format_args!(
            "{output} is there already, and is no bundle; give -o another name"
        )));
    }
    let corpus = corpus_of(&record, args.corpus, context)?.ok_or_else(|| {
        Failure::new("the line's manifest is not where the line says; name it with --corpus")
    })?;
    let bundled = write_bundle(
        &line,
        &record,
        &context.project()?,
        &context.ledger(),
        &corpus,
        &args.output,
    )?;
    for (license, clips) in &bundled.restricted {
        print::warning(format_args!(
            "the licence {license} may forbid passing this on, or set terms for it (clips: {clips}); read it first"
        ));
    }
    if !bundled.left_out.is_empty() {
        print::warning(format_args!(
            "left out, since they may hold credentials: {}; a tool that needs one should take `secrets` instead",
            bundled.left_out.join(", ")
        ));
    }
    if !record.public {
        print::warning(
            "the bundle holds the clips of a corpus that is not known to be public; pass it only to those who may see them",
        );
    }
    if !bundled.tool_files.is_empty() {
        print::warning(format_args!(
            "check the licences of the tools' files yourself: {}",
            bundled.tool_files.join(", ")
        ));
    }
    let with = |commit| format!(", with every tracked file of commit {commit:.12}");
    let (size, source): (_, String) = (bundled.size, bundled.commit.iter().map(with).collect());
    let text = format!(
        "Wrote {output} ({size}){source}.\nAnybody can check it with `bench replay {output}`."
    );
    context.answer(&bundled, text)?;
    Ok(Exit::Yes)
}
