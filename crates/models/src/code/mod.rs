//! Finding the code in a model's reply, and joining it to the stub that it completes.

mod extract;
mod outline;
#[cfg(any(test, fuzzing))]
mod properties;
mod stub;
mod wrappings;

pub use extract::extract;
pub(crate) use extract::output;
pub use outline::Wanted;
#[cfg(fuzzing)]
pub use properties::check_extraction;
pub use stub::{complete, is_body};
