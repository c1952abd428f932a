//! The user's program, which goes back out in the encoding in which it came.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use benchclaim_pipeline::{MAX_BYTES, Refusal};
use benchclaim_types::text;

use crate::exit::{Failure, Result};
use crate::print;

pub struct Program {
    pub name: String,
    pub text: String,
    /// It began with a byte-order mark.
    marked: bool,
    /// How to write a unit of UTF-16, if that is its encoding.
    wide: Option<fn(u16) -> [u8; 2]>,
}

impl Program {
    pub fn read(file: Option<&Path>) -> Result<Self> {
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
        let text = text::decode(&bytes).map_err(|error| {
            match bytes.iter().position(|&byte| byte == 0) {
                Some(at) => refuse(&Refusal::Binary {
                    line: text::line_at(&bytes, at),
                }),
                None => refuse(&error),
            }
        })?;
        let wide: Option<fn(u16) -> [u8; 2]> = match bytes[..] {
            [0xff, 0xfe, ..] | [1..=127, 0, ..] => Some(u16::to_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=127, ..] => Some(u16::to_be_bytes),
            _ => None,
        };
        let marked = matches!(
            bytes[..],
            [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]
        );
        Ok(Program {
            text: text.into_owned(),
            name,
            marked,
            wide,
        })
    }

    /// The byte-order mark that a diff of this file must have in its first line.
    pub fn mark(&self) -> &'static str {
        if self.marked && self.wide.is_none() {
            "\u{feff}"
        } else {
            ""
        }
    }

    /// Prints text made from the program: exactly, unless a terminal would obey what is in it.
    pub fn print(&self, text: &str, is_diff: bool) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        } else if io::stdout().is_terminal() {
            return print::text(text.replace('\t', "    "));
        }
        let text = [
            if self.marked && !is_diff {
                "\u{feff}"
            } else {
                ""
            },
            text,
        ]
        .concat();
        let bytes = match self.wide.filter(|_| !is_diff) {
            Some(unit) => text.encode_utf16().flat_map(unit).collect(),
            None => text.into_bytes(),
        };
        print::bytes(&bytes).map(drop)
    }
}
