//! Whether a challenge ran the claim that it names, with nothing changed but the rivals.

use benchclaim_gate::GateOutcome;
use benchclaim_ledger::{Id, Kind};

use crate::{Challenge, Plan, Provenance, Record, Spec, Tool};

/// Whether the engine of `original` passed correctness, and gave the same outputs in every scenario of `run`.
fn has_same_outputs(original: &Record, run: &Record) -> bool {
    let outputs = |record: &Record| -> Option<Vec<_>> {
        let parts = record.evidence.parts().into_iter();
        parts.map(|(_, tools)| tools.first()?.outputs).collect()
    };
    original.verdict.gates.correctness.outcome == GateOutcome::Pass
        && outputs(original).is_some_and(|was| Some(was) == outputs(run))
}

impl Challenge {
    /// The account of `run` as a challenge of `original`, whose line is `of`.
    #[doc(hidden)]
    pub fn new(of: Id, original: &Record, run: &Record, provenance: Provenance) -> Self {
        Self {
            of,
            provenance,
            same_outputs: has_same_outputs(original, run),
        }
    }
}

/// Whether `now` does the work of `was`. A replay puts its own copy in the place of a path outside the project.
fn is_same_tool(was: &Spec, now: &Spec) -> bool {
    let (mut was, mut now) = (was.clone(), now.clone());
    for (was, now) in was.texts_mut().zip(now.texts_mut()) {
        if was.contains('/') && now.contains("{project}/") {
            now.clone_from(was);
        }
    }
    let rest = |spec: &Spec| {
        (
            spec.name.clone(),
            spec.setup.clone(),
            spec.timeout_ns,
            spec.deterministic,
        )
    };
    was.has_work_of(&now) && rest(&was) == rest(&now)
}

/// The engine and the helpers of `plan`.
fn fixed_tools(plan: &Plan) -> Vec<&Spec> {
    let engine = plan.engine().map(|tool| &tool.spec);
    engine
        .into_iter()
        .chain(plan.helpers.iter().map(|it| &it.spec))
        .collect()
}

impl Record {
    /// What this challenge changed of `original` beside the rivals, if anything.
    pub fn departure_from(&self, original: &Self) -> Option<&'static str> {
        let (was, now) = (&original.plan, &self.plan);
        let data = |plan: &Plan| {
            let corpus = plan.corpus.clone();
            (
                corpus.task,
                corpus.digest,
                corpus.split,
                corpus.only,
                corpus.options,
            )
        };
        let scenarios = |plan: &Plan| -> Vec<_> {
            let engine = plan.engine().map_or("", |tool| &tool.spec.name);
            let each = plan.scenarios.iter().cloned();
            each.map(|it| {
                (
                    it.name,
                    it.cache,
                    it.digest,
                    it.tool_args.get(engine).cloned().unwrap_or(it.args),
                )
            })
            .collect()
        };
        let commit = |plan: &Plan| plan.source.as_ref().map(|source| source.commit.clone());
        let (before, after) = (fixed_tools(was), fixed_tools(now));
        let same_outputs = self.challenge.as_ref().is_some_and(|it| it.same_outputs);
        let repeated = |tool: &Tool| Some(tool.spec.drive).filter(|it| it.is_repeated());
        let is_timed_alike = |two: &[Tool]| repeated(&two[0]) == repeated(&two[1]);
        let rules = [
            (
                original.kind() == Kind::Claim && was.engine().is_some(),
                "the line that it names is no claim",
            ),
            (
                before.len() == after.len()
                    && before
                        .iter()
                        .zip(after)
                        .all(|(was, now)| is_same_tool(was, now)),
                "it ran the engine, the judge or the scorer in another way",
            ),
            (
                now.tools.windows(2).all(is_timed_alike),
                "it set the time of a call or a request against another kind of time",
            ),
            (commit(was) == commit(now), "it ran another commit"),
            (
                data(was) == data(now),
                "it ran on other clips, or scored them in another way",
            ),
            (was.policy == now.policy, "it was judged by other bounds"),
            (
                scenarios(was) == scenarios(now) && was.digest == now.digest,
                "it ran other scenarios",
            ),
            (
                same_outputs == has_same_outputs(original, self),
                "what it says of the engine's outputs is not so",
            ),
        ];
        rules
            .into_iter()
            .find(|(kept, _)| !kept)
            .map(|(_, why)| why)
    }
}
