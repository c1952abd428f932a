//! What went wrong in a race, and the flag that mends it.

use anstyle::Style;
use benchclaim_claim::Drive;
use benchclaim_claim::race::{Contrast, Raced, Trouble};
use benchclaim_gate::Fault;
use textwrap::core::display_width;

use super::layout::{WIDTH, cut, wrapped};
use crate::style::{DIM, paint};

/// How many of the last lines of a command's error text are shown.
const SAID_LINES: usize = 6;
/// The most columns that a name takes beside its side of a difference.
const NAME_WIDTH: usize = 20;

/// The statuses by which a shell says that it found no such program, and that a pipe was closed early.
const NOT_FOUND: i32 = 127;
const CLOSED_PIPE: i32 = 141;

/// Each command that has gone wrong, with the first case in which it did and their number.
fn firsts(raced: &Raced) -> impl Iterator<Item = (&str, &str, &Trouble, usize)> {
    let tools = raced.record.evidence.tools.iter().enumerate();
    tools.filter_map(|(index, tool)| {
        let mut all = (raced.cases.iter())
            .filter_map(|case| Some((case, case.lanes[index].trouble.as_ref()?)));
        let (case, trouble) = all.next()?;
        Some((
            tool.name.as_str(),
            case.id.as_str(),
            trouble,
            1 + all.count(),
        ))
    })
}

/// What takes the place of the sentence, unless all went well.
pub(super) fn headline(raced: &Raced) -> Option<String> {
    let cases = raced.cases.len();
    let clause = |(name, _, trouble, count): (&str, &str, &Trouble, usize)| {
        let what = match (&trouble.contrast, trouble.fault) {
            (_, Fault::Unstable) => format!("the output of {name} differs from run to run"),
            (Some(contrast), _) => format!(
                "the output of {name} differs from that of {}",
                contrast.sides[0].0
            ),
            (None, _) => format!("{name} failed"),
        };
        match cases {
            1 => what,
            _ => format!("{what} on {count} of {cases} cases"),
        }
    };
    let clauses: Vec<_> = firsts(raced).map(clause).collect();
    (!clauses.is_empty()).then(|| format!("No result: {}.", clauses.join("; ")))
}

pub(super) fn advice(remedy: &str) -> String {
    wrapped("  → ", DIM, remedy)
}

fn difference(contrast: &Contrast) -> String {
    let names = contrast
        .sides
        .each_ref()
        .map(|(name, _)| cut(name, NAME_WIDTH));
    let width = names
        .iter()
        .map(|name| display_width(name))
        .max()
        .unwrap_or(0);
    let side = |(name, (_, text)): (&String, &(String, String))| {
        let gap = " ".repeat(2 + width - display_width(name));
        format!(
            "    {}{gap}{}\n",
            paint(DIM, name),
            cut(text, WIDTH - 6 - width)
        )
    };
    names.iter().zip(&contrast.sides).map(side).collect()
}

fn remedy(raced: &Raced, trouble: &Trouble) -> String {
    let allowed = raced
        .record
        .plan
        .tools
        .iter()
        .find_map(|it| it.spec.exit_codes.as_deref());
    let allowed: String = allowed
        .unwrap_or(&[0])
        .iter()
        .map(|code| format!("{code},"))
        .collect();
    if let Some(name) = &trouble.variable {
        return format!("Commands get none of your variables. Pass this one with --env {name}.");
    }
    let mode = trouble.contrast.as_ref().and_then(|it| it.remedy);
    let is_lost =
        trouble.status == Some(NOT_FOUND) || trouble.said.to_lowercase().contains("no such file");
    let drive = raced.record.plan.tools.first().map(|tool| tool.spec.drive);
    match (trouble.fault, trouble.status, mode, &raced.folder) {
        (Fault::Unstable | Fault::Mismatch | Fault::Malformed, _, None, _) if drive == Some(Drive::Server) => "Have every response be the same, or check only their statuses with --compare none.".into(),
        (Fault::TimedOut, ..) if drive == Some(Drive::Server) => "Have it listen on {port} of 127.0.0.1, lighten the load, or allow it more time with --timeout.".into(),
        (Fault::Refused | Fault::NoOutput | Fault::Protocol | Fault::Flooded, ..) if drive == Some(Drive::Server) => "Every response must be plain HTTP with a status from 200 to 299. Mend the request or the server.".into(),
        (Fault::Unstable | Fault::Mismatch | Fault::Malformed, _, None, _) if drive == Some(Drive::Function) => "Have the expressions give one value in every call, allow for rounding with --tolerance, or only time them with --compare none.".into(),
        (Fault::Refused, ..) if drive == Some(Drive::Function) => "Mend the expression or --setup. They run in the python3 that is first on your PATH.".into(),
        (Fault::ChangedInput, ..) if drive == Some(Drive::Function) => "It worked on a copy, so your files are as they were. Every call must find the same input.".into(),
        (Fault::Unstable, _, None | Some("text"), _) => "If it is meant to, compare a part that stays the same with --check CMD, or only time the commands with --compare none.".into(),
        (_, _, Some("lines"), _) => "The outputs are equal once sorted. If the order does not matter, add --compare lines.".into(),
        (_, _, Some(mode), _) => format!("The outputs are equal as {mode}. To allow that, add --compare {mode}."),
        (Fault::Mismatch | Fault::Malformed, ..) => "Make the commands print the same, compare what matters with --check CMD, or only time them with --compare none.".into(),
        (Fault::ChangedInput, ..) => "It worked on a copy, so your files are as they were. If it is meant to change them, add --writes.".into(),
        (Fault::TimedOut, ..) => "Allow it more time with --timeout.".into(),
        (Fault::NoOutput, ..) => "Have it write a file or a folder at {output}, or leave that word out to have what it prints compared.".into(),
        (Fault::Flooded, ..) => "Have it write less, or pipe what it prints through a checksum.".into(),
        (_, Some(CLOSED_PIPE), ..) => format!("A pipe was closed early, as by head. If that is meant, add --exit-codes {allowed}{CLOSED_PIPE}."),
        (.., Some(_)) if trouble.said.contains("not a git repository") => {
            "The copy has only an empty .git. To copy what that holds, add --with-git.".into()
        }
        _ if is_lost && trouble.said.contains("/output.") => "To have {output} made as a folder, write it as {output}/.".into(),
        (.., Some(folder)) if is_lost => format!("Commands run in a copy of {folder}, so paths start there. Name any other file as {{project}}/PATH."),
        (_, Some(NOT_FOUND), ..) => "Its shell found no such program. Install that, or mend the command.".into(),
        (_, Some(status), ..) => format!("If that status is no failure, add --exit-codes {allowed}{status}. If it needs a variable of yours, add --env NAME."),
        _ => "Mend that command. If it needs a variable of yours, add --env NAME.".into(),
    }
}

/// The first thing that went wrong with each command, and its remedy.
pub(super) fn troubles(raced: &Raced) -> String {
    let all: Vec<_> = firsts(raced).collect();
    let remedies: Vec<_> = all.iter().map(|it| remedy(raced, it.2)).collect();
    let one = |(at, &(name, case, trouble, _)): (usize, &(&str, &str, &Trouble, usize))| {
        let case = if raced.cases.len() > 1 {
            format!(" in the case {case}")
        } else {
            String::new()
        };
        let shown = trouble
            .contrast
            .as_ref()
            .and_then(|it| Some((it, it.place.as_ref()?)));
        let (title, body) = match shown {
            Some((contrast, place)) => (
                format!("The first difference{case} is at {place}:"),
                difference(contrast),
            ),
            None => {
                let said: Vec<_> = trouble
                    .said
                    .lines()
                    .filter(|it| !it.trim().is_empty())
                    .collect();
                let said = said[said.len().saturating_sub(SAID_LINES)..].iter();
                (
                    format!("{name}{case}: {}", trouble.what),
                    said.map(|it| wrapped("    ", DIM, it)).collect(),
                )
            }
        };
        let remedy = Some(&remedies[at]).filter(|own| remedies.get(at + 1) != Some(own));
        wrapped("  ", Style::new(), &title)
            + &body
            + &remedy.map(|it| advice(it)).unwrap_or_default()
    };
    all.iter().enumerate().map(one).collect()
}
