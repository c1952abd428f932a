//! All else that a record holds, for `bench show`.

use std::collections::BTreeSet;

use anstyle::Style;
use benchclaim_claim::{Pins, Record, Spec, UsedFile};
use benchclaim_gate::{Metric, Summary, ToolEvidence};
use benchclaim_types::Bytes;
use serde_json::Value;

use crate::figures::{NONE, counted, names, number, range, shown};
use crate::repeated::{rate, requests_a_second};
use crate::style::{DIM, heading, paint, table};

type Figure = fn(&ToolEvidence) -> Option<String>;

const FIGURES: &[(&str, Figure)] = &[
    ("interval", |t| t.interval.and_then(range)),
    ("engine's loss less this", |t| {
        t.paired.and_then(|p| range(p.difference))
    }),
    ("rounds", |t| Some(t.rounds_ns.len().to_string())),
    ("mean", |t| t.timing.rounds.map(|r| r.mean_ns.to_string())),
    ("p95", |t| t.timing.rounds.map(|r| r.p95_ns.to_string())),
    ("max", |t| t.timing.rounds.map(|r| r.max_ns.to_string())),
    ("clip p95", |t| {
        t.timing.latency.map(|l| l.p95_ns.to_string())
    }),
    ("first audio p50", |t| {
        t.timing.first_audio.map(|l| l.p50_ns.to_string())
    }),
    ("first audio p95", |t| {
        t.timing.first_audio.map(|l| l.p95_ns.to_string())
    }),
    ("requests a second", |t| {
        requests_a_second(t.timing.traffic.as_ref()?)
    }),
    ("requests timed", |t| {
        Some(t.timing.traffic.as_ref()?.requests.to_string())
    }),
    ("errors", |t| {
        Some(t.timing.traffic.as_ref()?.errors.to_string())
    }),
    ("first token p50", |t| {
        Some(t.timing.traffic.as_ref()?.first_token?.p50_ns.to_string())
    }),
    ("first token p99", |t| {
        Some(t.timing.traffic.as_ref()?.first_token?.p99_ns.to_string())
    }),
    ("tokens a second", |t| {
        t.timing.traffic.as_ref()?.tokens_per_second.map(rate)
    }),
    ("load generator busy", |t| {
        Some(format!(
            "{:.0}%",
            t.timing.traffic.as_ref()?.generator_busy * 100.0
        ))
    }),
    ("end to end", |t| {
        t.timing.end_to_end_ns.map(|time| time.to_string())
    }),
    ("load", |t| t.timing.load_ns.map(|time| time.to_string())),
    ("warm", |t| t.timing.warm_ns.map(|time| time.to_string())),
    ("decode", |t| {
        t.timing.decode_ns.map(|time| time.to_string())
    }),
    ("CPU time", |t| t.timing.cpu_ns.map(|time| time.to_string())),
    ("wait for a processor", |t| {
        Summary::median(&t.waits_ns).map(|time| t.timing.for_one(time).to_string())
    }),
    ("CPU use", |t| {
        t.timing
            .cpu_use
            .map(|share| format!("{:.0}%", share * 100.0))
    }),
    ("clips a second", |t| t.timing.clips_per_second.map(number)),
    ("input a second", |t| {
        t.timing
            .bytes_per_second
            .map(|rate| Bytes(rate as u64).to_string())
    }),
    ("peak memory", |t| t.peak_bytes.map(|size| size.to_string())),
    ("of which on GPUs", |t| {
        t.gpu_bytes.map(|size| size.to_string())
    }),
    ("steady memory", |t| {
        t.steady_bytes.map(|size| size.to_string())
    }),
    ("program size", |t| {
        t.program_bytes.map(|size| size.to_string())
    }),
    ("empty outputs", |t| {
        (t.empty_outputs > 0).then(|| t.empty_outputs.to_string())
    }),
    ("outputs", |t| t.outputs.map(|digest| digest.short())),
];

/// Every figure of every tool, the results of each class, and how and where the run was made.
pub fn details(record: &Record) -> String {
    let mut text = String::new();
    for (scenario, tools) in record.evidence.parts() {
        let title = scenario.map_or("Figures".into(), |name| format!("Figures of {name}"));
        text += &format!(
            "{}{}",
            heading(&title),
            figures(tools, &record.evidence.metric)
        );
        if let Some((header, rows)) = crate::curves::points(&record.plan, tools) {
            text += &(heading("Curves") + &table(&header, 2, rows));
        }
    }
    let plan = &record.plan;
    let tools = plan.tools.iter().map(|tool| (&tool.spec, &tool.pins));
    for (spec, pins) in tools.chain(
        plan.helpers
            .iter()
            .map(|helper| (&helper.spec, &helper.pins)),
    ) {
        text += &format!(
            "{}{}",
            heading(&spec.name),
            facts(tool_facts(spec, pins.as_ref()))
        );
    }
    text + &heading("Run") + &facts(run_facts(record))
}

fn facts(facts: Vec<(&str, String)>) -> String {
    let row = |(name, fact): &(&str, String)| {
        format!(
            "  {} {}\n",
            paint(DIM, format_args!("{name:<10}")),
            paint(Style::new(), fact)
        )
    };
    facts.iter().map(row).collect()
}

/// A row for each figure that any of `tools` has: its name, and then its value for each tool.
pub(crate) fn figure_rows(tools: &[ToolEvidence], metric: &Metric) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut row = |name: String, figure: &dyn Fn(&ToolEvidence) -> Option<String>| {
        let cells: Vec<String> = tools.iter().map(|tool| shown(figure(tool))).collect();
        if cells.iter().any(|cell| cell != NONE) {
            rows.push([vec![name], cells].concat());
        }
    };
    for name in names(tools, |tool| &tool.metrics) {
        row(name.clone(), &|tool| tool.metrics.get(name)?.map(number));
    }
    for class in names(tools, |tool| &tool.classes) {
        row(format!("{} in {class}", metric.name), &|tool| {
            metric.value(tool.classes.get(class)?).map(number)
        });
    }
    for (name, figure) in FIGURES {
        row((*name).to_owned(), figure);
    }
    for name in names(tools, |tool| &tool.timing.rates) {
        row(name.clone(), &|tool| {
            tool.timing.rates.get(name).copied().map(number)
        });
    }
    for name in names(tools, |tool| &tool.timing.self_reported) {
        row(format!("{name} (self-reported)"), &|tool| {
            tool.timing.self_reported.get(name).copied().map(number)
        });
    }
    rows
}

fn figures(tools: &[ToolEvidence], metric: &Metric) -> String {
    let rows = figure_rows(tools, metric);
    let header: Vec<&str> = [""]
        .into_iter()
        .chain(tools.iter().map(|tool| tool.name.as_str()))
        .collect();
    table(&header, 1, rows)
}

pub(crate) fn tool_facts(spec: &Spec, pins: Option<&Pins>) -> Vec<(&'static str, String)> {
    let settings = spec.model();
    let command = (!spec.command.is_empty()).then(|| ("command", format!("{:?}", spec.command)));
    let model = (settings.iter()).map(|own| ("model", serde_json::json!(own.model).to_string()));
    let mut facts = Vec::from_iter(command.into_iter().chain(model));
    let language = settings.as_ref().and_then(|own| own.language());
    facts.extend(language.map(|own| ("language", format!("{:?}", own.name))));
    for (name, command) in [
        ("decode", &spec.decode_command),
        ("prepare", &spec.prepare),
        ("check", &spec.check_command),
    ] {
        facts.extend(command.iter().map(|command| (name, format!("{command:?}"))));
    }
    facts.extend((!spec.ladder.is_empty()).then(|| ("ladder", format!("{:?}", spec.ladder))));
    facts.extend(spec.cwd.iter().map(|folder| ("runs in", folder.clone())));
    facts.extend((spec.writes_input).then(|| ("writes", "a fresh copy of its input".into())));
    facts.extend((spec.exit_codes.iter()).map(|codes| ("may exit", format!("{codes:?}"))));
    facts.extend(
        spec.setup
            .iter()
            .map(|command| ("setup", format!("{command:?}"))),
    );
    facts.extend(spec.config.iter().map(|config| ("config", config.clone())));
    facts.extend(
        spec.env
            .iter()
            .map(|(name, value)| ("env", format!("{name}={value}"))),
    );
    facts.extend(spec.secrets.iter().map(|name| ("secret", name.clone())));
    if let Some(pins) = pins {
        facts.extend(
            pins.version
                .iter()
                .map(|version| ("version", version.clone())),
        );
        let kinds = [("program", &pins.programs), ("file", &pins.files)];
        facts.extend(kinds.into_iter().flat_map(|(kind, pins)| {
            pins.iter().map(move |pin| {
                (
                    kind,
                    format!("{} {} ({})", pin.sha256.short(), pin.path, pin.size),
                )
            })
        }));
        if let Some(traced) = &pins.traced {
            let used = |file: &UsedFile| {
                (
                    "used",
                    format!("{} {} ({})", file.sha256.short(), file.path, file.size),
                )
            };
            facts.extend(traced.files.iter().map(used));
            facts.extend(
                (traced.packages.iter())
                    .map(|it| ("package", format!("{} {}", it.name, it.version))),
            );
            let (more, system) = (
                traced.count.saturating_sub(traced.files.len() as u64),
                traced.system,
            );
            facts.push((
                "also used",
                format!(
                    "{}, and {system} of the system's",
                    counted(more, "other file")
                ),
            ));
        }
    }
    facts
}

pub(crate) fn run_facts(record: &Record) -> Vec<(&'static str, String)> {
    let (plan, corpus) = (&record.plan, &record.plan.corpus);
    let source = plan.source.as_ref().map_or("not in git".into(), |source| {
        let dirty = if source.dirty { ", dirty" } else { "" };
        format!(
            "{}{dirty}, {}",
            source.commit,
            source.repository.as_deref().unwrap_or("no remote")
        )
    });
    let known = record.machine.iter().filter(|(_, value)| !value.is_null());
    let machine = known.map(|(key, value)| match (value, value.as_u64()) {
        (Value::String(text), _) => format!("{key} {text}"),
        (_, Some(bytes)) if key.starts_with("memory") => format!("{key} {}", Bytes(bytes)),
        _ => format!("{key} {value}"),
    });
    let methods: BTreeSet<_> = record
        .evidence
        .tools
        .iter()
        .filter_map(|tool| tool.memory_method.clone())
        .collect();
    let mut facts = vec![
        (
            "started",
            record.started.format("%Y-%m-%d %H:%M:%S UTC").to_string(),
        ),
        (
            "corpus",
            format!(
                "{} version {}, digest {}, {}",
                corpus.name,
                corpus.version,
                corpus.digest.short(),
                shown(corpus.manifest.as_ref())
            ),
        ),
        ("source", source),
        ("machine", machine.collect::<Vec<_>>().join(", ")),
        (
            "confined",
            plan.conditions.confined.clone().unwrap_or("no".into()),
        ),
        (
            "container",
            plan.conditions
                .container
                .as_ref()
                .map_or("none".into(), ToString::to_string),
        ),
        (
            "method",
            format!(
                "bench {}, rules {}, intervals at {}",
                plan.harness.version,
                plan.policy.rule,
                plan.policy.quality.interval_level()
            ),
        ),
    ];
    facts.extend(crate::words::replayable(record).map(|words| ("replay", words.to_owned())));
    let reasons = record.replayable.iter().flat_map(|own| &own.why);
    facts.extend(reasons.map(|why| ("since", why.clone())));
    let untraced = |tool: &ToolEvidence| {
        let why = tool.conduct.untraced.as_ref()?;
        Some((
            "not seen",
            format!(
                "the other files, state and servers of {}, since {why}",
                tool.name
            ),
        ))
    };
    facts.extend(record.evidence.tools.iter().filter_map(untraced));
    facts.extend(methods.into_iter().map(|method| ("memory", method)));
    facts.extend(
        corpus
            .options
            .iter()
            .map(|(name, value)| ("option", format!("{name} = {value}"))),
    );
    facts
}
