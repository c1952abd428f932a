//! `bench ledger merge`, `repair` and `checkpoint`.

use std::path::PathBuf;

use benchclaim_ledger::{Checkpoint, Ledger, LedgerError, Problem};
use serde_json::{Map, json};

use super::{OutputArgs, SignArgs, counted, now};
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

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
    if context.json {
        let damaged = merged.damaged.len();
        print::json(
            &json!({ "lines": merged.lines, "added": merged.added, "markers": merged.markers, "damaged": damaged }),
        )?;
    } else {
        let markers = match merged.markers {
            0 => String::new(),
            count => format!(
                " Removed {}; mark the conflict resolved with `git add`.",
                counted(count, "conflict marker")
            ),
        };
        print::text(format_args!(
            "The ledger has {}, {} of them new.{markers}",
            counted(merged.lines, "line"),
            merged.added.len()
        ))?;
    }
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
    if context.json {
        let (numbers, saved_in) = repaired
            .map(|repaired| {
                (
                    repaired.numbers,
                    repaired.saved_in.to_string_lossy().into_owned(),
                )
            })
            .unzip();
        print::json(
            &json!({ "set_aside": numbers.unwrap_or_default(), "saved_in": saved_in, "problems": left }),
        )?;
    } else {
        print::text(match repaired {
            Some(repaired) => format!(
                "Moved {} to {}.",
                counted(repaired.numbers.len(), "damaged line"),
                repaired.saved_in.display()
            ),
            None => "No line is torn or unreadable.".into(),
        })?;
        left.iter()
            .try_for_each(|problem| print::text(format_args!("Not repaired: {problem}")))?;
    }
    Ok(if left.is_empty() {
        Exit::Yes
    } else {
        Exit::Integrity
    })
}

pub fn checkpoint(args: CheckpointArgs, context: &Context) -> Result {
    let checked = context.existing_ledger()?.check(|_, _| None::<()>)?;
    if let Some(problem) = checked.problems.first() {
        let path = context.ledger_path.display();
        return Err(Failure::of(
            true,
            format_args!("{path} must be intact for a checkpoint, but {problem}"),
        ));
    }
    let fields = Map::from_iter([("time".into(), now().into())]);
    let mut line = Checkpoint::seal(&checked, fields).map_err(LedgerError::Unwritable)?;
    if let Some(signer) = args.sign.signer() {
        signer.sign_line(&mut line).map_err(LedgerError::from)?;
    }
    args.output.write(line, context)?;
    Ok(Exit::Yes)
}
