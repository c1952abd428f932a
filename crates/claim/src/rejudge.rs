//! Working out a line's verdict again, from the line alone.

use benchclaim_gate::{
    GateName, GateOutcome, Outcome, Role, Speedup, Standing, Summary, ToolEvidence, Verdict, judge,
};
use benchclaim_ledger::Line;

use crate::{Plan, Record, RecordError, Remark, Says, Tool, Unjudged};

/// What a line's own evidence says of its verdict.
#[derive(Debug)]
pub enum Judgement {
    /// The verdict follows from the evidence.
    Upheld(Outcome),
    /// The line is of a kind that carries no verdict.
    NoVerdict,
    /// The line is intact, and this release cannot judge it. That is never a pass.
    Unjudged(Unjudged),
    /// The line contradicts itself.
    Refuted(Refutation),
}

/// How a line contradicts itself.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refutation {
    /// It lacks a part of a record.
    #[error("it is not a whole record: {0}")]
    Malformed(serde_json::Error),
    /// The overall outcome does not follow.
    #[error("its verdict is {written}, but its evidence gives {judged}")]
    Outcome {
        /// What the line says.
        written: Outcome,
        /// What the rules give.
        judged: Outcome,
    },
    /// One gate's outcome does not follow.
    #[error("its {gate} gate is {written}, but its evidence gives {judged}")]
    Gate {
        /// The gate.
        gate: GateName,
        /// What the line says.
        written: GateOutcome,
        /// What the rules give.
        judged: GateOutcome,
    },
    /// The outcomes follow, and the figures given for them do not.
    #[error("the figures in its verdict are not those of its evidence")]
    Figures,
    /// The evidence is of another run than the plan describes.
    #[error("its evidence does not fit its plan: {0}")]
    Plan(&'static str),
}

/// Judges `line` again and compares. It reads no file and runs nothing.
pub fn rejudge(line: &Line) -> Judgement {
    read_and_rejudge(line).0
}

/// Does what [`rejudge`] does, and also gives the line's record if its verdict is upheld.
pub(crate) fn read_and_rejudge(line: &Line) -> (Judgement, Option<Record>) {
    let judgement = match Record::of(line) {
        Ok(record) if line.kind() != Some(record.kind()) => Judgement::Refuted(Refutation::Plan(
            "a replay or a challenge, and no other line, names an original",
        )),
        Ok(record) => match record.check() {
            Ok(()) => return (Judgement::Upheld(record.verdict.outcome), Some(record)),
            Err(refutation) => Judgement::Refuted(refutation),
        },
        Err(RecordError::NotARun(_)) => rejudge_remark(line),
        Err(RecordError::Unjudged(why)) => Judgement::Unjudged(why),
        Err(RecordError::Malformed(error)) => Judgement::Refuted(Refutation::Malformed(error)),
    };
    (judgement, None)
}

/// An imported line must stand up like one of ours, though its verdict never becomes ours.
fn rejudge_remark(line: &Line) -> Judgement {
    match Remark::of(line) {
        Some(Err(error)) => Judgement::Refuted(Refutation::Malformed(error)),
        Some(Ok(Remark {
            says: Says::Import(wrapped),
            ..
        })) => match rejudge(&wrapped) {
            Judgement::Upheld(_) => Judgement::NoVerdict,
            other => other,
        },
        _ => Judgement::NoVerdict,
    }
}

impl Record {
    /// Checks that the verdict follows from the evidence, and that the evidence is this plan's.
    pub fn check(&self) -> Result<(), Refutation> {
        same_verdict(&self.verdict, &judge(&self.plan.policy, &self.evidence))?;
        let (plan, evidence) = (&self.plan, &self.evidence);
        let parts = evidence.parts();
        let tools = || parts.iter().flat_map(|(_, tools)| *tools);
        let rules = [
            (
                self.replay
                    .as_ref()
                    .is_none_or(|replay| replay.agreement == replay.agreement_with(&self.verdict)),
                "its agreement with the original does not follow",
            ),
            (
                self.challenge.is_none() || (self.replay.is_none() && plan.engine().is_some()),
                "a challenge has an engine, and is no replay",
            ),
            (
                plan.caveats().iter().all(|c| evidence.caveats.contains(c)),
                "a caveat is left out",
            ),
            (
                plan.tools.iter().all(|tool| stands_rightly(plan, tool)),
                "a tool has the wrong standing",
            ),
            (
                parts.iter().all(|(_, tools)| same_tools(plan, tools)),
                "the tools differ",
            ),
            (
                parts[0].1 == evidence.tools,
                "the summary is not the first scenario",
            ),
            (
                (plan.scenarios.iter().map(|part| &part.name))
                    .eq(evidence.scenarios.iter().map(|part| &part.name)),
                "the scenarios differ",
            ),
            (
                Speedup::between(&evidence.scenarios).eq(evidence.speedups.iter().cloned()),
                "a speed-up is not that of its scenarios",
            ),
            (
                self.shards.is_empty()
                    || self
                        .shards
                        .iter()
                        .map(|shard| u128::from(shard.clips))
                        .sum::<u128>()
                        == evidence.clips.into(),
                "the shards do not cover its clips",
            ),
            (
                tools().all(summary_fits),
                "a summary of times is not that of the rounds",
            ),
        ];
        rules
            .into_iter()
            .find(|(kept, _)| !kept)
            .map_or(Ok(()), |(_, why)| Err(Refutation::Plan(why)))
    }
}

fn same_verdict(written: &Verdict, judged: &Verdict) -> Result<(), Refutation> {
    if written.outcome != judged.outcome {
        return Err(Refutation::Outcome {
            written: written.outcome,
            judged: judged.outcome,
        });
    }
    for ((gate, written), (_, judged)) in written.gates.each().into_iter().zip(judged.gates.each())
    {
        if written.outcome != judged.outcome {
            return Err(Refutation::Gate {
                gate,
                written: written.outcome,
                judged: judged.outcome,
            });
        }
    }
    if written == judged {
        Ok(())
    } else {
        Err(Refutation::Figures)
    }
}

fn stands_rightly(plan: &Plan, tool: &Tool) -> bool {
    match (tool.role, tool.standing) {
        (Role::Engine, standing) => {
            standing == Standing::Engine && std::ptr::eq(tool, &plan.tools[0])
        }
        (Role::Reference, Standing::Baseline) => tool.spec.at.is_some(),
        (Role::Reference, standing) => {
            standing == tool.spec.standing_beside(plan.engine().map(|e| &e.spec))
        }
    }
}

fn same_tools(plan: &Plan, measured: &[ToolEvidence]) -> bool {
    plan.tools.len() == measured.len()
        && plan.tools.iter().zip(measured).all(|(tool, measured)| {
            (&tool.spec.name, tool.role, tool.standing)
                == (&measured.name, measured.role, measured.standing)
                && (tool.spec.optional, tool.pins.is_none(), tool.setup_failed)
                    == (measured.optional, measured.missing, measured.setup_failed)
        })
}

fn summary_fits(tool: &ToolEvidence) -> bool {
    let order = |summary: Summary| {
        (
            summary.best_ns,
            summary.median_ns,
            summary.p95_ns,
            summary.max_ns,
        )
    };
    Summary::of(&tool.round_times()).map(order) == tool.timing.rounds.map(order)
}
