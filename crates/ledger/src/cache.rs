//! Files that only save time. One that is missing, damaged or cannot be written is done without.
//!
//! A cache is believed only in the very file to which it was written. A copy, such as one that came
//! with somebody's repository or archive, could say anything, and is ignored.

use std::fs;
use std::io::{self, Read, Write};

use benchclaim_types::Digest;

use crate::Ledger;
use crate::file::{check_size_limit, identity};

/// A ledger shorter than this is read afresh each time.
pub(crate) const WORTHWHILE_BYTES: u64 = 64 << 10;

/// A cache begins with the identity of its file, and a checksum of the rest.
const HEAD_BYTES: usize = 48;

impl Ledger {
    /// The bytes last given to [`save_cache`](Self::save_cache), if they are whole.
    pub(crate) fn load_cache(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.own_dir("cache").join(name);
        let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let (mut file, mut head) = (fs::File::open(path).ok()?, [0; HEAD_BYTES]);
        file.read_exact(&mut head).ok()?;
        let checksum = head.strip_prefix(&identity(&metadata))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        (Digest::of(&bytes).0 == checksum).then_some(bytes)
    }

    pub(crate) fn save_cache(&self, name: &str, bytes: &[u8]) {
        let save = || -> io::Result<()> {
            check_size_limit((HEAD_BYTES + bytes.len()) as u64)?;
            let folder = self.own_dir("cache");
            fs::create_dir_all(&folder)?;
            // No rename, which some file systems would flush; a reader that comes early rebuilds.
            let path = folder.join(name);
            let _ = fs::remove_file(&path);
            let mut file = fs::File::create_new(path)?;
            file.write_all(&identity(&file.metadata()?))?;
            file.write_all(&Digest::of(bytes).0)?;
            file.write_all(bytes)
        };
        if self.ensure_state_dir().is_ok() {
            let _ = save();
        }
    }
}

/// Takes fixed-size fields off the front of a cache's bytes.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    pub(crate) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*field)
    }

    pub(crate) fn number(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }
}
