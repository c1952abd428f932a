//! SSH signatures, in the format of `ssh-keygen -Y sign`.

mod signer;

pub use signer::{SignError, Signer};

/// The namespace in which a line's id is signed.
pub const LINE_NAMESPACE: &str = "bench-ledger";
