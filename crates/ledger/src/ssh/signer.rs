//! Signing, through `ssh-keygen`, which knows the user's passphrases, agents and hardware keys.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use benchclaim_types::text;

use super::{Fingerprint, LINE_NAMESPACE, verify_signature};
use crate::Line;

/// A failure to sign.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the fields")]
#[non_exhaustive]
pub enum SignError {
    /// `ssh-keygen` did not start.
    #[error("cannot run ssh-keygen ({0}); signing needs OpenSSH 8.1 or later")]
    NoProgram(io::Error),
    /// The key cannot be used.
    #[error("cannot sign with {}: {reason}; give a private SSH key, or the public half of one that ssh-agent holds", key.display())]
    Refused { key: PathBuf, reason: String },
}

/// An SSH key that can sign.
#[derive(Clone, Debug)]
pub struct Signer {
    key: PathBuf,
}

impl Signer {
    /// The signer for a private key file, or for the public half of a key in the agent.
    pub fn new(key: impl Into<PathBuf>) -> Self {
        Self { key: key.into() }
    }

    /// Signs a trial message, so that a key that cannot sign is found out before a long job.
    pub fn probe(&self) -> Result<Fingerprint, SignError> {
        Ok(self.sign("bench-probe", b"probe")?.1)
    }

    /// Adds a signature of the line's id.
    pub fn sign_line(&self, line: &mut Line) -> Result<(), SignError> {
        let (signature, _) = self.sign(LINE_NAMESPACE, line.id().to_string().as_bytes())?;
        line.add_sigs(&[signature]);
        Ok(())
    }

    /// The armoured signature of `message`, and the key that made it.
    pub(crate) fn sign(
        &self,
        namespace: &str,
        message: &[u8],
    ) -> Result<(String, Fingerprint), SignError> {
        let mut child = Command::new("ssh-keygen")
            .args(["-q", "-Y", "sign", "-n", namespace, "-f"])
            .arg(&self.key)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(SignError::NoProgram)?;
        // If it stops reading, its exit status and message say why.
        let _ = child.stdin.take().map(|mut input| input.write_all(message));
        let output = child.wait_with_output().map_err(SignError::NoProgram)?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(self.refused(said.trim().lines().last().unwrap_or("ssh-keygen failed")));
        }
        let signature = String::from_utf8_lossy(&output.stdout).replace('\r', "");
        // A signature that we could not check would spoil the ledger for good.
        match verify_signature(&signature, namespace, message) {
            Ok(key) => Ok((signature, key)),
            Err(error) => Err(self.refused(&error.to_string())),
        }
    }

    fn refused(&self, reason: &str) -> SignError {
        SignError::Refused {
            key: self.key.clone(),
            reason: text::printable(reason).into_owned(),
        }
    }
}
