//! Bounds on what is read into memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Bytes;
use crate::encoding::decode;

/// A bound on input that is held in memory. Past it, reading fails with
/// [`io::ErrorKind::FileTooLarge`] and a message that gives the bound and the remedy.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest size that is read.
    pub most: Bytes,
    /// What to do with anything larger.
    pub remedy: &'static str,
}

impl Limit {
    /// For any input that has no tighter bound.
    pub const FILE: Self = Self {
        most: Bytes::mib(1024),
        remedy: "split it, or check that it is the right file",
    };

    /// For a file that is read whole after its hash was pinned: a clip, a truth, or evidence.
    pub const PINNED: Self = Self {
        most: Bytes::mib(4096),
        remedy: "cut the clips smaller, or split the corpus",
    };

    /// Refuses a size that is over the bound.
    pub fn check(self, size: u64) -> io::Result<()> {
        let Self { most, remedy } = self;
        if size <= most.0 {
            return Ok(());
        }
        let problem = format!("it is larger than the limit of {most}; {remedy}");
        Err(io::Error::new(io::ErrorKind::FileTooLarge, problem))
    }

    /// Reads a file. One that is known to be too large is refused unread.
    pub fn read(self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        self.check(size)?;
        self.fill(file, size)
    }

    /// Reads a stream, which may be endless, and never holds more than the bound.
    pub fn read_from(self, source: impl Read) -> io::Result<Vec<u8>> {
        self.fill(source, 0)
    }

    /// Reads a text file as [`decode`] does.
    pub fn read_text(self, path: &Path) -> io::Result<String> {
        Ok(decode(&self.read(path)?)?.into_owned())
    }

    /// `read_to_end` alone would double its buffer to take the byte that passes the bound.
    fn fill(self, mut source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
        let (mut bytes, mut step) = (Vec::new(), expected.saturating_add(1));
        loop {
            step = step.min(self.most.0.saturating_add(1) - bytes.len() as u64);
            bytes.try_reserve_exact(usize::try_from(step).unwrap_or(usize::MAX))?;
            if (source.by_ref().take(step).read_to_end(&mut bytes)? as u64) < step {
                return Ok(bytes);
            }
            step = bytes.len() as u64;
            self.check(step)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_admits_its_own_size_and_no_more() {
        for most in 0..70 {
            let limit = Limit {
                most: Bytes(most),
                remedy: "split it",
            };
            for size in 0..70 {
                match limit.read_from(io::repeat(7).take(size)) {
                    Ok(bytes) => {
                        assert!(size <= most && bytes.capacity() as u64 <= most + 1);
                        assert_eq!(bytes, vec![7; size as usize]);
                    }
                    Err(error) => assert!(size > most && error.to_string().ends_with("split it")),
                }
            }
            assert!(limit.read_from(io::repeat(7)).is_err());
        }
    }
}
