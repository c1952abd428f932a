use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use benchclaim_ledger::{
    AllowedSigners, AllowedSignersError, BadSignature, Checkpoint, Fingerprint, Kind,
    LINE_NAMESPACE, LedgerError, Line, Loss, Problem, Signer, Voucher, dsse, verify_signature,
};
use benchclaim_types::Digest;
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Scratch, chain, fields};

/// What `ssh-keygen -Y sign` of OpenSSH 9.2 made of the text `message`, with a throwaway key.
#[derive(Deserialize)]
struct Vector {
    key: String,
    fingerprint: String,
    signature: String,
}

fn vectors() -> Vec<Vector> {
    serde_json::from_str(include_str!("../fixtures/ssh-keygen.json")).unwrap()
}

fn verify(signature: &str) -> Result<Fingerprint, BadSignature> {
    verify_signature(signature, LINE_NAMESPACE, b"message")
}

fn armour(blob: &[u8]) -> String {
    let encoded = BASE64_STANDARD.encode(blob);
    format!("-----BEGIN SSH SIGNATURE-----\n{encoded}\n-----END SSH SIGNATURE-----\n")
}

fn wire(strings: &[&[u8]]) -> Vec<u8> {
    let string = |bytes: &&[u8]| [&(bytes.len() as u32).to_be_bytes(), *bytes].concat();
    strings.iter().flat_map(string).collect()
}

/// The public key and the signature of a FIDO token that holds a fixed Ed25519 key.
fn token_signature(message: &[u8]) -> (String, String) {
    const KIND: &str = "sk-ssh-ed25519@openssh.com";
    let pair = Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap();
    let (namespace, flags_and_counter) = (LINE_NAMESPACE.as_bytes(), [1, 0, 0, 0, 9]);
    let key = wire(&[KIND.as_bytes(), pair.public_key().as_ref(), b"ssh:"]);
    let data = [
        b"SSHSIG",
        &wire(&[namespace, b"", b"sha256", &Digest::of(message).0])[..],
    ]
    .concat();
    let signed = pair.sign(
        &[
            &Digest::of("ssh:").0,
            &flags_and_counter[..],
            &Digest::of(data).0,
        ]
        .concat(),
    );
    let signature = [
        &wire(&[KIND.as_bytes(), signed.as_ref()]),
        &flags_and_counter[..],
    ]
    .concat();
    let blob = [
        b"SSHSIG\0\0\0\x01",
        &wire(&[&key, namespace, b"", b"sha256", &signature])[..],
    ]
    .concat();
    (
        format!("{KIND} {}", BASE64_STANDARD.encode(key)),
        armour(&blob),
    )
}

#[test]
fn signatures_of_every_key_type_hold_for_their_message_and_namespace_alone() {
    for Vector {
        fingerprint,
        signature,
        ..
    } in vectors()
    {
        assert_eq!(verify(&signature).unwrap().to_string(), fingerprint);
        let other_message = verify_signature(&signature, LINE_NAMESPACE, b"massage");
        assert!(matches!(other_message, Err(BadSignature::Mismatch(_))));
        let other_purpose = verify_signature(&signature, "git", b"message");
        assert!(matches!(other_purpose, Err(BadSignature::Namespace { .. })));
    }
}

#[test]
fn a_change_to_any_byte_of_a_signature_or_a_cut_is_refused() {
    let signature = &vectors()[0].signature;
    let encoded: String = signature
        .lines()
        .filter(|line| !line.starts_with('-'))
        .collect();
    let blob = BASE64_STANDARD.decode(encoded).unwrap();
    assert!(verify(&armour(&blob)).is_ok());
    for at in 0..blob.len() {
        let mut changed = blob.clone();
        changed[at] ^= 0x10;
        assert!(verify(&armour(&changed)).is_err(), "byte {at}");
        assert!(verify(&armour(&blob[..at])).is_err(), "cut at {at}");
    }
}

#[test]
fn a_signature_that_moves_or_goes_is_noticed() {
    let mut lines = chain([1, 2]);
    let unsigned = Scratch::of(&lines).check();
    let (id, (_, signature)) = (
        lines[0].id(),
        token_signature(lines[0].id().to_string().as_bytes()),
    );
    lines[0].add_sigs(std::slice::from_ref(&signature));
    let signed = Scratch::of(&lines).check();
    assert_eq!(signed.problems, []);

    let sealed = Checkpoint::seal(&signed, Map::new()).unwrap().to_string();
    let key = lines[0].signers().unwrap()[0];
    for checkpoint in [
        Checkpoint::of_all(&signed),
        Checkpoint::parse(&sealed).unwrap().0,
    ] {
        assert_eq!(checkpoint.losses(&signed), []);
        assert_eq!(checkpoint.losses(&unsigned), [Loss::Signature { id, key }]);
    }

    lines[1].add_sigs(&[signature]);
    assert!(matches!(
        Scratch::of(&lines).check().problems[..],
        [Problem::BadSignature { number: 2, .. }]
    ));
}

#[test]
fn a_line_is_vouched_for_by_a_signature_an_attestation_or_a_checkpoint() {
    let signed = |mut line: Line| {
        line.add_sigs(&[token_signature(line.id().to_string().as_bytes()).1]);
        line
    };
    let about = |kind, target: &Line| {
        Line::seal(
            kind,
            &[target.id()],
            fields(json!({ "target": target.id() })),
        )
        .unwrap()
    };
    let keys = Scratch::holding(format!("ci {}", token_signature(b"").0));
    let allowed = AllowedSigners::read(keys.ledger.path(), Default::default()).unwrap();
    let vouchers = |lines: &[Line], checkpoints: &[(&Checkpoint, &'static str)]| -> Vec<Voucher> {
        let found = Scratch::of(lines)
            .ledger
            .vouchers(&allowed, checkpoints)
            .unwrap();
        found.into_iter().map(|(_, _, voucher)| voucher).collect()
    };
    let (ci, needless, missing) = (Voucher::By("ci"), Voucher::Needless, Voucher::Missing);
    let [a, b, c] = <[Line; 3]>::try_from(chain(0..3)).unwrap();
    let (attest, retract) = (about(Kind::Attest, &a), about(Kind::Retract, &a));

    assert_eq!(
        vouchers(&[a.clone(), signed(b.clone())], &[]),
        [missing, ci]
    );
    assert_eq!(
        vouchers(&[a.clone(), attest.clone()], &[]),
        [missing, needless]
    );
    assert_eq!(
        vouchers(&[a.clone(), signed(attest.clone())], &[]),
        [ci, ci]
    );
    let second_thoughts = signed(about(Kind::Retract, &attest));
    assert_eq!(
        vouchers(&[a.clone(), signed(attest), second_thoughts], &[]),
        [missing, ci, ci]
    );
    assert_eq!(
        vouchers(&[a.clone(), retract.clone()], &[]),
        [needless, missing]
    );
    assert_eq!(vouchers(&[a.clone(), signed(retract)], &[]), [needless, ci]);

    let sealed =
        Checkpoint::seal(&Scratch::of(&[a.clone(), b.clone()]).check(), Map::new()).unwrap();
    let checkpoint = Checkpoint::parse(&sealed.to_string()).unwrap().0;
    assert_eq!(
        vouchers(&[a, b, c], &[(&checkpoint, "ci")]),
        [ci, ci, missing]
    );
}

/// Whom an allowed-signers file names for the first vector's key, which it calls `KEY`.
fn name_in(text: &str) -> Result<Option<String>, AllowedSignersError> {
    let vector = vectors().remove(0);
    let scratch = Scratch::holding(text.replace("KEY", &vector.key));
    let allowed = AllowedSigners::read(
        scratch.ledger.path(),
        "2030-06-15T12:00:00Z".parse().unwrap(),
    )?;
    Ok(allowed
        .name_of(&verify(&vector.signature).unwrap())
        .map(str::to_owned))
}

#[test]
fn allowed_signers_are_read_with_their_options() {
    for (text, allowed) in [
        ("\u{feff}# keys\r\n\r\n  ci\tKEY a comment\r\n", true),
        ("KEY ci", true),
        (r#""ci" namespaces="git,bench-*" KEY"#, true),
        (
            r#"ci NAMESPACES="b?nch-ledger",valid-after="20300615",valid-before="203006151201Z" KEY"#,
            true,
        ),
        (r#"ci namespaces="git,bench" KEY"#, false),
        (r#"ci namespaces="*,!*ledger" KEY"#, false),
        (r#"ci valid-after="20300616" KEY"#, false),
        (r#"ci valid-before="20300615115959" KEY"#, false),
        ("ci cert-authority KEY", false),
        ("# ci KEY", false),
    ] {
        assert_eq!(
            name_in(text).unwrap().as_deref(),
            allowed.then_some("ci"),
            "{text}"
        );
    }
}

#[test]
fn a_wrong_line_of_allowed_signers_is_named() {
    for text in [
        "ci ssh-ed25519 AAAA",
        "ci",
        "ci namespace=\"git\" KEY",
        "ci valid-after=\"2030\" KEY",
    ] {
        let error = name_in(&format!("# keys\n{text}")).unwrap_err();
        assert!(
            matches!(error, AllowedSignersError::Malformed { number: 2, .. }),
            "{text}"
        );
    }
}

#[test]
fn a_record_is_kept_when_its_signing_fails() {
    let scratch = Scratch::holding("");
    let signer = Signer::new(scratch.folder.path().join("no-such-key"));
    let error = scratch
        .ledger
        .append_with(Kind::Claim, Map::new(), Some(&signer))
        .unwrap_err();
    assert!(matches!(error, LedgerError::Unsigned { .. }), "{error}");
    assert_eq!(scratch.check().lines, 1);
}

fn new_key(folder: &Path, kind: &str, bits: &str) -> (PathBuf, String) {
    let path = folder.join(format!("{kind}-{bits}"));
    let mut command = Command::new("ssh-keygen");
    assert!(
        command
            .args(["-q", "-N", "", "-t", kind, "-b", bits, "-f"])
            .arg(&path)
            .status()
            .unwrap()
            .success()
    );
    let public = fs::read_to_string(path.with_extension("pub")).unwrap();
    (path, public)
}

fn ssh_keygen_accepts(public: &str, namespace: &str, signature: &str, message: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("allowed", &*format!("ci {public}")),
        ("sig", signature),
        ("message", message),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let output = Command::new("ssh-keygen")
        .args([
            "-Y", "verify", "-f", "allowed", "-I", "ci", "-s", "sig", "-n", namespace,
        ])
        .current_dir(&folder)
        .stdin(File::open(folder.path().join("message")).unwrap())
        .output();
    output.unwrap().status.success()
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_keygen_accepts_our_lines_and_we_accept_its() {
    let scratch = Scratch::holding("");
    for (kind, bits) in [
        ("ed25519", "256"),
        ("ecdsa", "256"),
        ("ecdsa", "384"),
        ("ecdsa", "521"),
        ("rsa", "2048"),
    ] {
        let (key, public) = new_key(scratch.folder.path(), kind, bits);
        let line = scratch
            .ledger
            .append_with(Kind::Claim, Map::new(), Some(&Signer::new(key)))
            .unwrap();
        assert!(ssh_keygen_accepts(
            &public,
            LINE_NAMESPACE,
            &line.sigs()[0],
            &line.id().to_string()
        ));
    }
    let checked = scratch.check();
    assert_eq!((checked.signatures.len(), checked.problems), (5, vec![]));

    let (public, signature) = token_signature(b"message");
    assert!(
        verify(&signature).is_ok()
            && ssh_keygen_accepts(&public, LINE_NAMESPACE, &signature, "message")
    );
    assert!(!ssh_keygen_accepts(
        &public,
        LINE_NAMESPACE,
        &signature,
        "massage"
    ));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn an_envelope_holds_the_line_and_ssh_keygen_accepts_its_signature() {
    let folder = tempfile::tempdir().unwrap();
    let (key, public) = new_key(folder.path(), "ed25519", "256");
    let (line, subjects) = (
        chain(["é"]).remove(0),
        [json!({ "name": "x", "digest": { "sha256": "00" } })],
    );
    let envelope = dsse::envelope(&line, &subjects, Some(&Signer::new(key))).unwrap();
    let decode = |value: &Value| {
        String::from_utf8(BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap()).unwrap()
    };

    let payload = decode(&envelope["payload"]);
    let signed = format!(
        "DSSEv1 28 application/vnd.in-toto+json {} {payload}",
        payload.len()
    );
    assert!(ssh_keygen_accepts(
        &public,
        dsse::NAMESPACE,
        &decode(&envelope["signatures"][0]["sig"]),
        &signed
    ));
    let statement: Value = serde_json::from_str(&payload).unwrap();
    assert_eq!(statement["subject"], json!(subjects));
    assert_eq!(
        Line::parse(&statement["predicate"].to_string()).unwrap(),
        line
    );
}
