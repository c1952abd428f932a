//! Checking a line or a whole ledger: ids, signatures, verdicts and evidence. Nothing is run or fetched.

use benchclaim_claim::{Judgement, Record, Remarks, rejudge};
use benchclaim_gate::Outcome;
use benchclaim_ledger::{Finding, Id, Ledger, LedgerError, Line, Problem, Store, Trust};
use serde::Serialize;

use super::reaggregate;

/// How far a line's figures were followed back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Depth {
    /// Its id is right, and no more is known.
    Intact,
    /// Its verdict follows from its own figures.
    ReJudged,
    /// Those figures follow from its evidence files.
    ReAggregated,
}

/// What `bench verify` found. Given a store of evidence, it also works the pooled figures out again.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether nothing is wrong, and nothing was left unchecked.
    pub ok: bool,
    /// How many lines were read.
    pub lines: usize,
    /// The least depth that any run reached.
    pub depth: Option<Depth>,
    /// How many lines carry a verdict that was upheld.
    pub upheld: usize,
    /// The id of a single line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Id>,
    /// The verdict of a single line, if it was upheld.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// The keys that signed a single line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signed_by: Vec<String>,
    /// Why a single line was withdrawn, if the ledger says that it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retracted: Option<String>,
    /// The first damage to the ledger around a single line. It may hide a retraction.
    #[serde(skip)]
    pub damage: Option<Problem>,
    /// What is wrong.
    pub problems: Vec<Finding>,
    /// What could not be checked.
    pub unchecked: Vec<Finding>,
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

impl Verification {
    /// Checks one line, and reads the whole of `ledger`, with no cache, for what it says of that line.
    pub fn of_line(
        line: &Line,
        ledger: &Ledger,
        evidence: Option<&Store>,
        trust: &Trust,
    ) -> Result<Self, LedgerError> {
        let (id, mut found) = (line.id(), Self::default());
        (found.lines, found.id) = (1, Some(id));
        match line.authenticate(1) {
            Ok(keys) => found.signed_by = keys.iter().map(|key| trust.describe(key)).collect(),
            Err(problem) => found.problems.push(finding(None, &problem)),
        }
        if let Some(checked) = check(line, evidence) {
            found.outcome = found.add(None, id, checked);
        }
        found.problems.extend(trust.check_line(line, ledger)?);
        // A line verifies with no ledger at hand, so one that cannot be read is no error.
        if let Ok(about) = ledger.check(|_, line| (line.target() == Some(id)).then(|| line.clone()))
        {
            let remarks = Remarks::among(about.found.iter().map(|(.., line)| line));
            found.retracted = remarks.retraction(id).map(|(_, why)| why.to_owned());
            found.damage = about.problems.into_iter().next();
        }
        Ok(found.concluded())
    }

    /// Checks every line of `ledger`.
    pub fn of_ledger(
        ledger: &Ledger,
        evidence: Option<&Store>,
        trust: &Trust,
    ) -> Result<Self, LedgerError> {
        let (checked, mut found) = (
            ledger.check(|_, line| check(line, evidence))?,
            Self::default(),
        );
        (found.lines, found.problems) = (checked.lines, trust.check_ledger(ledger, &checked)?);
        let placed = |problem: &Problem| finding(Some(problem.number()), problem);
        found.problems.extend(checked.problems.iter().map(placed));
        for (number, id, checked) in checked.found {
            found.add(Some(number), id, checked);
        }
        found.problems.sort_by_key(|finding| finding.line);
        Ok(found.concluded())
    }

    /// Counts one line, and gives its outcome if that was upheld.
    fn add(&mut self, number: Option<usize>, id: Id, checked: Checked) -> Option<Outcome> {
        let finding =
            |what: String| Finding::about(number, id, |line| format!("line {line} {what}"));
        let (depth, outcome) = match checked {
            Checked::Upheld(depth, outcome) => (depth, Some(outcome)),
            Checked::Stopped(depth, why) => {
                self.unchecked.push(finding(why));
                (depth, None)
            }
            Checked::Refuted(why) => {
                self.problems
                    .push(finding(format!("does not verify: {why}")));
                return None;
            }
        };
        self.upheld += usize::from(outcome.is_some());
        self.depth = Some(self.depth.map_or(depth, |least| least.min(depth)));
        outcome
    }

    fn concluded(mut self) -> Self {
        self.ok = self.problems.is_empty() && self.unchecked.is_empty();
        self
    }
}

fn finding(line: Option<usize>, problem: &Problem) -> Finding {
    let (id, message) = (None, problem.to_string());
    Finding { line, id, message }
}
