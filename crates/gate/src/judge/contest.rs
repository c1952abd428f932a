//! What the four gates share: the engine with its rivals, and the making of a gate from checks.

use crate::GateOutcome::{Pass, Skipped};
use crate::{
    Budget, Check, Evidence, Gate, GateOutcome, Kinship, Policy, Reason, Standing, ToolEvidence,
};

/// The worst of some outcomes. Of none, that is "skipped".
pub(super) fn worst(outcomes: impl IntoIterator<Item = GateOutcome>) -> GateOutcome {
    outcomes.into_iter().max().unwrap_or(Skipped)
}

pub(super) fn check(outcome: GateOutcome, reason: Reason) -> Check {
    Check { outcome, reason }
}

pub(super) fn gate(mut checks: Vec<Check>) -> Gate {
    if checks.is_empty() {
        checks.push(check(Skipped, Reason::NothingToCompare));
    }
    checks.dedup();
    Gate {
        outcome: worst(checks.iter().map(|check| check.outcome)),
        checks,
    }
}

pub(super) fn skipped(reason: Reason) -> Gate {
    gate(vec![check(Skipped, reason)])
}

/// How a tool came by answers that it should have worked out.
pub(super) fn short_cut(tool: &ToolEvidence) -> Option<Reason> {
    let (conduct, tool) = (&tool.conduct, tool.name.clone());
    match (conduct.truths.clone(), conduct.decoder_reads.clone()) {
        (files, _) if !files.is_empty() => Some(Reason::ReadTruths { tool, files }),
        (_, files) if !files.is_empty() => Some(Reason::DecoderRead { tool, files }),
        _ => None,
    }
}

/// The check that takes the place of a comparison with a baseline that is today's engine.
fn kinship(rival: &ToolEvidence) -> Option<Check> {
    let reference = rival.name.clone();
    let kinship = rival
        .conduct
        .kinship
        .filter(|_| rival.standing == Standing::Baseline);
    Some(match kinship? {
        Kinship::Unchanged => check(Pass, Reason::Unchanged { reference }),
        Kinship::Outside => check(Skipped, Reason::RacesItself { reference }),
    })
}

pub(super) fn budget(budget: Budget, value: Option<f64>, limit: Option<f64>) -> Option<Check> {
    let limit = limit?;
    let outcome = value.map_or(Skipped, |value| {
        GateOutcome::of(if budget == Budget::Floor {
            value >= limit
        } else {
            value <= limit
        })
    });
    Some(check(
        outcome,
        Reason::Budget {
            budget,
            value,
            limit,
        },
    ))
}

/// The figure of both tools, or the check that says whose is lacking.
pub(super) fn both<'a, T>(
    engine: &'a ToolEvidence,
    rival: &'a ToolEvidence,
    figure: impl Fn(&'a ToolEvidence) -> Option<T>,
) -> Result<(T, T), Check> {
    let of = |tool: &'a ToolEvidence| {
        figure(tool).ok_or_else(|| {
            check(
                Skipped,
                Reason::NotMeasured {
                    tool: tool.name.clone(),
                },
            )
        })
    };
    Ok((of(engine)?, of(rival)?))
}

/// An engine and the references that it must meet.
pub(super) struct Contest<'a> {
    pub(super) rule: u32,
    pub(super) policy: &'a Policy,
    pub(super) evidence: &'a Evidence,
    pub(super) engine: &'a ToolEvidence,
    pub(super) rivals: Vec<&'a ToolEvidence>,
}

impl Contest<'_> {
    /// The skipped gate of an engine whose outputs agree with a reference's, and show nothing.
    pub(super) fn nothing_checked(&self) -> Option<Gate> {
        let is_moot = self.rule > 1 && self.engine.clips.faulty() == 0;
        let outputs = self.engine.sameness.filter(|_| is_moot)?;
        Some(skipped(Reason::NothingChecked { outputs }))
    }

    /// One check for each rival, then the budgets. One broken rival skips every comparison.
    pub(super) fn compare(
        &self,
        against: impl Fn(&ToolEvidence) -> Result<Check, Check>,
        budgets: impl IntoIterator<Item = Option<Check>>,
    ) -> Gate {
        let broken = |rival: &&ToolEvidence| {
            let reference = rival.name.clone();
            match rival.clips.faulty() {
                _ if rival.setup_failed => Some(Reason::ReferenceSetupFailed { reference }),
                _ if rival.missing => Some(Reason::ReferenceMissing { reference }),
                0 => short_cut(rival),
                faulty => Some(Reason::ReferenceFaulty { reference, faulty }),
            }
        };
        let mut checks: Vec<Check> = self
            .rivals
            .iter()
            .filter_map(broken)
            .map(|reason| check(Skipped, reason))
            .collect();
        if checks.is_empty() {
            checks.extend(self.rivals.iter().map(|rival| {
                kinship(rival).unwrap_or_else(|| against(rival).unwrap_or_else(|c| c))
            }));
        }
        checks.extend(budgets.into_iter().flatten());
        gate(checks)
    }
}
