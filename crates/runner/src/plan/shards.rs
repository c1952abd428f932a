//! What a plan needs in order to be run in shards.

use benchclaim_claim::{Drive, HelperKind, Plan};
use benchclaim_corpus::Corpus;
use benchclaim_gate::{Clock, Standing};

use super::corpus::clips_of;
use super::paid;
use crate::base::RunError;

/// The rounds of a run that has no race to decide, such as a baseline.
pub(crate) const PLAIN_ROUNDS: u32 = 5;
/// The rounds of a sharded race, unless they are given. At 0.99 it may lose two.
const RACE_ROUNDS: u32 = 20;

/// Says why `plan` cannot be run in `count` shards, if it cannot.
pub(crate) fn check(plan: &Plan, corpus: &Corpus, count: u32) -> Result<(), RunError> {
    let refuse = |problem: String| Err(RunError::config("shards", problem));
    let clips = clips_of(&plan.corpus, corpus)?.len();
    if clips < count as usize {
        return refuse(format!(
            "{count} shards need as many clips, and there are {clips}; use fewer shards"
        ));
    }
    if let Some(tool) = paid::first(plan) {
        return refuse(format!(
            "{:?} is a model, and a shard that is run again would pay for its answers twice; run it on one machine",
            tool.spec.name
        ));
    }
    if let Some(tool) = (plan.tools.iter()).find(|tool| tool.spec.drive == Drive::Server) {
        return refuse(format!(
            "{:?} is a server, whose load is the mix of all clips; run it on one machine",
            tool.spec.name
        ));
    }
    // A batch does not say how long it took to start, and CPU time cannot be parted either.
    let on_cpu_time = (plan.parts().iter()).any(|part| part.policy.speed.clock == Clock::Cpu);
    let pays_again = |drive| drive == Drive::Batch || (drive == Drive::Serve && on_cpu_time);
    let mut rivals = plan
        .tools
        .iter()
        .filter(|it| it.standing == Standing::Rival);
    if let Some(tool) = rivals.find(|tool| pays_again(tool.spec.drive)) {
        return refuse(format!(
            "the rival {:?} would be charged for its start once in each shard, which flatters the engine; give it a serve_command on the wall clock, or run it on one machine",
            tool.spec.name
        ));
    }
    if let Some(scorer) = plan.helper(HelperKind::Scorer) {
        return refuse(format!(
            "the scorer {:?} needs all outputs in one place; run it on one machine",
            scorer.spec.name
        ));
    }
    Ok(())
}

/// Gives `plan` a number of rounds, since no shard can know when the whole race is decided.
pub(crate) fn fix_rounds(plan: &mut Plan) {
    let is_race = (plan.tools.iter())
        .any(|tool| matches!(tool.standing, Standing::Rival | Standing::Baseline));
    let usual = if is_race { RACE_ROUNDS } else { PLAIN_ROUNDS };
    let policy = &mut plan.policy;
    let own = policy.scenarios.values_mut().map(|own| &mut own.speed);
    for speed in own.chain([&mut policy.speed]) {
        speed.rounds.get_or_insert(usual.min(speed.max_rounds));
    }
}
