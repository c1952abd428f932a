//! The ledger, through its public interface.
#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

mod canonical;
