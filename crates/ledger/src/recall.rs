//! The result of a check, with each line that was checked before taken from a cache.

use std::{env, fs, io, panic, thread};

use crate::file::{Snapshot, stamp};
use crate::index::{Index, Place};
use crate::located::{Spans, reread};
use crate::records::Record;
use crate::table::Note;
use crate::{Checked, Id, Ledger, LedgerError, Line, Located, Problem};

/// Makes something of each line, and can make it again from a [`Note`].
pub trait NoteTaker: Sync {
    /// The name of its cache.
    const NAME: &'static str;
    /// What it makes of a line. That must follow from the line's text alone.
    type Found: Send;
    /// What it makes of the shared part of a note.
    type Shared;

    /// Reads a line.
    fn read(&self, line: &Line) -> Self::Found;
    /// The note on what was read. A line with none is read again each time.
    fn note(&self, found: Self::Found) -> Option<Note>;
    /// Reads a shared part, once for all its notes.
    fn shared(&self, shared: &[u8]) -> Option<Self::Shared>;
    /// Gives what [`read`](Self::read) gave for the line `id`.
    fn revive(&self, id: Id, shared: &Self::Shared, own: &[u8]) -> Option<Self::Found>;
}

/// Tells this build of the program from any other, which might judge a line differently.
fn this_build() -> Option<String> {
    let metadata = fs::metadata(env::current_exe().ok()?).ok()?;
    Some(format!("{:?}", stamp(&metadata)))
}

/// Runs `aside` on a thread of its own, if one can be had, while `here` runs on this one.
fn both<A: Send, B>(aside: impl Fn() -> A + Sync, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let (thread, here) = (thread::Builder::new().spawn_scoped(scope, &aside), here());
        let joined = thread.map_or_else(|_| Ok(aside()), |thread| thread.join());
        (
            joined.unwrap_or_else(|cause| panic::resume_unwind(cause)),
            here,
        )
    })
}

impl Ledger {
    /// Gives what [`check_and_locate`](Self::check_and_locate) gives, less the list of signatures. It
    /// believes the index and the notes, so nothing that passes or refuses a ledger may use it.
    #[doc(hidden)]
    pub fn recall<N: NoteTaker>(
        &self,
        taker: &N,
    ) -> Result<(Checked<N::Found>, Located), LedgerError> {
        let Some(build) = this_build() else {
            return self.check_and_locate(|line| Some(taker.read(line)));
        };
        let (snapshot, failed) = (self.snapshot()?, LedgerError::io(self.path()));
        let (mut table, index) = both(
            || self.table(&snapshot, N::NAME, &build),
            || self.index(&snapshot),
        );
        let index = index.map_err(&failed)?;
        // The last byte of a note's own part says that the line's signatures verify.
        let note = |record: &Record| {
            let line = record
                .parse()
                .ok()
                .filter(|line| line.authenticate(0).is_ok());
            line.map_or_else(Note::default, |line| {
                let mut note = taker.note(taker.read(&line)).unwrap_or_default();
                note.own.push(1);
                note
            })
        };
        let rows = table.complete(&index, &note).map_err(&failed)?;
        let places: Vec<&Place> = index.intact().collect();
        let mut problems = damage(&snapshot, &index).map_err(&failed)?;
        for (place, _) in
            (places.iter().zip(&rows)).filter(|(_, row)| table.row(**row).1.is_empty())
        {
            let line = reread(&snapshot, place.id, &place.span).map_err(&failed)?;
            problems.extend(line.authenticate(place.number).err());
        }
        let ancestry = || {
            let number = |at: usize| places[at].number;
            let spans = places.iter().map(|place| (place.id, place.span.clone()));
            let checked = Checked::of_nodes(&index.nodes(), number, problems.clone());
            (checked, Spans::sorted(spans.collect()))
        };
        let revive_all = || -> io::Result<_> {
            let shared: Vec<_> = table.shared().map(|part| taker.shared(part)).collect();
            let mut all = Vec::with_capacity(places.len());
            for (place, row) in places.iter().zip(rows) {
                let (number, own) = table.row(row);
                let parts = shared[number].as_ref().zip(own.split_last());
                let found = match parts.and_then(|(it, (_, own))| taker.revive(place.id, it, own)) {
                    Some(found) => found,
                    None => taker.read(&reread(&snapshot, place.id, &place.span)?),
                };
                all.push((place.number, place.id, found));
            }
            Ok(all)
        };
        let (((checked, order), spans), found) = both(ancestry, revive_all);
        let found = in_order(found.map_err(&failed)?, &order);
        Ok((checked.with(found), Located::new(self, snapshot, spans)))
    }
}

/// What is wrong with each record that is no intact line.
fn damage(snapshot: &Snapshot, index: &Index) -> io::Result<Vec<Problem>> {
    let altered = index.entries.iter().filter(|place| !place.intact);
    let altered = altered.map(|place| (place.number, place.span.clone()));
    let mut problems = Vec::new();
    for (number, span) in altered.chain(index.unreadable.iter().cloned()) {
        problems.extend(snapshot.record(number, &span)?.parse().err());
    }
    Ok(problems)
}

/// Those of `items` whose places are in `order`, in that order.
fn in_order<T>(items: Vec<T>, order: &[usize]) -> Vec<T> {
    if order.len() == items.len() && order.is_sorted() {
        return items;
    }
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.iter().filter_map(|&at| items[at].take()).collect()
}
