//! Files that only save time. One that is missing, damaged or cannot be written is done without.

use std::fs;
use std::io::{self, Write};

use benchclaim_types::Digest;

use crate::Ledger;
use crate::file::check_size_limit;

/// A ledger shorter than this is read afresh each time.
pub(crate) const WORTHWHILE_BYTES: u64 = 64 << 10;

impl Ledger {
    /// The bytes last given to [`save_cache`](Self::save_cache), if they are whole.
    pub(crate) fn load_cache(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.own_dir("cache").join(name)).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(32)?);
        (Digest::of(&bytes).0[..] == checksum).then_some(bytes)
    }

    pub(crate) fn save_cache(&self, name: &str, bytes: &[u8]) {
        let save = || -> io::Result<()> {
            check_size_limit(bytes.len() as u64 + 32)?;
            let folder = self.own_dir("cache");
            fs::create_dir_all(&folder)?;
            // No rename, which some file systems would flush; a reader that comes early rebuilds.
            let path = folder.join(name);
            let _ = fs::remove_file(&path);
            let mut file = fs::File::create_new(path)?;
            file.write_all(bytes)?;
            file.write_all(&Digest::of(bytes).0)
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
