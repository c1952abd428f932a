//! Whether two runs had the same plan, as a resumed run and the shards of one claim must.

use benchclaim_claim::Plan;
use benchclaim_scoring::difference::Difference;
use serde_json::Value;

/// `plan` as JSON, less what only describes a machine or a clone.
pub(crate) fn portable(plan: &Plan) -> Value {
    let mut plan = plan.clone();
    plan.conditions.max_memory = None;
    // Tools that nothing encloses have the GPUs anyway, and the key then says whether they used one.
    plan.conditions.gpu &= plan.conditions.encloses();
    if let Some(container) = &mut plan.conditions.container {
        (container.engine, container.registry_digest) = (None, None);
        container.digest.take_if(|_| container.content.is_some());
    }
    // The digest of the tree stands for the commit, to which a ledger line may have been added.
    if let Some(source) = &mut plan.source {
        (source.repository, source.commit) = (None, String::new());
    }
    plan.to_value()
}

/// The first place at which two [`portable`] plans differ.
pub(crate) fn first_difference(a: &Value, b: &Value) -> Option<String> {
    Difference::first(a, b, |_| true).map(|found| format!("plan{}", found.dotted()))
}
