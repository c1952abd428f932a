//! Adding to a project's files, and overwriting none.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use benchclaim_runner::Config;
use benchclaim_types::fs::{read_text, write_atomic};

use crate::exit::{Failure, Result};
use crate::print;

/// The files that were written.
#[derive(Default)]
pub struct Written(pub Vec<PathBuf>);

impl Written {
    fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        write_atomic(path, bytes).map_err(Failure::io(path))?;
        if !self.0.iter().any(|written| written == path) {
            self.0.push(path.to_owned());
        }
        Ok(())
    }

    /// Writes a file unless there is one.
    pub fn create(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.write(path, bytes)?,
            Ok(old) if old == bytes => {}
            _ => print::note(format_args!(
                "{} is there already, and was left as it is.",
                path.display()
            )),
        }
        Ok(())
    }

    /// Adds those of `lines` that the file lacks.
    pub fn add_lines(&mut self, path: &Path, lines: &[&str]) -> Result<()> {
        let old = text_or_empty(path)?;
        let new: String = lines
            .iter()
            .filter(|line| !old.lines().any(|had| had.trim() == **line))
            .map(|line| format!("{line}\n"))
            .collect();
        if new.is_empty() {
            Ok(())
        } else {
            self.write(path, joined(&old, &new).as_bytes())
        }
    }

    /// Adds the tables of `what` to `config`, unless it has them.
    pub fn add_entry(&mut self, what: &str, entry: &str, config: &Path) -> Result<()> {
        let old = text_or_empty(config)?;
        if !old.replace('\r', "").contains(entry) {
            let new = joined(&old, entry);
            Config::parse(&new, config)
                .map_err(|error| Failure::new(format_args!("{what} cannot be added: {error}")))?;
            self.write(config, new.as_bytes())?;
        }
        Ok(())
    }
}

pub fn text_or_empty(path: &Path) -> Result<String> {
    match read_text(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.map_err(Failure::io(path)),
    }
}

fn joined(old: &str, new: &str) -> String {
    if old.trim().is_empty() {
        new.to_owned()
    } else {
        format!("{}\n\n{new}", old.trim_end_matches(['\r', '\n']))
    }
}
