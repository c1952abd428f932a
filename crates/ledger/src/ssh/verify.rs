//! Checks a signature (OpenSSH's `PROTOCOL.sshsig`) without running another program.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use benchclaim_types::{Digest, text};
use p521::ecdsa::signature::Verifier;
use ring::signature::{self as algorithms, RsaPublicKeyComponents, UnparsedPublicKey};
use serde::{Serialize, Serializer};

const MAGIC: &[u8] = b"SSHSIG";

/// The name of a public key, as `ssh-keygen -l` shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(Digest);

impl Fingerprint {
    pub(crate) fn of(key: &[u8]) -> Self {
        Self(Digest::of(key))
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let bytes = BASE64_STANDARD_NO_PAD
            .decode(text.strip_prefix("SHA256:")?)
            .ok()?;
        Some(Self(Digest(bytes.try_into().ok()?)))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SHA256:{}", BASE64_STANDARD_NO_PAD.encode(self.0.0))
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

type Checked<T> = Result<T, BadSignature>;

/// Checks an armoured signature of `message`, and returns the key that made it.
pub fn verify_signature(
    armoured: &str,
    namespace: &str,
    message: &[u8],
) -> Result<Fingerprint, BadSignature> {
    let blob = unarmour(armoured).ok_or(BadSignature::Malformed)?;
    let mut blob = Wire(&blob);
    if blob.take(MAGIC.len())? != MAGIC || blob.take(4)? != 1_u32.to_be_bytes() {
        return Err(BadSignature::Malformed);
    }
    let [key, found, _reserved, hash, signature] = blob.strings()?;
    blob.end()?;
    if found != namespace.as_bytes() {
        return Err(BadSignature::Namespace {
            found: shown(found),
            expected: namespace.to_owned(),
        });
    }
    let algorithm = match hash {
        b"sha256" => &ring::digest::SHA256,
        b"sha512" => &ring::digest::SHA512,
        other => return Err(BadSignature::Unsupported(shown(other))),
    };
    let mut signed = MAGIC.to_vec();
    for field in [
        found,
        b"",
        hash,
        ring::digest::digest(algorithm, message).as_ref(),
    ] {
        signed.extend((field.len() as u32).to_be_bytes());
        signed.extend(field);
    }
    let fingerprint = Fingerprint::of(key);
    match holds(Wire(key), Wire(signature), signed)? {
        true => Ok(fingerprint),
        false => Err(BadSignature::Mismatch(fingerprint)),
    }
}

fn unarmour(text: &str) -> Option<Vec<u8>> {
    let text = text.trim().strip_prefix("-----BEGIN SSH SIGNATURE-----")?;
    let text = text.strip_suffix("-----END SSH SIGNATURE-----")?;
    BASE64_STANDARD
        .decode(text.split_ascii_whitespace().collect::<String>())
        .ok()
}

fn holds(mut key: Wire, mut signature: Wire, mut signed: Vec<u8>) -> Checked<bool> {
    let [kind] = key.strings()?;
    let [algorithm, value] = signature.strings()?;
    let (curve, point) = match kind {
        b"ssh-rsa" => {
            return rsa(key, algorithm, value, &signed).and_then(|ok| signature.end().map(|()| ok));
        }
        b"ssh-ed25519" | b"sk-ssh-ed25519@openssh.com" => (None, key.strings::<1>()?[0]),
        b"ecdsa-sha2-nistp256"
        | b"ecdsa-sha2-nistp384"
        | b"ecdsa-sha2-nistp521"
        | b"sk-ecdsa-sha2-nistp256@openssh.com" => {
            let [curve, point] = key.strings()?;
            if memchr::memmem::find(kind, curve).is_none() {
                return Err(BadSignature::Malformed);
            }
            (Some(curve), point)
        }
        other => return Err(BadSignature::Unsupported(shown(other))),
    };
    if kind.starts_with(b"sk-") {
        // A hardware key signs its application, a flag byte and a counter too (`PROTOCOL.u2f`).
        let [application] = key.strings()?;
        signed = [
            &Digest::of(application).0,
            signature.take(5)?,
            &Digest::of(&signed).0,
        ]
        .concat();
    }
    key.end()?;
    signature.end()?;
    match curve {
        _ if algorithm != kind => Err(BadSignature::Malformed),
        Some(curve) => ecdsa(curve, point, Wire(value), &signed),
        None => Ok(UnparsedPublicKey::new(&algorithms::ED25519, point)
            .verify(&signed, value)
            .is_ok()),
    }
}

fn rsa(mut key: Wire, algorithm: &[u8], value: &[u8], signed: &[u8]) -> Checked<bool> {
    let [e, n] = key.strings()?.map(without_leading_zeros);
    key.end()?;
    // OpenSSH takes keys from 1024 bits up, and so must we.
    let parameters = match algorithm {
        b"rsa-sha2-256" => &algorithms::RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY,
        b"rsa-sha2-512" => &algorithms::RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY,
        other => return Err(BadSignature::Unsupported(shown(other))),
    };
    let value = padded(value, n.len())?;
    Ok(RsaPublicKeyComponents { n, e }
        .verify(parameters, signed, &value)
        .is_ok())
}

fn ecdsa(curve: &[u8], point: &[u8], mut value: Wire, signed: &[u8]) -> Checked<bool> {
    let [r, s] = value.strings()?;
    value.end()?;
    let fixed = |width| Ok([padded(r, width)?, padded(s, width)?].concat());
    let (algorithm, width) = match curve {
        b"nistp256" => (&algorithms::ECDSA_P256_SHA256_FIXED, 32),
        b"nistp384" => (&algorithms::ECDSA_P384_SHA384_FIXED, 48),
        b"nistp521" => {
            let signature = p521::ecdsa::Signature::from_slice(&fixed(66)?);
            let key = p521::ecdsa::VerifyingKey::from_sec1_bytes(point);
            return Ok(key.and_then(|key| key.verify(signed, &signature?)).is_ok());
        }
        _ => return Err(BadSignature::Malformed),
    };
    Ok(UnparsedPublicKey::new(algorithm, point)
        .verify(signed, &fixed(width)?)
        .is_ok())
}

fn without_leading_zeros(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|&&byte| byte == 0).count()..]
}

fn padded(number: &[u8], width: usize) -> Checked<Vec<u8>> {
    let number = without_leading_zeros(number);
    let zeros = width
        .checked_sub(number.len())
        .ok_or(BadSignature::Malformed)?;
    Ok([&vec![0; zeros], number].concat())
}

fn shown(name: &[u8]) -> String {
    text::head(&String::from_utf8_lossy(name), 60)
}

/// The rest of some bytes in the SSH wire encoding (RFC 4251).
pub(super) struct Wire<'a>(pub &'a [u8]);

impl<'a> Wire<'a> {
    fn take(&mut self, count: usize) -> Checked<&'a [u8]> {
        self.0.split_off(..count).ok_or(BadSignature::Malformed)
    }

    pub(super) fn strings<const N: usize>(&mut self) -> Checked<[&'a [u8]; N]> {
        let mut strings = [&[][..]; N];
        for string in &mut strings {
            let length = self
                .take(4)?
                .iter()
                .fold(0, |sum, &byte| sum << 8 | usize::from(byte));
            *string = self.take(length)?;
        }
        Ok(strings)
    }

    fn end(&self) -> Checked<()> {
        self.0
            .is_empty()
            .then_some(())
            .ok_or(BadSignature::Malformed)
    }
}
