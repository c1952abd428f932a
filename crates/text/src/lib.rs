//! Comparing texts, and reading the files of transcripts that people keep.
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim_tasks::text`.
//!
//! [`align`] and [`count`] give the edit distance of two sequences, as [`Edit`]s or as [`Counts`].
//! [`Keyed`] reads texts by id from a table, JSON, a folder or one of the field's own forms, and
//! [`match_ids`] pairs the truth's ids with a tool's. Start reading at `align.rs` or `keyed.rs`.

#![warn(unreachable_pub)]

mod align;
mod bit_table;
mod counts;
mod fields;
mod files;
mod forms;
mod json;
mod keyed;
mod lines;
mod matching;
mod rates;
mod table;
mod titles;
mod view;

pub use align::{align, count, count_chars, count_words, distance};
pub use counts::{Counts, Edit};
pub use fields::text_names;
pub use files::name_from;
pub use forms::are_plain_texts;
pub use keyed::{Entry, Keyed, Side};
pub use matching::{Matched, Pair, first_few, link_ids, list_ids, match_ids, without_media_ending};
pub use rates::{most_errors, rate_resampler};
pub use view::aligned_view;
