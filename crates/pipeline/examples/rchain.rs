//! Checks the engine on real programs: `rchain VERDICTS.tsv CHECKOUT`.
//!
//! Each row of the table has a path in the checkout and, last, whether the reference parser accepts
//! it. This prints how many of those our parser accepts, what each mode changes in the valid programs, and how
//! layer 5 does on faults that are planted in them.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;

use benchclaim_pipeline::{Layer, Mode, Problem, Repairer, Settings, parses};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let [table, checkout] = <[String; 2]>::try_from(std::env::args().skip(1).collect::<Vec<_>>())
        .map_err(|_| "give a table of verdicts and a checkout")?;
    let (mut out, mut valid) = (io::stdout(), Vec::new());
    let table = std::fs::read_to_string(table)?;
    for row in table.lines().skip(1) {
        let path = row.split('\t').next().unwrap_or_default();
        let program = std::fs::read_to_string(Path::new(&checkout).join(path))
            .map_err(|error| format!("{path}: {error}"))?;
        valid.extend(row.ends_with("true").then_some((path, program)));
    }
    let accepted = valid.iter().filter(|(_, program)| parses(program)).count();
    writeln!(
        out,
        "the parser accepts {accepted} of the {} valid programs",
        valid.len()
    )?;
    for mode in Mode::ALL {
        changes(&mut out, mode, &valid)?;
    }
    planted(&mut out, &valid)?;
    if accepted == valid.len() {
        Ok(())
    } else {
        Err("the parser refuses a valid program".into())
    }
}

fn changes(out: &mut impl Write, mode: Mode, valid: &[(&str, String)]) -> Result {
    let mut repairer = Repairer::new(Settings::new(mode));
    let (mut changed, mut alarms) = (0, 0);
    for (path, program) in valid {
        let report = repairer.repair(program)?;
        changed += report.corrections.len();
        alarms += usize::from(
            report
                .diagnostics
                .iter()
                .any(|found| found.problem.layer() == Layer::Concurrency),
        );
        if let Some(first) = report.diagnostics.first() {
            let verb = if report.corrections.is_empty() {
                "reports"
            } else {
                "changes"
            };
            writeln!(
                out,
                "  {verb} {path}:{}: {}",
                first.span.line,
                first.message()
            )?;
        }
    }
    Ok(writeln!(
        out,
        "{} mode changes {changed}, and layer 5 speaks of {alarms}",
        mode.name()
    )?)
}

/// A fault, and a program with it. Planting works on lines of text, and knows nothing of the engine.
type Plant = (Problem, String);

fn words(line: &str) -> impl Iterator<Item = &str> {
    let code = line
        .split("//")
        .next()
        .unwrap_or_default()
        .split('"')
        .step_by(2);
    code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'))
}

/// The channel of a line such as `for (@x <- channel) {`.
fn taken_on(line: &str) -> Option<&str> {
    let channel = line
        .trim()
        .strip_prefix("for")?
        .strip_suffix('{')?
        .split_once(" <- ")?
        .1
        .trim_end()
        .strip_suffix(')')?;
    Some(channel.trim()).filter(|channel| channel.chars().all(char::is_alphanumeric))
}

/// Whether a line is one whole send and a `|`.
fn is_send(line: &str) -> bool {
    let head = line.trim().split_once("!(").map_or(" ", |parts| parts.0);
    !head.contains([' ', '('])
        && line.trim_end().ends_with(") |")
        && line.matches('(').count() == line.matches(')').count()
}

fn plants(program: &str) -> Vec<Plant> {
    let lines: Vec<&str> = program.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let with = |changes: &[(usize, String)]| {
        let line = |(at, &line): (usize, &&str)| {
            changes
                .iter()
                .find(|change| change.0 == at)
                .map_or(line, |change| &change.1)
                .to_owned()
                + "\n"
        };
        lines.iter().enumerate().map(line).collect::<String>()
    };
    let mut plants = Vec::new();
    for (take, channel) in lines
        .iter()
        .enumerate()
        .filter_map(|(at, line)| Some((at, taken_on(line)?)))
    {
        let names = |at: &usize| words(lines[*at]).any(|word| word == channel);
        let Some(new) = (0..take).rev().filter(names).find(|&at| {
            lines[at].trim().starts_with("new ") && lines[at].trim_end().ends_with('{')
        }) else {
            continue;
        };
        let end_of = |open: usize| {
            (open + 1..lines.len())
                .find(|&at| {
                    !lines[at].trim().is_empty() && indent(lines[at]) <= indent(lines[open])
                })
                .unwrap_or(lines.len())
        };
        let others: Vec<usize> = (new + 1..end_of(new))
            .filter(|&at| at != take)
            .filter(names)
            .collect();
        let sends_on = |at: usize| lines[at].trim().starts_with(&format!("{channel}!("));
        if let [send] = others[..]
            && send < take
            && is_send(lines[send])
        {
            plants.push((Problem::NeverSent, with(&[(send, String::new())])));
            plants.push((
                Problem::CircularWait,
                with(&[
                    (send, String::new()),
                    (take, format!("{}\n{}", lines[take], lines[send])),
                ]),
            ));
            let rival = format!("{} Nil }} |\n{}", lines[take], lines[take]);
            plants.extend((send + 1 == take).then(|| (Problem::Race, with(&[(take, rival)]))));
        }
        let inside: Vec<usize> = others
            .iter()
            .copied()
            .filter(|at| (take..end_of(take)).contains(at))
            .collect();
        let served =
            (new..take).any(|at| lines[at].trim().starts_with("contract ") && end_of(at) > take);
        for &back in inside
            .iter()
            .filter(|&&at| served && sends_on(at) && is_send(lines[at]))
        {
            plants.push((Problem::LostCell, with(&[(back, String::new())])));
        }
    }
    plants
}

fn planted(out: &mut impl Write, valid: &[(&str, String)]) -> Result {
    let mut repairer = Repairer::new(Settings::new(Mode::Accurate));
    let kinds = [
        Problem::NeverSent,
        Problem::CircularWait,
        Problem::LostCell,
        Problem::Race,
    ];
    let mut tallies = [[0; 3]; 4];
    for (path, original) in valid {
        let count = |found: &[benchclaim_pipeline::Diagnostic]| {
            found
                .iter()
                .filter(|found| found.problem.layer() == Layer::Concurrency)
                .count()
        };
        let before = count(&repairer.check(original)?);
        for (problem, program) in plants(original)
            .into_iter()
            .filter(|plant| parses(&plant.1))
        {
            let report = repairer.repair(&program)?;
            let found = count(&report.diagnostics) > before;
            let exact = report
                .corrections
                .first()
                .is_some_and(|best| best.text.split_whitespace().eq(original.split_whitespace()));
            let tally = &mut tallies[kinds
                .iter()
                .position(|&kind| kind == problem)
                .unwrap_or_default()];
            *tally = [
                tally[0] + 1,
                tally[1] + usize::from(found),
                tally[2] + usize::from(exact),
            ];
            if !found {
                writeln!(out, "  missed {} in {path}", problem.code())?;
            }
        }
    }
    for (kind, [planted, found, exact]) in kinds.into_iter().zip(tallies) {
        writeln!(
            out,
            "{}: planted {planted}, found {found}, undone exactly {exact}",
            kind.code()
        )?;
    }
    Ok(())
}
