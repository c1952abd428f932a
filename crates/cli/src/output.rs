//! The flag `--output`.

use std::io::Write;
use std::path::{Path, PathBuf};

use benchclaim_report::Piece;
use benchclaim_types::fs::Replacement;

use crate::context::Context;
use crate::exit::{Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    /// The file, unless the data goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
    }

    /// Writes data, and a line end.
    pub fn write(&self, data: impl std::fmt::Display, context: &Context) -> Result<()> {
        self.write_pieces([Ok(format!("{data}\n"))].into_iter(), context)
    }

    /// Writes long data as it is made.
    pub fn write_pieces(
        &self,
        pieces: impl Iterator<Item = Piece>,
        context: &Context,
    ) -> Result<()> {
        match self.path() {
            Some(path) => write_pieces(path, pieces, context),
            None => print::pieces(pieces),
        }
    }
}

/// Writes long data to a file as it is made.
pub fn write_pieces(
    path: &Path,
    mut pieces: impl Iterator<Item = Piece>,
    context: &Context,
) -> Result<()> {
    write_file(path, context, |file| {
        pieces.try_for_each(|piece| file.write_all(piece?.as_bytes()).map_err(Failure::io(path)))
    })
}

/// Replaces a file in one step by what `fill` writes, unless it is the ledger or the config.
pub fn write_file(
    path: &Path,
    context: &Context,
    fill: impl FnOnce(&mut Replacement) -> Result<()>,
) -> Result<()> {
    context.check_output(path, None)?;
    let mut file = Replacement::of(path).map_err(Failure::io(path))?;
    fill(&mut file)?;
    file.commit().map_err(Failure::io(path))?;
    print::note(format_args!("Wrote {}", path.display()));
    Ok(())
}
