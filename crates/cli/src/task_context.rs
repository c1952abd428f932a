//! What a task's scorer and lint are told of the project: its languages, and its earlier claims.

use benchclaim_claim::{Record, Remarks};
use benchclaim_corpus::Manifest;
use benchclaim_ledger::{Id, Kind, Ledger, Line};
use benchclaim_runner::{DeepError, kept_tallies};
use benchclaim_scoring::{Definition, Options, PastTally};
use benchclaim_types::fs::folder_of;
use serde_json::{Value, json};

use crate::context::{Context, require_sound};
use crate::exit::{Failure, Result};
use crate::print;

/// The `[[language]]` tables, if there is a `bench.toml`.
pub fn languages(context: &Context) -> Result<Value> {
    Ok(match context.config_path.exists() {
        true => serde_json::to_value(context.config()?.languages())?,
        false => json!([]),
    })
}

/// Lets a task that runs code use the project's languages.
pub fn add_languages(task: &Definition, options: &mut Options, context: &Context) -> Result<()> {
    if task.runs_code {
        let project = serde_json::to_value(folder_of(&context.config_path))?;
        options.insert("declared".into(), languages(context)?);
        options.insert("project".into(), project);
    }
    Ok(())
}

/// The ledger's standing claims of `task`. One that does not verify is told of, and left out.
pub fn claims(ledger: &Ledger, task: &str) -> Result<Vec<(Id, Record)>> {
    let bears = |line: &Line| line.target().is_some() || line.body_text().contains(task);
    let checked = ledger.check(|_, line| bears(line).then(|| line.clone()))?;
    checked.problems.iter().for_each(print::warning);
    let lines = || checked.found.iter().map(|(_, _, line)| line);
    let remarks = Remarks::among(lines());
    let warn = |failure: Failure| print::warning(failure.message);
    let standing = lines().filter(|line| {
        line.kind() == Some(Kind::Claim)
            && remarks.retraction(line.id()).is_none()
            && require_sound(line).map_err(warn).is_ok()
    });
    let records = standing.filter_map(|line| Some((line.id(), Record::of(line).ok()?)));
    Ok(records
        .filter(|(_, record)| record.plan.corpus.task == task)
        .collect())
}

pub fn bad_evidence(id: Id) -> impl Fn(DeepError) -> Failure {
    move |error| {
        Failure::of(
            error.is_integrity(),
            format_args!("line {}: {error}", id.short()),
        )
    }
}

/// The ledger's tallies for the corpus of this name.
pub fn past_tallies(manifest: &Manifest, ledger: &Ledger) -> Result<Vec<PastTally>> {
    let (mut past, mut claims) = (Vec::new(), claims(ledger, &manifest.task)?);
    claims.retain(|(_, record)| record.plan.corpus.name == manifest.name);
    for (id, record) in claims {
        for (tool, json) in kept_tallies(&record, &ledger.evidence()).map_err(bad_evidence(id))? {
            let is_first_attempt =
                !tool.spec.is_mock() && tool.spec.model().is_some_and(|own| own.attempts() == 1);
            past.push(PastTally {
                json,
                is_first_attempt,
            });
        }
    }
    Ok(past)
}
