//! Comparing transcripts by edit distance.
//!
//! ```
//! use benchclaim_tasks::text::count_words;
//!
//! let counts = count_words("the cat sat", "the hat sat down");
//! assert_eq!((counts.substitutions, counts.insertions), (1, 1));
//! assert_eq!(counts.rate(), 2.0 / 3.0);
//! ```

mod align;
mod bits;
mod counts;
mod fields;
mod folder;
mod forms;
mod json;
mod keyed;
mod matching;
mod table;
mod titles;
mod view;

pub use align::{Edit, align, count, count_chars, count_words, distance};
pub use counts::Counts;
#[doc(hidden)]
pub use keyed::{Entry, Keyed, KeyedError, Side};
#[doc(hidden)]
pub use matching::{Matched, Pair, match_ids};
#[cfg(feature = "speech")]
pub(crate) use matching::{link_ids, list_ids, without_media_ending};
#[doc(hidden)]
pub use view::aligned_view;
#[cfg(feature = "vision")]
pub(crate) use {fields::text_names, forms::are_plain_texts};
