//! The engine against one reference within one run: the only form in which times leave their run.

use benchclaim_gate::{
    Duel, GateName, Gates, Reason, Role, Standing, Supported, TimeRatio, ToolEvidence, Wrapper,
};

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
    /// The median ratio of the rounds, with its interval. This is the figure to publish.
    pub median: Option<TimeRatio>,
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

/// One tool's best round over another's. A flagged round is never the first one's best.
fn time_ratio(tool: &ToolEvidence, other: &ToolEvidence) -> Option<f64> {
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
        let value = |tool: &ToolEvidence| metric.value(&tool.metrics);
        let mut all = Vec::new();
        for ((scenario, tools), (_, gates)) in
            self.evidence.parts().into_iter().zip(self.verdict.parts())
        {
            let Some(engine) = tools.iter().find(|tool| tool.role == Role::Engine) else {
                continue;
            };
            for reference in tools.iter().filter(|tool| tool.role == Role::Reference) {
                let is_fair = engine.did_the_work() && reference.did_the_work();
                let speed = &self.plan.policy.of_part(scenario).speed;
                let fair = |ratio: Option<f64>| ratio.filter(|ratio| ratio.is_finite() && is_fair);
                let duel = duel_with(gates, &reference.name);
                let values = value(engine).zip(value(reference));
                all.push(Comparison {
                    scenario,
                    engine,
                    reference,
                    duel,
                    loss: fair(match self.evidence.metric_kind {
                        benchclaim_gate::MetricKind::Curves => {
                            reference.rate_gap.map(|gap| 1.0 + gap.bd_rate)
                        }
                        _ => values.map(|(own, other)| metric.times_worse(own, other)),
                    }),
                    time: fair(
                        duel.map_or_else(|| time_ratio(engine, reference), |duel| duel.ratio()),
                    ),
                    median: TimeRatio::of(speed, engine, reference).filter(|_| is_fair),
                    footprint: fair(ratio(GateName::Footprint, engine, reference)),
                });
            }
        }
        all
    }

    /// The tool of `pair` whose wrapper's start-up alone could put the engine on the other side of its bound.
    pub fn decisive_wrapper<'a>(
        &self,
        pair: &Comparison<'a>,
    ) -> Option<(&'a ToolEvidence, &'a Wrapper)> {
        let bound = self
            .plan
            .policy
            .of_part(pair.scenario)
            .speed
            .bound(pair.reference.standing);
        let ratio = pair.median.filter(|_| pair.reference.is_rival())?.ratio;
        let rest =
            |tool: &ToolEvidence| 1.0 - tool.conduct.wrapper.as_ref().map_or(0.0, |it| it.share);
        let unwrapped = ratio * rest(pair.engine) / rest(pair.reference);
        let tool = if ratio < bound {
            pair.reference
        } else {
            pair.engine
        };
        // The share is rough, so coming near the bound is enough.
        let is_decisive = if ratio < bound {
            unwrapped * 1.25 >= bound
        } else {
            unwrapped < bound * 1.25
        };
        let wrapper = tool.conduct.wrapper.as_ref().filter(|it| it.share >= 0.1)?;
        is_decisive.then_some((tool, wrapper))
    }

    /// The tightest bounds that the engine of `pair` meets against its reference, under the present rules.
    pub fn supported(&self, pair: &Comparison<'_>) -> Supported {
        let (policy, evidence) = (self.present_policy(), self.present_evidence());
        let parts = evidence.parts();
        let part = parts.iter().filter(|(name, _)| *name == pair.scenario);
        let mut tools = part.flat_map(|(_, tools)| *tools);
        let reference =
            tools.find(|tool| tool.role == Role::Reference && tool.name == pair.reference.name);
        let is_fair =
            |reference: &&ToolEvidence| reference.did_the_work() && pair.engine.did_the_work();
        reference
            .filter(is_fair)
            .map_or_else(Supported::default, |reference| {
                Supported::of(
                    policy.of_part(pair.scenario),
                    &evidence,
                    pair.engine,
                    reference,
                )
            })
    }
}
