//! A record's worst clips, with their differences where the corpus and the outputs are at hand.

use std::path::PathBuf;

use benchclaim_claim::Record;
use benchclaim_corpus::Corpus;
use benchclaim_gate::{ClipFault, Fault};
use benchclaim_ledger::Ledger;
use benchclaim_scoring::Case;
use benchclaim_types::Bytes;
use serde::Serialize;

use super::{DeepError, pool, rows, stored_corpus};
use crate::measure::{peer_of, stored};
use crate::plan::corpus::{clips_of, task_of};
use crate::site::Project;
use crate::site::publish::Private;
use crate::site::publish::redaction::declared_secrets;

/// One tool's clips, worst first.
#[derive(Debug, Serialize)]
pub struct Inspection {
    /// The tool.
    pub tool: String,
    /// The task's notes on all its clips together.
    pub notes: Vec<String>,
    /// Clips with a fault, and then the others by falling loss.
    pub clips: Vec<WorstClip>,
}

/// One clip of one tool.
#[derive(Debug, Serialize)]
pub struct WorstClip {
    /// Its id.
    pub id: String,
    /// The gated metric on this clip alone.
    pub value: Option<f64>,
    /// What went wrong, if it failed correctness.
    pub fault: Option<String>,
    /// How the output differs from the truth.
    pub difference: Option<String>,
    /// The output, if it is still kept. Where there is a judge, it is in the form that the judge got.
    pub output: Option<PathBuf>,
}

/// The `limit` worst clips of each tool, with all that this machine keeps of them. Differences need
/// `corpus`, with the record's digest. Of several scenarios, this takes the first with a fault, or
/// else the first.
pub fn inspect(
    record: &Record,
    ledger: &Ledger,
    corpus: Option<&Corpus>,
    limit: usize,
) -> Result<Vec<Inspection>, DeepError> {
    let mut tools = worst(record, ledger, corpus, limit)?;
    let clips = tools.iter_mut().flat_map(|tool| &mut tool.clips);
    (clips.flat_map(|clip| &mut clip.fault)).for_each(|fault| Private(ledger).reveal(fault));
    Ok(tools)
}

/// The same clips with only what a report may say unasked. It gives differences only of a public
/// corpus, and only if no tool was given a secret, whose value may not be known now.
pub fn inspect_for_report(
    record: &Record,
    (project, ledger): (&Project, &Ledger),
    corpus: Option<&Corpus>,
    limit: usize,
) -> Result<Vec<Inspection>, DeepError> {
    let may_quote = record.public && declared_secrets(&record.plan).is_empty();
    let mut tools = worst(record, ledger, corpus.filter(|_| may_quote), limit)?;
    for tool in &mut tools {
        tool.notes.clear();
        for clip in &mut tool.clips {
            clip.fault = clip
                .fault
                .as_deref()
                .map(|it| ClipFault::kind_in(it).to_owned());
            let texts = clip.fault.iter_mut().chain(&mut clip.difference);
            texts.for_each(|text| *text = project.publishable(&[], text));
        }
    }
    Ok(tools)
}

fn worst(
    record: &Record,
    ledger: &Ledger,
    corpus: Option<&Corpus>,
    limit: usize,
) -> Result<Vec<Inspection>, DeepError> {
    let bad = |why: &dyn ToString| DeepError::Contradicted(why.to_string());
    let (plan, outputs) = (&record.plan, ledger.outputs());
    let Some(blob) = record.files.clips else {
        return Ok(Vec::new());
    };
    let described = stored_corpus(record, &ledger.evidence(), PathBuf::new())?;
    let clips = clips_of(&plan.corpus, &described).map_err(|error| bad(&error))?;
    let mut task = task_of(&plan.corpus).map_err(DeepError::UnknownTask)?;
    let corpus = corpus.filter(|corpus| {
        corpus.digest() == plan.corpus.digest && task.prepare(corpus, &clips).is_ok()
    });

    let published = ledger.evidence().get(&blob)?;
    let bytes = std::fs::read(Private(ledger).whole(blob)).unwrap_or(published);
    let names: Vec<&str> = plan
        .tools
        .iter()
        .map(|tool| tool.spec.name.as_str())
        .collect();
    let all = rows::read(&bytes, plan, &clips)
        .ok_or_else(|| bad(&"its file of clips is not that of its tools"))?;
    let parts = record.evidence.parts();
    let faulty = parts
        .iter()
        .position(|(_, tools)| tools.iter().any(|tool| tool.clips.faulty() > 0));
    let all = all
        .chunks(names.len().max(1))
        .nth(faulty.unwrap_or(0))
        .unwrap_or_default();
    let kept = |row: &rows::Row<'_>| {
        row.judged
            .map(|judged| judged.input)
            .or(row.output)
            .filter(|blob| outputs.contains(&blob.sha256))
            .map(|blob| stored(&outputs, blob))
    };
    let metric = task.metric();

    let of_tool = |(name, rows): (&&str, &Vec<rows::Row<'_>>)| {
        let each = task
            .pool(
                &rows
                    .iter()
                    .map(|row| row.tallies.clone())
                    .collect::<Vec<_>>(),
            )
            .map_err(|error| bad(&error))?;
        let value = |index: usize| {
            metric
                .value(&each.metrics(&[index]))
                .filter(|_| !rows[index].tallies.is_empty())
        };
        let faulty = |index: usize| {
            rows[index]
                .fault
                .is_some_and(|fault| fault != Fault::Unchecked)
        };
        let mut ranked: Vec<_> = (0..rows.len()).map(|index| (index, value(index))).collect();
        let loss = |value: Option<f64>| value.map_or(f64::NEG_INFINITY, |value| metric.loss(value));
        ranked.sort_by(|a, b| {
            faulty(b.0)
                .cmp(&faulty(a.0))
                .then(loss(b.1).total_cmp(&loss(a.1)))
        });
        let describe = |(index, value): (usize, Option<f64>)| {
            let (row, output) = (&rows[index], kept(&rows[index]));
            let peer = peer_of(plan).and_then(|tool| kept(&all[tool][index]));
            let derived = row.judged.map(|judged| stored(&outputs, judged.output));
            let difference = corpus.zip(output.as_ref()).and_then(|(corpus, output)| {
                let case = Case {
                    corpus,
                    clip: clips[index],
                    input_size: Bytes(0),
                    output,
                    derived: derived.as_ref(),
                    peer: peer.as_ref(),
                };
                task.explain(&case).ok().flatten()
            });
            let fault = Some(row.detail.to_string()).filter(|detail| !detail.is_empty());
            WorstClip {
                id: row.clip.to_string(),
                value,
                fault,
                difference,
                output: output.map(|output| output.path),
            }
        };
        let whole = pool::pool_of(&*task, rows).map_err(|error| bad(&error))?;
        Ok(Inspection {
            tool: name.to_string(),
            notes: whole.map(|pool| pool.notes()).unwrap_or_default(),
            clips: ranked.into_iter().take(limit).map(describe).collect(),
        })
    };
    names.iter().zip(all).map(of_tool).collect()
}
