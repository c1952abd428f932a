//! The rules for tools whose every answer is paid for, so that none is asked for twice.

use benchclaim_claim::{Plan, Tool};
use benchclaim_gate::{Policy, Role, Standing};
use benchclaim_scoring::{Options, Task};

use super::Choice;

/// The first of `plan`'s tools that is paid for its answers.
pub(super) fn first(plan: &Plan) -> Option<&Tool> {
    plan.tools.iter().find(|tool| tool.spec.drive.is_paid())
}

/// How many answers to each clip a paid tool gives, under a plan's task `options`.
pub(crate) fn rounds(options: &Options, task: &dyn Task) -> u32 {
    let samples = options
        .get("samples")
        .and_then(|it| u32::try_from(it.as_u64()?).ok());
    samples.map_or(task.paid_rounds(), |samples| samples.max(1))
}

/// Makes the rounds as many as the task wants answers, if a paid tool bears on the verdict.
pub(super) fn fix_rounds(
    tools: &[Tool],
    paid_rounds: u32,
    choice: &Choice,
    policy: &mut Policy,
) -> Result<(), &'static str> {
    let counts = |tool: &&Tool| tool.standing != Standing::Context || tools[0].role != Role::Engine;
    if tools
        .iter()
        .filter(counts)
        .any(|tool| tool.spec.drive.is_paid())
    {
        if choice.rounds.is_some_and(|rounds| rounds != paid_rounds) {
            return Err(
                "a model is never asked again for the sake of timing; in place of --rounds, ask for so many --samples",
            );
        }
        policy.speed.rounds = Some(paid_rounds);
    }
    Ok(())
}

/// Refuses scenarios and guards, which would ask a paid tool again.
pub(super) fn check(plan: &Plan) -> Result<(), &'static str> {
    match first(plan).is_some() && (plan.digest.is_some() || !plan.scenarios.is_empty()) {
        true => Err(
            "a model is never asked twice, so it can have no scenario and no digest; give this corpus `scenario = []`",
        ),
        false => Ok(()),
    }
}
