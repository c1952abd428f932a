//! SSH signatures, in the format of `ssh-keygen -Y sign`.

mod allowed;
mod signer;
mod verify;

pub use allowed::{AllowedSigners, AllowedSignersError};
pub use signer::{SignError, Signer};
pub use verify::{BadSignature, Fingerprint, verify_signature};

/// The namespace in which a line's id is signed.
pub const LINE_NAMESPACE: &str = "bench-ledger";
