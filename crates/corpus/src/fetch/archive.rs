//! Takes regular files out of tar, tar.gz and zip archives.
//!
//! Links and devices are never made, and names are cleaned first, so no entry can land outside the
//! folder that the caller chooses.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use benchclaim_types::Bytes;

use super::Reason;
use crate::progress::Counter;
use crate::{limits, paths};

/// What a tar file may spend on describing one entry.
const HEADER: u64 = 1 << 20;

/// Writes each file for whose name `choose` gives a place.
pub(super) fn unpack(
    path: &Path,
    choose: &dyn Fn(&str) -> Option<PathBuf>,
    counter: Counter<'_>,
) -> Result<(), Reason> {
    let mut file = BufReader::new(File::open(path)?);
    let limit = limits::unpacked(Bytes(file.get_ref().metadata()?.len()));
    let mut out = Unpacker {
        choose,
        counter,
        limit,
        written: 0,
        entries: 0,
    };
    match file.fill_buf()? {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => out.zip(file),
        [0x1f, 0x8b, ..] => out.tar(flate2::bufread::MultiGzDecoder::new(file)),
        _ => out.tar(file),
    }
}

struct Unpacker<'a> {
    choose: &'a dyn Fn(&str) -> Option<PathBuf>,
    counter: Counter<'a>,
    limit: Bytes,
    written: u64,
    entries: u64,
}

impl Unpacker<'_> {
    fn tar(&mut self, reader: impl Read) -> Result<(), Reason> {
        // The tar crate holds a long name in memory, however long it claims to be.
        let allowance = Cell::new(HEADER);
        let mut archive = tar::Archive::new(Metered {
            reader,
            allowance: &allowance,
        });
        for entry in archive.entries().map_err(malformed)? {
            self.count()?;
            let entry = entry.map_err(malformed)?;
            allowance.set(entry.size().saturating_add(HEADER));
            if entry.header().entry_type().is_file() {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                self.file(&name, entry.size(), entry.header().mode().ok(), entry)?;
            }
        }
        Ok(())
    }

    fn zip(&mut self, reader: BufReader<File>) -> Result<(), Reason> {
        let mut archive = zip::ZipArchive::new(reader).map_err(malformed)?;
        for index in 0..archive.len() {
            self.count()?;
            let entry = archive.by_index(index).map_err(malformed)?;
            if entry.is_file() {
                let name = entry.name().map_err(malformed)?.into_owned();
                self.file(&name, entry.size(), entry.unix_mode(), entry)?;
            }
        }
        Ok(())
    }

    fn count(&mut self) -> Result<(), Reason> {
        self.entries += 1;
        self.counter.add(1);
        if self.entries > limits::ENTRIES {
            Err(Reason::TooManyEntries)
        } else {
            Ok(())
        }
    }

    fn file(
        &mut self,
        name: &str,
        size: u64,
        mode: Option<u32>,
        content: impl Read,
    ) -> Result<(), Reason> {
        let name = paths::clean(name)
            .ok()
            .filter(|name| !name.is_empty() && !name.ends_with('/'));
        let Some(dest) = name.and_then(|name| (self.choose)(&paths::composed(&name))) else {
            return Ok(());
        };
        self.written = self.written.saturating_add(size);
        if self.written > self.limit.0 {
            return Err(Reason::TooLarge(self.limit));
        }
        fs::create_dir_all(benchclaim_types::fs::folder_of(&dest))?;
        io::copy(&mut content.take(size), &mut File::create(&dest)?)?;
        Ok(crate::copy::pass_on_executable(mode.unwrap_or(0), &dest)?)
    }
}

fn malformed(error: impl ToString) -> Reason {
    Reason::Archive(benchclaim_types::text::head(&error.to_string(), 120))
}

/// A reader that fails once its allowance is spent.
struct Metered<'a, R> {
    reader: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance
            .set(left.ok_or_else(|| io::Error::other("an entry's header is over 1 MiB"))?);
        Ok(count)
    }
}
