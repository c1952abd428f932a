//! The user's program, which goes back out in the encoding in which it came.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use benchclaim_pipeline::{MAX_BYTES, Refusal};
use benchclaim_types::text::Encoding;
use similar::TextDiff;

use crate::exit::{Failure, Result};
use crate::print;

pub struct Program {
    pub name: String,
    pub text: String,
    bytes: Vec<u8>,
    encoding: Encoding,
}

impl Program {
    pub fn read(file: Option<&Path>, encoding: Encoding) -> Result<Self> {
        let (name, source): (String, Box<dyn Read>) =
            match file.filter(|path| *path != Path::new("-")) {
                Some(path) => (
                    path.display().to_string(),
                    Box::new(File::open(path).map_err(Failure::io(path))?),
                ),
                None => ("<stdin>".into(), Box::new(io::stdin())),
            };
        let refuse = |why: &dyn std::fmt::Display| Failure::new(format_args!("{name}: {why}"));
        // UTF-16 takes up to twice the room, after its mark.
        let (mut bytes, limit) = (Vec::new(), 2 * MAX_BYTES + 2);
        source
            .take(limit as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| refuse(&error))?;
        if bytes.len() > limit {
            return Err(refuse(&Refusal::TooLarge));
        }
        let text = encoding.decode(&bytes).map_err(|error| refuse(&error))?;
        Ok(Program {
            text: text.into_owned(),
            name,
            bytes,
            encoding,
        })
    }

    /// The unified diff from the program to `repaired`.
    pub fn diff(&self, repaired: &str) -> String {
        // The first line of a diff must have the file's byte-order mark, if that is UTF-8's.
        let mark =
            str::from_utf8(&self.bytes[..self.encoding.of(&self.bytes).1]).unwrap_or_default();
        let [old, new] = [&self.text, repaired].map(|text| [mark, text].concat());
        TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header(&self.name, &self.name)
            .to_string()
    }

    /// Prints text made from the program: exactly, unless a terminal would obey what is in it.
    pub fn print(&self, text: &str, is_diff: bool) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        } else if io::stdout().is_terminal() {
            return print::text(text.replace('\t', "    "));
        }
        let (own, _) = self.encoding.of(&self.bytes);
        let bytes = match is_diff {
            false => own.encode_like(&self.bytes, text)?,
            true if own.has_plain_lines() => own.encode_like(&[], text)?,
            true => text.into(),
        };
        print::bytes(&bytes).map(drop)
    }
}
