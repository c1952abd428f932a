//! A note on each line, cached under the digest of the line's text.
//!
//! A note follows from that text alone, so it stays true whatever becomes of the file.

use std::io;
use std::ops::Range;

use benchclaim_types::Digest;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::Ledger;
use crate::cache::{Fields, WORTHWHILE_BYTES};
use crate::file::Snapshot;
use crate::index::{Index, Place};
use crate::records::{BATCH_BYTES, Record};

/// What is worth remembering of one line.
#[derive(Debug, Default)]
pub struct Note {
    /// The part that many lines have in common, which is stored once.
    pub shared: Vec<u8>,
    /// The rest.
    pub own: Vec<u8>,
}

/// Where one note lies in a table's bytes.
struct Row {
    /// The start of the digest of its line's text.
    start: usize,
    /// The number of its shared part.
    shared: usize,
    own: Range<usize>,
}

/// The notes on one topic.
///
/// Its bytes are the digest of the topic, and then the rows. A row is the digest of a line's text, the
/// number of its shared part, that part if it is new, and its own part. Each part begins with its length.
pub(crate) struct Table<'a> {
    snapshot: &'a Snapshot,
    /// The ledger and the name of the cache, unless the table is not worth saving.
    cache: Option<(&'a Ledger, &'a str)>,
    bytes: Vec<u8>,
    shared: Vec<Range<usize>>,
    rows: Vec<Row>,
}

const DIGEST_BYTES: usize = size_of::<Digest>();

impl Ledger {
    /// The notes in the cache `name`, or none if those are on another topic.
    pub(crate) fn table<'a>(
        &'a self,
        snapshot: &'a Snapshot,
        name: &'a str,
        topic: &str,
    ) -> Table<'a> {
        let is_cached =
            matches!(snapshot, Snapshot::OnDisk(..)) && snapshot.len() >= WORTHWHILE_BYTES;
        let heading = Digest::of(topic).0;
        let saved = is_cached.then(|| self.load_cache(name)).flatten();
        let mut table = Table {
            snapshot,
            cache: is_cached.then_some((self, name)),
            bytes: (saved.filter(|bytes| bytes.starts_with(&heading))).unwrap_or(heading.into()),
            shared: Vec::new(),
            rows: Vec::new(),
        };
        if table.find_rows(DIGEST_BYTES).is_none() {
            table.clear();
        }
        table
    }
}

impl Table<'_> {
    fn clear(&mut self) {
        self.bytes.truncate(DIGEST_BYTES);
        (self.shared, self.rows) = Default::default();
    }

    /// Notes where the rows lie, from the byte `start` on.
    fn find_rows(&mut self, start: usize) -> Option<()> {
        let (mut fields, end) = (Fields(&self.bytes[start..]), self.bytes.len());
        let part = |fields: &mut Fields| {
            let length = fields.number()? as usize;
            let start = end - fields.0.len();
            fields.0 = fields.0.get(length..)?;
            Some(start..start + length)
        };
        while !fields.0.is_empty() {
            let start = end - fields.0.len();
            fields.array::<DIGEST_BYTES>()?;
            let shared = fields.number()? as usize;
            if shared == self.shared.len() {
                self.shared.push(part(&mut fields)?);
            }
            let own = part(&mut fields).filter(|_| shared < self.shared.len())?;
            self.rows.push(Row { start, shared, own });
        }
        Some(())
    }

    fn text_of(&self, row: &Row) -> &[u8] {
        &self.bytes[row.start..][..DIGEST_BYTES]
    }

    /// The shared parts, in the order of their numbers.
    pub(crate) fn shared(&self) -> impl Iterator<Item = &[u8]> {
        self.shared.iter().map(|part| &self.bytes[part.clone()])
    }

    /// The number of a row's shared part, and its own part.
    pub(crate) fn row(&self, row: usize) -> (usize, &[u8]) {
        let row = &self.rows[row];
        (row.shared, &self.bytes[row.own.clone()])
    }

    /// The row of each intact entry of `index`. Those that are lacking are made by `note`, and saved.
    pub(crate) fn complete(
        &mut self,
        index: &Index,
        note: &(dyn Fn(&Record) -> Note + Sync),
    ) -> io::Result<Vec<usize>> {
        // The notes on lines that are gone are kept for another branch, but not without end.
        if self.rows.len() > 2 * index.entries.len() {
            self.clear();
        }
        let (done, mut missing, mut next) = (self.rows.len(), Vec::new(), 0);
        let mut by_text: Option<HashMap<&[u8], usize>> = None;
        let mut find = |place: &Place| match self.rows.get(next) {
            // Most lines are still in the order of their rows, which needs no map to see.
            Some(row) if self.text_of(row) == place.text.0 => Some(next).inspect(|_| next += 1),
            None if by_text.is_none() => None,
            _ => {
                let all = || {
                    self.rows
                        .iter()
                        .map(|row| self.text_of(row))
                        .zip(0..)
                        .collect()
                };
                let found = by_text
                    .get_or_insert_with(all)
                    .get(&place.text.0[..])
                    .copied();
                found.inspect(|row| next = row + 1)
            }
        };
        let row = |place| {
            find(place).unwrap_or_else(|| {
                missing.push(place);
                done + missing.len() - 1
            })
        };
        let rows = index.intact().map(row).collect();
        self.add(&missing, note)?;
        // Reading a few lines again is quicker than writing the whole table.
        if let Some((ledger, name)) = self.cache.filter(|_| missing.len() > done / 1000) {
            ledger.save_cache(name, &self.bytes);
        }
        Ok(rows)
    }

    fn add(
        &mut self,
        places: &[&Place],
        note: &(dyn Fn(&Record) -> Note + Sync),
    ) -> io::Result<()> {
        let known = self.shared().filter(|_| !places.is_empty()).map(Vec::from);
        let mut known: HashMap<Vec<u8>, usize> = known.zip(0..).collect();
        // The file may have been rewritten since it was indexed, so a note goes under the text that was read.
        let noted = |record: &Record| (Digest::of(&record.bytes), note(record));
        let (mut places, start) = (places.iter().peekable(), self.bytes.len());
        while places.peek().is_some() {
            let (mut records, mut size) = (Vec::new(), 0);
            while let Some(place) = places.next_if(|_| size < BATCH_BYTES as u64) {
                records.push(self.snapshot.record(place.number, &place.span)?);
                size += place.span.end - place.span.start;
            }
            let notes: Vec<_> = match records.len() {
                ..64 => records.iter().map(noted).collect(),
                _ => records.par_iter().map(noted).collect(),
            };
            for (text, Note { shared, own }) in notes {
                let (found, next) = (known.get(&shared).copied(), known.len());
                self.bytes.extend(text.0);
                self.bytes
                    .extend((found.unwrap_or(next) as u64).to_le_bytes());
                for part in found.is_none().then_some(&shared).into_iter().chain([&own]) {
                    self.bytes.extend((part.len() as u64).to_le_bytes());
                    self.bytes.extend(part);
                }
                known.entry(shared).or_insert(next);
            }
        }
        let found = self.find_rows(start);
        found.ok_or_else(|| io::Error::other("its cache is damaged; delete `.bench/cache`"))
    }
}
