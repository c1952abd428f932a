//! Decides how much of the likeliest repair can be trusted.
//!
//! The search finds the cheapest way to a sound program, and there nearly always is one, even for
//! text in a dialect that the engine has never seen. So the cheapest is not yet a repair: it must
//! rest on evidence of a slip. `loss` finds the changes that would destroy text, `evidence`
//! those that are more than a slip, and `verdict` weighs the whole repair.

mod evidence;
mod loss;
mod verdict;

pub(crate) use verdict::{Verdict, judge};
