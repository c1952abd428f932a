//! What a race found, for a terminal.

use anstyle::Style;
use benchclaim_claim::race::{Case, Lane, Raced};
use benchclaim_gate::{Summary, ToolEvidence};
use benchclaim_types::Nanos;

use super::layout::{fitted, wrapped};
use super::troubles::{advice, headline, troubles};
use crate::figures::{NONE, shown};
use crate::pace::pace;
use crate::repeated;
use crate::sentence::of_race;
use crate::style::{BAD, BOLD, DIM, UNSURE};

/// The sentence, a row for each command and for each case, and what went wrong with its remedy.
pub fn view(raced: &Raced) -> String {
    let record = &raced.record;
    let lead = match headline(raced) {
        Some(headline) => wrapped("  ", BAD, &headline),
        None => of_race(record)
            .iter()
            .map(|it| wrapped("  ", BOLD, it))
            .collect(),
    };
    let stopped =
        (record.evidence.interrupted).then(|| wrapped("  ", UNSURE, "The race was interrupted."));
    let is_timed = record
        .evidence
        .tools
        .iter()
        .any(|it| !it.rounds_ns.is_empty());
    let when = |is_wanted: bool, part: fn(&Raced) -> String| {
        if is_wanted {
            part(raced)
        } else {
            String::new()
        }
    };
    let parts = [
        stopped.unwrap_or_default() + &lead,
        when(is_timed, commands),
        when(is_timed, cases),
        troubles(raced),
        when(raced.went_well(), notes),
    ];
    let parts = parts.iter().filter(|part| !part.is_empty());
    parts.flat_map(|part| ["\n", part]).collect()
}

fn commands(raced: &Raced) -> String {
    let tools = &raced.record.evidence.tools;
    if let Some(mut rows) = repeated::traffic_table(tools) {
        let memory = tools.iter().map(|tool| shown(tool.peak_bytes));
        (rows
            .iter_mut()
            .zip(["memory".into()].into_iter().chain(memory)))
        .for_each(|(row, cell)| row.push(cell));
        return fitted(rows, 1);
    }
    let are_functions = tools.iter().any(|tool| tool.timing.repeats.is_some());
    let row = |tool: &ToolEvidence| {
        let rounds = tool.timing.rounds;
        let several = rounds.filter(|it| it.stddev_ns.is_some());
        vec![
            tool.name.clone(),
            shown(rounds.map(|it| it.median_ns)),
            shown(several.and_then(|it| it.stddev_ns)),
            shown(several.map(|it| it.best_ns)),
            match are_functions {
                true => shown(repeated::input_a_second(tool)),
                false => shown(tool.timing.cpu_ns),
            },
            shown(rounds.and(tool.peak_bytes)),
            tool.rounds_ns.len().to_string(),
        ]
    };
    let header = match are_functions {
        true => [
            "function",
            "a call",
            "± sd",
            "best",
            "input a second",
            "memory",
            "rounds",
        ],
        false => [
            "command", "time", "± sd", "best", "CPU time", "memory", "runs",
        ],
    }
    .map(String::from);
    fitted(
        [header.into()]
            .into_iter()
            .chain(tools.iter().map(row))
            .collect(),
        1,
    )
}

fn median(lane: &Lane) -> Option<Nanos> {
    Summary::median(&Vec::from_iter(lane.runs.iter().map(|run| run.wall)))
}

/// How the engine did beside the command `rival` in one case.
fn outcome(case: &Case, rival: usize) -> String {
    let lanes = [&case.lanes[0], &case.lanes[rival]];
    match (
        lanes.iter().find_map(|lane| lane.trouble.as_ref()),
        lanes.map(median),
    ) {
        (Some(trouble), _) if trouble.contrast.is_some() => "differs".into(),
        (Some(_), _) => "failed".into(),
        (None, [Some(own), Some(other)]) if own.0.min(other.0) > 0 => {
            pace(own.0 as f64 / other.0 as f64)
        }
        _ => NONE.into(),
    }
}

/// A table of the cases for each rival, or one for a command that is alone.
fn cases(raced: &Raced) -> String {
    let [first, _, ..] = &raced.cases[..] else {
        return String::new();
    };
    let names: Vec<_> = raced
        .record
        .evidence
        .tools
        .iter()
        .map(|tool| &tool.name)
        .collect();
    let title = match Vec::from_iter(first.parameters.keys())[..] {
        [only] => only,
        _ => "case",
    };
    let table = |rival: Option<usize>| {
        let tools = || [0].into_iter().chain(rival);
        let header = [title.to_owned()]
            .into_iter()
            .chain(tools().map(|it| names[it].clone()));
        let header = header.chain(rival.map(|_| String::new())).collect();
        let row = |case: &Case| {
            let times = tools().map(|tool| shown(median(&case.lanes[tool])));
            [case.id.clone()]
                .into_iter()
                .chain(times)
                .chain(rival.map(|it| outcome(case, it)))
                .collect()
        };
        fitted(
            [header]
                .into_iter()
                .chain(raced.cases.iter().map(row))
                .collect(),
            1,
        )
    };
    match names.len() {
        1 => table(None),
        count => Vec::from_iter((1..count).map(|rival| table(Some(rival)))).join("\n"),
    }
}

/// What weakens the figures of a race that has gone well, with its remedy.
fn notes(raced: &Raced) -> String {
    let mut text = String::new();
    let mut note = |what: String, remedy: &str| {
        let note = wrapped("  ", Style::new(), &what) + &advice(remedy);
        if !text.contains(&note) {
            text += &note;
        }
    };
    for ToolEvidence { name, conduct, .. } in &raced.record.evidence.tools {
        if !conduct.state.is_empty() {
            note(
                format!(
                    "{name} uses what its earlier runs left: {}.",
                    conduct.state.join(", ")
                ),
                "To time it afresh, turn its cache off, point it at {cache}, or delete that with --prepare. If it edits or deletes files, race with --in FOLDER --writes.",
            );
        }
        if !conduct.changed.is_empty() {
            note(
                format!(
                    "Files that the commands use changed meanwhile: {}.",
                    conduct.changed.join(", ")
                ),
                "Race again when they are at rest, or give them with --in, which takes a copy.",
            );
        }
    }
    let (record, tools) = (&raced.record, &raced.record.evidence.tools);
    let sentence = |advice: &str| format!("{}{}.", advice[..1].to_uppercase(), &advice[1..]);
    for tool in tools {
        if let Some(first) = tool.conduct.first_call_ns {
            let what = format!(
                "{} keeps results between calls: a first call takes {first}.",
                tool.name
            );
            note(what, &sentence(repeated::REMEMBERS_ADVICE));
        }
    }
    if tools.iter().any(ToolEvidence::is_generator_bound) {
        let what =
            "The load generator was the limit, so this race does not show which server is faster.";
        note(what.into(), &sentence(repeated::GENERATOR_ADVICE));
    }
    if let Some(what) = repeated::overhead(record, None, tools) {
        note(what, &sentence(repeated::OVERHEAD_ADVICE));
    }
    let statuses = |case: &Case| {
        Vec::from_iter(
            case.lanes
                .iter()
                .filter_map(|lane| lane.runs.first()?.status),
        )
    };
    if let Some(statuses) = raced
        .cases
        .iter()
        .map(statuses)
        .find(|all| all.iter().any(|it| *it != all[0]))
    {
        let statuses = Vec::from_iter(statuses.iter().map(i32::to_string)).join(" and ");
        text += &wrapped(
            "  ",
            DIM,
            &format!("The commands exited with different statuses: {statuses}."),
        );
    }
    text
}
