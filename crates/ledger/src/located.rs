//! Reading single lines again after a check, so that a reader of all lines need not keep them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{fmt, io};

use benchclaim_types::sync::lock;

use crate::check::check;
use crate::file::Snapshot;
use crate::{Checked, Id, Ledger, LedgerError, Line, Problem};

/// All that a ledger holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Contents {
    /// Each intact line once, with its number in the file, parents before children.
    pub lines: Vec<(usize, Line)>,
    /// Unreadable, altered and missing lines, in file order. Signatures are not checked.
    pub problems: Vec<Problem>,
}

/// A ledger as it stood when it was checked, and where each intact line lies in it.
pub struct Located {
    path: PathBuf,
    /// Reading moves the file's position.
    snapshot: Mutex<Snapshot>,
    spans: Spans,
}

/// Where each copy of each line lies.
pub(crate) struct Spans {
    by_id: Vec<(Id, Range<u64>)>,
    has_repeats: bool,
}

impl Spans {
    pub(crate) fn sorted(mut by_id: Vec<(Id, Range<u64>)>) -> Self {
        by_id.sort_unstable_by_key(|(id, _)| sort_key(id));
        let has_repeats = by_id.windows(2).any(|pair| pair[0].0 == pair[1].0);
        Self { by_id, has_repeats }
    }
}

/// An id as two numbers, which compare much sooner than its bytes.
fn sort_key(id: &Id) -> [u128; 2] {
    let (halves, _) = id.0.0.as_chunks();
    [0, 1].map(|half| u128::from_ne_bytes(halves[half]))
}

impl fmt::Debug for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Located({:?})", self.path)
    }
}

impl Ledger {
    /// Reads every line into memory. A missing file is an empty ledger.
    pub fn read(&self) -> Result<Contents, LedgerError> {
        let (checked, located) = self.check_and_locate(|line| Some(line.clone()))?;
        let whole = |(number, id, first)| match located.is_repeated(id) {
            true => located.line(id).map(|line| (number, line)),
            false => Ok((number, first)),
        };
        let (found, mut problems) = (checked.found.into_iter(), checked.problems);
        let lines = found.map(whole).collect::<Result<_, _>>()?;
        problems
            .retain(|it| !matches!(it, Problem::BadSignature { .. } | Problem::BadImport { .. }));
        Ok(Contents { lines, problems })
    }

    /// Does what [`check`](Self::check) does, and notes where each line lies.
    pub fn check_and_locate<T: Send>(
        &self,
        each: impl Fn(&Line) -> Option<T> + Sync,
    ) -> Result<(Checked<T>, Located), LedgerError> {
        let (snapshot, spans) = (self.snapshot()?, Mutex::new(Vec::new()));
        let checked = check(&snapshot, |record, line| {
            lock(&spans).push((line.id(), record.span.clone()));
            each(line)
        });
        let spans = Spans::sorted(std::mem::take(&mut *lock(&spans)));
        let located = Located::new(self, snapshot, spans);
        Ok((checked.map_err(LedgerError::io(self.path()))?, located))
    }
}

impl Located {
    pub(crate) fn new(ledger: &Ledger, snapshot: Snapshot, spans: Spans) -> Self {
        Self {
            path: ledger.path().to_owned(),
            snapshot: Mutex::new(snapshot),
            spans,
        }
    }

    fn copies(&self, id: Id) -> impl Iterator<Item = &Range<u64>> {
        let all = &self.spans.by_id;
        let from_first = &all[all.partition_point(|(other, _)| sort_key(other) < sort_key(&id))..];
        let same = from_first.iter().take_while(move |(other, _)| *other == id);
        same.map(|(_, span)| span)
    }

    /// Whether the ledger holds the line `id` more than once.
    pub fn is_repeated(&self, id: Id) -> bool {
        self.spans.has_repeats && self.copies(id).nth(1).is_some()
    }

    /// The error for a line that is not there.
    pub fn lacks(&self, id: Id) -> LedgerError {
        LedgerError::NotFound {
            path: self.path.clone(),
            prefix: id.short(),
        }
    }

    /// The line `id`, hashed again, with the signatures of all its copies.
    pub fn line(&self, id: Id) -> Result<Line, LedgerError> {
        let snapshot = lock(&self.snapshot);
        let mut found: Option<Line> = None;
        for span in self.copies(id) {
            let copy = reread(&snapshot, id, span).map_err(LedgerError::io(&self.path))?;
            match &mut found {
                Some(line) => line.add_sigs(copy.sigs()),
                None => found = Some(copy),
            }
        }
        found.ok_or_else(|| self.lacks(id))
    }
}

/// The line `id`, which was seen at `span`.
pub(crate) fn reread(snapshot: &Snapshot, id: Id, span: &Range<u64>) -> io::Result<Line> {
    let record = snapshot.record(0, span)?;
    let line = record.parse().ok().filter(|line| line.id() == id);
    line.ok_or_else(|| io::Error::other("it was rewritten while it was being read; try again"))
}
