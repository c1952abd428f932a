//! `bench ledger merge`, `repair`, `restore` and `checkpoint`.

use std::path::PathBuf;

use benchclaim_ledger::{Ledger, Line, Problem};
use benchclaim_types::text::counted;
use serde_json::json;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::output::OutputArgs;
use crate::print;
use crate::signing::SignArgs;

#[derive(clap::Args)]
pub struct MergeArgs {
    /// Other copies of the ledger
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct CheckpointArgs {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sign: SignArgs,
}

pub fn merge(args: MergeArgs, context: &Context) -> Result {
    let from_git = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(".merge_file_"))
    };
    let (ledger, others) = match &args.files[..] {
        [] => (context.existing_ledger()?, Vec::new()),
        // Most drivers are set up with `%O %A %B`, and git then expects the result in the second.
        [_, ours, theirs] if args.files.iter().all(from_git) => {
            (Ledger::at(ours), vec![Ledger::at(theirs)])
        }
        files => (context.ledger(), files.iter().map(Ledger::at).collect()),
    };
    let merged = ledger.merge(&others)?;
    for (path, problem) in &merged.damaged {
        print::warning(format_args!("{}: {problem}", path.display()));
    }
    let (lines, added, markers) = (merged.lines, &merged.added, merged.markers);
    let mut text = format!(
        "The ledger has {}, {} of them new.",
        counted(lines, "line"),
        added.len()
    );
    if markers > 0 {
        let markers = counted(markers, "conflict marker");
        text += &format!(" Removed {markers}; mark the conflict resolved with `git add`.");
    }
    let damaged = merged.damaged.len();
    let json = json!({ "lines": lines, "added": added, "markers": markers, "damaged": damaged });
    context.answer(&json, text)?;
    let altered = merged
        .damaged
        .iter()
        .any(|(_, problem)| matches!(problem, Problem::Altered { .. }));
    Ok(if altered { Exit::Integrity } else { Exit::Yes })
}

pub fn repair(context: &Context) -> Result {
    let ledger = context.existing_ledger()?;
    let repaired = ledger.repair()?;
    let left = ledger.check(|_, _| None::<()>)?.problems;
    let saved_in = repaired
        .as_ref()
        .map(|it| it.saved_in.display().to_string());
    let numbers = repaired.map(|it| it.numbers).unwrap_or_default();
    let mut text = match &saved_in {
        Some(file) => format!(
            "Moved {} to {file}.",
            counted(numbers.len(), "damaged line")
        ),
        None => "No line is torn or unreadable.".into(),
    };
    text.extend(left.iter().map(|it| format!("\nNot repaired: {it}")));
    let json = json!({ "set_aside": numbers, "saved_in": saved_in, "problems": left });
    context.answer(&json, text)?;
    Ok(if left.is_empty() {
        Exit::Yes
    } else {
        Exit::Integrity
    })
}

pub fn restore(context: &Context) -> Result {
    context.warn_if_shallow();
    let ids: Vec<_> = context.ledger().restore()?.iter().map(Line::id).collect();
    let text = match ids.len() {
        0 => "The ledger has every line that git's history has.".to_owned(),
        count => format!(
            "Restored {}; commit the ledger and its evidence.",
            counted(count, "line")
        ),
    };
    context.answer(&json!({ "restored": ids }), text)?;
    Ok(Exit::Yes)
}

pub fn checkpoint(args: CheckpointArgs, context: &Context) -> Result {
    let line = context
        .existing_ledger()?
        .checkpoint(args.sign.signer().as_ref())?;
    args.output.write(line, context)?;
    Ok(Exit::Yes)
}
