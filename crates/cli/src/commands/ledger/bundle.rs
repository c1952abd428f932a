//! `bench ledger bundle`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use benchclaim_runner::{BundleOptions, Bundled, write_bundle_with};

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
    /// Also put in the `meta` of private clips, such as prompts, without which they cannot be replayed
    #[arg(long)]
    private_meta: bool,
}

pub fn run(args: Args, context: &Context) -> Result {
    let line = context.line(&args.line)?;
    require_sound(&line)?;
    let record = record_of(&line)?;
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
    let mut options = BundleOptions::default();
    options.private_meta = args.private_meta;
    let bundled = write_bundle_with(
        &line,
        &record,
        &context.project()?,
        &context.ledger(),
        &corpus,
        &args.output,
        options,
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
    let promise = promise(&bundled, &format!("`bench replay {output}`"));
    let text = format!("Wrote {output} ({size}){source}.\n{promise}");
    context.answer(&bundled, text)?;
    Ok(Exit::Yes)
}

/// Who can check a bundle with `command`.
fn promise(bundled: &Bundled, command: &str) -> String {
    if !bundled.lacks.is_empty() {
        let lacks = bundled.lacks.join("\n  ");
        return format!(
            "It is not whole, so {command} may not run elsewhere. It lacks:\n  {lacks}"
        );
    }
    let listed = |names: &BTreeSet<String>| Vec::from_iter(names.iter().cloned()).join(", ");
    let mut text = format!("Anybody can check it with {command}.");
    if !bundled.programs.is_empty() {
        text += &format!("\nThey need these programs: {}.", listed(&bundled.programs));
    }
    if !bundled.packages.is_empty() {
        text += &format!("\nThe replay downloads {}.", listed(&bundled.packages));
    }
    text
}
