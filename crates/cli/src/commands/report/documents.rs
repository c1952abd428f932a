//! `bench report --update` and `--check`.

use std::path::{Path, PathBuf};

use benchclaim_claim::History;
use benchclaim_ledger::Id;
use benchclaim_report::{Document, Objection};
use benchclaim_runner::Runner;
use benchclaim_types::fs::{folder_of, read_text, write_atomic};
use benchclaim_types::text::Encoding;
use benchclaim_types::{Limit, text};
use serde::Serialize;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(Default, Serialize)]
struct Findings {
    ok: bool,
    blocks: usize,
    /// The files that were written.
    updated: Vec<String>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Problem {
    file: String,
    line: usize,
    message: String,
}

pub(super) fn run(
    files: &[PathBuf],
    update: bool,
    encoding: Encoding,
    context: &Context,
) -> Result {
    let history = History::read(&context.existing_ledger()?, &[])?;
    let mut findings = Findings::default();
    // A lost line may be the loss that supersedes a block's claim, so nothing is written.
    let lost = context.ledger().lost_lines()?;
    findings.problems.extend(lost.last().map(|line| Problem {
        file: context.ledger_path.display().to_string(),
        line: history.entries().len() + 1,
        message: format!(
            "it has lost line {}, which git's history has; run `bench ledger restore`",
            line.id().short()
        ),
    }));
    files
        .iter()
        .filter(|_| lost.is_empty())
        .try_for_each(|file| findings.visit(file, update, encoding, &history, context))?;
    let damage = crate::stored::damage(&history);
    let exit = if findings.problems.is_empty() {
        damage.unwrap_or(Exit::Yes)
    } else {
        Exit::No
    };
    findings.ok = exit == Exit::Yes;
    if context.json {
        print::json(&findings)?;
        return Ok(exit);
    }
    findings
        .updated
        .iter()
        .for_each(|file| print::note(format_args!("Wrote {file}")));
    for Problem {
        file,
        line,
        message,
    } in &findings.problems
    {
        print::text(text::printable(&format!("{file}:{line}: {message}")))?;
    }
    if findings.ok {
        print::text(format_args!(
            "Every block says what the ledger supports. Blocks checked: {}.",
            findings.blocks
        ))?;
    }
    Ok(exit)
}

/// A message for each of `lines` whose engine has changed since.
fn outdated(lines: &[Id], history: &History, context: &Context) -> Result<Vec<String>> {
    let (project, ledger) = (context.project()?, context.ledger());
    let mut messages = Vec::new();
    for run in lines.iter().filter_map(|id| history.get(*id)?.run()) {
        let record = history.load(run)?.record;
        let changes =
            Runner::new(&project, &ledger).engine_changes(&context.config_path, &record)?;
        messages.extend((!changes.is_empty()).then(|| {
            format!(
                "the engine has changed since line {} ({}); claim again and run `bench report --update`, or add source=any to quote it with its commit",
                run.id.short(),
                changes.join(", ")
            )
        }));
    }
    Ok(messages)
}

impl Findings {
    fn visit(
        &mut self,
        path: &Path,
        update: bool,
        encoding: Encoding,
        history: &History,
        context: &Context,
    ) -> Result<()> {
        let at_file =
            |why: &dyn std::fmt::Display| Failure::new(format_args!("{}: {why}", path.display()));
        let bytes = Limit::FILE.read(path).map_err(Failure::io(path))?;
        let old = encoding.decode(&bytes).map_err(|error| at_file(&error))?;
        let document = Document::refresh(&old, history).map_err(|error| at_file(&error))?;
        if document.blocks.is_empty() {
            return Err(at_file(
                &"it has no marked block; add the lines <!-- bench:claim corpus=NAME --> and <!-- /bench:claim -->",
            ));
        }
        if update && document.blocks.iter().any(|block| block.edited) {
            let new = encoding.encode_like(&bytes, &document.text);
            self.write(path, &new.map_err(|error| at_file(&error))?)?;
        }
        for block in document.blocks {
            let mut messages: Vec<String> =
                block.objections.iter().map(Objection::to_string).collect();
            if messages.is_empty() {
                messages = outdated(&block.current, history, context)?;
            }
            messages.extend(
                (block.edited && !update && messages.is_empty())
                    .then(|| Objection::Edited.to_string()),
            );
            if let Some((name, svg)) = block.badge {
                let badge = folder_of(path).join(&name);
                match read_text(&badge).is_ok_and(|old| old.lines().eq(svg.lines())) {
                    true => {}
                    false if update => self.write(&badge, svg.as_bytes())?,
                    false => messages.push(format!(
                        "the badge {name} is not what the ledger gives; run `bench report --update`"
                    )),
                }
            }
            self.blocks += 1;
            self.problems
                .extend(messages.into_iter().map(|message| Problem {
                    file: path.display().to_string(),
                    line: block.line,
                    message,
                }));
        }
        Ok(())
    }

    fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        // A README is often a link to another. A badge's name comes from a document, so a link there is replaced, not followed.
        let is_badge = path.extension().is_some_and(|ending| ending == "svg");
        let target = path
            .canonicalize()
            .ok()
            .filter(|_| !is_badge)
            .unwrap_or_else(|| path.to_owned());
        write_atomic(&target, bytes).map_err(Failure::io(path))?;
        self.updated.push(path.display().to_string());
        Ok(())
    }
}
