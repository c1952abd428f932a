//! The union of ledgers that share a history.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use crate::file::{Locked, Snapshot};
use crate::located::reread;
use crate::records::Record;
use crate::{Id, Ledger, LedgerError, Line, MAX_LINE_BYTES, Problem};

/// What [`Ledger::merge`] did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    /// How many different intact lines the ledger now has.
    pub lines: usize,
    /// The lines that came from the other files.
    pub added: Vec<Id>,
    /// How many conflict markers were taken out.
    pub markers: usize,
    /// Damaged lines, by their place in the file that they came from. They are kept as they were.
    pub damaged: Vec<(PathBuf, Problem)>,
}

/// Where the first copy of an intact line lies. It is read again when it is written.
struct First<'a> {
    id: Id,
    snapshot: &'a Snapshot,
    span: Range<u64>,
    /// Those of its other copies.
    more_sigs: Vec<String>,
}

impl First<'_> {
    fn line(&self) -> io::Result<Line> {
        let mut line = reread(self.snapshot, self.id, &self.span)?;
        if !self.more_sigs.is_empty() {
            line.add_sigs(&self.more_sigs);
        }
        Ok(line)
    }
}

enum Kept<'a> {
    Intact(First<'a>),
    Damaged(Vec<u8>),
}

#[derive(Default)]
struct Union<'a> {
    kept: Vec<Kept<'a>>,
    places: HashMap<Id, usize>,
    damaged: HashSet<Vec<u8>>,
    report: Merged,
}

impl Ledger {
    /// Makes this ledger the union of itself and `others`, with their evidence.
    ///
    /// Conflict markers and repeats go, each line gets the signatures of all its copies, and
    /// nothing else is dropped. So with no others, it resolves a conflicted file.
    pub fn merge(&self, others: &[Ledger]) -> Result<Merged, LedgerError> {
        // Opened before we lock, since one of them may be this very file.
        let open = |other: &Ledger| {
            fs::metadata(other.path()).map_err(LedgerError::io(other.path()))?;
            other.snapshot()
        };
        let snapshots: Vec<Snapshot> = others.iter().map(open).collect::<Result<_, _>>()?;
        let failed = LedgerError::io(self.path());
        let locked = Locked::open(self.path()).map_err(&failed)?;
        let own = Snapshot::of(&locked.0).map_err(&failed)?;
        let mut union = Union::default();
        union.add(self, &own)?;
        for (other, snapshot) in others.iter().zip(&snapshots) {
            let before = union.kept.len();
            union.add(other, snapshot)?;
            for kept in &union.kept[before..] {
                if let Kept::Intact(first) = kept {
                    let line = first.line().map_err(LedgerError::io(other.path()))?;
                    self.copy_evidence(&line, other)?;
                    union.report.added.push(line.id());
                }
            }
        }
        union.report.lines = union.places.len();
        let written = self.replace(|file| {
            union.kept.iter().try_for_each(|kept| match kept {
                Kept::Intact(first) => writeln!(file, "{}", first.line()?),
                Kept::Damaged(bytes) => file.write_all(&[bytes, &b"\n"[..]].concat()),
            })
        });
        written.map_err(&failed)?;
        Ok(union.report)
    }

    /// Copies the evidence of `line` that lies beside `other`.
    pub fn copy_evidence(&self, line: &Line, other: &Ledger) -> Result<usize, LedgerError> {
        let (ours, theirs) = (self.evidence(), other.evidence());
        if ours.folder() == theirs.folder() || !theirs.folder().is_dir() {
            return Ok(0);
        }
        Ok(ours.copy_referenced(&line.to_value(), &theirs)?)
    }
}

impl<'a> Union<'a> {
    fn add(&mut self, from: &Ledger, snapshot: &'a Snapshot) -> Result<(), LedgerError> {
        let path = from.path().to_owned();
        let mut parsed = Vec::new();
        let scanned = snapshot.records().and_then(|mut records| {
            let parse = |record: &Record| {
                record
                    .parse()
                    .map(|line| (line.id(), record.span.clone(), line.sigs().to_vec()))
                    .map_err(|problem| (problem, record.bytes.clone()))
            };
            records.scan(parse, |result| parsed.push(result))
        });
        scanned.map_err(LedgerError::io(&path))?;
        let foreign =
            |result: &Result<_, _>| matches!(result, Err((Problem::Unreadable { .. }, _)));
        if !parsed.is_empty() && parsed.iter().all(foreign) {
            return Err(LedgerError::NotALedger { path });
        }
        for result in parsed {
            match result {
                Ok((id, span, sigs)) => {
                    let place = *self.places.entry(id).or_insert(self.kept.len());
                    match self.kept.get_mut(place) {
                        Some(Kept::Intact(first)) => first.more_sigs.extend(sigs),
                        _ => self.kept.push(Kept::Intact(First {
                            id,
                            snapshot,
                            span,
                            more_sigs: Vec::new(),
                        })),
                    }
                }
                Err((Problem::ConflictMarker { .. }, _)) => self.report.markers += 1,
                // Only its start was read, so it could not be written back whole.
                Err((problem, bytes)) if bytes.len() > MAX_LINE_BYTES => {
                    return Err(LedgerError::Damaged { path, problem });
                }
                Err((problem, bytes)) => {
                    if self.damaged.insert(bytes.clone()) {
                        self.kept.push(Kept::Damaged(bytes));
                        self.report.damaged.push((path.clone(), problem));
                    }
                }
            }
        }
        Ok(())
    }
}
