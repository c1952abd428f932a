//! Which treatments a plan has.

use benchclaim_claim::{HelperKind, Plan, Tool};
use benchclaim_scoring::{FollowUp, OutsideScorer, Task};

use super::Treatment;
use super::check::Check;
use super::decoder::Decoder;
use super::judge::Judge;
use super::scorer::Scorer;
use crate::base::RunError;
use crate::site::Site;

/// The treatments of every output of `plan`, in their order.
pub(crate) fn of_plan<'a>(
    site: &'a Site<'a>,
    plan: &'a Plan,
    task: &dyn Task,
) -> Result<Vec<Box<dyn Treatment + 'a>>, RunError> {
    let helper = |kind, name: &str| {
        let spec = plan.helper(kind).map(|helper| &helper.spec);
        spec.ok_or_else(|| RunError::tool(name, "the plan does not hold it"))
    };
    let mut treatments: Vec<Box<dyn Treatment>> = match task.follow_up() {
        Some(FollowUp::Decode) => vec![Box::new(Decoder)],
        Some(FollowUp::Judge) => vec![Box::new(Judge(helper(HelperKind::Judge, "the judge")?))],
        None => Vec::new(),
    };
    for Tool { spec, .. } in plan.tools.iter().filter(|tool| tool.pins.is_some()) {
        if let Some(command) = &spec.check_command {
            treatments.push(Box::new(Check(site.program(spec, command, None)?)));
        }
    }
    if let Some(scorer) = OutsideScorer::named_in(&plan.corpus.options)? {
        let spec = helper(HelperKind::Scorer, scorer.name())?;
        let is_compared = plan.engine().is_some() && plan.tools.len() > 1;
        let is_tested =
            is_compared && plan.policy.rule > 1 && plan.policy.quality.level().is_some();
        treatments.push(Box::new(Scorer {
            spec,
            scorer,
            is_tested,
        }));
    }
    Ok(treatments)
}
