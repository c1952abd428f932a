//! The one sentence that says what a run found, with every figure and condition. Each view leads with it.

mod conditions;

use benchclaim_claim::{Comparison, Guard, Record};
use benchclaim_gate::{
    Clock, GateOutcome, Kinship, MetricKind, Policy, QualityPolicy, Reason, TimeRatio, ToolEvidence,
};

use self::conditions::{conditions_alone, cosines, further, is_warm, own_conditions, sense};
use crate::figures::{counted, number, quality, spent};
use crate::pace::{self, by_clock, factor, pace, setting};
use crate::repeated;

/// The engine against one rival, in the parts of a sentence.
#[derive(Clone, Copy)]
pub(crate) struct Statement<'a> {
    record: &'a Record,
    pub(crate) pair: Comparison<'a>,
    /// Whether it is of a race, whose user knows of cases and not of corpora.
    is_race: bool,
}

/// What a tool's footprint is of.
pub(crate) fn footprint_name(tool: &ToolEvidence) -> &str {
    tool.spend.as_ref().map_or("memory", |spend| &spend.unit)
}

pub(crate) fn size(record: &Record) -> String {
    let noun = format!("{} clip", record.plan.corpus.split);
    counted(record.evidence.clips, &noun)
}

/// The bound on quality, as `at most 1.05× the loss`.
fn quality_bound(policy: &QualityPolicy, kind: MetricKind) -> String {
    let usual = Policy::default().quality;
    let slack = (policy.slack > usual.slack && kind == MetricKind::Share)
        .then(|| format!(" or {} more", number(policy.slack)));
    let ratio = (policy.has_ratio()).then(|| {
        let ratio = setting(policy.max_ratio);
        let what = if kind == MetricKind::Curves {
            "bits"
        } else {
            "loss"
        };
        format!("at most {ratio} the {what}{}", slack.unwrap_or_default())
    });
    let margin = (policy.margin).map(|margin| format!("at most {} worse", number(margin)));
    let bounds: Vec<_> = ratio.into_iter().chain(margin).collect();
    bounds.join(" and ")
}

/// `text` and then each of `conditions`, as a whole sentence.
fn ended(text: String, conditions: Vec<String>) -> String {
    let text = text.trim_end_matches([' ', ',']).to_owned();
    [vec![text], conditions].concat().join("; ") + "."
}

/// The clips, and the scenario if there is one.
fn place(record: &Record, scenario: Option<&str>) -> String {
    let scenario = scenario.map(|name| format!(", in the scenario {name}"));
    let (size, corpus) = (size(record), &record.plan.corpus.name);
    format!("on {size} of {corpus}{}", scenario.unwrap_or_default())
}

/// The cases of a race, unless there is only one.
fn cases(record: &Record) -> String {
    let several = Some(record.evidence.clips).filter(|count| *count > 1);
    several.map_or(String::new(), |count| format!("on {count} cases"))
}

impl<'a> Statement<'a> {
    /// The engine against each rival, in each scenario.
    pub(crate) fn all(record: &'a Record) -> Vec<Self> {
        let pairs = record.comparisons().into_iter();
        let rivalries = pairs.filter(|pair| pair.reference.is_rival());
        rivalries
            .map(|pair| Self {
                record,
                pair,
                is_race: false,
            })
            .collect()
    }

    /// The one of `all` in which `ratio` is highest.
    pub(crate) fn worst(all: &[Self], ratio: fn(&Self) -> Option<f64>) -> Option<(Self, f64)> {
        let measured = all.iter().filter_map(|one| Some((*one, ratio(one)?)));
        measured.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn policy(&self) -> &'a Policy {
        self.record.plan.policy.of_part(self.pair.scenario)
    }

    pub(crate) fn time_ratio(&self) -> Option<f64> {
        self.pair.median.map(|time| time.ratio)
    }

    /// The ratio of times over its bound, by which scenarios with different bounds compare.
    pub(crate) fn share_of_time_bound(&self) -> Option<f64> {
        Some(self.time_ratio()? / self.policy().speed.bound(self.pair.reference.standing))
    }

    pub(crate) fn clock(&self) -> Clock {
        self.policy().speed.clock
    }

    pub(crate) fn is_warm(&self) -> bool {
        is_warm(self.record, self.pair.scenario)
    }

    pub(crate) fn time_bound(&self) -> String {
        pace::bound(self.policy().speed.bound(self.pair.reference.standing))
    }

    pub(crate) fn footprint_bound(&self) -> String {
        let (policy, pair) = (&self.policy().footprint, &self.pair);
        let bound = policy.bound(pair.reference.standing);
        let has_slack =
            pair.engine.spend.is_none() && (bound >= 1.0 || self.record.plan.policy.rule == 1);
        let slack = (has_slack && policy.slack.0 > 0).then(|| format!(" or {} more", policy.slack));
        format!("at most {}{}", setting(bound), slack.unwrap_or_default())
    }

    /// The bound on quality, unless the outputs must be exact.
    pub(crate) fn quality_bound(&self) -> Option<String> {
        (!self.is_exact()).then(|| quality_bound(&self.policy().quality, self.record.metric_kind()))
    }

    fn is_exact(&self) -> bool {
        self.record.metric_kind() == MetricKind::Exact
    }

    /// How the quality gate came out against this rival.
    fn quality_outcome(&self) -> Option<GateOutcome> {
        let mut parts = self.record.verdict.parts().into_iter();
        let (_, gates) = parts.find(|(name, _)| *name == self.pair.scenario)?;
        let is_ours = |reason: &Reason| matches!(reason, Reason::Loss { reference, .. } if *reference == self.pair.reference.name);
        let mut checks = gates.quality.checks.iter();
        checks.find_map(|check| is_ours(&check.reason).then_some(check.outcome))
    }

    /// What makes the comparison of quality less than a test at the usual bound.
    pub(crate) fn quality_caution(&self) -> Option<String> {
        let (policy, usual) = (&self.policy().quality, Policy::default().quality);
        let metric = &self.record.evidence.metric;
        let theirs = metric
            .value(&self.pair.reference.metrics)
            .map(|value| metric.loss(value));
        let usual_gap = theirs.map_or(0.0, |loss| {
            (usual.max_ratio - 1.0) * loss.abs().min((1.0 - loss).abs()) * metric.scale
        });
        let usual_gap = match self.record.metric_kind() {
            MetricKind::Curves => usual.max_ratio - 1.0,
            _ => usual_gap,
        };
        let is_loose = (!policy.has_ratio()
            || policy.max_ratio > usual.max_ratio
            || policy.slack > usual.slack)
            && policy.margin.is_none_or(|margin| margin > usual_gap);
        let bound = self.quality_bound()?;
        let level = policy
            .level()
            .filter(|level| Some(*level) < usual.confidence);
        let cautions = [
            policy
                .level()
                .is_none()
                .then(|| "on these clips".to_owned()),
            level.map(|level| format!("tested at {}", crate::figures::percent(level))),
            is_loose.then(|| format!("loosened bound: {bound}")),
        ];
        let cautions: Vec<_> = cautions.into_iter().flatten().collect();
        (!cautions.is_empty()).then(|| cautions.join(", "))
    }

    fn quality(&self) -> Option<String> {
        let (metric, pair) = (&self.record.evidence.metric, &self.pair);
        if self.record.metric_kind() == MetricKind::Curves {
            return match crate::curves::rate_gap(pair) {
                Some(gap) => Some(gap + &self.quality_cautions()),
                None => (pair.engine.curve.is_some()).then(|| format!("no {}", metric.name)),
            };
        }
        let [own, theirs] = [pair.engine, pair.reference].map(|tool| metric.value(&tool.metrics));
        let (own, theirs) = (own?, theirs?);
        if self.is_exact() && own == 0.0 && theirs == 0.0 {
            let scenarios = self.record.plan.scenarios.iter();
            let own = scenarios
                .filter(|it| Some(&*it.name) == pair.scenario)
                .map(|it| &it.digest);
            let is_whole = own
                .chain(&self.record.plan.digest)
                .all(|guard| *guard == Guard::Output);
            let part = if is_whole {
                ""
            } else {
                " in the fields that are compared"
            };
            let sense = sense(self.record, [pair.engine, pair.reference]);
            if let Some(cosines) = cosines(pair.engine) {
                return Some(format!("vectors{part} at {cosines}"));
            }
            let is_shown = !(self.is_race && pair.engine.sameness.is_some());
            return is_shown.then(|| format!("the same output{part}{sense}"));
        }
        let (name, own, theirs) = (&metric.name, number(own), number(theirs));
        Some(format!(
            "{name} {own} against {theirs}{}",
            self.quality_cautions()
        ))
    }

    /// What follows the figures of quality in brackets, if anything must.
    fn quality_cautions(&self) -> String {
        let outcome = match self.quality_outcome() {
            Some(GateOutcome::Inconclusive) => Some("too close to tell".to_owned()),
            Some(GateOutcome::Fail) => Some("out of bound".to_owned()),
            _ => None,
        };
        let cautions: Vec<_> = self.quality_caution().into_iter().chain(outcome).collect();
        let cautions = (!cautions.is_empty()).then(|| format!(" ({})", cautions.join(", ")));
        cautions.unwrap_or_default()
    }

    fn footprint(&self) -> Option<String> {
        let name = footprint_name(self.pair.engine);
        (self.pair.footprint).map(|ratio| format!("{} the {name}", factor(ratio)))
    }

    /// `3.4× as fast as grep`, with the clock.
    fn speed(&self) -> Option<String> {
        let (time, rival) = (self.pair.median?, &self.pair.reference.name);
        Some(format!(
            "{} as {rival}{}{}",
            pace(time.ratio),
            repeated::basis(self.pair.engine),
            by_clock(time.clock)
        ))
    }

    /// What a reader must know beside the figures.
    pub(crate) fn conditions(&self) -> Vec<String> {
        let pair = &self.pair;
        let clips = (pair.reference.clip_times).filter(|_| pair.median.is_some());
        let slower = clips.filter(|clips| clips.slower > 0).and_then(|clips| {
            let (slower, clips) = (clips.slower, clips.clips);
            match self.clock() {
                Clock::Wall if clips == 1 => None,
                Clock::Cpu => Some(format!("slower on {slower} of {clips} by the wall clock")),
                _ => Some(format!("slower on {slower} of {clips}")),
            }
        });
        let is_close = |time: TimeRatio| {
            time.low
                .zip(time.high)
                .is_some_and(|(low, high)| (low..=high).contains(&1.0))
        };
        let close = (self.is_race && pair.median.is_some_and(is_close))
            .then(|| "too close to tell which is faster".into());
        let own = own_conditions(self.record, pair.scenario, pair.engine, self.is_race);
        [
            further(self.record, pair.scenario, Some(&pair.reference.name)),
            close.into_iter().chain(slower).collect(),
            self.doubts(),
            own,
        ]
        .concat()
    }

    /// What else than the engine's own speed may have made its figure.
    pub(crate) fn doubts(&self) -> Vec<String> {
        let waited = self.pair.median.and_then(|time| {
            let is_telling =
                |ratio: &f64| *ratio > time.high.unwrap_or(time.ratio).max(time.ratio * 1.05);
            let ratio = time.without_waits.filter(is_telling)?;
            Some(format!(
                "{} without the waits for a busy processor",
                pace(ratio)
            ))
        });
        let wrapped = (self.record.decisive_wrapper(&self.pair)).map(|(tool, wrapper)| {
            format!(
                "the start-up of {}'s wrapper {} could decide the race",
                tool.name, wrapper.program
            )
        });
        let bound = [self.pair.engine, self.pair.reference].map(repeated::generator_bound);
        [waited, self.worse_on_average(), wrapped]
            .into_iter()
            .chain(bound)
            .flatten()
            .collect()
    }

    /// The ratio of the mean times, if a few slow rounds make that another story than the median tells.
    fn worse_on_average(&self) -> Option<String> {
        let time = self.pair.median?;
        let total = |tool: &ToolEvidence| tool.rounds_ns.iter().map(|it| it.0 as f64).sum::<f64>();
        let mean = total(self.pair.engine) / total(self.pair.reference);
        let high = time.high.unwrap_or(time.ratio);
        let is_telling = mean > 1.5 * high || (high < 1.0 && mean > 1.05);
        (is_telling && mean.is_finite())
            .then(|| format!("{} on average, since some rounds were slow", pace(mean)))
    }

    /// What a figure of speed needs beside it where its interval is not shown: that there is none, or
    /// the certified end if that tells another story than the median.
    pub(crate) fn uncertainty(&self) -> Option<String> {
        let time = self.pair.median?;
        let is_far = |high: f64| high > time.ratio * 1.25 || (time.ratio < 1.0 && high > 1.0);
        match time.high {
            None => Some("untested".into()),
            Some(high) => is_far(high).then(|| pace::at_least(high)),
        }
    }

    fn sentence(&self) -> String {
        let (engine, rival) = (&self.pair.engine.name, &self.pair.reference.name);
        let place = match self.is_race {
            true => cases(self.record),
            false => place(self.record, self.pair.scenario),
        };
        let rest: Vec<_> = self.quality().into_iter().chain(self.footprint()).collect();
        let rest = rest.join(" and ");
        let text = match self.pair.median.zip(self.speed()) {
            _ if self.pair.reference.conduct.kinship == Some(Kinship::Unchanged) => {
                format!(
                    "{engine} runs the same files as {rival} {place}, so they were not compared"
                )
            }
            _ if self.pair.reference.conduct.kinship.is_some()
                || self.pair.engine.conduct.proves_nothing() =>
            {
                format!("{engine} could not be compared with {rival} {place}")
            }
            Some((time, speed)) => {
                let verb = if time.ratio <= 1.0 { "is" } else { "takes" };
                let rounds = counted(self.pair.engine.rounds_ns.len() as u64, "round");
                let assurance = pace::assurance(&time).unwrap_or(format!("{rounds}, untested"));
                let with = if rest.is_empty() {
                    rest
                } else {
                    format!(", with {rest},")
                };
                format!("{engine} {verb} {speed} ({assurance}){with} {place}")
            }
            None if rest.is_empty() => {
                format!("{engine} could not be compared with {rival} {place}")
            }
            None => format!(
                "Beside {rival}, {engine} has {rest}, {place}; their times could not be compared"
            ),
        };
        let (pair, clips) = (&self.pair, self.record.evidence.clips);
        let figures =
            (pair.median).and_then(|_| repeated::figures(pair.engine, Some(pair.reference), clips));
        ended(text, figures.into_iter().chain(self.conditions()).collect())
    }

    /// The worst of each figure in `all`, and every condition, in the fewest words. It is for a badge.
    pub(crate) fn brief(all: &[Self]) -> Option<String> {
        let (slowest, _) = Self::worst(all, Self::time_ratio)?;
        let figure = |ratio, words: fn(&Self) -> Option<String>| {
            let (worst, _) = Self::worst(all, ratio)?;
            let rival = &worst.pair.reference.name;
            let whose = (*rival != slowest.pair.reference.name).then(|| format!(" ({rival})"));
            Some(words(&worst)? + &whose.unwrap_or_default())
        };
        // The rival with the least loss is the one that the engine does worst against.
        let least_loss: fn(&Self) -> Option<f64> = |one| {
            let metric = &one.record.evidence.metric;
            let loss = |tool: &ToolEvidence| Some(metric.loss(metric.value(&tool.metrics)?));
            Some(loss(one.pair.engine)? - loss(one.pair.reference)?)
        };
        let uncertainty = slowest.uncertainty().map(|it| format!(" ({it})"));
        let figures = [
            Some(slowest.speed()? + &uncertainty.unwrap_or_default()),
            figure(least_loss, Self::quality).filter(|_| !slowest.is_exact()),
            figure(|one| one.pair.footprint, Self::footprint),
        ];
        let figures: Vec<_> = figures.into_iter().flatten().collect();
        Some(
            [vec![figures.join(", ")], slowest.conditions()]
                .concat()
                .join("; "),
        )
    }
}

/// A tool that is compared with nobody.
fn alone(record: &Record, scenario: Option<&str>, tool: &ToolEvidence) -> String {
    let metric = &record.evidence.metric;
    let value = metric.value(&tool.metrics);
    let is_flawless = record.metric_kind() == MetricKind::Exact && value == Some(0.0);
    let figures = [
        (value.filter(|_| !is_flawless))
            .map(|_| format!("{} {}", metric.name, quality(tool, metric))),
        (tool.timing.latency).map(|latency| format!("a median time of {} a clip", latency.p50_ns)),
        spent(tool).map(|amount| format!("a footprint of {amount}")),
        (is_flawless && tool.clips.faulty() == 0 && tool.sameness.is_none())
            .then(|| "no wrong output".into()),
    ];
    let figures: Vec<_> = figures.into_iter().flatten().collect();
    let (name, place) = (&tool.name, place(record, scenario));
    let text = match figures.split_last() {
        None => format!("{name} was not measured {place}"),
        Some((only, [])) => format!("{name} has {only} {place}"),
        Some((last, rest)) => format!("{name} has {} and {last}, {place}", rest.join(", ")),
    };
    let own = conditions_alone(record, scenario, tool, false);
    ended(text, [further(record, scenario, None), own].concat())
}

/// What a run found: a sentence for each rival in each scenario, or else for each tool that stands alone.
pub(crate) fn sentences(record: &Record) -> Vec<String> {
    let statements = Statement::all(record);
    if !statements.is_empty() {
        return statements.iter().map(Statement::sentence).collect();
    }
    let subjects = record.plan.engine().map_or(usize::MAX, |_| 1);
    let parts = record.evidence.parts().into_iter();
    let tools =
        parts.flat_map(|(name, tools)| tools.iter().take(subjects).map(move |tool| (name, tool)));
    tools
        .map(|(name, tool)| alone(record, name, tool))
        .collect()
}

/// What a race found whose commands all did the work: a sentence for each rival, or else the one command's figures.
pub(crate) fn of_race(record: &Record) -> Vec<String> {
    let [tool] = &record.evidence.tools[..] else {
        let statements = Statement::all(record).into_iter();
        return statements
            .map(|one| {
                Statement {
                    is_race: true,
                    ..one
                }
                .sentence()
            })
            .collect();
    };
    let Some(rounds) = tool.timing.rounds else {
        return Vec::new();
    };
    let runs = counted(tool.rounds_ns.len(), "run");
    let memory = spent(tool)
        .map(|peak| format!(" and {peak}"))
        .unwrap_or_default();
    let text = format!(
        "{} takes {}{} (the median of {runs}){memory} {}",
        tool.name,
        rounds.median_ns,
        match repeated::basis(tool) {
            "" if tool.timing.traffic.is_some() => " per request",
            basis => basis,
        },
        cases(record)
    );
    vec![ended(text, conditions_alone(record, None, tool, true))]
}
