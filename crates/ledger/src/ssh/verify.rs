//! Checks a signature (OpenSSH's `PROTOCOL.sshsig`) without running another program.
//!
//! `ssh-key` reads the format. `ring` does the arithmetic wherever it can, since it is linked already
//! and is up to five times as fast.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use benchclaim_types::{Digest, text};
use ring::signature::{self as schemes, RsaPublicKeyComponents, UnparsedPublicKey};
use serde::{Serialize, Serializer};
use ssh_key::encoding::{Decode, Decoder};
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, EcdsaCurve, HashAlg, Mpint, PublicKey, SshSig};

/// The namespace in which a line's id is signed.
pub const LINE_NAMESPACE: &str = "bench-ledger";

/// The name of a public key, as `ssh-keygen -l` shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(Digest);

impl Fingerprint {
    pub(crate) fn of(key: &[u8]) -> Self {
        Self(Digest::of(key))
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let parsed: ssh_key::Fingerprint = text.parse().ok()?;
        Some(Self(Digest(parsed.sha256()?)))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ssh_key::Fingerprint::Sha256(self.0.0).fmt(f)
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Why a signature is not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadSignature {
    /// It cannot be decoded.
    #[error("it is not a well-formed SSH signature")]
    Malformed,
    /// It was made for another purpose.
    #[error("it was made in the namespace {found:?}, not {expected:?}")]
    Namespace {
        /// The signature's namespace.
        found: String,
        /// The one that was asked for.
        expected: String,
    },
    /// It uses a kind of key or hash that this version cannot check.
    #[error("{0:?} is not supported; use a plain Ed25519, ECDSA or RSA key")]
    Unsupported(String),
    /// The key did not sign this message.
    #[error("the key {0} did not sign this")]
    Mismatch(Fingerprint),
}

/// Checks an armoured signature of `message`, and returns the key that made it.
pub fn verify_signature(
    armoured: &str,
    namespace: &str,
    message: &[u8],
) -> Result<Fingerprint, BadSignature> {
    let signature = decode(armoured).ok_or(BadSignature::Malformed)?;
    if signature.namespace() != namespace {
        return Err(BadSignature::Namespace {
            found: text::head(signature.namespace(), 60),
            expected: namespace.to_owned(),
        });
    }
    let key = signature.public_key().fingerprint(HashAlg::Sha256).sha256();
    let key = Fingerprint(Digest(key.ok_or(BadSignature::Malformed)?));
    let unsupported = || BadSignature::Unsupported(text::head(signature.algorithm().as_str(), 60));
    match holds(&signature, message).ok_or_else(unsupported)? {
        true => Ok(key),
        false => Err(BadSignature::Mismatch(key)),
    }
}

/// The armour may be wrapped and indented in any way.
fn decode(text: &str) -> Option<SshSig> {
    let text = text.trim().strip_prefix("-----BEGIN SSH SIGNATURE-----")?;
    let text = text.strip_suffix("-----END SSH SIGNATURE-----")?;
    let text: String = text.split_ascii_whitespace().collect();
    let blob = BASE64_STANDARD.decode(text).ok()?;
    let mut reader = Decoder::from_bytes(&blob).ok()?;
    let signature = SshSig::decode(&mut reader).ok()?;
    reader
        .finish(signature)
        .ok()
        .filter(|read| read.version() == 1)
}

/// Whether the key signed `message`, unless the kind of key or signature cannot be checked.
fn holds(signature: &SshSig, message: &[u8]) -> Option<bool> {
    let (key, namespace) = (signature.public_key(), signature.namespace());
    let mut signed = SshSig::signed_data(namespace, signature.hash_alg(), message).ok()?;
    let mut value = signature.signature_bytes();
    let token = key.sk_ed25519().map(|key| key.application());
    if let Some(application) = token.or(key.sk_ecdsa_p256().map(|key| key.application())) {
        // A hardware key signs its application, a flag byte and a counter too (`PROTOCOL.u2f`).
        let trailer = value.split_off(value.len().checked_sub(5)?..)?;
        signed = [&Digest::of(application).0, trailer, &Digest::of(&signed).0].concat();
    }
    let check = |scheme, key: &[u8], value: &[u8]| {
        UnparsedPublicKey::new(scheme, key)
            .verify(&signed, value)
            .is_ok()
    };
    let ecdsa = |scheme, point: &[u8]| {
        let mut reader = Decoder::from_bytes(value).ok()?;
        let mut number = || padded(Mpint::decode(&mut reader).ok()?.as_bytes(), point.len() / 2);
        Some(check(scheme, point, &[number()?, number()?].concat()))
    };
    let p256 = &schemes::ECDSA_P256_SHA256_FIXED;
    match (key, signature.algorithm()) {
        (KeyData::Rsa(key), Algorithm::Rsa { hash }) => {
            // OpenSSH takes keys from 1024 bits up, and so must we.
            let scheme = match hash? {
                HashAlg::Sha256 => &schemes::RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY,
                _ => &schemes::RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY,
            };
            let (n, e) = (key.n().as_bytes(), key.e().as_bytes());
            let verified =
                RsaPublicKeyComponents { n, e }.verify(scheme, &signed, &padded(value, n.len())?);
            Some(verified.is_ok())
        }
        (_, algorithm) if algorithm != key.algorithm() => None,
        (KeyData::Ed25519(key), _) => Some(check(&schemes::ED25519, &key.0, value)),
        (KeyData::SkEd25519(key), _) => Some(check(&schemes::ED25519, &key.public_key().0, value)),
        (KeyData::SkEcdsaSha2NistP256(key), _) => ecdsa(p256, key.ec_point().as_bytes()),
        (KeyData::Ecdsa(point), _) => match point.curve() {
            EcdsaCurve::NistP256 => ecdsa(p256, point.as_sec1_bytes()),
            EcdsaCurve::NistP384 => ecdsa(&schemes::ECDSA_P384_SHA384_FIXED, point.as_sec1_bytes()),
            _ => Some(
                PublicKey::from(key.clone())
                    .verify(namespace, message, signature)
                    .is_ok(),
            ),
        },
        _ => None,
    }
}

fn padded(number: &[u8], width: usize) -> Option<Vec<u8>> {
    Some([&vec![0; width.checked_sub(number.len())?], number].concat())
}
