//! A record's worst clips, with their differences where the corpus and the outputs are at hand.

use std::path::PathBuf;

use benchclaim_claim::Record;
use benchclaim_corpus::Corpus;
use benchclaim_gate::{ClipFault, Fault, MetricKind};
use benchclaim_ledger::Ledger;
use benchclaim_scoring::Case;
use benchclaim_types::{Bytes, Digest};
use serde::Serialize;

use super::{DeepError, curves, pool, rows, stored_corpus};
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

/// What is known of one tool's result on one clip before any output is read.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// The gated metric on this clip alone, as a loss.
    pub(super) loss: Option<f64>,
    pub(super) is_faulty: bool,
    pub(super) output: Option<Digest>,
}

/// Gives, from each tool's marks on all clips, the places of the clips to describe for each tool.
pub(super) type Choose<'a> = &'a mut dyn FnMut(&[Vec<Mark>]) -> Vec<Vec<usize>>;

/// Chooses for each tool the clips with a fault, and then the others by falling loss.
fn worst_first(marks: &[Vec<Mark>], limit: usize) -> Vec<Vec<usize>> {
    let of_tool = |marks: &Vec<Mark>| {
        let loss = |index: usize| marks[index].loss.unwrap_or(f64::NEG_INFINITY);
        let mut ranked: Vec<_> = (0..marks.len()).collect();
        ranked.sort_by(|&a, &b| {
            (marks[b].is_faulty.cmp(&marks[a].is_faulty)).then(loss(b).total_cmp(&loss(a)))
        });
        ranked.truncate(limit);
        ranked
    };
    marks.iter().map(of_tool).collect()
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
    wholly(record, ledger, corpus, &mut |marks| {
        worst_first(marks, limit)
    })
}

/// The same clips with only what a report may say unasked. It gives differences only of a public
/// corpus, and only if no tool was given a secret, whose value may not be known now.
pub fn inspect_for_report(
    record: &Record,
    place: (&Project, &Ledger),
    corpus: Option<&Corpus>,
    limit: usize,
) -> Result<Vec<Inspection>, DeepError> {
    publicly(record, place, corpus, &mut |marks| {
        worst_first(marks, limit)
    })
}

/// Whether a report may quote the clips of `record` unasked.
pub(super) fn may_quote(record: &Record) -> bool {
    record.public && declared_secrets(&record.plan).is_empty()
}

/// The chosen clips, with all that this machine keeps of them.
pub(super) fn wholly(
    record: &Record,
    ledger: &Ledger,
    corpus: Option<&Corpus>,
    choose: Choose<'_>,
) -> Result<Vec<Inspection>, DeepError> {
    let mut tools = described(record, ledger, corpus, choose)?;
    let clips = tools.iter_mut().flat_map(|tool| &mut tool.clips);
    (clips.flat_map(|clip| &mut clip.fault)).for_each(|fault| Private(ledger).reveal(fault));
    Ok(tools)
}

/// The chosen clips, with only what a report may say unasked.
pub(super) fn publicly(
    record: &Record,
    (project, ledger): (&Project, &Ledger),
    corpus: Option<&Corpus>,
    choose: Choose<'_>,
) -> Result<Vec<Inspection>, DeepError> {
    let corpus = corpus.filter(|_| may_quote(record));
    let mut tools = described(record, ledger, corpus, choose)?;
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

fn described(
    record: &Record,
    ledger: &Ledger,
    corpus: Option<&Corpus>,
    choose: Choose<'_>,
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
    let anchor = peer_of(plan).filter(|_| task.metric_kind() == MetricKind::Curves);
    let anchor = anchor.and_then(|tool| pool::pool_of(&*task, all.get(tool)?).ok()?);

    let values_of = |rows: &Vec<rows::Row<'_>>| {
        let tallies: Vec<_> = rows.iter().map(|row| row.tallies.clone()).collect();
        let each = task.pool(&tallies).map_err(|error| bad(&error))?;
        let value = |index: usize| {
            metric
                .value(&each.metrics(&[index]))
                .or_else(|| Some(curves::gap(&*each, anchor.as_deref()?, &[index])?.bd_rate))
                .filter(|_| !rows[index].tallies.is_empty())
        };
        Ok((0..rows.len()).map(value).collect())
    };
    let values: Vec<Vec<_>> = all
        .iter()
        .map(values_of)
        .collect::<Result<_, DeepError>>()?;
    let mark = |(row, value): (&rows::Row<'_>, &Option<f64>)| Mark {
        loss: value.map(|value| metric.loss(value)),
        is_faulty: row.fault.is_some_and(|fault| fault != Fault::Unchecked),
        output: row.output.map(|blob| blob.sha256),
    };
    let marks = all.iter().zip(&values);
    let marks = marks.map(|(rows, values)| rows.iter().zip(values).map(mark).collect());
    let chosen = choose(&marks.collect::<Vec<_>>());

    let of_tool = |(tool, chosen): (usize, Vec<usize>)| {
        let (name, rows) = (names[tool], &all[tool]);
        let describe = |index: usize| {
            let value = values[tool][index];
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
            clips: chosen.into_iter().map(describe).collect(),
        })
    };
    chosen.into_iter().enumerate().map(of_tool).collect()
}
