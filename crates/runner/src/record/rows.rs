//! The evidence file of clips: a line of JSON for each scenario, tool and clip, in the plan's order.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use benchclaim_claim::{Plan, Tool};
use benchclaim_corpus::Clip;
use benchclaim_gate::{Fault, Summary};
use benchclaim_ledger::{BlobRef, Kind, Ledger};
use benchclaim_scoring::Task;
use benchclaim_types::{Digest, Nanos};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tempfile::NamedTempFile;

use super::withheld;
use crate::base::RunError;
use crate::measure::{ClipRun, Judged};
use crate::site::publish::Private;

/// What one tool made of one clip.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Row<'a> {
    #[serde(borrow)]
    pub(crate) tool: Cow<'a, str>,
    #[serde(borrow)]
    pub(crate) clip: Cow<'a, str>,
    /// The first output.
    pub(crate) output: Option<BlobRef>,
    /// The digest of the part of it that a guard watched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) digest: Option<Box<Digest>>,
    /// What the judge got and gave for the first output that was scored, if the task has a judge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) judged: Option<Judged>,
    /// The median over the rounds.
    pub(crate) time_ns: Option<Nanos>,
    /// The tokens that a model took over all rounds, unless the tallies have them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) fault: Option<Fault>,
    #[serde(default, borrow, skip_serializing_if = "str::is_empty")]
    pub(crate) detail: Cow<'a, str>,
    /// One, or for a tool that is not deterministic one for each round. None if any is lacking.
    #[serde(borrow)]
    pub(crate) tallies: Vec<&'a RawValue>,
}

impl<'a> Row<'a> {
    pub(crate) fn new(
        tool: &'a str,
        deterministic: bool,
        clip: &'a Clip,
        run: &'a ClipRun,
    ) -> Self {
        let weighted = run.counted(deterministic).flat_map(|(index, weight)| {
            std::iter::repeat_n(run.outputs[index].tally.as_deref(), weight as usize)
        });
        let digest = run.outputs.first().and_then(|first| first.digest.clone());
        // A guard that has failed leaves no one output to score.
        let is_torn = digest.is_some()
            && run
                .flaw
                .as_ref()
                .is_some_and(|flaw| flaw.fault == Fault::Unstable);
        let tallies = weighted.collect::<Option<Vec<_>>>().filter(|_| !is_torn);
        let mut tallies = tallies.unwrap_or_default();
        tallies.shrink_to_fit();
        Self {
            tool: tool.into(),
            clip: (&clip.id).into(),
            output: run.outputs.first().map(|variant| variant.blob),
            digest,
            judged: run
                .counted(deterministic)
                .find_map(|(index, _)| run.outputs[index].judged.as_deref().copied()),
            time_ns: Summary::median(&run.times),
            tokens: (run
                .tokens
                .iter()
                .copied()
                .reduce(|a, b| Some(a?.saturating_add(b?))))
            .flatten(),
            fault: run
                .flaw
                .as_ref()
                .map(|flaw| flaw.fault)
                .or(tallies.is_empty().then_some(Fault::Unchecked)),
            detail: run.flaw.as_ref().map_or("", |flaw| &flaw.detail).into(),
            tallies,
        }
    }
}

impl Row<'_> {
    /// Puts in place of its detail what may be published of that.
    pub(crate) fn withhold_detail(&mut self, private: &Private<'_>) -> Result<(), RunError> {
        if let Some(fault) = self.fault.filter(|_| !self.detail.is_empty()) {
            let words = withheld::words_of(fault, &self.detail);
            self.detail = private.withhold(words, &self.detail)?.into();
        }
        Ok(())
    }
}

/// Stores the rows of all tools. Of a `private` corpus, the evidence gets only what that task leaves
/// of each tally, and the whole rows stay in `.bench`.
pub(crate) fn store(
    tools: &[Vec<Row<'_>>],
    ledger: &Ledger,
    kind: Kind,
    private: Option<&dyn Task>,
) -> Result<BlobRef, RunError> {
    let folder = &ledger.ensure_state_dir()?;
    let write = |task: Option<&dyn Task>| -> io::Result<_> {
        let (mut file, mut is_whole) = (BufWriter::new(NamedTempFile::new_in(folder)?), true);
        for row in tools.iter().flatten() {
            let cut: Vec<_> = (row.tallies.iter().map(|it| task?.withheld(it))).collect();
            is_whole &= cut.iter().all(Option::is_none);
            let tallies = cut.iter().zip(&row.tallies);
            let tallies = tallies.map(|(cut, whole)| cut.as_deref().unwrap_or(whole));
            let tallies = tallies.collect();
            serde_json::to_writer(
                &mut file,
                &Row {
                    tallies,
                    ..row.clone()
                },
            )?;
            file.write_all(b"\n")?;
        }
        Ok((file.into_inner()?, is_whole))
    };
    let (file, is_whole) = write(private).map_err(RunError::io(folder))?;
    let blob = Private(ledger).evidence(kind, |store| store.put_file(file.path()))?;
    if !is_whole {
        let path = Private(ledger).whole(blob);
        let keep = || {
            std::fs::create_dir_all(benchclaim_types::fs::folder_of(&path))?;
            Ok(write(None)?.0.persist(&path)?)
        };
        keep().map_err(RunError::io(&path))?;
    }
    Ok(blob)
}

/// Reads stored rows, or gives `None` unless they are exactly those of `plan` on `clips`.
/// There is a list for each tool of the first scenario, then for each of the next.
pub(crate) fn read<'a>(bytes: &'a [u8], plan: &Plan, clips: &[&Clip]) -> Option<Vec<Vec<Row<'a>>>> {
    let mut rows = serde_json::Deserializer::from_slice(bytes).into_iter::<Row<'a>>();
    let mut of_tool = |tool: &Tool| {
        let next = |clip: &&Clip| {
            rows.next()?
                .ok()
                .filter(|row| row.tool == tool.spec.name && row.clip == clip.id)
        };
        clips.iter().map(next).collect::<Option<Vec<_>>>()
    };
    let tools = std::iter::repeat_n(&plan.tools, plan.scenarios.len().max(1));
    let read = tools.flatten().map(&mut of_tool).collect::<Option<_>>()?;
    rows.next().is_none().then_some(read)
}
