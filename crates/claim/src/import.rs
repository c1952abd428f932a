//! Taking in other people's lines. A bad line is named and left out, and the rest are taken.

use std::collections::HashSet;

use benchclaim_ledger::{Foreign, Kind, Ledger, LedgerError, Line, Problem, Signer, canonical};
use serde::Serialize;
use serde_json::json;

use crate::ffai::{Audit, audit};
use crate::{Judgement, Record, Remarks, rejudge};

/// Something to say about a line of the imported file.
#[derive(Clone, Debug, Serialize)]
pub struct ImportNote {
    /// The line of the file, counted from 1.
    pub line: usize,
    /// What there is to say.
    pub message: String,
}

/// What became of each line of an imported file.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// How many were taken in.
    pub imported: usize,
    /// How many were in the ledger already.
    pub already: usize,
    /// How many are neither replays nor challenges, or were withdrawn by their writer.
    pub passed_over: usize,
    /// Records whose verdict their own figures do not support.
    pub flagged: Vec<ImportNote>,
    /// The lines of records that have a verdict and no figures.
    pub uncheckable: Vec<usize>,
    /// The lines that were left out, in file order.
    pub refused: Vec<ImportNote>,
    /// Whether any of those was altered, is badly signed or contradicts itself.
    #[serde(skip)]
    pub tampered: bool,
}

impl Imported {
    /// Imports the replays and challenges in `theirs` that stand up, with the evidence that lies beside it.
    pub fn replays(
        theirs: &Ledger,
        ledger: &Ledger,
        sign: Option<&Signer>,
    ) -> Result<Self, LedgerError> {
        let bears = |line: &Line| {
            matches!(
                line.kind(),
                Some(Kind::Replay | Kind::Challenge | Kind::Retract)
            )
        };
        let (checked, located) = theirs.check_and_locate(|line| bears(line).then_some(()))?;
        let (mut report, mut lines, mut records) = (Self::default(), Vec::new(), Vec::new());
        checked
            .problems
            .iter()
            .for_each(|problem| report.note(problem));
        report.passed_over = checked.lines - checked.found.len();
        for (number, id, ()) in checked.found {
            lines.push((number, located.line(id)?));
        }
        let ours: HashSet<_> = ledger.sift(&[], |_| Some(()))?.into_iter().collect();
        let remarks = Remarks::among(lines.iter().map(|(_, line)| line));
        // Each line is dropped in its turn, with the tree that was parsed from it.
        for (number, line) in lines {
            let line = &line;
            if line.kind() == Some(Kind::Retract) || remarks.retraction(line.id()).is_some() {
                report.passed_over += 1;
            } else if ours.contains(&(line.id(), ())) {
                report.already += 1;
            } else if report.stands_up(number, line)
                && report.is_of_our_claim(number, line, ledger)?
            {
                ledger.copy_evidence(line, theirs)?;
                records.push(Foreign::line(line));
            }
        }
        report.append(records, ledger, sign)
    }

    /// Imports the records in the text of FFai's ledger, each with an audit of its verdict. They are never claims.
    pub fn ffai(text: &str, ledger: &Ledger, sign: Option<&Signer>) -> Result<Self, LedgerError> {
        let (mut report, mut records) = (Self::default(), Vec::new());
        for (text, line) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            match ffai_record(text) {
                _ if text.trim().is_empty() => {}
                Ok((record, audit)) => {
                    let message = audit.to_string();
                    match audit {
                        Audit::Supported => {}
                        Audit::Uncheckable => report.uncheckable.push(line),
                        Audit::Unsupported { .. } => {
                            report.flagged.push(ImportNote { line, message })
                        }
                    }
                    records.push(record.with("audit", json!(audit)));
                }
                Err(why) => report.refuse(
                    line,
                    why.to_string().replace(" at line 1 column", " at column"),
                ),
            }
        }
        report.append(records, ledger, sign)
    }

    fn append(
        mut self,
        records: Vec<Foreign>,
        ledger: &Ledger,
        sign: Option<&Signer>,
    ) -> Result<Self, LedgerError> {
        let offered = records.len();
        self.imported = ledger.import(records, sign)?.len();
        self.already += offered - self.imported;
        self.refused.sort_by_key(|note| note.line);
        Ok(self)
    }

    fn refuse(&mut self, line: usize, why: impl std::fmt::Display) {
        let message = format!("line {line} was left out ({why})");
        self.refused.push(ImportNote { line, message });
    }

    fn note(&mut self, problem: &Problem) {
        let number = problem.number();
        match problem {
            // Their ancestry stays behind, and only the signatures of what is taken matter.
            Problem::MissingParent { .. }
            | Problem::BadSignature { .. }
            | Problem::BadImport { .. } => {}
            Problem::Altered { .. } => {
                self.tampered = true;
                self.refuse(number, "it was changed after it was written");
            }
            Problem::Unreadable { reason, .. } => self.refuse(number, reason),
            _ => self.refuse(number, "it is not a whole line"),
        }
    }

    /// Whether `line`, if it is a challenge, ran a claim of `ledger` with nothing changed but the rivals.
    fn is_of_our_claim(
        &mut self,
        number: usize,
        line: &Line,
        ledger: &Ledger,
    ) -> Result<bool, LedgerError> {
        let record = Record::of(line).ok();
        let Some((of, record)) = record.and_then(|it| Some((it.challenge.as_ref()?.of, it))) else {
            return Ok(true);
        };
        let original = match ledger.path().exists().then(|| ledger.find(&of.to_string())) {
            None | Some(Err(LedgerError::NotFound { .. })) => None,
            Some(found) => Record::of(&found?).ok(),
        };
        let why = match original {
            Some(original) => record.departure_from(&original),
            None => Some("this ledger has no such claim"),
        };
        why.inspect(|why| {
            self.refuse(
                number,
                format!("it challenges line {}, and {why}", of.short()),
            )
        });
        Ok(why.is_none())
    }

    fn stands_up(&mut self, number: usize, line: &Line) -> bool {
        let (tampered, why) = match (line.signers(), rejudge(line)) {
            (Err(why), _) => (true, format!("it has a bad signature: {why}")),
            (_, Judgement::Refuted(why)) => (true, why.to_string()),
            (_, Judgement::Unjudged(why)) => (false, why.to_string()),
            _ => return true,
        };
        self.tampered |= tampered;
        self.refuse(number, why);
        false
    }
}

fn ffai_record(text: &str) -> Result<(Foreign, Audit), Box<dyn std::error::Error>> {
    let record = canonical::parse(text)?;
    let audit = audit(&record).ok_or("it lacks FFai's `id` or `gates.results`")?;
    Ok((Foreign::record("ffai", record)?, audit))
}
