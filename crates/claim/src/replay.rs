//! What a replay found, beside what the original said.

use benchclaim_gate::{
    GateName, GateOutcome, Metric, Outcome, QualityPolicy, Role, ToolEvidence, Verdict,
};
use benchclaim_ledger::Id;
use serde::{Deserialize, Serialize};

use crate::{Difference, Record};

/// Whether a replay bears out its original.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    /// It reached the same verdict, which may be a loss.
    Agrees,
    /// A gate came out the other way, or a quality figure did not come back.
    Disagrees,
    /// One of the two runs left the question open.
    Undecided,
}

/// Where a replay took the project's files from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    /// The recorded commit.
    Commit,
    /// A bundle: only the pinned files are known to be the original's.
    Bundle,
    /// A folder: only the pinned files are known to be the original's.
    Folder,
}

/// The part of a `replay` line that is about its original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replay {
    /// The original.
    pub of: Id,
    /// Where the project's files came from.
    pub provenance: Provenance,
    /// The original's outcome.
    pub outcome: Outcome,
    /// The outcomes of its correctness, quality, speed and footprint gates.
    pub gates: [GateOutcome; 4],
    /// Each tool's results in both runs.
    pub tools: Vec<Recurrence>,
    /// The engine against each reference in both runs. Times themselves are never compared.
    pub ratios: Vec<Ratio>,
    /// Each way in which programs, conditions or machine differ.
    pub differences: Vec<Difference>,
    /// What follows from the above and the replay's own verdict.
    pub agreement: Agreement,
}

/// One tool's results in both runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recurrence {
    /// The tool.
    pub name: String,
    /// The scenario, if the run has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// Whether it gave the same outputs, if both runs have them all.
    pub outputs_equal: Option<bool>,
    /// Whether the original's pooled figures all came back, if both runs have them.
    pub quality_equal: Option<bool>,
    /// The gated metric in the original.
    pub was: Option<f64>,
    /// The gated metric in the replay.
    pub now: Option<f64>,
    /// Whether that difference cannot be put down to chance or to the machine.
    pub contradicted: bool,
}

/// The engine's best time or peak memory over one reference's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ratio {
    /// `speed` or `footprint`.
    pub gate: GateName,
    /// The reference.
    pub reference: String,
    /// The scenario, if the run has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// In the original.
    pub was: Option<f64>,
    /// In the replay.
    pub now: Option<f64>,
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

fn close(a: Option<f64>, b: Option<f64>) -> bool {
    a == b
        || a.zip(b)
            .is_some_and(|(a, b)| benchclaim_gate::same_figure(a, b))
}

impl Recurrence {
    fn of(
        was: &ToolEvidence,
        now: &ToolEvidence,
        deterministic: bool,
        metric: &Metric,
        policy: &QualityPolicy,
    ) -> Self {
        let outputs_equal = was.outputs.zip(now.outputs).map(|(was, now)| was == now);
        let values = (metric.value(&was.metrics), metric.value(&now.metrics));
        let scored = !was.metrics.is_empty() && !now.metrics.is_empty();
        let all_back = was
            .metrics
            .iter()
            .all(|(name, value)| close(*value, now.metrics.get(name).copied().flatten()));
        // The original flattered its claim: by more than the gate's own tolerance, or with no other output to show for it.
        let flattered = |(claimed, found): (f64, f64)| match was.role {
            Role::Engine => metric.loss(found) > policy.allowed_loss(metric.loss(claimed)),
            Role::Reference => metric.loss(claimed) > policy.allowed_loss(metric.loss(found)),
        };
        let unexplained = outputs_equal == Some(true) && !close(values.0, values.1);
        Self {
            name: was.name.clone(),
            scenario: None,
            outputs_equal,
            quality_equal: scored.then_some(all_back),
            was: values.0,
            now: values.1,
            contradicted: deterministic
                && scored
                && (unexplained || values.0.zip(values.1).is_some_and(flattered)),
        }
    }
}

impl Replay {
    /// Compares the run `replay` with `original`, whose line is `of`.
    #[doc(hidden)]
    pub fn compare(of: Id, original: &Record, replay: &Record, provenance: Provenance) -> Self {
        let (mut tools, mut ratios) = (Vec::new(), Vec::new());
        for ((scenario, was), (_, now)) in original
            .evidence
            .parts()
            .into_iter()
            .zip(replay.evidence.parts())
        {
            let policy = scenario.map_or(&replay.plan.policy, |name| {
                replay.plan.policy.of_scenario(name)
            });
            let scenario = || scenario.map(str::to_owned);
            for (tool, (own_was, own_now)) in replay.plan.tools.iter().zip(was.iter().zip(now)) {
                let recurrence = Recurrence::of(
                    own_was,
                    own_now,
                    tool.spec.deterministic,
                    &replay.evidence.metric,
                    &policy.quality,
                );
                tools.push(Recurrence {
                    scenario: scenario(),
                    ..recurrence
                });
                if tool.role == Role::Reference && replay.plan.engine().is_some() {
                    ratios.extend([GateName::Speed, GateName::Footprint].map(|gate| Ratio {
                        gate,
                        reference: tool.spec.name.clone(),
                        scenario: scenario(),
                        was: ratio(gate, &was[0], own_was),
                        now: ratio(gate, &now[0], own_now),
                    }));
                }
            }
        }
        let mut found = Self {
            of,
            provenance,
            outcome: original.verdict.outcome,
            gates: original.verdict.gates.each().map(|(_, gate)| gate.outcome),
            tools,
            ratios,
            differences: original.differences(replay),
            agreement: Agreement::Undecided,
        };
        found.agreement = found.agreement_with(&replay.verdict);
        found
    }

    /// What follows from this account of the original and the replay's own `verdict`.
    pub(crate) fn agreement_with(&self, verdict: &Verdict) -> Agreement {
        use GateOutcome::{Fail, Pass};
        let pairs: Vec<_> = self
            .gates
            .into_iter()
            .zip(verdict.gates.each().map(|(_, gate)| gate.outcome))
            .collect();
        let same_loss = pairs.contains(&(Fail, Fail));
        let reversed = pairs.contains(&(Pass, Fail)) || pairs.contains(&(Fail, Pass));
        match (self.outcome, verdict.outcome) {
            _ if self.tools.iter().any(|tool| tool.contradicted) => Agreement::Disagrees,
            (Outcome::Pass, Outcome::Pass) => Agreement::Agrees,
            (Outcome::Fail, Outcome::Fail) if same_loss => Agreement::Agrees,
            (Outcome::Fail, Outcome::Pass) => Agreement::Disagrees,
            _ if reversed => Agreement::Disagrees,
            _ => Agreement::Undecided,
        }
    }
}
