//! Comparing texts, and reading the files of transcripts that people keep.
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim_tasks::text`.
//!
//! [`align`] and [`count`] give the edit distance of two sequences, as [`Edit`]s or as [`Counts`].
//! [`Keyed`] holds the texts of one file or folder. Each format that a file may have is a row of the
//! table in `formats/mod.rs`, with its own reader. [`read_sides`] chooses the formats of a truth and
//! its predictions, or refuses to, and [`match_ids`] then pairs their entries. Start reading at
//! `align.rs` or `formats/mod.rs`.
//!
//! `columns/` reads the named columns of a table, for [`import_rows`] and [`read_answers`].

#![warn(unreachable_pub)]

mod align;
mod alternatives;
mod bit_table;
mod columns;
mod counts;
mod fields;
mod files;
mod formats;
mod keyed;
mod lines;
mod matching;
mod pairing;
mod rates;
mod sides;
mod source;
mod timed;
mod view;

pub use align::{align, count, count_chars, count_words, distance};
pub use alternatives::nearest_readings;
#[cfg(feature = "parquet")]
pub use columns::parquet_fault;
pub use columns::{Columns, Names, import_rows, read_answers, read_lines, refuse_table};
pub use counts::{Counts, Edit};
pub use fields::text_names;
pub use files::name_from;
pub use formats::{Row, running_text, table_rows};
pub use keyed::{Entry, Keyed, Side};
pub use matching::{Matched, Pair, first_few, link_ids, list_ids, match_ids, without_media_ending};
pub use rates::{most_errors, rate_resampler};
pub use sides::{Named, read_sides};
pub use source::Wanted;
pub use view::{aligned_view, columns_view};
