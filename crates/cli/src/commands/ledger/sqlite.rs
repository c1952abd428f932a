//! A ledger as a SQLite database.

use benchclaim_report::Report;

use crate::exit::{Failure, Result};

/// The file that results from running the report's SQL in a new database.
pub(super) fn database(report: &Report) -> Result<Vec<u8>> {
    let scratch = tempfile::NamedTempFile::new().map_err(Failure::io(&std::env::temp_dir()))?;
    let fill = || {
        let database = rusqlite::Connection::open(scratch.path())?;
        database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")?;
        report
            .sql()
            .try_for_each(|statements| database.execute_batch(&statements))
    };
    fill().map_err(|error| Failure::new(format_args!("{}: {error}", scratch.path().display())))?;
    std::fs::read(scratch.path()).map_err(Failure::io(scratch.path()))
}
