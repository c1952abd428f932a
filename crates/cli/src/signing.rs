//! The flag `--sign`.

use std::path::PathBuf;

use benchclaim_ledger::Signer;

use crate::exit::{Failure, Result};

#[derive(clap::Args)]
pub struct SignArgs {
    /// Sign with this SSH key: a private key, or the public half of one in ssh-agent
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
}

impl SignArgs {
    pub fn signer(&self) -> Option<Signer> {
        self.sign.as_ref().map(Signer::new)
    }

    /// The signer, once it has shown that it can sign. For use before a long run.
    pub fn proven_signer(&self) -> Result<Option<Signer>> {
        let proven = |signer: Signer| signer.probe().map(|_| signer).map_err(Failure::new);
        self.signer().map(proven).transpose()
    }
}
