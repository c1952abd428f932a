//! Adding lines: locked, synced, and all or nothing.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use benchclaim_types::Digest;
use chrono::{SecondsFormat, Utc};
use serde_json::{Map, Value};

use crate::file::{self, Locked, Snapshot};
use crate::index::Index;
use crate::{Id, Kind, Ledger, LedgerError, Line, LineError, MAX_LINE_BYTES, Signer};

/// The right to append, with what the file holds.
pub(crate) struct Appender<'a> {
    ledger: &'a Ledger,
    locked: Locked,
    snapshot: Snapshot,
    index: Index,
}

impl Ledger {
    /// Appends a line that follows the present heads, and returns once it is on disk.
    pub fn append(&self, kind: Kind, fields: Map<String, Value>) -> Result<Line, LedgerError> {
        let appender = self.appender();
        let heads = match &appender {
            Ok(appender) => appender.heads(),
            Err(_) => self.heads().unwrap_or_default(),
        };
        let line = Line::seal(kind, &heads, fields).map_err(LedgerError::Unwritable)?;
        self.commit(appender, &line)?;
        Ok(line)
    }

    /// Like [`append`](Self::append), and signs the line if given a signer.
    ///
    /// A record is worth more than its signature, so if signing fails the line is still appended,
    /// and [`LedgerError::Unsigned`] says so.
    pub fn append_with(
        &self,
        kind: Kind,
        fields: Map<String, Value>,
        sign: Option<&Signer>,
    ) -> Result<Line, LedgerError> {
        let Some(signer) = sign else {
            return self.append(kind, fields);
        };
        // Signing may wait for a passphrase, so other writers are not kept out meanwhile.
        let heads = self.heads().unwrap_or_default();
        let mut line = Line::seal(kind, &heads, fields).map_err(LedgerError::Unwritable)?;
        let signed = signer.sign_line(&mut line);
        self.append_line(&line)?;
        match signed {
            Ok(()) => Ok(line),
            Err(cause) => Err(LedgerError::Unsigned {
                cause,
                line: Box::new(line),
            }),
        }
    }

    /// Appends a line that is cheap to make again, with the time. If it cannot be signed, it is not written.
    pub fn append_dated(
        &self,
        kind: Kind,
        fields: Map<String, Value>,
        sign: Option<&Signer>,
    ) -> Result<Line, LedgerError> {
        let heads = self.heads()?;
        let line = dated(fields, sign, |fields| Line::seal(kind, &heads, fields))?;
        self.append_line(&line).map(|()| line)
    }

    /// Appends a line as it is, whatever its parents.
    pub fn append_line(&self, line: &Line) -> Result<(), LedgerError> {
        self.commit(self.appender(), line)
    }

    fn commit(&self, appender: io::Result<Appender>, line: &Line) -> Result<(), LedgerError> {
        let written = appender.and_then(|appender| appender.write(std::slice::from_ref(line)));
        written.map_err(|cause| LedgerError::Unsaved {
            path: self.path().to_owned(),
            cause,
            line: Box::new(line.clone()),
        })
    }

    pub(crate) fn appender(&self) -> io::Result<Appender<'_>> {
        loop {
            let locked = Locked::open(self.path())?;
            let metadata = locked.0.metadata()?;
            match Snapshot::of(&locked.0)? {
                // UTF-8 after UTF-16 would spoil both, so the file is converted first.
                Snapshot::InMemory(utf8) if utf8.len() as u64 != metadata.len() => {
                    self.replace(|file| file.write_all(&utf8))?;
                }
                Snapshot::InMemory(raw) if memchr::memmem::find(&raw, b"\"\0").is_some() => {
                    return Err(io::Error::other("it is damaged UTF-16; save it as UTF-8"));
                }
                snapshot => {
                    let index = self.index(&snapshot)?;
                    return Ok(Appender {
                        ledger: self,
                        locked,
                        snapshot,
                        index,
                    });
                }
            }
        }
    }
}

impl Appender<'_> {
    pub(crate) fn heads(&self) -> Vec<Id> {
        self.index.heads()
    }

    pub(crate) fn write(mut self, lines: &[Line]) -> io::Result<()> {
        let end = self.snapshot.len();
        let last = self.snapshot.bytes(end.saturating_sub(1)..end)?;
        // A torn last line must not swallow the next one.
        let is_torn = !matches!(last[..], [] | [b'\n']);
        let mut text = String::from(if is_torn { "\n" } else { "" });
        for line in lines {
            let start = text.len();
            text += &line.to_string();
            if text.len() - start > MAX_LINE_BYTES {
                let limit = MAX_LINE_BYTES >> 20;
                return Err(io::Error::other(format!(
                    "the line is longer than {limit} MiB"
                )));
            }
            self.index.lines += 1;
            let span = end + start as u64..end + text.len() as u64;
            let (digest, number) = (Digest::of(&text[start..]), self.index.lines);
            self.index
                .push(line.id(), digest, number, span, Some(line.parents()));
            text.push('\n');
        }
        let file = &self.locked.0;
        if let Err(error) = write_at(file, end, text.as_bytes()) {
            let _ = file.set_len(end).and_then(|()| file.sync_data());
            return Err(error);
        }
        if end == 0 {
            file::sync_folder(self.ledger.folder());
        }
        if let Ok(metadata) = file.metadata() {
            self.ledger.save_index(&self.index, file::stamp(&metadata));
        }
        Ok(())
    }
}

/// The line that `seal` makes of `fields` and the present time, signed if there is a signer.
pub(crate) fn dated(
    mut fields: Map<String, Value>,
    sign: Option<&Signer>,
    seal: impl FnOnce(Map<String, Value>) -> Result<Line, LineError>,
) -> Result<Line, LedgerError> {
    let now = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
    fields.insert("time".into(), now.into());
    let mut line = seal(fields).map_err(LedgerError::Unwritable)?;
    sign.map_or(Ok(()), |signer| signer.sign_line(&mut line))?;
    Ok(line)
}

fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file::check_size_limit(offset + bytes.len() as u64)?;
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)?;
    file.sync_data()
}
