//! One certified figure, for a line of the user's own prose.

use benchclaim_claim::{Run, Status};
use benchclaim_gate::Clock;

use crate::figures::number;
use crate::pace::{clock_name, factor};
use crate::sentence::Statement;
use crate::{challenged, words};

/// Which figure a block gives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Figure {
    /// How many times as fast the engine is.
    #[default]
    Speed,
    /// The engine's footprint over its rival's.
    Memory,
    /// The engine's gated metric.
    Quality,
}

impl Figure {
    /// The figure of `run` against the worst of `rivals`, or of all its rivals if none is named.
    /// Whatever would make the bare number mislead follows in brackets.
    pub(super) fn of(self, run: &Run, rivals: &[String]) -> Option<String> {
        let mut all = words::statements(run);
        all.retain(|one| rivals.is_empty() || rivals.contains(&one.pair.reference.name));
        let ([_, largest], evidence) = (words::worst(&all), &run.record.evidence);
        let (figure, mut conditions) = match self {
            Self::Speed => {
                let (worst, ratio) = Statement::worst(&all, Statement::time_ratio)?;
                let mut conditions = vec![
                    (worst.clock() != Clock::Wall).then(|| clock_name(worst.clock()).into()),
                    worst.is_warm().then(|| "warm cache".into()),
                    worst.uncertainty(),
                ];
                conditions.extend(worst.doubts().into_iter().map(Some));
                (factor(1.0 / ratio), conditions)
            }
            Self::Memory => (factor(largest?.1), Vec::new()),
            Self::Quality => {
                let (metric, parts) = (&evidence.metric, evidence.parts());
                let engines = parts
                    .iter()
                    .filter_map(|(_, tools)| tools.first().filter(|_| words::has_gates(run)));
                let values = engines.filter_map(|engine| metric.value(&engine.metrics));
                let worst = values.max_by(|a, b| metric.loss(*a).total_cmp(&metric.loss(*b)))?;
                (
                    number(worst),
                    vec![all.iter().find_map(Statement::quality_caution)],
                )
            }
        };
        conditions
            .push((run.status() != Status::Holds).then(|| format!("claim: {}", run.status())));
        conditions.push(words::earlier_rule(run.rule, run.has_lapsed));
        conditions.push(challenged::mark(run).filter(|_| !run.challenges.is_empty()));
        let conditions: Vec<String> = conditions.into_iter().flatten().collect();
        Some(match conditions.is_empty() {
            true => figure,
            false => format!("{figure} ({})", conditions.join(", ")),
        })
    }
}
