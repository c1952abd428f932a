//! Where each line lies and what it follows, so that an append or a look-up need not read them all.
//!
//! The saved index carries the stamp of the file that it describes. Our own appends keep it up to
//! date. After any other change, such as a `git pull`, each record of the file is hashed, and only
//! those whose text the index has not seen are parsed. So it does not matter where lines were added,
//! moved, changed or removed: the result is that of reading the file afresh.

use std::io;
use std::ops::Range;

use benchclaim_types::{Digest, text};
use foldhash::HashMap;

use crate::cache::{Fields, WORTHWHILE_BYTES};
use crate::file::{Snapshot, Stamp};
use crate::graph::{self, Node};
use crate::id::Prefix;
use crate::records::Record;
use crate::{Id, Ledger, LedgerError, Line, Problem};

const CACHE_NAME: &str = "index-1";

/// The size of a saved entry with one parent.
const USUAL_ENTRY_BYTES: usize = 129;

/// Where one copy of a line lies in the file.
pub(crate) struct Place {
    pub id: Id,
    /// The digest of its text as the file has it, signatures included.
    pub text: Digest,
    pub number: usize,
    pub span: Range<u64>,
    /// False if the body does not match the id.
    pub intact: bool,
    parents: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Index {
    pub entries: Vec<Place>,
    /// The number and the span of each record that is no line at all.
    pub unreadable: Vec<(usize, Range<u64>)>,
    /// How many lines the file has, blank and unreadable ones included.
    pub lines: usize,
    parents: Vec<Id>,
}

impl Index {
    /// Reads `snapshot`, and parses only the records that `earlier` lacks.
    fn build(snapshot: &Snapshot, earlier: &Self) -> io::Result<Self> {
        let known: HashMap<&Digest, &Place> = earlier.intact().map(|it| (&it.text, it)).collect();
        let read = |record: &Record| {
            let text = Digest::of(&record.bytes);
            let (id, parents) = match known.get(&text) {
                Some(place) => (place.id, Some(earlier.parents_of(place).to_vec())),
                None => match record.parse() {
                    Ok(line) => (line.id(), Some(line.parents().to_vec())),
                    Err(Problem::Altered { stated, .. }) => (stated, None),
                    Err(_) => return None,
                },
            };
            Some((id, text, parents))
        };
        let (mut index, mut records) = (Self::default(), snapshot.records()?);
        records.scan(
            |record| (record.number, record.span.clone(), read(record)),
            |(number, span, found)| match found {
                Some((id, text, parents)) => index.push(id, text, number, span, parents.as_deref()),
                None => index.unreadable.push((number, span)),
            },
        )?;
        index.lines = records.lines();
        Ok(index)
    }

    /// Adds an entry. An altered line has no `parents` that can be believed.
    pub(crate) fn push(
        &mut self,
        id: Id,
        text: Digest,
        number: usize,
        span: Range<u64>,
        parents: Option<&[Id]>,
    ) {
        let (start, intact) = (self.parents.len(), parents.is_some());
        self.parents.extend(parents.unwrap_or_default());
        let parents = start..self.parents.len();
        self.entries.push(Place {
            id,
            text,
            number,
            span,
            intact,
            parents,
        });
    }

    fn parents_of(&self, entry: &Place) -> &[Id] {
        &self.parents[entry.parents.clone()]
    }

    pub(crate) fn intact(&self) -> impl Iterator<Item = &Place> {
        self.entries.iter().filter(|entry| entry.intact)
    }

    /// A node for each of [`intact`](Self::intact).
    pub(crate) fn nodes(&self) -> Vec<Node<'_>> {
        let node = |entry: &Place| (entry.id, self.parents_of(entry));
        self.intact().map(node).collect()
    }

    pub(crate) fn heads(&self) -> Vec<Id> {
        graph::heads(&self.nodes())
    }

    fn encode(&self, stamp: Stamp) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.entries.len() * USUAL_ENTRY_BYTES + 128);
        let counts = [self.lines as u64, self.unreadable.len() as u64];
        let unreadable = self.unreadable.iter();
        let unreadable =
            unreadable.flat_map(|(number, span)| [*number as u64, span.start, span.end]);
        let header = stamp.into_iter().chain(counts).chain(unreadable);
        bytes.extend(header.flat_map(u64::to_le_bytes));
        for entry in &self.entries {
            let (span, parents) = (&entry.span, self.parents_of(entry));
            bytes.extend_from_slice(&entry.id.0.0);
            bytes.extend_from_slice(&entry.text.0);
            for field in [
                entry.number as u64,
                span.start,
                span.end,
                parents.len() as u64,
            ] {
                bytes.extend_from_slice(&field.to_le_bytes());
            }
            bytes.push(u8::from(entry.intact));
            for parent in parents {
                bytes.extend_from_slice(&parent.0.0);
            }
        }
        bytes
    }

    /// The index, and the stamp of the file that it describes.
    fn decode(bytes: &[u8]) -> Option<(Self, Stamp)> {
        let (mut fields, mut index, mut stamp) = (Fields(bytes), Self::default(), Stamp::default());
        for part in &mut stamp {
            *part = fields.number()?;
        }
        index.lines = fields.number()? as usize;
        for _ in 0..fields.number()? {
            let (number, span) = (fields.number()?, fields.number()?..fields.number()?);
            index.unreadable.push((number as usize, span));
        }
        index.entries.reserve(bytes.len() / USUAL_ENTRY_BYTES + 1);
        index.parents.reserve(bytes.len() / USUAL_ENTRY_BYTES + 1);
        let mut parents = Vec::new();
        while let Some(id) = fields.array() {
            let text = Digest(fields.array()?);
            let (number, span) = (fields.number()?, fields.number()?..fields.number()?);
            let (count, intact) = (fields.number()?, fields.array()? == [1]);
            parents.clear();
            for _ in 0..count {
                parents.push(Id(Digest(fields.array()?)));
            }
            let believed = intact.then_some(&*parents);
            index.push(Id(Digest(id)), text, number as usize, span, believed);
        }
        Some((index, stamp))
    }
}

impl Ledger {
    pub(crate) fn index(&self, snapshot: &Snapshot) -> io::Result<Index> {
        let Snapshot::OnDisk(_, stamp) = *snapshot else {
            return Index::build(snapshot, &Index::default());
        };
        let saved = self.load_cache(CACHE_NAME);
        let earlier = match saved.and_then(|bytes| Index::decode(&bytes)) {
            Some((index, described)) if described == stamp => return Ok(index),
            saved => saved.unwrap_or_default().0,
        };
        let index = Index::build(snapshot, &earlier)?;
        self.save_index(&index, stamp);
        Ok(index)
    }

    pub(crate) fn save_index(&self, index: &Index, stamp: Stamp) {
        if stamp[0] >= WORTHWHILE_BYTES {
            self.save_cache(CACHE_NAME, &index.encode(stamp));
        }
    }

    /// The lines that no other line follows, sorted.
    pub fn heads(&self) -> Result<Vec<Id>, LedgerError> {
        let index = self.index(&self.snapshot()?);
        Ok(index.map_err(LedgerError::io(self.path()))?.heads())
    }

    /// The one line whose id starts with `prefix`, with the signatures of all its copies.
    pub fn find(&self, prefix: &str) -> Result<Line, LedgerError> {
        let (path, failed) = (self.path().to_owned(), LedgerError::io(self.path()));
        let (wanted, prefix) = (Prefix::parse(prefix), text::head(prefix.trim(), 80));
        let Some(wanted) = wanted else {
            return Err(LedgerError::BadPrefix { prefix });
        };
        let snapshot = self.snapshot()?;
        let mut copies = self.index(&snapshot).map_err(&failed)?.entries;
        copies.retain(|entry| wanted.matches(&entry.id));
        let mut ids: Vec<Id> = copies.iter().map(|entry| entry.id).collect();
        ids.sort();
        ids.dedup();
        if ids.len() > 1 {
            return Err(LedgerError::Ambiguous { prefix, ids });
        }
        let mut found: Option<Line> = None;
        for entry in copies {
            let record = snapshot.record(entry.number, &entry.span);
            match (record.map_err(&failed)?.parse(), &mut found) {
                (Err(problem), _) => return Err(LedgerError::Damaged { path, problem }),
                (Ok(copy), Some(line)) => line.add_sigs(copy.sigs()),
                (Ok(line), None) => found = Some(line).filter(|line| line.id() == entry.id),
            }
        }
        found.ok_or(LedgerError::NotFound { path, prefix })
    }
}
