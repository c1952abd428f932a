//! The named columns of a table, in CSV, TSV, JSON Lines or Parquet.
//!
//! `table.rs` opens a file with the reader of its format, and each reader hands on rows of
//! `cell.rs`'s cells. `import.rs` makes clips of them, and `answers.rs` one side of a comparison.

mod answers;
mod cell;
mod delimited;
mod import;
mod json;
mod named_files;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod table;

#[cfg(feature = "parquet")]
pub use self::parquet::parquet_fault;
pub use answers::{Names, read_answers, read_lines};
pub use import::{Columns, import_rows, refuse_table};
