//! Claims in documents: marked blocks whose text is made from the ledger.

pub(crate) mod badge;
mod figure;
pub(crate) mod markdown;
mod marker;

use std::collections::BTreeSet;
use std::fmt;

use benchclaim_claim::{History, Outline, Run, Status, current};
use benchclaim_gate::RULE;
use benchclaim_ledger::{Id, LedgerError};

use crate::words;
pub use marker::MarkerError;
use marker::{Form, Marker};

/// Why a block may not stand as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objection {
    /// Its text is not what the ledger gives, through an edit or a later attempt.
    Edited,
    /// No line is the one that it names.
    Missing,
    /// It names each of these lines.
    Ambiguous(Vec<Id>),
    /// The first line's place was taken by the second.
    Superseded(Id, Id),
    /// The line does not hold, with its verdict as it stands today.
    DoesNotHold(Id, String),
    /// The line was judged by this earlier rule.
    EarlierRule(Id, u32),
    /// The line lacks the figure that the block asks for.
    NoFigure(Id),
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edited => f.write_str("the block was edited, or its claim was superseded or tried again; run `bench report --update`"),
            Self::Missing => f.write_str("the ledger has no such claim; see `bench log`"),
            Self::Ambiguous(ids) => {
                let ids: Vec<_> = ids.iter().take(5).map(Id::short).collect();
                write!(f, "the block names several claims ({}); add corpus=, engine= or reference=, or use style=summary", ids.join(", "))
            }
            Self::Superseded(id, by) => write!(f, "line {} is superseded by line {}; name that one, or name the claim by corpus= and engine=", id.short(), by.short()),
            Self::DoesNotHold(id, verdict) => write!(f, "line {} does not hold. {verdict}. Make a claim that holds, or remove the block", id.short()),
            Self::EarlierRule(id, rule) => write!(f, "line {} was judged by rule {rule}, which no longer supports a published claim; run `bench claim` again, and then `bench report --update`", id.short()),
            Self::NoFigure(id) => write!(f, "line {} has no such figure against a rival; choose another with figure=, or use style=sentence", id.short()),
        }
    }
}

/// Why a document could not be brought up to date.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentError {
    /// A marker cannot be read.
    #[error(transparent)]
    Marker(#[from] MarkerError),
    /// A line that it names could not be read again.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
}

/// One block of a document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// The line of its opening marker, counted from 1.
    pub line: usize,
    /// Whether its text differs from what the ledger gives.
    pub edited: bool,
    /// What is wrong with the claims that it names. No new text mends these.
    pub objections: Vec<Objection>,
    /// The lines that it shows as claims on the engine of today. The caller must check that they are.
    pub current: Vec<Id>,
    /// The badge that it shows: a path from the document's folder, and what that file should hold.
    pub badge: Option<(String, String)>,
}

/// A Markdown file, brought up to date.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// The whole text, with each block as the ledger gives it. A block that names no one claim is left alone.
    pub text: String,
    /// The blocks.
    pub blocks: Vec<Block>,
}

impl Document {
    /// Writes the blocks of `text` anew from `history`.
    pub fn refresh(text: &str, history: &History) -> Result<Self, DocumentError> {
        if benchclaim_types::saved::line_end(text) == '\r' {
            let mut document = Self::refresh(&text.replace('\r', "\n"), history)?;
            document.text = document.text.replace('\n', "\r");
            return Ok(document);
        }
        let (mut document, mut done) = (
            Self {
                text: String::new(),
                blocks: Vec::new(),
            },
            0,
        );
        for marker in marker::find(text)? {
            let old = &text[marker.contents.clone()];
            let mut block = Block {
                line: marker.line,
                edited: false,
                objections: Vec::new(),
                current: Vec::new(),
                badge: None,
            };
            document.text += &text[done..marker.contents.start];
            match named(&marker, history) {
                Ok(outlines) => {
                    let runs = history.load_all(&outlines)?;
                    let ending = if document.text.ends_with("\r\n") {
                        "\r\n"
                    } else {
                        "\n"
                    };
                    let new = contents(&marker, &runs, ending).unwrap_or_else(|objection| {
                        block.objections.push(objection);
                        old.to_owned()
                    });
                    block.edited = !old
                        .lines()
                        .map(str::trim_end)
                        .eq(new.lines().map(str::trim_end));
                    block
                        .objections
                        .extend(runs.iter().filter_map(|run| objection(&marker, run)));
                    block
                        .current
                        .extend(runs.iter().filter(|_| !marker.any_source).map(|run| run.id));
                    if let Form::Badge(path) = &marker.form {
                        block.badge = Some((
                            path.clone(),
                            badge::badge(
                                &outlines,
                                runs.first().filter(|_| runs.len() == 1),
                                history.problems().is_empty(),
                            ),
                        ));
                    }
                    document.text += &new;
                }
                Err(objection) => {
                    block.objections.push(objection);
                    document.text += old;
                }
            }
            done = marker.contents.end;
            document.blocks.push(block);
        }
        document.text += &text[done..];
        Ok(document)
    }
}

/// The runs that a marker names: at least one, and only one unless its form takes more.
fn named<'a>(marker: &Marker, history: &'a History) -> Result<Vec<&'a Outline>, Objection> {
    let mut runs: Vec<&Outline> = marker
        .filter
        .select(history)
        .into_iter()
        .filter_map(|entry| entry.run())
        .collect();
    match &marker.id {
        Some(digits) => runs.retain(|run| run.is_own() && run.id.0.to_string().starts_with(digits)),
        None => runs = current(&runs),
    }
    if runs.iter().any(|run| run.engine().is_some()) {
        runs.retain(|run| run.engine().is_some());
    }
    let takes_many = marker.id.is_none() && matches!(marker.form, Form::Summary | Form::Badge(_));
    match runs.len() {
        0 => Err(Objection::Missing),
        2.. if !takes_many => Err(Objection::Ambiguous(
            runs.iter().map(|run| run.id).collect(),
        )),
        _ => Ok(runs),
    }
}

fn objection(marker: &Marker, run: &Run) -> Option<Objection> {
    let does_not_hold = || Some(Objection::DoesNotHold(run.id, words::verdict(run)));
    match (run.status(), run.superseded_by) {
        (Status::Retracted | Status::Unverified, _) => does_not_hold(),
        (_, Some(later)) => Some(Objection::Superseded(run.id, later)),
        _ if run.rule < RULE && run.engine().is_some() => {
            Some(Objection::EarlierRule(run.id, run.rule))
        }
        (status, None) if status == Status::Holds || marker.any_outcome => None,
        _ => does_not_hold(),
    }
}

/// What stands between the markers, with a blank line at each end so that a table renders anywhere.
fn contents(marker: &Marker, runs: &[Run], ending: &str) -> Result<String, Objection> {
    // A claim that may be of an earlier engine says which one it is of.
    let commit = |run: &Run| {
        run.commit
            .as_ref()
            .map_or("not in git".into(), |commit| format!("{commit:.10}"))
    };
    let commits: BTreeSet<String> = runs
        .iter()
        .filter(|_| marker.any_source)
        .map(commit)
        .collect();
    let commits = crate::escape::markdown(&Vec::from_iter(commits).join(", "));
    let page = marker.site.as_ref().map(|site| match runs {
        [run] => format!("{site}/{}.html", run.id.short()),
        _ => format!("{site}/index.html"),
    });
    let linked = |text: String| match &page {
        Some(page) => format!("[{text}]({page})"),
        None => text,
    };
    let mut text: String = match &marker.form {
        Form::Sentence => runs.iter().map(markdown::sentence).collect(),
        Form::Table => runs.iter().map(markdown::tables).collect(),
        Form::Figure(figure) => {
            let of_run = |run: &Run| {
                (figure.of(run, &marker.filter.references)).ok_or(Objection::NoFigure(run.id))
            };
            let text =
                crate::escape::markdown(&runs.iter().map(of_run).collect::<Result<String, _>>()?);
            let text = linked(text);
            match marker.is_inline {
                true if marker.any_source => return Ok(format!("{text} (at commit {commits})")),
                true => return Ok(text),
                false => text + "\n",
            }
        }
        Form::Summary => markdown::summary(runs),
        Form::Badge(path) => {
            let outlines: Vec<_> = runs.iter().map(|run| &run.outline).collect();
            let found = runs
                .first()
                .filter(|_| runs.len() == 1)
                .and_then(words::sentence);
            let found = found.map_or(String::new(), |text| crate::escape::markdown(&text) + " ");
            linked(format!("![{found}{}]({path})", words::tally(&outlines).0)) + "\n"
        }
    };
    if page.is_some() && !matches!(marker.form, Form::Badge(_) | Form::Figure(_)) {
        text += &format!(
            "\n{}\n",
            linked("See the evidence, and check it yourself.".into())
        );
    }
    if marker.any_source {
        text += &format!("\nMeasured at commit {commits}.\n");
    }
    let line = |line: &str| {
        format!(
            "{}{line}{ending}",
            if line.is_empty() { "" } else { &marker.indent }
        )
    };
    Ok(format!("\n{text}\n").lines().map(line).collect())
}
