//! Ranking tools, among results that can be compared.

use std::collections::{BTreeMap, HashMap, HashSet};

use benchclaim_gate::{GateName, Metric, TimeRatio, ToolEvidence};

use super::outline::scoring;
use super::{Outline, Run};
use crate::comparison::ratio;

/// Each tool's latest result on one holdout, scored in one way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Board<'a> {
    /// The latest run, whose corpus digest, options, metric and helpers all the others share.
    pub latest: &'a Run,
    /// The scenario, if the runs have any.
    pub scenario: Option<&'a str>,
    /// The tool that times and footprints are relative to: the one in most of the runs.
    pub anchor: &'a str,
    /// The tools, best first.
    pub places: Vec<Place<'a>>,
}

/// One tool on a [`Board`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place<'a> {
    /// By quality, from 1, with ties shared. A tool that failed a clip has none.
    pub rank: Option<usize>,
    /// Its results.
    pub tool: &'a ToolEvidence,
    /// The run that they come from.
    pub run: &'a Run,
    /// The median ratio of its rounds to the anchor's, if the anchor was in that run and the clock is the board's.
    pub time: Option<f64>,
    /// Its footprint over the anchor's, if the anchor was in that run.
    pub footprint: Option<f64>,
}

type Part<'a> = (&'a Run, &'a [ToolEvidence]);

impl<'a> Board<'a> {
    /// Those of `runs` that the boards are made from, newest first: on the latest digest of each
    /// corpus, the last sound, whole holdout run of each set of tools.
    pub fn sources<'o>(runs: &[&'o Outline]) -> Vec<&'o Outline> {
        let (mut digests, mut seen) = (HashMap::new(), HashSet::new());
        let is_source = |run: &&'o Outline| {
            let subject = &*run.subject;
            run.counts_on_holdout()
                && *digests.entry(&subject.corpus).or_insert(subject.digest) == subject.digest
                && seen.insert(subject)
        };
        runs.iter().rev().copied().filter(is_source).collect()
    }

    /// The boards of some [`sources`](Self::sources).
    pub fn all(sources: &'a [Run]) -> Vec<Self> {
        let mut boards = BTreeMap::<_, Vec<Part<'a>>>::new();
        for run in sources {
            for (scenario, tools) in run.record.evidence.parts() {
                boards
                    .entry((&run.subject.corpus, scoring(&run.record), scenario))
                    .or_default()
                    .push((run, tools));
            }
        }
        boards
            .into_iter()
            .filter_map(|((.., scenario), parts)| Self::of(scenario, &parts))
            .collect()
    }

    /// `parts` are newest first.
    fn of(scenario: Option<&'a str>, parts: &[Part<'a>]) -> Option<Self> {
        let latest = parts.first()?.0;
        let mut results = BTreeMap::new();
        for part in parts {
            for tool in part.1.iter().filter(|tool| !tool.missing) {
                results.entry(tool.name.as_str()).or_insert((tool, part));
            }
        }
        let mut meetings = BTreeMap::<&str, (usize, bool)>::new();
        for tool in results
            .values()
            .flat_map(|(_, part)| part.1)
            .filter(|tool| tool.did_the_work())
        {
            let met = meetings.entry(&tool.name).or_default();
            *met = (met.0 + 1, met.1 || tool.is_rival());
        }
        let anchor = meetings.into_iter().rev().max_by_key(|(_, met)| *met)?.0;
        let place = |(tool, &(run, tools)): (&'a ToolEvidence, &Part<'a>)| {
            let anchor = tools
                .iter()
                .find(|other| other.name == anchor && other.did_the_work() && tool.did_the_work());
            let clock = |run: &Run| run.record.plan.policy.of_part(scenario).speed.clock;
            let speed = &run.record.plan.policy.of_part(scenario).speed;
            Place {
                rank: None,
                tool,
                run,
                time: anchor
                    .filter(|_| clock(run) == clock(latest))
                    .and_then(|anchor| TimeRatio::of(speed, tool, anchor))
                    .map(|time| time.ratio),
                footprint: anchor.and_then(|anchor| ratio(GateName::Footprint, tool, anchor)),
            }
        };
        let places = ranked(
            results.into_values().map(place).collect(),
            &latest.record.evidence.metric,
        );
        Some(Self {
            latest,
            scenario,
            anchor,
            places,
        })
    }
}

fn ranked<'a>(mut places: Vec<Place<'a>>, metric: &Metric) -> Vec<Place<'a>> {
    let loss = |place: &Place| {
        metric
            .value(&place.tool.metrics)
            .filter(|_| place.tool.did_the_work())
            .map(|value| metric.loss(value))
    };
    let last = |figure: Option<f64>| figure.unwrap_or(f64::INFINITY);
    places.sort_by(|a, b| {
        last(loss(a))
            .total_cmp(&last(loss(b)))
            .then(last(a.time).total_cmp(&last(b.time)))
    });
    let losses: Vec<f64> = places.iter().filter_map(loss).collect();
    for (place, own) in places.iter_mut().zip(&losses) {
        place.rank = Some(1 + losses.partition_point(|other| other < own));
    }
    places
}
