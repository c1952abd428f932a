//! Sentences made from a verdict's reasons. They are plain text: each view escapes them.

use benchclaim_claim::Record;
use benchclaim_gate::{
    Budget, Caveat, Check, ClipCounts, Clock, Direction, Duel, GateName, GateOutcome, Metric,
    Outcome, Policy, Reason, SpeedPolicy, wins_needed,
};
use benchclaim_types::{Bytes, Nanos};

use crate::figures::{counted, number};

/// One check in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sentence {
    /// The numbers and the bound.
    pub(crate) finding: String,
    /// What to change, where the check decided nothing.
    pub(crate) advice: Option<String>,
}

fn says(finding: String) -> Sentence {
    Sentence {
        finding,
        advice: None,
    }
}

fn advises(finding: String, advice: impl Into<String>) -> Sentence {
    Sentence {
        finding,
        advice: Some(advice.into()),
    }
}

/// The verdict in a few words.
pub(crate) fn headline(record: &Record) -> &'static str {
    let has = |caveat| record.evidence.caveats.contains(&caveat);
    match record.verdict.outcome {
        Outcome::Pass if record.plan.policy.is_best_of_n() => {
            "The claim holds (speed by plain best-of-N)"
        }
        Outcome::Pass => "The claim holds",
        Outcome::Fail => "The claim fails",
        Outcome::Interrupted => "The run was interrupted",
        Outcome::Undecided if record.plan.engine().is_none() => "A baseline: it claims nothing",
        Outcome::Undecided if has(Caveat::Mock) => "Undecided: a mock can never hold a claim",
        Outcome::Undecided if has(Caveat::Train) => {
            "Undecided: the train split is for tuning, and can never hold a claim"
        }
        Outcome::Undecided if has(Caveat::Subset) => {
            "Undecided: a chosen part of a corpus can never hold a claim"
        }
        Outcome::Undecided => "The claim is undecided",
    }
}

/// One check of `gate` in words. `policy` is the one that judged it.
#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) fn sentence(
    gate: GateName,
    check: &Check,
    policy: &Policy,
    metric: &Metric,
) -> Sentence {
    let value = |loss: f64| match metric.direction {
        Direction::Lower => number(loss * metric.scale),
        Direction::Higher => number((1.0 - loss) * metric.scale),
    };
    match &check.reason {
        Reason::NoEngine => says("there is no engine".into()),
        Reason::Clips { total, counts } => says(clips(*total, counts)),
        Reason::EngineFaulty => says("not compared, since the engine failed correctness".into()),
        Reason::NothingToCompare => advises(
            "no like-for-like reference, and no budget".into(),
            format!(
                "add a [[reference]] with the engine's config, or set {} under [gate]",
                match gate {
                    GateName::Speed => "speed.p50 or speed.p99",
                    GateName::Footprint => "footprint.max_memory (for a model, max_spend)",
                    GateName::Correctness | GateName::Quality => "quality.floor or quality.ceiling",
                }
            ),
        ),
        Reason::ReferenceMissing { reference } => advises(
            format!("{reference} is missing"),
            "install it, or mark it optional = true",
        ),
        Reason::ReferenceFaulty { reference, faulty } => advises(
            format!(
                "{reference} failed {}, and a broken rival is no win",
                counted(*faulty, "clip")
            ),
            "mend its command, or leave it out with --reference",
        ),
        Reason::NotMeasured { tool } => says(format!("not measured for {tool}")),
        Reason::MethodsDiffer { reference } => says(format!(
            "the footprint of {reference} was measured in another way"
        )),
        Reason::Loss {
            reference,
            engine,
            theirs,
            allowed,
            excess,
        } => {
            let side = if metric.direction == Direction::Lower {
                "at most"
            } else {
                "at least"
            };
            let interval = excess.map_or(String::new(), |excess| {
                format!(
                    "; past it by {} to {} at {}",
                    number(excess.low * metric.scale),
                    number(excess.high * metric.scale),
                    excess.level
                )
            });
            Sentence {
                finding: format!(
                    "{} {} against {} for {reference}; {side} {} passes{interval}",
                    metric.name,
                    value(*engine),
                    value(*theirs),
                    value(*allowed)
                ),
                advice: (check.outcome == GateOutcome::Inconclusive)
                    .then(|| "add groups to the holdout, or lower quality.confidence".into()),
            }
        }
        Reason::NoInterval { reference } => advises(
            format!("no interval against {reference}"),
            "quality.confidence needs two groups or more",
        ),
        Reason::Rounds { reference, duel } => Sentence {
            finding: rounds(reference, duel, &policy.speed),
            advice: (check.outcome == GateOutcome::Inconclusive)
                .then(|| more_rounds(duel, &policy.speed)),
        },
        Reason::Memory {
            reference,
            engine,
            theirs,
            allowed,
        } => says(format!(
            "peak {engine} against {theirs} for {reference}; at most {allowed} passes"
        )),
        Reason::Spend {
            reference,
            unit,
            engine,
            theirs,
            allowed,
        } => says(format!(
            "{} {unit} against {} for {reference}; at most {} passes",
            number(*engine),
            number(*theirs),
            number(*allowed)
        )),
        Reason::Budget {
            budget,
            value,
            limit,
        } => says(budgeted(*budget, *value, *limit, metric)),
        other => says(format!("{other:?}")),
    }
}

fn clips(total: u64, counts: &ClipCounts) -> String {
    let others = [
        (counts.failed, "failed"),
        (counts.wrong, "wrong"),
        (counts.unstable, "not the same in every round"),
        (counts.unchecked, "not checked"),
    ];
    let others = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, how)| format!(", {count} {how}"));
    format!("{} of {} good", counts.good, counted(total, "clip")) + &others.collect::<String>()
}

fn rounds(reference: &str, duel: &Duel, policy: &SpeedPolicy) -> String {
    let clock = match policy.clock {
        Clock::Wall => "time",
        Clock::Cpu => "CPU time",
        Clock::Warm => "warm time",
    };
    let ratio = duel.ratio().map_or_else(
        || "no measurable share of".into(),
        |ratio| format!("{ratio:.3}×"),
    );
    let test = match policy.confidence {
        0.0 => format!(
            "plain best-of-N over {}, with no test",
            counted(duel.rounds, "round")
        ),
        confidence => format!(
            "won {} of {} at {confidence}",
            duel.wins,
            counted(duel.rounds, "round")
        ),
    };
    let flagged = if duel.flagged > 0 {
        format!("; {} flagged", duel.flagged)
    } else {
        String::new()
    };
    format!(
        "{ratio} the {clock} of {reference}, bound {}×; {test}{flagged}",
        duel.bound
    )
}

fn more_rounds(duel: &Duel, policy: &SpeedPolicy) -> String {
    let least = (1..=1000)
        .find(|&rounds| wins_needed(rounds, policy.confidence).is_some())
        .unwrap_or(1000);
    let knob = match policy.rounds {
        Some(_) => "--rounds (for a model, --samples)",
        None if duel.rounds < policy.max_rounds => "--budget",
        None => "speed.max_rounds",
    };
    match wins_needed(duel.rounds.min(1000), policy.confidence) {
        None => format!(
            "{least} rounds are the fewest that decide; raise {knob}, or lower speed.confidence"
        ),
        Some(needed) if duel.wins >= needed && !duel.best_is_within_bound() => {
            format!(
                "enough wins, but the best rounds are out of bound; raise {knob}, or use a quieter machine"
            )
        }
        Some(needed) => format!(
            "{needed} wins or losses would decide; raise {knob}, use larger clips, or try speed.clock = \"cpu\""
        ),
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn budgeted(budget: Budget, value: Option<f64>, limit: f64, metric: &Metric) -> String {
    let time: fn(f64) -> String = |value| Nanos(value as u64).to_string();
    let size: fn(f64) -> String = |value| Bytes(value as u64).to_string();
    let (what, show) = match budget {
        Budget::Floor | Budget::Ceiling => (metric.name.as_str(), number as fn(f64) -> String),
        Budget::P50 => ("p50", time),
        Budget::P99 => ("p99", time),
        Budget::Memory => ("peak", size),
        Budget::Program => ("program", size),
        Budget::Spend => ("spending", number as _),
        _ => ("the figure", number as _),
    };
    let side = if budget == Budget::Floor {
        "at least"
    } else {
        "at most"
    };
    format!(
        "{what} {}; the budget is {side} {}",
        value.map_or("not measured".into(), show),
        show(limit)
    )
}
