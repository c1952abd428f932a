//! In-toto statements in DSSE envelopes, for supply-chain tools.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::{Line, SignError, Signer};

/// The SSH namespace in which an envelope is signed.
pub const NAMESPACE: &str = "bench-dsse";

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:benchclaim:line:v1";

/// An envelope whose statement says `line` of `subjects`, which are in-toto resource descriptors.
///
/// The predicate is the whole line, so its id and its own signatures can still be checked.
pub fn envelope(
    line: &Line,
    subjects: &[Value],
    sign: Option<&Signer>,
) -> Result<Value, SignError> {
    let payload = format!(
        r#"{{"_type":"{STATEMENT_TYPE}","predicate":{line},"predicateType":"{PREDICATE_TYPE}","subject":{}}}"#,
        Value::from(subjects)
    );
    let mut signatures = Vec::new();
    if let Some(signer) = sign {
        let (signature, key) =
            signer.sign(NAMESPACE, signed_text(PAYLOAD_TYPE, &payload).as_bytes())?;
        signatures.push(json!({ "keyid": key, "sig": BASE64_STANDARD.encode(signature) }));
    }
    Ok(json!({
        "payload": BASE64_STANDARD.encode(payload),
        "payloadType": PAYLOAD_TYPE,
        "signatures": signatures,
    }))
}

/// DSSE's pre-authentication encoding.
fn signed_text(kind: &str, payload: &str) -> String {
    format!("DSSEv1 {} {kind} {} {payload}", kind.len(), payload.len())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_signed_text_matches_the_published_vector() {
        assert_eq!(
            super::signed_text("http://example.com/HelloWorld", "hello world"),
            "DSSEv1 29 http://example.com/HelloWorld 11 hello world"
        );
    }
}
