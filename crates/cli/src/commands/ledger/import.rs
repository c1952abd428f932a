//! `bench ledger import`. A bad line is named and left out, and the rest are taken.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use benchclaim_claim::ffai::{Audit, audit};
use benchclaim_claim::{Judgement, Remarks, rejudge};
use benchclaim_ledger::{Foreign, Id, Kind, Ledger, Line, Problem, canonical};
use benchclaim_types::Limit;
use serde::Serialize;
use serde_json::json;
use tempfile::NamedTempFile;

use super::{SignArgs, counted, now};
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::options::EncodingFlag;
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// The other ledger, a file that holds one line, or -
    file: PathBuf,
    /// The tool that wrote it
    #[arg(long, value_name = "TOOL", default_value = "bench")]
    from: Tool,
    #[command(flatten)]
    encoding: EncodingFlag,
    #[command(flatten)]
    sign: SignArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    /// Replay lines, which keep their ids and signatures
    Bench,
    /// FFai's records, which never count as claims
    Ffai,
}

/// Something to say about a line of the imported file.
#[derive(Serialize)]
struct Finding {
    line: usize,
    message: String,
}

#[derive(Default, Serialize)]
struct Report {
    imported: usize,
    /// How many were in the ledger already.
    already: usize,
    /// How many are not replays, or were withdrawn by their writer.
    passed_over: usize,
    /// Records whose verdict their own figures do not support.
    flagged: Vec<Finding>,
    /// The lines of records that have a verdict and no figures.
    uncheckable: Vec<usize>,
    refused: Vec<Finding>,
    #[serde(skip)]
    tampered: bool,
}

pub fn run(args: Args, context: &Context) -> Result {
    let (ledger, mut report) = (context.ledger(), Report::default());
    let name = args.file.display();
    let (records, remedy) = match args.from {
        Tool::Bench => (
            report.replays(&args.file, &ledger)?,
            "for FFai's ledger add --from ffai",
        ),
        Tool::Ffai => {
            let bytes = read(&args.file)?;
            let text = args
                .encoding
                .get()
                .decode(&bytes)
                .map_err(|error| Failure::new(format_args!("{name}: {error}")))?;
            (
                report.ffai_records(&text),
                "for a ledger of bench leave out --from",
            )
        }
    };
    if records.is_empty() && report.already == 0 && !report.tampered {
        return Err(Failure::new(match report.refused.first() {
            Some(first) => format!(
                "{name} holds nothing to import: {}; {remedy}",
                first.message
            ),
            None => format!(
                "{name} holds nothing to import; for lines other than replays use `bench ledger merge`"
            ),
        }));
    }
    let (offered, time) = (records.len(), now());
    let records = records
        .into_iter()
        .map(|record| record.with("time", time.as_str()))
        .collect();
    report.imported = ledger.import(records, args.sign.signer().as_ref())?.len();
    report.already += offered - report.imported;
    report.refused.sort_by_key(|finding| finding.line);
    report
        .refused
        .iter()
        .for_each(|finding| print::error(format_args!("{name}: {}", finding.message)));
    if context.json {
        print::json(&report)?
    } else {
        print::text(report.summary())?
    }
    Ok(match (report.tampered, report.refused.is_empty()) {
        (true, _) => Exit::Integrity,
        (false, false) => Exit::CouldNot,
        (false, true) => Exit::Yes,
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    if path != Path::new("-") {
        return Limit::FILE.read(path).map_err(Failure::io(path));
    }
    let piped = Limit::FILE.read_from(std::io::stdin());
    piped.map_err(Failure::stdin)
}

/// Standard input as a file, so that it can be read twice.
fn spooled() -> Result<NamedTempFile> {
    let file = NamedTempFile::new().map_err(Failure::io(&std::env::temp_dir()))?;
    std::fs::write(&file, read(Path::new("-"))?).map_err(Failure::io(file.path()))?;
    Ok(file)
}

impl Report {
    fn refuse(&mut self, line: usize, why: impl std::fmt::Display) {
        self.refused.push(Finding {
            line,
            message: format!("line {line} was left out ({why})"),
        });
    }

    /// The replays in `path` that stand up, with their evidence copied from beside it.
    fn replays(&mut self, path: &Path, ledger: &Ledger) -> Result<Vec<Foreign>> {
        let piped = (path == Path::new("-")).then(spooled).transpose()?;
        let file = piped.as_ref().map_or(path, NamedTempFile::path);
        std::fs::metadata(file).map_err(Failure::io(path))?;
        let bears = |line: &Line| matches!(line.kind(), Some(Kind::Replay | Kind::Retract));
        let (checked, located) =
            Ledger::at(file).check_and_locate(|line| bears(line).then_some(()))?;
        checked
            .problems
            .iter()
            .for_each(|problem| self.note_problem(problem));
        self.passed_over += checked.lines - checked.found.len();
        let mut lines = Vec::new();
        for (number, id, ()) in checked.found {
            lines.push((number, located.line(id)?));
        }
        let ours: HashSet<Id> = ledger
            .sift(&[], |_| Some(()))?
            .into_iter()
            .map(|(id, ())| id)
            .collect();
        let remarks = Remarks::among(lines.iter().map(|(_, line)| line));
        let mut records = Vec::new();
        for (number, line) in &lines {
            if line.kind() != Some(Kind::Replay) || remarks.retraction(line.id()).is_some() {
                self.passed_over += 1;
            } else if ours.contains(&line.id()) {
                self.already += 1;
            } else if self.stands_up(*number, line) {
                ledger.copy_evidence(line, &Ledger::at(path))?;
                records.push(Foreign::line(line));
            }
        }
        Ok(records)
    }

    fn note_problem(&mut self, problem: &Problem) {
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

    fn ffai_records(&mut self, text: &str) -> Vec<Foreign> {
        let mut records = Vec::new();
        let text = text.replace("\r\n", "\n");
        for (text, line) in text
            .split(['\n', '\r'])
            .zip(1..)
            .filter(|(text, _)| !text.trim().is_empty())
        {
            match ffai_record(text) {
                Ok((record, audit)) => {
                    match audit {
                        Audit::Supported => {}
                        Audit::Uncheckable => self.uncheckable.push(line),
                        Audit::Unsupported { .. } => self.flagged.push(Finding {
                            line,
                            message: audit.to_string(),
                        }),
                    }
                    records.push(record.with("audit", json!(audit)));
                }
                Err(why) => self.refuse(
                    line,
                    why.to_string().replace(" at line 1 column", " at column"),
                ),
            }
        }
        records
    }

    fn summary(&self) -> String {
        let mut lines = vec![format!("Imported {}.", counted(self.imported, "line"))];
        let counts = [
            (self.already, "Already in the ledger"),
            (
                self.passed_over,
                "Passed over, as not replays or as withdrawn",
            ),
            (
                self.uncheckable.len(),
                "With a verdict, and no figures to check it by",
            ),
        ];
        lines.extend(
            counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, label)| format!("{label}: {count}.")),
        );
        lines.extend(
            self.flagged
                .iter()
                .map(|Finding { line, message }| format!("Flagged line {line}: {message}.")),
        );
        lines.join("\n")
    }
}

fn ffai_record(text: &str) -> std::result::Result<(Foreign, Audit), Box<dyn std::error::Error>> {
    let record = canonical::parse(text)?;
    let audit = audit(&record).ok_or("it lacks FFai's `id` or `gates.results`")?;
    Ok((Foreign::record("ffai", record)?, audit))
}
