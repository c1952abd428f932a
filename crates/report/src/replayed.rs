//! A replay beside its original, gate by gate.

use anstyle::Style;
use benchclaim_claim::{
    Agreement, Difference, Provenance, Record, Recurrence, Replay, Shortfall, Topic,
};
use benchclaim_gate::GateName;
use benchclaim_types::text::head;
use serde_json::Value;

use crate::figures::{number, shown};
use crate::pace::pace;
use crate::style::{self, BAD, GOOD, UNSURE, heading, paint, table};

/// What the replay in `record` found of its original. Empty if it is no replay.
pub fn replayed(record: &Record) -> String {
    let Some(replay) = &record.replay else {
        return String::new();
    };
    let mut text = heading(format!("Beside the original, line {}", replay.of.short()));
    for (was, (name, now)) in replay.gates.into_iter().zip(record.verdict.gates.each()) {
        let [was, now] =
            [was, now.outcome].map(|outcome| paint(style::of_gate(outcome).0, outcome));
        text += &format!("  {name:<12}was {was}, now {now}\n");
        text.extend(
            findings(replay, name, &record.evidence.metric.name)
                .iter()
                .map(|finding| format!("{:14}{}\n", "", paint(Style::new(), finding))),
        );
    }
    if !replay.differences.is_empty() {
        let (rows, more) = abridged(&replay.differences);
        text += &format!("\n{}", differences(&rows));
        if more > 0 {
            text += &format!(
                "  {more} more of the files that the tools used differ; --json lists them.\n"
            );
        }
    }
    if replay.provenance != Provenance::Commit {
        text += "\n  The project did not come from git, so only its pinned files are known to be the original's.\n";
    }
    for one in &replay.shortfalls {
        text += &format!("\n  {}\n", paint(Style::new(), shortfall(one)));
    }
    let (style, verdict) = match replay.agreement {
        Agreement::Agrees => (GOOD, "The replay agrees with the original"),
        Agreement::PartlyAgrees => (UNSURE, "The replay partly agrees with the original"),
        Agreement::Disagrees => (BAD, "The replay disagrees with the original"),
        Agreement::Undecided => (UNSURE, "The replay is undecided"),
    };
    text + &format!(
        "\n  {}  (was {}, now {})\n",
        paint(style, verdict),
        replay.outcome,
        record.verdict.outcome
    )
}

/// How many of the files that tools were seen to use are listed. Another Python differs in dozens.
const MOST_USED: usize = 6;

/// The differences to list, and how many are left out. Files that changed come before those that only one run used.
fn abridged(all: &[Difference]) -> (Vec<Difference>, usize) {
    let is_used = |one: &Difference| one.topic == Topic::Tools && one.what.contains(": used ");
    let mut used: Vec<_> = all.iter().filter(|one| is_used(one)).collect();
    used.sort_by_key(|one| one.was.is_null() || one.now.is_null());
    let more = used.len().saturating_sub(MOST_USED);
    used.truncate(MOST_USED);
    let kept = all.iter().filter(|one| !is_used(one) || used.contains(one));
    (kept.cloned().collect(), more)
}

/// Both figures of a speed that did not come back, as a sentence.
pub(crate) fn shortfall(one: &Shortfall) -> String {
    format!(
        "Against {}, the original found {} (at worst {}), and the replay {} (at best {}).",
        crate::words::within(&one.reference, one.scenario.as_deref()),
        pace(one.was),
        pace(one.bound),
        pace(one.now),
        pace(one.best)
    )
}

fn findings(replay: &Replay, gate: GateName, metric: &str) -> Vec<String> {
    let named =
        |name: &str, scenario: &Option<String>| crate::words::within(name, scenario.as_deref());
    let each_tool = |finding: &dyn Fn(&Recurrence) -> String| {
        replay
            .tools
            .iter()
            .map(|tool| format!("{}: {}", named(&tool.name, &tool.scenario), finding(tool)))
            .collect()
    };
    let equal = |equal: Option<bool>| {
        equal.map_or(
            "not compared",
            |equal| if equal { "equal" } else { "differ" },
        )
    };
    match gate {
        GateName::Correctness => {
            each_tool(&|tool| format!("outputs {}", equal(tool.outputs_equal)))
        }
        GateName::Quality => each_tool(&|tool| {
            let [was, now] = [tool.was, tool.now].map(|value| shown(value.map(number)));
            let refuted = if tool.contradicted {
                ": the original's figure is not borne out"
            } else {
                ""
            };
            format!(
                "figures {}; {metric} was {was}, now {now}{refuted}",
                equal(tool.quality_equal)
            )
        }),
        _ => (replay.ratios.iter().filter(|ratio| ratio.gate == gate))
            .map(|ratio| {
                // The sentence gives the median, which this figure must not be taken for.
                let of = if gate == GateName::Speed {
                    "best rounds' "
                } else {
                    ""
                };
                let [was, now] = [ratio.was, ratio.now]
                    .map(|ratio| shown(ratio.map(|ratio| format!("{ratio:.3}×"))));
                format!(
                    "{of}ratio to {}: was {was}, now {now}",
                    named(&ratio.reference, &ratio.scenario)
                )
            })
            .collect(),
    }
}

/// A table of the ways in which two runs were set up differently.
pub(crate) fn differences(differences: &[Difference]) -> String {
    let cell = |value: &Value| match value {
        Value::Null => shown(None::<u8>),
        Value::String(text) => text
            .parse::<benchclaim_types::Digest>()
            .map_or_else(|_| head(text, 60), |digest| digest.short()),
        other => head(&other.to_string(), 60),
    };
    let row = |one: &Difference| {
        vec![
            format!("{:?}", one.topic).to_lowercase(),
            one.what.clone(),
            cell(&one.was),
            cell(&one.now),
        ]
    };
    table(
        &["differs", "", "was", "now"],
        4,
        differences.iter().map(row),
    )
}
