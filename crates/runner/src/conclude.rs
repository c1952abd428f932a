//! From what was seen of the tools to a judged record.

use benchclaim_claim::{Pins, Plan, Record};
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Evidence, ScenarioEvidence, ToolEvidence, judge};
use benchclaim_ledger::Journal;
use benchclaim_scoring::Task;
use benchclaim_types::Bytes;

use crate::journal::Entry;
use crate::observed::Observed;
use crate::rows::{self, Row};
use crate::{RunError, Runner, pool, record_abandoned};

/// What a run's tools work on.
pub(crate) struct Subject<'a> {
    pub(crate) task: &'a dyn Task,
    pub(crate) clips: &'a [&'a Clip],
}

/// The evidence of a run that was stopped before its first pass.
pub(crate) fn unmeasured(plan: &Plan, subject: &Subject<'_>, input_bytes: Bytes) -> Evidence {
    let mut evidence = Evidence::new(subject.task.metric(), subject.clips.len() as u64);
    evidence.groups = pool::groups(subject.clips).len() as u64;
    evidence.input_bytes = input_bytes;
    evidence.caveats = plan.caveats();
    evidence.interrupted = true;
    for tool in &plan.tools {
        let mut measured = ToolEvidence::new(&tool.spec.name, tool.role, tool.standing);
        measured.missing = tool.pins.is_none();
        measured.optional = tool.spec.optional;
        measured.clips.unchecked = evidence.clips;
        measured.program_bytes = tool.pins.as_ref().map(Pins::size);
        evidence.tools.push(measured);
    }
    for scenario in &plan.scenarios {
        evidence.scenarios.push(ScenarioEvidence {
            name: scenario.name.clone(),
            tools: evidence.tools.clone(),
        });
    }
    evidence
}

/// Writes the times and memory of each scenario and tool into `record`.
pub(crate) fn describe(parts: &[Vec<Observed>], record: &mut Record) {
    let evidence = &mut record.evidence;
    let (clips, size) = (evidence.clips, evidence.input_bytes);
    for ((plan, seen), tools) in (record.plan.parts().iter().zip(parts)).zip(evidence.parts_mut()) {
        for (seen, tool) in seen.iter().zip(tools) {
            seen.describe(tool, plan.policy.speed.clock, clips, size);
        }
    }
    evidence.summarize();
}

impl Runner<'_> {
    /// Stores the evidence that is known before a run.
    pub(crate) fn keep_inputs(
        &self,
        record: &mut Record,
        corpus: &Corpus,
        log: &str,
    ) -> Result<(), RunError> {
        record_abandoned(self.ledger, self.watcher)?;
        let mut manifest = corpus.manifest().clone();
        // The root is no part of the corpus, and may name folders of this machine.
        manifest.root = None;
        let store = self.ledger.evidence();
        record.files.manifest = Some(store.put(manifest.to_toml().as_bytes())?);
        record.files.log = (!log.is_empty())
            .then(|| store.put(log.as_bytes()))
            .transpose()?;
        Ok(())
    }

    /// Stores that evidence, and opens the journal.
    pub(crate) fn begin(
        &self,
        record: &mut Record,
        corpus: &Corpus,
        log: &str,
    ) -> Result<Journal, RunError> {
        self.keep_inputs(record, corpus, log)?;
        let journal = self.ledger.begin_journal()?;
        Entry::Began(Box::new(record.clone())).write(Some(&journal))?;
        Ok(journal)
    }

    /// Puts what was seen of each scenario and tool into `record`, and judges it.
    pub(crate) fn conclude(
        &self,
        subject: &Subject<'_>,
        parts: &[Vec<Observed>],
        record: &mut Record,
    ) -> Result<(), RunError> {
        describe(parts, record);
        let plan = &record.plan;
        let mut rows = Vec::new();
        for (tool, seen) in plan.tools.iter().cycle().zip(parts.iter().flatten()) {
            let (name, deterministic) = (&tool.spec.name, tool.spec.deterministic);
            let clips = subject.clips.iter().zip(&seen.clips);
            let of_tool = clips.map(|(clip, run)| Row::new(name, deterministic, clip, run));
            rows.push(of_tool.collect());
        }
        pool::fill_all(plan, subject, &rows, &mut record.evidence)?;
        if self.recorded {
            let (store, folder) = (self.ledger.evidence(), self.ledger.ensure_state_dir()?);
            record.files.clips = Some(rows::store(&rows, &store, &folder)?);
        }
        record.verdict = judge(&plan.policy, &record.evidence);
        Ok(())
    }
}
