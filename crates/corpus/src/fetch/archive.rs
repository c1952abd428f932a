//! Takes files out of tar, tar.gz and zip archives.
//!
//! Names are cleaned first, and devices are never made. Links are made only within a tree that is
//! pinned as it is, and after all else. So no entry can land outside the folder that the caller chooses.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use benchclaim_types::Bytes;

use super::Reason;
use crate::progress::Counter;
use crate::{limits, paths, tree};

/// What a tar file may spend on describing one entry.
const HEADER: u64 = 1 << 20;

/// Writes each file for whose name `choose` gives a place, and within `trees` each folder and link too.
pub(super) fn unpack(
    path: &Path,
    choose: &dyn Fn(&str) -> Option<PathBuf>,
    trees: &[PathBuf],
    counter: Counter<'_>,
) -> Result<(), Reason> {
    let mut file = BufReader::new(File::open(path)?);
    let limit = limits::unpacked(Bytes(file.get_ref().metadata()?.len()));
    let mut out = Unpacker {
        choose,
        trees,
        links: Vec::new(),
        counter,
        limit,
        written: 0,
        entries: 0,
    };
    match file.fill_buf()? {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => out.zip(file),
        [0x1f, 0x8b, ..] => out.tar(flate2::bufread::MultiGzDecoder::new(file)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Err(unread("xz")),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] => Err(unread("bzip2")),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Err(unread("zstd")),
        [b'7', b'z', 0xbc, 0xaf, ..] => Err(unread("7-Zip")),
        _ => out.tar(file),
    }?;
    out.make_links()
}

struct Unpacker<'a> {
    choose: &'a dyn Fn(&str) -> Option<PathBuf>,
    trees: &'a [PathBuf],
    /// The place and the target of each link that is yet to be made.
    links: Vec<(PathBuf, PathBuf)>,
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
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            match entry.header().entry_type() {
                tar::EntryType::Directory => self.folder(&name)?,
                tar::EntryType::Symlink => {
                    let target = entry.link_name().map_err(malformed)?;
                    self.link(&name, target.unwrap_or_default().into_owned())?;
                }
                kind if kind.is_file() => {
                    self.file(&name, entry.size(), entry.header().mode().ok(), entry)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn zip(&mut self, reader: BufReader<File>) -> Result<(), Reason> {
        let mut archive = zip::ZipArchive::new(reader).map_err(malformed)?;
        for index in 0..archive.len() {
            self.count()?;
            let entry = archive.by_index(index).map_err(malformed)?;
            let name = entry.name().map_err(malformed)?.into_owned();
            if entry.is_file() {
                self.file(&name, entry.size(), entry.unix_mode(), entry)?;
            } else if entry.is_dir() {
                self.folder(&name)?;
            } else if entry.is_symlink() {
                let mut target = Vec::new();
                entry.take(limits::PATH as u64).read_to_end(&mut target)?;
                self.link(&name, String::from_utf8_lossy(&target).as_ref().into())?;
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

    /// Where the entry `name` belongs, if that is within one of the trees.
    fn place_in_tree(&self, name: &str) -> Option<PathBuf> {
        let name = paths::composed(paths::clean(name).ok()?.trim_end_matches('/'));
        (self.choose)(&name).filter(|place| self.trees.iter().any(|top| place.starts_with(top)))
    }

    fn folder(&self, name: &str) -> Result<(), Reason> {
        // Of git's own folder a tree has only the name.
        let place = match name.trim_end_matches('/').strip_suffix("/.git") {
            Some(above) => self.place_in_tree(above).map(|it| it.join(tree::GIT)),
            None => self.place_in_tree(name),
        };
        Ok(place.map_or(Ok(()), fs::create_dir_all)?)
    }

    fn link(&mut self, name: &str, target: PathBuf) -> Result<(), Reason> {
        let place = self
            .place_in_tree(name)
            .filter(|it| !self.trees.contains(it));
        if let Some(place) = place {
            self.spend((name.len() + target.as_os_str().len()) as u64)?;
            fs::create_dir_all(benchclaim_types::fs::folder_of(&place))?;
            self.links.push((place, target));
        }
        Ok(())
    }

    /// Each link's folder is there already, so no link can take the place of one on the way to another.
    fn make_links(&self) -> Result<(), Reason> {
        let mut links = self.links.iter();
        Ok(links.try_for_each(|(place, target)| tree::make_link(target, place))?)
    }

    fn spend(&mut self, size: u64) -> Result<(), Reason> {
        self.written = self.written.saturating_add(size);
        match self.written > self.limit.0 {
            true => Err(Reason::TooLarge(self.limit)),
            false => Ok(()),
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
        self.spend(size)?;
        fs::create_dir_all(benchclaim_types::fs::folder_of(&dest))?;
        io::copy(&mut content.take(size), &mut File::create(&dest)?)?;
        Ok(crate::copy::pass_on_executable(mode.unwrap_or(0), &dest)?)
    }
}

fn unread(format: &str) -> Reason {
    Reason::Archive(format!(
        "it is compressed with {format}; unpack it by hand and give the folder to --mirror"
    ))
}

/// The tar crate quotes the header that it cannot read, which may be any bytes.
fn malformed(error: impl ToString) -> Reason {
    let said = error.to_string();
    let plain = said
        .split(|c: char| !(c == ' ' || c.is_ascii_graphic()))
        .next();
    Reason::Archive(benchclaim_types::text::head(plain.unwrap_or_default(), 120))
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
