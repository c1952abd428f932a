//! `verify --since` and `verify --allowed-signers`: what a ledger cannot show about itself.

use std::path::{Path, PathBuf};

use benchclaim_ledger::{
    AllowedSigners, Checked, Checkpoint, CheckpointError, Fingerprint, Id, Ledger, Line, Loss,
    Problem, Voucher,
};
use chrono::Utc;

use super::git::Revision;
use crate::exit::{Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct TrustArgs {
    /// Fail if a line or signature is gone since this git revision, checkpoint file or older copy
    #[arg(long, value_name = "REF", conflicts_with = "line")]
    since: Option<String>,
    /// Fail unless a key in this file, in ssh-keygen's format, vouches for each line
    #[arg(long, value_name = "FILE")]
    allowed_signers: Option<PathBuf>,
}

/// What the user knows from outside the ledger.
pub struct Trust {
    since: Option<Since>,
    allowed: Option<AllowedSigners>,
}

struct Since {
    name: String,
    /// Each with the keys that signed it, if it is a checkpoint file's.
    checkpoints: Vec<(Checkpoint, Option<Vec<Fingerprint>>)>,
}

/// A way in which the ledger falls short of what is known.
pub struct Breach {
    pub number: Option<usize>,
    pub id: Option<Id>,
    pub message: String,
}

impl Trust {
    pub fn load(args: TrustArgs, ledger: &Ledger) -> Result<Self> {
        let allowed = args
            .allowed_signers
            .map(|path| AllowedSigners::read(&path, Utc::now()));
        Ok(Self {
            allowed: allowed.transpose().map_err(Failure::new)?,
            since: args
                .since
                .map(|name| Since::load(name, ledger))
                .transpose()?,
        })
    }

    /// Whether there is an earlier state, against which even a missing ledger can be judged.
    pub fn has_history(&self) -> bool {
        self.since.is_some()
    }

    /// What has been shown if there is no breach, a sentence on each line.
    pub fn assurance(&self) -> String {
        let since = self
            .since
            .as_ref()
            .map(|since| format!("\nNothing is gone since {}.", since.name));
        let allowed = self
            .allowed
            .as_ref()
            .map(|_| "\nAllowed signers vouch for it.".to_owned());
        since.into_iter().chain(allowed).collect()
    }

    /// A key's fingerprint, after its holder's name if that is known.
    pub fn describe(&self, key: &Fingerprint) -> String {
        let name = self
            .allowed
            .as_ref()
            .and_then(|allowed| allowed.name_of(key));
        name.map_or_else(|| key.to_string(), |name| format!("{name} ({key})"))
    }

    /// One line must be signed by an allowed key, or be attested by one in the ledger.
    pub fn breach_of_line(&self, line: &Line, ledger: &Ledger) -> Result<Option<Breach>> {
        let Some(allowed) = self
            .allowed
            .as_ref()
            .filter(|allowed| allowed.signer_of(line).is_none())
        else {
            return Ok(None);
        };
        let vouchers = ledger.vouchers(allowed, &[])?;
        let vouched = vouchers
            .iter()
            .any(|(_, id, voucher)| *id == line.id() && matches!(voucher, Voucher::By(_)));
        Ok((!vouched).then(|| unvouched(None, line.id())))
    }

    pub fn breaches_of_ledger<T>(
        &self,
        ledger: &Ledger,
        checked: &Checked<T>,
    ) -> Result<Vec<Breach>> {
        let (mut breaches, mut signed) = (Vec::new(), Vec::new());
        if let Some(Since { name, checkpoints }) = &self.since {
            for (checkpoint, keys) in checkpoints {
                breaches.extend(checkpoint.losses(checked).into_iter().map(|loss| {
                    let (Loss::Line { id } | Loss::Signature { id, .. }) = loss;
                    Breach { number: None, id: Some(id), message: format!("since {name}, {loss}; restore it with `bench ledger merge` and an older copy") }
                }));
                let Some((allowed, keys)) = self.allowed.as_ref().zip(keys.as_ref()) else {
                    continue;
                };
                match keys.iter().find_map(|key| allowed.name_of(key)) {
                    Some(signer) => signed.push((checkpoint, signer)),
                    None => breaches.push(Breach {
                        number: None,
                        id: None,
                        message: format!("no allowed key signed the checkpoint {name}"),
                    }),
                }
            }
        }
        if let Some(allowed) = &self.allowed {
            let missing = ledger
                .vouchers(allowed, &signed)?
                .into_iter()
                .filter(|(_, _, voucher)| *voucher == Voucher::Missing);
            breaches.extend(missing.map(|(number, id, _)| unvouched(Some(number), id)));
        }
        Ok(breaches)
    }
}

fn unvouched(number: Option<usize>, id: Id) -> Breach {
    let short = id.short();
    let place = number.map_or_else(|| short.clone(), |number| format!("{number} ({short})"));
    let message = format!(
        "no allowed signer vouches for line {place}; one can, with `bench ledger attest {short} --sign KEY`"
    );
    Breach {
        number,
        id: Some(id),
        message,
    }
}

impl Since {
    /// A revision comes before a file, so that committing a file called `main` changes nothing.
    fn load(name: String, ledger: &Ledger) -> Result<Self> {
        let checkpoints = match Revision::find(&name, ledger.path())
            .map(|revision| revision.copy())
            .transpose()?
        {
            Some(Some(copy)) => vec![(Checkpoint::of_all(&earlier(copy.path(), &name)?), None)],
            Some(None) => {
                print::warning(format_args!(
                    "{name} has no {}, so there is nothing to compare with",
                    ledger.path().display()
                ));
                Vec::new()
            }
            None if Path::new(&name).exists() => checkpoints_in(&name)?,
            None => {
                let remedy = "git must be installed, and a shallow clone must fetch it first";
                return Err(Failure::new(format_args!(
                    "--since {name}: this is neither a commit of the ledger's git repository nor a file; {remedy}"
                )));
            }
        };
        Ok(Self { name, checkpoints })
    }
}

/// Reads an earlier ledger, finding the text of any checkpoints in it.
fn earlier(path: &Path, name: &str) -> Result<Checked<String>> {
    let checked =
        Ledger::at(path).check(|_, line| Checkpoint::is_one(line).then(|| line.to_string()))?;
    let altered = checked
        .problems
        .iter()
        .any(|problem| matches!(problem, Problem::Altered { .. }));
    if checked.lines == 0 && !checked.problems.is_empty() {
        let fault = if altered {
            "was changed after it was written"
        } else {
            "is neither a ledger nor a checkpoint"
        };
        return Err(Failure::of(
            altered,
            format_args!("what --since {name} names {fault}; compare with another"),
        ));
    }
    Ok(checked)
}

/// A file holds checkpoints, or else is an older copy of the ledger.
fn checkpoints_in(name: &str) -> Result<Vec<(Checkpoint, Option<Vec<Fingerprint>>)>> {
    let checked = earlier(Path::new(name), name)?;
    if checked.lines == 0 {
        return Err(Failure::new(format_args!(
            "{name} is empty; make a checkpoint with `bench ledger checkpoint`"
        )));
    }
    if checked.found.is_empty() {
        return Ok(vec![(Checkpoint::of_all(&checked), None)]);
    }
    let parse = |(_, _, text): &(usize, Id, String)| match Checkpoint::parse(text) {
        Ok((checkpoint, keys)) => Ok((checkpoint, Some(keys))),
        Err(error) => Err(Failure::of(
            matches!(error, CheckpointError::Signature(_)),
            format_args!("{name}: {error}"),
        )),
    };
    checked.found.iter().map(parse).collect()
}
