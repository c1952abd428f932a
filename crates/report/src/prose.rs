//! The findings of a verdict's checks, each with its bound. They are plain text: each view escapes them.

use benchclaim_claim::{Comparison, Record};
use benchclaim_gate::{
    Budget, Caveat, Check, ClipCounts, Direction, Duel, FEWEST_GROUPS, GateName, GateOutcome,
    Interval, Metric, MetricKind, Outcome, Policy, Reason, Sameness, SpeedPolicy, Standing,
    Supported, ToolEvidence, wins_needed,
};
use benchclaim_types::text::head;
use benchclaim_types::{Bytes, Nanos};

use crate::figures::{counted, names, number, percent};
use crate::pace::{self, by_clock, pace};
use crate::repeated::{GENERATOR_ADVICE, REMEMBERS_ADVICE};

/// One check in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    /// The numbers and the bound.
    pub(crate) text: String,
    /// What to change, where the check decided nothing.
    pub(crate) advice: Option<String>,
}

fn says(text: String) -> Finding {
    Finding { text, advice: None }
}

fn advises(text: String, advice: impl Into<String>) -> Finding {
    Finding {
        text,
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

/// All that the checks of one scenario are put into words from.
pub(crate) struct Findings<'a> {
    record: &'a Record,
    policy: &'a Policy,
    metric: &'a Metric,
    pairs: Vec<Comparison<'a>>,
}

impl<'a> Findings<'a> {
    pub(crate) fn of(record: &'a Record, scenario: Option<&str>) -> Self {
        let mut pairs = record.comparisons();
        pairs.retain(|pair| pair.scenario == scenario);
        Self {
            record,
            policy: record.plan.policy.of_part(scenario),
            metric: &record.evidence.metric,
            pairs,
        }
    }

    /// Whether the tools could be timed by the CPU clock, as functions and servers cannot.
    fn has_cpu_clock(&self) -> bool {
        !(self.record.plan.tools.iter()).any(|tool| tool.spec.drive.is_repeated())
    }

    fn pair(&self, reference: &str) -> Option<&Comparison<'a>> {
        self.pairs
            .iter()
            .find(|pair| pair.reference.name == reference)
    }

    /// The bounds that the run does support, where `check` was no pass under the present rules.
    fn supported(&self, check: &Check, reference: &str) -> Supported {
        let is_wanted = check.outcome != GateOutcome::Pass && !self.record.is_of_earlier_rule();
        let pair = self.pair(reference).filter(|_| is_wanted);
        pair.map_or_else(Supported::default, |pair| self.record.supported(pair))
    }

    /// The value of `gate`'s ratio that would have held against `reference`.
    fn would_hold(&self, gate: GateName, reference: &str, ratio: Option<f64>) -> String {
        let key = match self.pair(reference).map(|pair| pair.reference.standing) {
            Some(Standing::Baseline) => "baseline_ratio",
            _ => "max_ratio",
        };
        ratio.map_or(String::new(), |ratio| {
            format!("; {gate}.{key} = {ratio} would have held")
        })
    }

    /// One check of `gate` in words.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(crate) fn of_check(&self, gate: GateName, check: &Check) -> Finding {
        let smaller = |reference: &str| {
            let ratio = self.supported(check, reference).footprint_ratio;
            self.would_hold(gate, reference, ratio)
        };
        match &check.reason {
            Reason::NoEngine => says("there is no engine".into()),
            Reason::Clips { total, counts } => says(clips(*total, counts)),
            Reason::EngineFaulty => {
                says("not compared, since the engine failed correctness".into())
            }
            Reason::NothingChecked { outputs } => advises(
                format!(
                    "there are no truths, and the outputs are {}, so their agreement shows nothing",
                    match outputs {
                        Sameness::Empty => "all empty",
                        Sameness::Constant | _ => "the same for different inputs",
                    }
                ),
                "have each tool print its result or write it to {output}, or give the clips truths",
            ),
            Reason::FilesChanged { files } => advises(
                format!(
                    "no verdict, since files changed during the run: {}",
                    files.join(", ")
                ),
                "claim again, and leave the tools' files alone until it ends",
            ),
            Reason::ReadTruths { tool, files } => advises(
                format!(
                    "{tool} read right answers, so the run proves nothing: {}",
                    files.join(", ")
                ),
                "keep the tool from reading those files, or claim with --confined",
            ),
            Reason::DecoderRead { tool, files } => advises(
                format!(
                    "the decoder of {tool} had more than the output: {}",
                    files.join(", ")
                ),
                "put all that the decoder needs into the output",
            ),
            Reason::KeepsState { files } => advises(
                format!(
                    "the engine keeps results between passes: {}",
                    files.join(", ")
                ),
                "delete them and have it keep them in {cache}, which is emptied before each pass; or declare a [[scenario]] with cache = \"warm\"; or, if they are part of the tool, list them in `files`",
            ),
            Reason::Remembers { first_call_ns } => advises(
                format!(
                    "the engine keeps results between calls: a first call takes {first_call_ns}, and later ones are much quicker"
                ),
                format!("{REMEMBERS_ADVICE}; or declare a [[scenario]] with cache = \"warm\""),
            ),
            Reason::GeneratorBound { tool } => advises(
                format!(
                    "the load generator was the limit, so the figures of {tool} are not its own"
                ),
                GENERATOR_ADVICE,
            ),
            Reason::QuickerLater {
                reference,
                first_pass_ns,
                round_ns,
            } => advises(
                format!(
                    "the engine lost its first pass to {reference}, in {first_pass_ns}, and a round then took {round_ns}; it may keep results where they could not be seen"
                ),
                "turn its cache off, or declare a [[scenario]] with cache = \"warm\"",
            ),
            Reason::Unchanged { reference } => says(format!(
                "{reference} runs the same files, so there is nothing to compare"
            )),
            Reason::RacesItself { reference } => advises(
                format!(
                    "{reference} would run today's engine, which does not come from the project's files"
                ),
                "build or install the engine within the project, with `setup`, and run it by a relative path",
            ),
            Reason::NothingToCompare => advises(
                "no like-for-like reference, and no budget".into(),
                format!(
                    "add a [[reference]] with the engine's config, or set {} under [gate]",
                    match gate {
                        GateName::Speed => "speed.p50 or speed.p99",
                        GateName::Footprint => "footprint.max_memory (for a model, max_spend)",
                        GateName::Correctness | GateName::Quality =>
                            "quality.floor or quality.ceiling",
                    }
                ),
            ),
            Reason::ReferenceMissing { reference } => advises(
                format!("{reference} is missing"),
                "install it, or mark it optional = true",
            ),
            Reason::ReferenceSetupFailed { reference } => advises(
                format!("the setup of {reference} failed, and a broken rival is no win"),
                "mend its setup, or leave it out with --reference",
            ),
            Reason::ReferenceFaulty { reference, faulty } => advises(
                format!(
                    "{reference} failed {}, and a broken rival is no win",
                    counted(*faulty, "clip")
                ),
                "mend its command, or leave it out with --reference",
            ),
            Reason::NotMeasured { tool } => {
                let mut tools = self
                    .pairs
                    .iter()
                    .flat_map(|pair| [pair.engine, pair.reference]);
                let why = tools.find(|it| it.name == *tool).map(outside);
                says(format!(
                    "not measured for {tool}{}",
                    why.unwrap_or_default()
                ))
            }
            Reason::MethodsDiffer { reference } => says(format!(
                "the footprint of {reference} was measured in another way"
            )),
            Reason::Loss {
                reference,
                engine,
                theirs,
                allowed,
                excess,
            } => self.loss(check, reference, [*engine, *theirs, *allowed], *excess),
            Reason::MetricGap {
                metric,
                direction,
                reference,
                engine,
                theirs,
                allowed,
                excess,
            } => {
                let metric = Metric {
                    direction: *direction,
                    ..Metric::lower(metric)
                };
                let losses = [engine, theirs, allowed].map(|value| metric.loss(*value));
                let text = self.tested(check, &metric, reference, losses, *excess);
                let advice = "add clips to the holdout, widen that bound, or set quality.confidence = 0 to speak of these clips alone";
                Finding {
                    text,
                    advice: (check.outcome == GateOutcome::Inconclusive).then(|| advice.into()),
                }
            }
            Reason::MetricBudget {
                metric,
                budget,
                value,
                limit,
            } => says(budgeted(
                *budget,
                Some(*value),
                *limit,
                &Metric::lower(metric),
            )),
            Reason::NoMetric { metric, tool } => {
                let known = names(&self.record.evidence.tools, |tool| &tool.metrics);
                let is_unknown = !known.is_empty() && !known.contains(metric);
                let known = Vec::from_iter(known.into_iter().map(String::as_str)).join(", ");
                Finding {
                    text: format!("{metric} has a bound, and was not measured for {tool}"),
                    advice: is_unknown.then(|| {
                        format!("under quality.metrics, name one of: {}", head(&known, 400))
                    }),
                }
            }
            Reason::NothingRight { reference } => advises(
                format!(
                    "by {}, the engine is no better than an empty answer, so matching {reference} shows nothing",
                    self.metric.name
                ),
                "check the commands, and that the truths belong to these inputs",
            ),
            Reason::NoOverlap { reference } => {
                let text = format!("no {} against {reference}", self.metric.name);
                match self.pair(reference).and_then(crate::curves::why_no_gap) {
                    Some((why, advice)) => advises(format!("{text}, since {why}"), advice),
                    None => says(text),
                }
            }
            Reason::NoInterval { reference } => advises(
                format!("no interval against {reference}"),
                "quality.confidence needs two groups or more",
            ),
            Reason::Rounds { reference, duel } => {
                let ratio = self.supported(check, reference).speed_ratio;
                Finding {
                    text: self.rounds(reference, duel) + &self.would_hold(gate, reference, ratio),
                    advice: (check.outcome == GateOutcome::Inconclusive)
                        .then(|| more_rounds(duel, &self.policy.speed, self.has_cpu_clock())),
                }
            }
            Reason::Waited { reference, duel } => advises(
                format!(
                    "{}; waiting for a busy processor could explain the win: without the waits it won {} of {}",
                    self.race(reference, duel),
                    duel.wins,
                    counted(duel.rounds, "round")
                ),
                match self.has_cpu_clock() {
                    true => "claim again on an idle machine, or set speed.clock = \"cpu\"",
                    false => "claim again on an idle machine",
                },
            ),
            Reason::Memory {
                reference,
                engine,
                theirs,
                allowed,
            } => says(format!(
                "peak {engine} against {theirs} for {reference}; at most {allowed} passes{}",
                smaller(reference)
            )),
            Reason::Spend {
                reference,
                unit,
                engine,
                theirs,
                allowed,
            } => says(format!(
                "{} {unit} against {} for {reference}; at most {} passes{}",
                number(*engine),
                number(*theirs),
                number(*allowed),
                smaller(reference)
            )),
            Reason::Budget {
                budget,
                value,
                limit,
            } => {
                let why = self
                    .record
                    .evidence
                    .engine()
                    .filter(|_| value.is_none())
                    .map(outside);
                says(budgeted(*budget, *value, *limit, self.metric) + &why.unwrap_or_default())
            }
            other => says(format!("{other:?}")),
        }
    }

    /// The two pooled figures and the bound, with what the test found. `losses` are the engine's,
    /// the reference's and the greatest that passes.
    fn tested(
        &self,
        check: &Check,
        metric: &Metric,
        reference: &str,
        losses: [f64; 3],
        excess: Option<Interval>,
    ) -> String {
        let policy = &self.policy.quality;
        let [worse, better] = match metric.direction {
            Direction::Lower => ["at most", "at least"],
            Direction::Higher => ["at least", "at most"],
        };
        let [own, theirs, allowed] = losses.map(|loss| number(metric.value_of(loss)));
        let text = format!(
            "{} {own} against {theirs} for {reference}; {worse} {allowed} passes",
            metric.name
        );
        let beyond = |excess: f64| number(metric.value_of(losses[2] + excess));
        let is_exact = self.record.metric_kind() == MetricKind::Exact && metric == self.metric;
        text + &match excess
            .filter(Interval::has_width)
            .map(|excess| (excess, percent(excess.level)))
        {
            Some((excess, level)) if check.outcome == GateOutcome::Fail => {
                format!(", and at {level} it is {better} {}", beyond(excess.low))
            }
            Some((excess, level)) if check.outcome == GateOutcome::Pass => {
                format!(", and at {level} it is {worse} {}", beyond(excess.high))
            }
            Some((_, level)) => format!(", which these clips cannot decide at {level}"),
            None if policy.level().is_none() && !is_exact => ", on these clips".into(),
            None if check.outcome == GateOutcome::Inconclusive => ", and there is no test".into(),
            None => String::new(),
        }
    }

    /// The same for the gated metric, with what would have decided it or held.
    fn loss(
        &self,
        check: &Check,
        reference: &str,
        losses: [f64; 3],
        excess: Option<Interval>,
    ) -> Finding {
        let mut text = self.tested(check, self.metric, reference, losses, excess);
        let (supported, evidence) = (self.supported(check, reference), &self.record.evidence);
        let is_unscored = self
            .pair(reference)
            .is_some_and(|pair| pair.reference.spread.is_none());
        let noun = if evidence.groups == evidence.clips {
            "clips"
        } else {
            "groups of clips"
        };
        text += &match supported.groups_needed {
            _ if check.outcome != GateOutcome::Inconclusive || self.record.is_of_earlier_rule() => {
                String::new()
            }
            _ if is_unscored
                && evidence.groups >= FEWEST_GROUPS
                && evidence.metric_kind == MetricKind::Curves =>
            {
                "; on many other choices of the clips the curves give no figure".into()
            }
            _ if is_unscored && evidence.groups >= FEWEST_GROUPS => {
                "; the scorer gave no figure for parts of the clips".into()
            }
            Some(groups) if losses[0] > losses[2] => {
                format!("; about {groups} {noun} would refute it")
            }
            Some(groups) => format!("; about {groups} {noun} would do"),
            None => "; it is too near the bound for more clips to tell".into(),
        };
        let bounds = [
            ("max_ratio", supported.quality_ratio),
            ("margin", supported.quality_margin),
        ];
        let bounds = bounds.map(|(key, value)| Some(format!("quality.{key} = {}", value?)));
        let bounds: Vec<_> = bounds.into_iter().flatten().collect();
        text.extend(
            (!bounds.is_empty()).then(|| format!("; {} would have held", bounds.join(" or "))),
        );
        Finding {
            text,
            advice: (check.outcome == GateOutcome::Inconclusive).then(|| {
                format!("add {noun} to the holdout, or set quality.confidence = 0 to speak of these clips alone")
            }),
        }
    }

    /// The median ratio with its interval, and the bound.
    fn race(&self, reference: &str, duel: &Duel) -> String {
        let figure = match self.pair(reference).and_then(|pair| pair.median) {
            Some(time) => {
                let interval = pace::interval(&time).map(|interval| format!(" ({interval})"));
                let (figure, clock) = (pace(time.ratio), by_clock(time.clock));
                format!(
                    "{figure} as {reference}{clock}{}",
                    interval.unwrap_or_default()
                )
            }
            None => format!("no measurable ratio to {reference}"),
        };
        format!("{figure}; {} passes", pace::bound(duel.bound))
    }

    fn rounds(&self, reference: &str, duel: &Duel) -> String {
        let rounds = counted(duel.rounds, "round");
        let test = match self.policy.speed.confidence {
            0.0 => format!("plain best-of-N over {rounds}, with no test"),
            _ => format!("won {} of {rounds}", duel.wins),
        };
        // The best rounds are named where they decide, or stand in the way of a pass.
        let is_told = self.policy.speed.confidence == 0.0
            || (2 * duel.wins > duel.rounds && !duel.best_is_within_bound());
        let best =
            (duel.ratio().filter(|_| is_told)).map(|ratio| format!("; best round {}", pace(ratio)));
        let flagged = (duel.flagged > 0).then(|| format!("; {} flagged", duel.flagged));
        let (best, flagged) = (best.unwrap_or_default(), flagged.unwrap_or_default());
        format!("{}; {test}{best}{flagged}", self.race(reference, duel))
    }
}

/// Why a figure of `tool` is lacking, if that is because its work went elsewhere.
fn outside(tool: &ToolEvidence) -> String {
    match tool.conduct.outside.join(", ") {
        places if places.is_empty() => places,
        _ if tool.gpu_bytes.is_some() => "; its work on a GPU is no CPU time".into(),
        places => format!("; its work goes to {places}, where memory and CPU time are not counted"),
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

fn more_rounds(duel: &Duel, policy: &SpeedPolicy, has_cpu_clock: bool) -> String {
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
        Some(needed) if !has_cpu_clock => {
            format!("{needed} wins or losses would decide; raise {knob}, or use a quieter machine")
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
    let is_untested = value.is_some() && matches!(budget, Budget::Floor | Budget::Ceiling);
    let clips = if is_untested { " on these clips" } else { "" };
    format!(
        "{what} {}{clips}; the budget is {side} {}",
        value.map_or("not measured".into(), show),
        show(limit)
    )
}
