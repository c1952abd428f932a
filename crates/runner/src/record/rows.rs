//! The evidence file of clips: a line of JSON for each scenario, tool and clip, in the plan's order.

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::path::Path;

use benchclaim_claim::{Plan, Tool};
use benchclaim_corpus::Clip;
use benchclaim_gate::{Fault, Summary};
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_types::{Digest, Nanos};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::base::RunError;
use crate::measure::{ClipRun, Judged};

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

/// Stores the rows of all tools, by way of a file in `folder`.
pub(crate) fn store(
    tools: &[Vec<Row<'_>>],
    store: &Store,
    folder: &Path,
) -> Result<BlobRef, RunError> {
    let mut file =
        BufWriter::new(tempfile::NamedTempFile::new_in(folder).map_err(RunError::io(folder))?);
    let mut write = || {
        for row in tools.iter().flatten() {
            serde_json::to_writer(&mut file, row)?;
            file.write_all(b"\n")?;
        }
        file.flush()
    };
    write().map_err(RunError::io(folder))?;
    Ok(store.put_file(file.get_ref().path())?)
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
