//! What the program carries for a user who has no checkout.

#[cfg(feature = "repair")]
mod example;
mod manuals;
mod schemas;
