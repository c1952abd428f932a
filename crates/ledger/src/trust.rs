//! What a ledger cannot show about itself: that nothing is gone from it, and who stands behind its lines.

use std::path::Path;

use benchclaim_types::git::{self, Past};
use serde::Serialize;

use crate::{
    AllowedSigners, Checked, Checkpoint, CheckpointError, Fingerprint, Id, Ledger, LedgerError,
    Line, Loss, Problem, Voucher,
};

/// What is known from outside a ledger. The default is nothing.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Trust {
    /// An earlier state, from which no line or signature may be gone.
    pub since: Option<Since>,
    /// The keys of which one must vouch for each line.
    pub allowed: Option<AllowedSigners>,
}

/// What a ledger held at an earlier time.
#[derive(Debug)]
pub struct Since {
    name: String,
    /// Each checkpoint comes with the keys that signed it, if it was read from a file of checkpoints.
    checkpoints: Vec<(Checkpoint, Option<Vec<Fingerprint>>)>,
}

/// Why a name gives no earlier state of a ledger.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
#[non_exhaustive]
pub enum SinceError {
    #[error(
        "this is neither a commit of the ledger's git repository nor a file; {}",
        git::NO_COMMIT
    )]
    Unknown,
    #[error("it is empty; make a checkpoint with `bench ledger checkpoint`")]
    Empty,
    #[error("it is neither a ledger nor a checkpoint; compare with another")]
    NotALedger,
    #[error("it was changed after it was written; compare with another")]
    Altered,
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),
    #[error(transparent)]
    Ledger(#[from] LedgerError),
}

impl SinceError {
    /// Whether the earlier state is not what its hash or signature says.
    pub fn is_integrity(&self) -> bool {
        matches!(
            self,
            Self::Altered | Self::Checkpoint(CheckpointError::Signature(_))
        )
    }
}

/// Something that is wrong with a ledger, or that could not be checked.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The line of the file, counted from 1.
    pub line: Option<usize>,
    /// The line's id.
    pub id: Option<Id>,
    /// The place, the fault and any remedy.
    pub message: String,
}

impl Finding {
    /// A finding about the line `id`. `message` is given that line's number and short id.
    pub fn about(line: Option<usize>, id: Id, message: impl FnOnce(&str) -> String) -> Self {
        let place = line.map_or(id.short(), |number| format!("{number} ({})", id.short()));
        Self {
            line,
            id: Some(id),
            message: message(&place),
        }
    }
}

impl Since {
    /// What `name` stands for: a git revision of `ledger`, a file of checkpoints, or an older copy.
    ///
    /// A revision comes before a file, so that committing a file called `main` changes nothing.
    pub fn find(name: &str, ledger: &Ledger) -> Result<Self, SinceError> {
        let past = git::file_at(name, ledger.path()).map_err(LedgerError::io(ledger.path()))?;
        let checkpoints = match past {
            Past::File(copy) => vec![(Checkpoint::of_all(&earlier(copy.path())?), None)],
            Past::NoFile => Vec::new(),
            Past::NoCommit if !Path::new(name).exists() => return Err(SinceError::Unknown),
            Past::NoCommit => match earlier(name.as_ref())? {
                checked if checked.lines == 0 => return Err(SinceError::Empty),
                checked if checked.found.is_empty() => vec![(Checkpoint::of_all(&checked), None)],
                checked => (checked.found.iter())
                    .map(|(.., text)| Checkpoint::parse(text).map(|(it, keys)| (it, Some(keys))))
                    .collect::<Result<_, _>>()?,
            },
        };
        Ok(Self {
            name: name.to_owned(),
            checkpoints,
        })
    }

    /// Whether it is a revision that had no ledger, so that there is nothing to compare with.
    pub fn is_empty(&self) -> bool {
        self.checkpoints.is_empty()
    }
}

/// Reads an earlier ledger, finding the text of any checkpoints in it.
fn earlier(path: &Path) -> Result<Checked<String>, SinceError> {
    let checked =
        Ledger::at(path).check(|_, line| Checkpoint::is_one(line).then(|| line.to_string()))?;
    let altered = |problem: &Problem| matches!(problem, Problem::Altered { .. });
    match &checked.problems {
        problems if checked.lines > 0 || problems.is_empty() => Ok(checked),
        problems if problems.iter().any(altered) => Err(SinceError::Altered),
        _ => Err(SinceError::NotALedger),
    }
}

impl Trust {
    /// A key's fingerprint, after its holder's name if that is known.
    pub fn describe(&self, key: &Fingerprint) -> String {
        let name = self.allowed.as_ref().and_then(|keys| keys.name_of(key));
        name.map_or_else(|| key.to_string(), |name| format!("{name} ({key})"))
    }

    /// The finding if no allowed key signed `line`, and none attests it in `ledger`.
    pub fn check_line(&self, line: &Line, ledger: &Ledger) -> Result<Option<Finding>, LedgerError> {
        let unsigned = |allowed: &&AllowedSigners| allowed.signer_of(line).is_none();
        let Some(allowed) = self.allowed.as_ref().filter(unsigned) else {
            return Ok(None);
        };
        let vouched = ledger.vouched_for(allowed)?.contains(&line.id());
        Ok((!vouched).then(|| unvouched(None, line.id())))
    }

    /// Each way in which `ledger`, whose check gave `checked`, falls short of what is known.
    pub fn check_ledger<T>(
        &self,
        ledger: &Ledger,
        checked: &Checked<T>,
    ) -> Result<Vec<Finding>, LedgerError> {
        let (mut findings, mut signed) = (Vec::new(), Vec::new());
        let mut find = |id, message| {
            findings.push(Finding {
                line: None,
                id,
                message,
            })
        };
        if let Some(Since { name, checkpoints }) = &self.since {
            for (checkpoint, keys) in checkpoints {
                for loss in checkpoint.losses(checked) {
                    let (Loss::Line { id } | Loss::Signature { id, .. }) = loss;
                    let remedy = "restore it with `bench ledger merge` and an older copy";
                    find(Some(id), format!("since {name}, {loss}; {remedy}"));
                }
                if let Some((allowed, keys)) = self.allowed.as_ref().zip(keys.as_ref()) {
                    match keys.iter().find_map(|key| allowed.name_of(key)) {
                        Some(signer) => signed.push((checkpoint, signer)),
                        None => find(None, format!("no allowed key signed the checkpoint {name}")),
                    }
                }
            }
        }
        if let Some(allowed) = &self.allowed {
            for (number, id, voucher) in ledger.vouchers(allowed, &signed)? {
                findings.extend((voucher == Voucher::Missing).then(|| unvouched(Some(number), id)));
            }
        }
        Ok(findings)
    }
}

fn unvouched(number: Option<usize>, id: Id) -> Finding {
    let remedy = format!(
        "one can, with `bench ledger attest {:.12} --sign KEY`",
        id.0
    );
    Finding::about(number, id, |line| {
        format!("no allowed signer vouches for line {line}; {remedy}")
    })
}
