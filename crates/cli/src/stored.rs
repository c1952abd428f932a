//! Gathering stored lines, and what lies beside them, for the commands that show them.

use std::path::PathBuf;

use benchclaim_claim::{Filter, History, Record, Run};
use benchclaim_corpus::Corpus;
use benchclaim_ledger::Line;
use benchclaim_report::{Clip, Report, ToolClips};
use benchclaim_runner::{Inspection, WorstClip, inspect, inspect_for_report};
use benchclaim_types::fs::folder_of;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

/// Hands `write` the report on some lines, or with none on the whole ledger. Damage is told, and then makes the exit 4.
pub fn with_report(
    lines: &[String],
    filter: &Filter,
    context: &Context,
    write: impl FnOnce(&Report) -> Result<()>,
) -> Result {
    let lines: Vec<Line> = lines
        .iter()
        .map(|line| context.line(line))
        .collect::<Result<_>>()?;
    let ledger = if lines.is_empty() {
        context.existing_ledger()?
    } else {
        context.ledger()
    };
    let history = History::read(&ledger, &lines)?;
    let report = Report::new(
        &history,
        filter,
        &lines.iter().map(Line::id).collect::<Vec<_>>(),
    );
    if report.is_empty() && !history.entries().is_empty() {
        return Err(Failure::new("no line matches the filters; see `bench log`"));
    }
    write(&report)?;
    Ok(damage(&history).unwrap_or(Exit::Yes))
}

/// Tells of any damage to the ledger, and then gives the exit for it.
pub fn damage(history: &History) -> Option<Exit> {
    history.problems().iter().for_each(print::warning);
    (!history.problems().is_empty()).then_some(Exit::Integrity)
}

/// The corpus in the manifest `given`, or else in the one where `record` says, if that is still there.
pub fn corpus_of(
    record: &Record,
    given: Option<PathBuf>,
    context: &Context,
) -> Result<Option<Corpus>> {
    let open = |path| Corpus::open(folder_of(&context.config_path).join(path)).ok();
    let recorded = || record.plan.corpus.manifest.as_ref().and_then(open);
    Ok(given.map(Corpus::open).transpose()?.or_else(recorded))
}

/// How much is told of a clip.
#[derive(Clone, Copy, PartialEq)]
pub enum Telling {
    /// Its figure and its fault.
    Briefly,
    /// Also its difference, where the corpus and the outputs are at hand.
    Wholly,
    /// Only what may be published of those.
    Publicly,
}

/// Each tool's `limit` worst clips.
pub fn clips_of(
    run: &Run,
    context: &Context,
    limit: usize,
    telling: Telling,
) -> std::result::Result<Vec<ToolClips>, String> {
    let corpus = (telling != Telling::Briefly)
        .then(|| corpus_of(&run.record, None, context).ok()?)
        .flatten();
    let (record, ledger, corpus) = (&run.record, &context.ledger(), corpus.as_ref());
    let tools = match telling {
        Telling::Publicly => {
            let project = context.project().map_err(|failure| failure.message)?;
            inspect_for_report(record, (&project, ledger), corpus, limit)
        }
        _ => inspect(record, ledger, corpus, limit),
    };
    let tools = tools.map_err(|error| error.to_string())?;
    let clip = |clip: WorstClip| Clip {
        id: clip.id,
        value: clip.value,
        fault: clip.fault,
        difference: clip.difference,
    };
    let of_tool = |Inspection { tool, clips, .. }| ToolClips {
        tool,
        clips: clips.into_iter().map(clip).collect(),
    };
    Ok(tools.into_iter().map(of_tool).collect())
}

/// The worst clips that have anything wrong with them.
pub fn worst_of(run: &Run, context: &Context, asked: Option<usize>) -> Option<Vec<ToolClips>> {
    let (limit, telling) = asked.map_or((3, Telling::Publicly), |limit| (limit, Telling::Wholly));
    let unread = |why| {
        print::warning(format_args!(
            "line {} is shown without its worst clips: {why}",
            run.id.short()
        ))
    };
    let (mut tools, metric) = (
        clips_of(run, context, limit, telling)
            .map_err(unread)
            .ok()?,
        &run.record.evidence.metric,
    );
    let flawed = |clip: &Clip| {
        clip.fault.is_some() || clip.value.is_some_and(|value| metric.loss(value) > 0.0)
    };
    tools.iter_mut().for_each(|tool| tool.clips.retain(flawed));
    Some(tools)
}
