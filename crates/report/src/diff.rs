//! Two runs side by side: what was changed, what came of it, and the clips that got worse.

use std::collections::HashMap;

use anstyle::Style;
use benchclaim_claim::{Comparison, Difference, Run, Status};
use benchclaim_gate::{Metric, Standing};
use benchclaim_ledger::Id;
use serde::Serialize;

use crate::figures::{NONE, counted, number, shown};
use crate::pace::clock_name;
use crate::replayed::differences;
use crate::sentence::footprint_name;
use crate::style::{BAD, BOLD, DIM, heading, paint, table};
use crate::{Clip, ToolClips, words};

/// How a later run differs from an earlier one.
#[derive(Debug, Serialize)]
pub struct Diff {
    was: Side,
    now: Side,
    differences: Vec<Difference>,
    figures: Vec<Figure>,
    /// Unset until clips have been compared.
    worse: Option<Vec<Worse>>,
    #[serde(skip)]
    metric: Metric,
}

#[derive(Debug, Serialize)]
struct Side {
    id: Id,
    status: Status,
    best_of_n: bool,
    gates: Vec<(String, String)>,
    #[serde(skip)]
    description: String,
}

#[derive(Debug, Serialize)]
struct Figure {
    name: String,
    was: Option<f64>,
    now: Option<f64>,
    #[serde(skip)]
    is_ratio: bool,
}

#[derive(Debug, Serialize)]
struct Worse {
    tool: String,
    was: Option<f64>,
    #[serde(flatten)]
    clip: Clip,
}

impl Side {
    fn of(run: &Run) -> Self {
        let when = words::time(run.record.started);
        Self {
            id: run.id,
            status: run.status(),
            best_of_n: run.is_best_of_n(),
            gates: words::gates(run)
                .iter()
                .map(|gate| (gate.title(), gate.outcome.to_string()))
                .collect(),
            description: [
                vec![format!("{when}  {}", words::matchup(run))],
                words::notes(run),
            ]
            .concat()
            .join("; "),
        }
    }
}

/// A run's figures by name, each with whether it is a ratio. The engine goes by its role, so two engines line up.
fn figures(run: &Run) -> Vec<(String, f64, bool)> {
    let (mut figures, metric) = (Vec::new(), &run.record.evidence.metric);
    let called = |tool: &benchclaim_gate::ToolEvidence, scenario| match tool.standing {
        Standing::Engine => words::within("the engine", scenario),
        Standing::Baseline => words::within("the baseline", scenario),
        Standing::Rival | Standing::Context => words::within(&tool.name, scenario),
    };
    for (scenario, tools) in run.record.evidence.parts() {
        for tool in tools {
            let name = called(tool, scenario);
            figures.extend(
                metric
                    .value(&tool.metrics)
                    .map(|value| (format!("{} of {name}", metric.name), value, false)),
            );
            let classes = tool
                .classes
                .iter()
                .filter(|_| tool.standing == Standing::Engine);
            figures.extend(classes.filter_map(|(class, metrics)| {
                Some((
                    format!("{} of {name}, class {class}", metric.name),
                    metric.value(metrics)?,
                    false,
                ))
            }));
        }
    }
    for Comparison {
        scenario,
        reference,
        median,
        footprint,
        ..
    } in words::comparisons(run)
    {
        for (what, ratio) in [
            (
                median.map_or("time", |time| clock_name(time.clock)),
                median.map(|time| time.ratio),
            ),
            (footprint_name(reference), footprint),
        ] {
            figures.extend(ratio.map(|ratio| {
                (
                    format!("{what} against {}", called(reference, scenario)),
                    ratio,
                    true,
                )
            }));
        }
    }
    figures
}

impl Diff {
    /// Compares two runs. Times and memory are compared only as each run's own ratios.
    pub fn between(was: &Run, now: &Run) -> Self {
        let mut all: Vec<Figure> = Vec::new();
        for (run, is_later) in [(was, false), (now, true)] {
            for (name, value, is_ratio) in figures(run) {
                match all
                    .iter_mut()
                    .find(|figure| is_later && figure.name == name)
                {
                    Some(figure) => figure.now = Some(value),
                    None => all.push(Figure {
                        name,
                        was: (!is_later).then_some(value),
                        now: is_later.then_some(value),
                        is_ratio,
                    }),
                }
            }
        }
        Self {
            was: Side::of(was),
            now: Side::of(now),
            differences: was.record.differences(&now.record),
            figures: all,
            worse: None,
            metric: now.record.evidence.metric.clone(),
        }
    }

    /// Finds the clips that one tool did worse on than its counterpart in the earlier run. Clips are matched by id.
    pub fn compare_clips(&mut self, was: &ToolClips, now: ToolClips) {
        let earlier: HashMap<&str, &Clip> = was
            .clips
            .iter()
            .map(|clip| (clip.id.as_str(), clip))
            .collect();
        let rise = |was: Option<f64>, now: &Clip| {
            was.zip(now.value).map_or(0.0, |(was, now)| {
                self.metric.loss(now) - self.metric.loss(was)
            })
        };
        let mut worse: Vec<(f64, Worse)> = Vec::new();
        for clip in now.clips {
            let Some(before) = earlier.get(clip.id.as_str()) else {
                continue;
            };
            let broke = clip.fault.is_some() && before.fault.is_none();
            let harm = if broke {
                f64::INFINITY
            } else {
                rise(before.value, &clip)
            };
            if harm > 0.0 {
                worse.push((
                    harm,
                    Worse {
                        tool: now.tool.clone(),
                        was: before.value,
                        clip,
                    },
                ));
            }
        }
        worse.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.worse
            .get_or_insert_default()
            .extend(worse.into_iter().map(|(_, worse)| worse));
    }

    /// For a terminal, with at most `limit` clips.
    pub fn text(&self, limit: usize) -> String {
        let mut text = String::from("\n");
        for (name, side) in [("was", &self.was), ("now", &self.now)] {
            let (line, status) = (paint(BOLD, side.id.short()), side.status);
            text += &format!(
                "  {} {line}  {status:<11} {}\n",
                paint(DIM, name),
                paint(Style::new(), &side.description)
            );
        }
        text += &heading("What changed");
        text += &if self.differences.is_empty() {
            "  Nothing: the same tools, corpus, policy and machine.\n".into()
        } else {
            differences(&self.differences)
        };
        text += &(heading("Figures") + &table(&["", "was", "now", "change"], 1, self.rows()));
        if let Some(worse) = &self.worse {
            text += &heading(if worse.is_empty() {
                "No clip got worse".into()
            } else {
                format!("{} got worse", counted(worse.len() as u64, "clip"))
            });
            text.extend(
                worse
                    .iter()
                    .take(limit)
                    .map(|worse| worse.text(&self.metric)),
            );
            text.extend(
                (worse.len() > limit)
                    .then(|| format!("  and {} more; raise --clips\n", worse.len() - limit)),
            );
        }
        text
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let outcome = |side: &Side, name: &str| {
            shown(
                side.gates
                    .iter()
                    .find(|gate| gate.0 == name)
                    .map(|gate| &gate.1),
            )
        };
        let only_now = self
            .now
            .gates
            .iter()
            .filter(|gate| outcome(&self.was, &gate.0) == NONE);
        let gates = self.was.gates.iter().chain(only_now);
        let gates = gates.map(|(name, _)| {
            vec![
                format!("{name} gate"),
                outcome(&self.was, name),
                outcome(&self.now, name),
                String::new(),
            ]
        });
        let figures = self.figures.iter().map(|figure| {
            let show = |value: Option<f64>| {
                shown(value.map(if figure.is_ratio {
                    words::times
                } else {
                    number
                }))
            };
            let change = figure
                .was
                .zip(figure.now)
                .filter(|(was, now)| was != now && *was > 0.0);
            let change = change.map(|(was, now)| format!("{:+.1}%", (now / was - 1.0) * 100.0));
            vec![
                figure.name.clone(),
                show(figure.was),
                show(figure.now),
                change.unwrap_or_default(),
            ]
        });
        gates.chain(figures).collect()
    }
}

impl Worse {
    fn text(&self, metric: &Metric) -> String {
        let [was, now] = [self.was, self.clip.value].map(|value| shown(value.map(number)));
        let place = paint(BAD, format_args!("{}, clip {}:", self.tool, self.clip.id));
        let more = self
            .clip
            .fault
            .iter()
            .chain(&self.clip.difference)
            .flat_map(|text| text.lines());
        let more: String = more
            .map(|line| format!("      {}\n", paint(Style::new(), line)))
            .collect();
        format!(
            "  {place} {}\n{more}",
            paint(
                Style::new(),
                format_args!("{} was {was}, now {now}", metric.name)
            )
        )
    }
}
