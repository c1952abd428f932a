//! A ledger as a SQLite database.

use benchclaim_report::Report;
use tempfile::NamedTempFile;

use crate::exit::{Failure, Result};

/// The file that results from running the report's SQL in a new database.
pub(super) fn database(report: &Report) -> Result<NamedTempFile> {
    let scratch = NamedTempFile::new().map_err(Failure::io(&std::env::temp_dir()))?;
    let failed = |error| Failure::new(format_args!("{}: {error}", scratch.path().display()));
    let database = rusqlite::Connection::open(scratch.path()).map_err(failed)?;
    let run = |statements: &str| database.execute_batch(statements).map_err(failed);
    run("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")?;
    report.sql().try_for_each(|statements| run(&statements?))?;
    Ok(scratch)
}
