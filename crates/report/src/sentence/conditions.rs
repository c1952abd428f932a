//! The conditions of a sentence: what a reader must know of a run beside its main figures.

use std::collections::BTreeMap;

use benchclaim_claim::{Cache, Record, Tool};
use benchclaim_gate::{GateOutcome, Reason, Sameness, ToolEvidence};

use crate::figures::number;
use crate::repeated;

/// How the task `output` was told to compare, unless that was as text.
fn mode(record: &Record) -> Option<&str> {
    record.plan.corpus.options.get("compare")?.as_str()
}

/// The sense in which two tools' outputs are the same, where that is less than their text.
pub(super) fn sense(record: &Record, tools: [&ToolEvidence; 2]) -> String {
    let tolerance = record.plan.corpus.options.get("tolerance");
    let tolerance = tolerance.map(|it| format!(" to within {it}"));
    let is_checked = |tool: &&Tool| {
        tool.spec.check_command.is_some() && tools.iter().any(|it| it.name == tool.spec.name)
    };
    let checked = record
        .plan
        .tools
        .iter()
        .find(is_checked)
        .map(|_| " from a check");
    let mode = match mode(record) {
        Some("lines") => " in any order",
        Some("json") => " as JSON",
        Some("numbers") => " as numbers",
        _ => "",
    };
    [
        checked.unwrap_or_default(),
        mode,
        &tolerance.unwrap_or_default(),
    ]
    .concat()
}

/// How near a tool's vectors are to those that were expected, if they were compared by cosine.
pub(super) fn cosines(tool: &ToolEvidence) -> Option<String> {
    let [mean, least] = ["cosine", "least_cosine"].map(|name| *tool.metrics.get(name)?);
    // Rounding down keeps vectors that differ from being shown as the same.
    let [mean, least] = [mean?, least?].map(|cosine| (cosine * 1e4).floor() / 1e4);
    Some(format!("a mean cosine of {mean} (the least is {least})"))
}

/// The engine's figure for each further metric that has a bound, beside that of any `rival`.
pub(super) fn further(record: &Record, scenario: Option<&str>, rival: Option<&str>) -> Vec<String> {
    let parts = record.verdict.parts().into_iter();
    let gates = parts.filter(|(name, _)| *name == scenario);
    let mut found = BTreeMap::<&str, (String, GateOutcome)>::new();
    // The checks against rivals come last, so their fuller words take the place of a budget's.
    for check in gates.flat_map(|(_, gates)| &gates.quality.checks) {
        let (name, words) = match &check.reason {
            Reason::MetricBudget { metric, value, .. } => (metric, number(*value)),
            Reason::MetricGap {
                metric,
                reference,
                engine,
                theirs,
                ..
            } if Some(&**reference) == rival => (
                metric,
                format!("{} against {}", number(*engine), number(*theirs)),
            ),
            Reason::NoMetric { metric, .. } => (metric, "not measured".into()),
            _ => continue,
        };
        let worst = found
            .get(&**name)
            .map_or(check.outcome, |it| it.1.max(check.outcome));
        found.insert(name, (words, worst));
    }
    let told = |(name, (words, outcome)): (&str, (String, GateOutcome))| match outcome {
        GateOutcome::Fail => format!("{name} {words} (out of bound)"),
        GateOutcome::Inconclusive => format!("{name} {words} (too close to tell)"),
        _ => format!("{name} {words}"),
    };
    found.into_iter().map(told).collect()
}

/// Whether the engine's timed rounds could use what earlier passes left in a cache.
pub(super) fn is_warm(record: &Record, scenario: Option<&str>) -> bool {
    let mut scenarios = record.plan.scenarios.iter();
    match scenarios.find(|own| Some(&*own.name) == scenario) {
        Some(scenario) => scenario.cache == Cache::Warm,
        // From rule 2 on, a run with no scenarios empties the cache before each pass.
        None => record
            .plan
            .engine()
            .filter(|_| record.plan.policy.rule == 1)
            .is_some_and(|engine| {
                let mut words = engine.spec.command.iter().chain(engine.spec.env.values());
                words.any(|word| word.contains("{cache}"))
            }),
    }
}

/// What a reader must know of the engine's run, whoever it is compared with.
pub(super) fn own_conditions(
    record: &Record,
    scenario: Option<&str>,
    engine: &ToolEvidence,
    is_race: bool,
) -> Vec<String> {
    let (clips, faulty, conduct) = (
        record.evidence.clips,
        engine.clips.faulty(),
        &engine.conduct,
    );
    let writes_input = record.plan.tools.iter().any(|it| it.spec.writes_input);
    let unchecked = match (&engine.timing.traffic, engine.timing.repeats) {
        (Some(_), _) => "only statuses were checked",
        (None, Some(_)) => "no value was checked",
        (None, None) => "only exit codes were checked",
    };
    let outputs = match (engine.sameness, engine.empty_outputs) {
        _ if mode(record) == Some("none") => Some(unchecked.into()),
        (Some(Sameness::Empty), _) if is_race && writes_input => {
            Some("the input was left as it was, so only exit codes were checked".into())
        }
        (Some(Sameness::Empty), _) if is_race => {
            Some(format!("the outputs were empty, so {unchecked}"))
        }
        (Some(Sameness::Empty), _) => {
            Some("the outputs were all empty, so nothing was checked".into())
        }
        (Some(_), _) => Some("the outputs were all the same, so nothing was checked".into()),
        (None, 0) => None,
        (None, empty) => Some(format!("empty output on {empty} of {clips}")),
    };
    let is_prepared = |tool: &Tool| tool.spec.name == engine.name && tool.spec.prepare.is_some();
    let conditions = [
        (faulty > 0).then(|| format!("it failed on {faulty} of {clips}")),
        is_warm(record, scenario).then(|| "with a warm cache".into()),
        (record.plan.tools.iter().any(is_prepared))
            .then(|| "after an untimed step before each run".into()),
        outputs,
        (!conduct.state.is_empty()).then(|| "it keeps results between passes".into()),
        match engine.gpu_bytes {
            Some(held) => Some(format!("on a GPU, which holds {held} of its memory")),
            None => {
                (!conduct.outside.is_empty()).then(|| "its work goes to a server or a GPU".into())
            }
        },
        (conduct.untraced.is_some()).then(|| "not traced".into()),
        (conduct.proves_nothing()).then(|| "the run proves nothing".into()),
    ];
    let conditions = conditions.into_iter().flatten();
    (repeated::conditions(engine).into_iter().chain(conditions)).collect()
}

/// The further figures and the conditions of a tool that is compared with nobody.
pub(super) fn conditions_alone(
    record: &Record,
    scenario: Option<&str>,
    tool: &ToolEvidence,
    is_race: bool,
) -> Vec<String> {
    let figures = repeated::figures(tool, None, record.evidence.clips).into_iter();
    let own = own_conditions(record, scenario, tool, is_race);
    figures
        .chain(own)
        .chain(repeated::generator_bound(tool))
        .collect()
}
