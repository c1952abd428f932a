//! From what was seen of the tools to a judged record.

use std::collections::BTreeSet;

use benchclaim_claim::{Machine, Pins, Plan, Record};
use benchclaim_exec::Host;
use benchclaim_gate::{Evidence, ScenarioEvidence, ToolEvidence, judge};
use benchclaim_types::Bytes;
use chrono::{DateTime, SubsecRound, Utc};

use super::rows::{self, Row};
use super::{pool, traced, withheld};
use crate::base::RunError;
use crate::measure::{Observed, Subject};
use crate::site::Context;
use crate::site::publish::Private;

/// The time, as exactly as a line gives it.
pub(crate) fn now() -> DateTime<Utc> {
    Utc::now().trunc_subsecs(6)
}

/// `host` as a record holds it.
pub(crate) fn machine(host: Host) -> Result<Machine, RunError> {
    Ok(serde_json::from_value(serde_json::to_value(host)?)?)
}

/// The record of a run that begins now, as it would be if it were stopped before its first pass.
pub(crate) fn unmeasured(
    plan: Plan,
    machine: Machine,
    subject: Subject<'_>,
    input_bytes: Bytes,
) -> Record {
    let mut evidence = Evidence::new(subject.task.metric(), subject.clips.len() as u64);
    if plan.policy.rule > 1 {
        evidence.metric_kind = subject.task.metric_kind();
    }
    evidence.groups = subject.groups().len() as u64;
    evidence.input_bytes = input_bytes;
    evidence.caveats = plan.caveats();
    evidence.interrupted = true;
    for tool in &plan.tools {
        let mut measured = ToolEvidence::new(&tool.spec.name, tool.role, tool.standing);
        measured.missing = tool.pins.is_none();
        measured.optional = tool.spec.optional;
        measured.setup_failed = tool.setup_failed;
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
    Record::new(plan, machine, now(), evidence)
}

/// Writes the times and memory of each scenario and tool into `record`.
pub(crate) fn describe(parts: &[Vec<Observed>], record: &mut Record) {
    let evidence = &mut record.evidence;
    let (clips, size) = (evidence.clips, evidence.input_bytes);
    for ((plan, seen), tools) in (record.plan.parts().iter().zip(parts)).zip(evidence.parts_mut()) {
        for (seen, tool) in seen.iter().zip(tools) {
            seen.describe(tool, &plan.policy.speed, clips, size);
        }
    }
    evidence.summarize();
    let on_gpus = parts.iter().flatten().filter_map(Observed::gpu);
    let devices: BTreeSet<_> = on_gpus.flat_map(|gpu| gpu.devices.clone()).collect();
    if !devices.is_empty() {
        let devices = Vec::from_iter(devices).join(", ");
        record.machine.insert("gpu".into(), devices.into());
        // A replay is confined, and must pass in what the tools used here without asking.
        record.plan.conditions.gpu = true;
    }
}

/// Puts what was seen of each scenario and tool into `record`, and judges it.
pub(crate) fn conclude(
    context: Context<'_>,
    subject: Subject<'_>,
    parts: &[Vec<Observed>],
    record: &mut Record,
) -> Result<(), RunError> {
    describe(parts, record);
    traced::pin(context, parts, record)?;
    withheld::names(context, record)?;
    let (plan, private) = (&record.plan, Private(context.ledger));
    let mut rows: Vec<Vec<_>> = Vec::new();
    for (tool, seen) in plan.tools.iter().cycle().zip(parts.iter().flatten()) {
        let (name, deterministic) = (&tool.spec.name, tool.spec.deterministic);
        let clips = subject.clips.iter().zip(&seen.clips);
        let of_tool = clips.map(|(clip, run)| Row::new(name, deterministic, clip, run));
        rows.push(of_tool.collect());
    }
    (rows.iter_mut().flatten()).try_for_each(|row| row.withhold_detail(&private))?;
    pool::fill_all(plan, subject, &rows, &mut record.evidence)?;
    if context.recorded {
        let task = (!record.public).then_some(subject.task);
        record.files.clips = Some(rows::store(&rows, context.ledger, record.kind(), task)?);
    }
    record.verdict = judge(&plan.policy, &record.evidence);
    traced::warn(context, &withheld::revealed(record, context.ledger));
    Ok(())
}
