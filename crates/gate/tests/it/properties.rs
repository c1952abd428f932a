use benchclaim_gate::*;
use benchclaim_types::Nanos;
use proptest::prelude::*;

use crate::{tool, winning};

/// Ways in which something goes unmeasured or undecided. Each alone must keep a claim from holding.
const GAPS: [fn(&mut Policy, &mut Evidence, usize); 17] = [
    |_, e, t| e.tools[t].peak_bytes = None,
    |_, e, t| e.tools[t].memory_method = None,
    |_, e, t| e.tools[t].metrics.clear(),
    |_, e, t| e.tools[t].rounds_ns.truncate(8),
    |_, e, t| e.tools[t].rounds_ns.clear(),
    |_, e, t| e.tools[t].clips.failed = 1,
    |_, e, t| e.tools[t].clips.unchecked = 1,
    |_, e, t| e.tools[t.max(1)].missing = true,
    |_, e, _| e.tools[0].clips.good -= 1,
    |_, e, _| e.tools[0].role = Role::Reference,
    |_, e, _| {
        e.tools[1..]
            .iter_mut()
            .for_each(|t| t.standing = Standing::Context)
    },
    |_, e, _| e.tools[0].sameness = Some(Sameness::Empty),
    |_, e, t| e.tools[t.max(1)].setup_failed = true,
    |_, e, _| e.interrupted = true,
    |_, e, _| e.caveats.push(Caveat::Train),
    |_, e, t| e.tools[t.max(1)].spread = None,
    |p, _, _| p.speed.p99 = Some(Nanos(u64::MAX)),
];

fn rival() -> impl Strategy<Value = ToolEvidence> {
    (
        0.09..0.3,
        prop::collection::vec(45..200u64, 9..30),
        8..40u64,
    )
        .prop_map(|(error, rounds, peak)| tool("rival", error, &rounds, peak))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_evidence_with_a_skipped_or_inconclusive_gate_ever_holds(
        rivals in prop::collection::vec(rival(), 0..3),
        gaps in prop::collection::vec((0..GAPS.len(), any::<prop::sample::Index>()), 0..3),
    ) {
        let (mut policy, mut evidence) = (Policy::default(), winning());
        evidence.tools.extend(rivals);
        for (gap, tool) in &gaps {
            let tool = tool.index(evidence.tools.len());
            GAPS[*gap](&mut policy, &mut evidence, tool);
        }
        let verdict = judge(&policy, &evidence);
        let outcomes = verdict.gates.each().map(|(_, gate)| gate.outcome);
        let all_pass = outcomes == [GateOutcome::Pass; 4];
        prop_assert_eq!(verdict.outcome == Outcome::Pass, all_pass && gaps.is_empty());
        prop_assert_eq!(verdict.outcome == Outcome::Fail, outcomes.contains(&GateOutcome::Fail));
    }
}
