//! `bench verify`. It never runs or fetches anything.

use benchclaim_claim::{Judgement, Record, Remarks, rejudge};
use benchclaim_gate::Outcome;
use benchclaim_ledger::{Id, Ledger, Line, Store};
use benchclaim_runner::reaggregate;
use benchclaim_types::text::printable;
use serde::Serialize;

use super::ledger::trust::{Breach, Trust, TrustArgs};
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// An id or its prefix, a file that holds one line, or - [default: the whole ledger]
    line: Option<String>,
    /// Also work the pooled figures out again from the evidence files
    #[arg(long)]
    deep: bool,
    #[command(flatten)]
    trust: TrustArgs,
}

/// How far a line's figures were followed back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Depth {
    /// Its id is right, and no more is known.
    Intact,
    /// Its verdict follows from its own figures.
    ReJudged,
    /// Those figures follow from its evidence files.
    ReAggregated,
}

/// Something wrong, or something that could not be checked.
#[derive(Serialize)]
struct Finding {
    /// The line of the file, counted from 1.
    line: Option<usize>,
    id: Option<Id>,
    message: String,
}

#[derive(Default, Serialize)]
struct Report {
    ok: bool,
    lines: usize,
    /// The least depth that any run reached.
    depth: Option<Depth>,
    /// How many lines carry a verdict that was upheld.
    upheld: usize,
    /// Of a single line.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
    /// The keys that signed a single line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    signed_by: Vec<String>,
    /// Why a single line was withdrawn, if the ledger says that it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    retracted: Option<String>,
    problems: Vec<Finding>,
    unchecked: Vec<Finding>,
}

/// What came of one line that carries a verdict.
enum Checked {
    Upheld(Depth, Outcome),
    Stopped(Depth, String),
    Refuted(String),
}

fn check(line: &Line, evidence: Option<&Store>) -> Option<Checked> {
    Some(match (rejudge(line), evidence) {
        (Judgement::NoVerdict, _) => return None,
        (Judgement::Unjudged(why), _) => {
            Checked::Stopped(Depth::Intact, format!("is intact, cannot judge: {why}"))
        }
        (Judgement::Refuted(why), _) => Checked::Refuted(why.to_string()),
        (Judgement::Upheld(outcome), None) => Checked::Upheld(Depth::ReJudged, outcome),
        (Judgement::Upheld(outcome), Some(store)) => {
            match reaggregate(&Record::of(line).ok()?, store) {
                Ok(()) => Checked::Upheld(Depth::ReAggregated, outcome),
                Err(why) if why.is_integrity() => Checked::Refuted(why.to_string()),
                Err(why) => Checked::Stopped(Depth::ReJudged, format!("was re-judged only: {why}")),
            }
        }
    })
}

/// Why `id` was withdrawn, by the whole of `ledger` and no cache.
fn retraction(id: Id, ledger: &Ledger) -> Result<Option<String>> {
    let checked = ledger.check(|_, line| (line.target() == Some(id)).then(|| line.clone()))?;
    if let Some(problem) = checked.problems.first() {
        print::warning(format_args!(
            "{} is damaged, so a retraction may be missed: {problem}",
            ledger.path().display()
        ));
    }
    let remarks = Remarks::among(checked.found.iter().map(|(_, _, line)| line));
    Ok(remarks.retraction(id).map(|(_, why)| why.to_owned()))
}

impl Report {
    fn add(&mut self, line: Option<usize>, id: Id, checked: Checked) {
        let place = line.map_or_else(
            || format!("line {}", id.short()),
            |number| format!("line {number} ({})", id.short()),
        );
        let finding = |message: String| Finding {
            line,
            id: Some(id),
            message,
        };
        let depth = match checked {
            Checked::Upheld(depth, _) => {
                self.upheld += 1;
                depth
            }
            Checked::Stopped(depth, why) => {
                self.unchecked.push(finding(format!("{place} {why}")));
                depth
            }
            Checked::Refuted(why) => {
                return self
                    .problems
                    .push(finding(format!("{place} does not verify: {why}")));
            }
        };
        self.depth = Some(self.depth.map_or(depth, |least| least.min(depth)));
    }

    fn add_file_problem(&mut self, line: Option<usize>, problem: &dyn std::fmt::Display) {
        self.problems.push(Finding {
            line,
            id: None,
            message: problem.to_string(),
        });
    }

    fn add_breaches(&mut self, breaches: impl IntoIterator<Item = Breach>) {
        let finding = |Breach {
                           number,
                           id,
                           message,
                       }| Finding {
            line: number,
            id,
            message,
        };
        self.problems.extend(breaches.into_iter().map(finding));
    }

    fn of_line(
        line: &Line,
        ledger: &Ledger,
        evidence: Option<&Store>,
        trust: &Trust,
    ) -> Result<Self> {
        let mut report = Self {
            lines: 1,
            id: Some(line.id()),
            ..Self::default()
        };
        match line.authenticate(1) {
            Ok(keys) => report.signed_by = keys.iter().map(|key| trust.describe(key)).collect(),
            Err(problem) => report.add_file_problem(None, &problem),
        }
        if let Some(checked) = check(line, evidence) {
            if let Checked::Upheld(_, outcome) = checked {
                report.outcome = Some(outcome);
            }
            report.add(None, line.id(), checked);
        }
        report.add_breaches(trust.breach_of_line(line, ledger)?);
        // A line verifies with no ledger at hand, so one that cannot be read is no error.
        report.retracted = retraction(line.id(), ledger).unwrap_or_default();
        Ok(report)
    }

    fn of_ledger(context: &Context, evidence: Option<&Store>, trust: &Trust) -> Result<Self> {
        let ledger = if trust.has_history() {
            context.ledger()
        } else {
            context.existing_ledger()?
        };
        let checked = ledger.check(|_, line| check(line, evidence))?;
        let mut report = Self {
            lines: checked.lines,
            ..Self::default()
        };
        report.add_breaches(trust.breaches_of_ledger(&ledger, &checked)?);
        checked
            .problems
            .iter()
            .for_each(|problem| report.add_file_problem(Some(problem.number()), problem));
        checked
            .found
            .into_iter()
            .for_each(|(number, id, checked)| report.add(Some(number), id, checked));
        report.problems.sort_by_key(|finding| finding.line);
        Ok(report)
    }

    fn conclusion(&self, assurance: &str) -> String {
        let subject = self.id.map_or_else(
            || "The ledger".to_owned(),
            |id| format!("Line {}", id.short()),
        );
        let counts = match (self.id, self.outcome) {
            (None, _) => format!(
                " Lines read: {}. Verdicts upheld: {}.",
                self.lines, self.upheld
            ),
            (_, Some(outcome)) => format!(" Its verdict, {outcome}, is upheld."),
            _ => String::new(),
        };
        if !self.problems.is_empty() {
            return format!(
                "{subject} does not verify.{}",
                if self.id.is_none() { &counts } else { "" }
            );
        }
        let depth = match self.depth {
            None => "",
            Some(Depth::Intact) => "\nDepth: intact only; a verdict could not be judged.",
            Some(Depth::ReJudged) => {
                "\nDepth: re-judged, from the line alone. --deep reads the evidence files; `bench replay` runs the tools."
            }
            Some(Depth::ReAggregated) => {
                "\nDepth: re-aggregated, from the evidence files. Only `bench replay` runs the tools."
            }
        };
        let signed: String = self
            .signed_by
            .iter()
            .map(|key| format!("\nSigned by {key}."))
            .collect();
        let retracted = self
            .retracted
            .as_ref()
            .map(|why| format!("\nIt was RETRACTED: {}", printable(why)));
        format!(
            "{subject} is intact.{counts}{}{signed}{assurance}{depth}",
            retracted.unwrap_or_default()
        )
    }
}

pub fn run(args: Args, context: &Context) -> Result {
    let ledger = context.ledger();
    let bundle = args
        .line
        .as_ref()
        .filter(|_| args.deep)
        .map(|path| benchclaim_runner::bundled_evidence(path.as_ref()));
    let (_unpacked, bundled) = bundle.transpose()?.flatten().unzip();
    let (evidence, trust) = (
        args.deep
            .then(|| bundled.unwrap_or_else(|| ledger.evidence())),
        Trust::load(args.trust, &ledger)?,
    );
    let mut report = match &args.line {
        Some(argument) => {
            Report::of_line(&context.line(argument)?, &ledger, evidence.as_ref(), &trust)?
        }
        None => Report::of_ledger(context, evidence.as_ref(), &trust)?,
    };
    let exit = match (report.problems.is_empty(), report.unchecked.is_empty()) {
        (false, _) => Exit::Integrity,
        (true, false) => Exit::Undecided,
        (true, true) => Exit::Yes,
    };
    report.ok = exit == Exit::Yes;
    if context.json {
        print::json(&report)?;
    } else {
        report
            .problems
            .iter()
            .chain(&report.unchecked)
            .try_for_each(|finding| print::text(&finding.message))?;
        print::text(report.conclusion(&trust.assurance()))?;
    }
    Ok(exit)
}
