//! Withdrawing a line, and vouching for one.

use benchclaim_ledger::{Id, Kind, Ledger, LedgerError, Line, Signer};
use serde_json::Map;

use crate::{Judgement, Refutation, Remarks, rejudge};

/// Why a retraction or an attestation was not written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
#[non_exhaustive]
pub enum RemarkError {
    #[error("--why is empty; say why the line is withdrawn")]
    NoReason,
    #[error("line {} is a retraction, which stands; make the claim again instead", .0.short())]
    IsRetraction(Id),
    #[error("line {} is already withdrawn, by line {by}: {why}; to sign that, run `bench ledger attest {by} --sign KEY`", id.short(), by = by.short())]
    Withdrawn { id: Id, by: Id, why: String },
    #[error("line {} does not verify, so it was not attested: {}", .0.short(), .1)]
    Refuted(Id, Refutation),
    #[error(transparent)]
    Ledger(#[from] LedgerError),
}

/// Appends a line that withdraws `target`.
pub fn retract(
    ledger: &Ledger,
    target: &Line,
    why: &str,
    sign: Option<&Signer>,
) -> Result<Line, RemarkError> {
    let (id, why) = (target.id(), why.trim());
    match Remarks::in_ledger(ledger)?.retraction(id) {
        _ if why.is_empty() => Err(RemarkError::NoReason),
        _ if target.kind() == Some(Kind::Retract) => Err(RemarkError::IsRetraction(id)),
        Some((by, why)) => Err(RemarkError::Withdrawn {
            id,
            by,
            why: why.into(),
        }),
        None => {
            let mut fields = about(target);
            fields.insert("why".into(), why.into());
            Ok(ledger.append_dated(Kind::Retract, fields, sign)?)
        }
    }
}

/// Appends a signed line that vouches for each of `targets`, unless any of them contradicts itself.
pub fn attest(
    ledger: &Ledger,
    targets: &[Line],
    signer: &Signer,
) -> Result<Vec<Line>, RemarkError> {
    for target in targets {
        if let Judgement::Refuted(why) = rejudge(target) {
            return Err(RemarkError::Refuted(target.id(), why));
        }
    }
    let append = |target| Ok(ledger.append_dated(Kind::Attest, about(target), Some(signer))?);
    targets.iter().map(append).collect()
}

fn about(target: &Line) -> Map<String, serde_json::Value> {
    Map::from_iter([("target".into(), target.id().to_string().into())])
}
