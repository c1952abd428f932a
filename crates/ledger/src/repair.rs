//! Setting aside text that is not a line.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use benchclaim_types::Digest;

use crate::file::{Locked, Snapshot, sync_folder};
use crate::ledger::unseen_replacement;
use crate::{Ledger, LedgerError, Problem};

/// What [`Ledger::repair`] moved, and where to.
#[derive(Debug)]
#[non_exhaustive]
pub struct Repaired {
    /// The torn and unreadable lines, by the numbers that they had.
    pub numbers: Vec<usize>,
    /// The file that now holds their bytes.
    pub saved_in: PathBuf,
}

impl Ledger {
    /// Moves torn and unreadable lines to a file beside the ledger, if there are any.
    ///
    /// An altered line stays, since removing it would hide the alteration.
    pub fn repair(&self) -> Result<Option<Repaired>, LedgerError> {
        if !self.path().exists() {
            return Ok(None);
        }
        self.move_debris().map_err(LedgerError::io(self.path()))
    }

    fn move_debris(&self) -> io::Result<Option<Repaired>> {
        let locked = Locked::open(self.path())?;
        let snapshot = Snapshot::of(&locked.0)?;
        let debris = debris(&snapshot)?;
        if debris.is_empty() {
            return Ok(None);
        }
        let (mut kept, mut moved, mut done) = (Vec::new(), Vec::new(), 0);
        for (_, span) in &debris {
            let line_end = match snapshot.bytes(span.end..span.end + 2)?[..] {
                [b'\r', b'\n'] => 2,
                [] => 0,
                _ => 1,
            };
            kept.push(done..span.start);
            done = span.end + line_end;
            moved.extend(snapshot.bytes(span.start..done)?);
        }
        kept.push(done..snapshot.len());

        let mut saved_in = self.path().as_os_str().to_owned();
        saved_in.push(format!(".{}.torn", Digest::of(&moved).short()));
        let saved_in = PathBuf::from(saved_in);
        // The copy is on disk before the original goes.
        let mut copy = unseen_replacement(&saved_in)?;
        copy.write_all(&moved)?;
        copy.commit()?;
        sync_folder(self.folder());
        self.replace(|file| {
            kept.into_iter()
                .try_for_each(|span| io::copy(&mut snapshot.reader(span)?, file).map(drop))
        })?;
        let numbers = debris.into_iter().map(|(number, _)| number).collect();
        Ok(Some(Repaired { numbers, saved_in }))
    }
}

fn debris(snapshot: &Snapshot) -> io::Result<Vec<(usize, Range<u64>)>> {
    let mut debris = Vec::new();
    snapshot.records()?.scan(
        |record| match record.parse() {
            Err(Problem::Torn { number } | Problem::Unreadable { number, .. }) => {
                Some((number, record.span.clone()))
            }
            _ => None,
        },
        |found| debris.extend(found),
    )?;
    Ok(debris)
}
