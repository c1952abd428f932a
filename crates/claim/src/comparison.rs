//! The engine against one reference within one run: the only form in which times leave their run.

use benchclaim_gate::{Duel, GateName, Gates, Reason, Role, Standing, ToolEvidence};

use crate::Record;

/// The engine's figures over one reference's. Below 1 the engine is better.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Comparison<'a> {
    /// The scenario, if the run has any.
    pub scenario: Option<&'a str>,
    /// The engine.
    pub engine: &'a ToolEvidence,
    /// The reference.
    pub reference: &'a ToolEvidence,
    /// The rounds that the speed gate counted, if it compared these two.
    pub duel: Option<Duel>,
    /// The ratio of the losses.
    pub loss: Option<f64>,
    /// The ratio of the best rounds.
    pub time: Option<f64>,
    /// The ratio of peak memory, or of spending.
    pub footprint: Option<f64>,
}

impl<'a> Comparison<'a> {
    /// The reference's name from run to run: every earlier build of the engine is `its baseline`.
    pub fn reference_name(&self) -> &'a str {
        match self.reference.standing {
            Standing::Baseline => "its baseline",
            _ => &self.reference.name,
        }
    }
}

/// Whether a tool did all the work, so that its figures are those of the work.
pub(crate) fn did_the_work(tool: &ToolEvidence) -> bool {
    !tool.missing && tool.clips.faulty() == 0
}

/// One tool's best round over another's. A flagged round is never the first one's best.
pub(crate) fn time_ratio(tool: &ToolEvidence, other: &ToolEvidence) -> Option<f64> {
    Duel::count(&tool.rounds_ns, &other.rounds_ns, 1.0)?.ratio()
}

/// The engine's best round, or its footprint, over `reference`'s. Other gates have no ratio.
pub(crate) fn ratio(
    gate: GateName,
    engine: &ToolEvidence,
    reference: &ToolEvidence,
) -> Option<f64> {
    let figure = |tool: &ToolEvidence| match (gate, &tool.spend) {
        (GateName::Speed, _) => tool.rounds_ns.iter().min().map(|best| best.0 as f64),
        (GateName::Footprint, Some(spend)) => Some(spend.amount),
        (GateName::Footprint, None) => tool.peak_bytes.map(|peak| peak.0 as f64),
        _ => None,
    };
    let method = |tool: &ToolEvidence| {
        tool.spend
            .as_ref()
            .map(|spend| spend.unit.clone())
            .or(tool.memory_method.clone())
    };
    let comparable = gate == GateName::Speed || method(engine) == method(reference);
    Some(figure(engine)? / figure(reference)?).filter(|ratio| comparable && *ratio < 1e15)
}

fn duel_with(gates: &Gates, name: &str) -> Option<Duel> {
    gates
        .speed
        .checks
        .iter()
        .find_map(|check| match &check.reason {
            Reason::Rounds { reference, duel } if reference == name => Some(*duel),
            _ => None,
        })
}

impl Record {
    /// The engine against each reference, in each scenario. There are no ratios where either failed a clip.
    pub fn comparisons(&self) -> Vec<Comparison<'_>> {
        let metric = &self.evidence.metric;
        let loss =
            |tool: &ToolEvidence| metric.value(&tool.metrics).map(|value| metric.loss(value));
        let mut all = Vec::new();
        for ((scenario, tools), (_, gates)) in
            self.evidence.parts().into_iter().zip(self.verdict.parts())
        {
            let Some(engine) = tools.iter().find(|tool| tool.role == Role::Engine) else {
                continue;
            };
            for reference in tools.iter().filter(|tool| tool.role == Role::Reference) {
                let fair = |ratio: Option<f64>| {
                    ratio.filter(|ratio| {
                        ratio.is_finite() && did_the_work(engine) && did_the_work(reference)
                    })
                };
                let duel = duel_with(gates, &reference.name);
                let losses = loss(engine).zip(loss(reference));
                all.push(Comparison {
                    scenario,
                    engine,
                    reference,
                    duel,
                    loss: fair(
                        losses.map(|(own, other)| if own == other { 1.0 } else { own / other }),
                    ),
                    time: fair(
                        duel.map_or_else(|| time_ratio(engine, reference), |duel| duel.ratio()),
                    ),
                    footprint: fair(ratio(GateName::Footprint, engine, reference)),
                });
            }
        }
        all
    }
}
