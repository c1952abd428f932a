//! SSH signatures, in the format of `ssh-keygen -Y sign`.

mod allowed;
mod signer;
mod verify;

pub use allowed::{AllowedSigners, AllowedSignersError};
pub use signer::{SignError, Signer};
pub use verify::{BadSignature, Fingerprint, LINE_NAMESPACE, verify_signature};
