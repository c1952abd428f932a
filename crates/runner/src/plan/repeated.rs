//! The rules for functions and servers, whose times are those of one call or one request.

use benchclaim_claim::{Drive, Plan, Spec};
use benchclaim_gate::Clock;
use benchclaim_tasks::http;

/// Refuses a plan in which such a time would be set against another kind of time.
pub(super) fn check(plan: &Plan) -> Result<(), String> {
    let specs = || plan.tools.iter().map(|tool| &tool.spec);
    let is_http = plan.corpus.task == http::NAME;
    let takes_requests = |spec: &Spec| spec.drive == Drive::Server && spec.settings.is_empty();
    if let Some(Spec { name, .. }) = specs().find(|spec| takes_requests(spec) != is_http) {
        return Err(match is_http {
            true => format!(
                "the clips of the task http are requests; give {name:?} a server_command and no model"
            ),
            false => {
                format!("{name:?} is a server; give it the task http, or a `model` and a `prompt`")
            }
        });
    }
    let Some(first) = specs().find(|spec| spec.drive.is_repeated()) else {
        return Ok(());
    };
    let (one, key) = match first.drive {
        Drive::Function => ("call", "function_command"),
        _ => ("request", "server_command"),
    };
    let name = &first.name;
    if let Some(other) = specs().find(|spec| spec.drive != first.drive) {
        return Err(format!(
            "{name:?} is timed by the {one} and {:?} is not, so their times do not compare; give both a {key}, or leave one out",
            other.name
        ));
    }
    let mut policies = plan.policy.scenarios.values().chain([&plan.policy]);
    if policies.any(|policy| policy.speed.clock == Clock::Cpu) {
        return Err(format!(
            "the CPU time of one {one} of {name:?} cannot be told from that of its process; remove speed.clock for this corpus"
        ));
    }
    let concurrency = |spec: &Spec| spec.settings.get("model")?.get("concurrency").cloned();
    match specs().find(|spec| concurrency(spec) != concurrency(first)) {
        Some(other) => Err(format!(
            "{name:?} and {:?} would get different loads; give their models one `concurrency`",
            other.name
        )),
        None => Ok(()),
    }
}
