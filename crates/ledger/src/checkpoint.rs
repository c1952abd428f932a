//! What a ledger held at some earlier time.
//!
//! Ancestry shows the loss of any line but a head, and never the loss of a signature. A checkpoint
//! lists just those.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::append::dated;
use crate::{
    BadSignature, Checked, FORMAT, Fingerprint, Id, Ledger, LedgerError, Line, LineError, Signer,
};

const KIND: &str = "checkpoint";

/// Lines and signatures that every later version of a ledger must still hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    ids: Vec<Id>,
    signatures: BTreeSet<(Id, Fingerprint)>,
}

/// Something that a ledger once held and holds no more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "problem")]
#[allow(missing_docs, reason = "the messages describe the fields")]
#[non_exhaustive]
pub enum Loss {
    /// A line is gone, or is no longer intact.
    #[error("the line {} is gone or changed", id.short())]
    #[serde(rename = "lost_line")]
    Line { id: Id },
    /// A line is there, without one of its signatures.
    #[error("the line {} has lost its signature by {key}", id.short())]
    #[serde(rename = "lost_signature")]
    Signature { id: Id, key: Fingerprint },
}

/// Why some text is not a checkpoint.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// It is not an intact line.
    #[error(transparent)]
    Line(#[from] LineError),
    /// It has a signature that does not verify.
    #[error("the checkpoint has a bad signature: {0}")]
    Signature(#[from] BadSignature),
    /// It is some other kind of line, or of a later format.
    #[error("it is not a checkpoint of format {FORMAT}; make one with `bench ledger checkpoint`")]
    WrongKind,
}

impl Ledger {
    /// A checkpoint of what the ledger holds now, which must be intact.
    pub fn checkpoint(&self, sign: Option<&Signer>) -> Result<Line, LedgerError> {
        let (checked, path) = (self.check(|_, _| None::<()>)?, self.path().to_owned());
        match checked.problems.first().cloned() {
            Some(problem) => Err(LedgerError::Damaged { path, problem }),
            None => dated(Map::new(), sign, |fields| {
                Checkpoint::seal(&checked, fields)
            }),
        }
    }
}

impl Checkpoint {
    /// Every line and signature of a ledger, even one whose ancestry is broken.
    pub fn of_all<T>(checked: &Checked<T>) -> Self {
        Self {
            ids: checked.ids.clone(),
            signatures: checked.signatures.clone(),
        }
    }

    /// The heads and signatures of an intact ledger, as an unsigned line to be kept elsewhere.
    pub fn seal<T>(
        checked: &Checked<T>,
        mut fields: Map<String, Value>,
    ) -> Result<Line, LineError> {
        let mut signed: BTreeMap<Id, Vec<Fingerprint>> = BTreeMap::new();
        for (id, key) in &checked.signatures {
            signed.entry(*id).or_default().push(*key);
        }
        fields.insert("lines".into(), checked.lines.into());
        fields.insert("signed".into(), json!(signed));
        Line::seal_as(KIND, &checked.heads, fields)
    }

    /// Whether `line` calls itself a checkpoint.
    pub(crate) fn is_one(line: &Line) -> bool {
        line.kind().is_none() && line.body()["kind"] == KIND
    }

    /// Reads what [`seal`](Self::seal) made, and returns it with the keys that signed it.
    pub fn parse(text: &str) -> Result<(Self, Vec<Fingerprint>), CheckpointError> {
        let line = Line::parse(text)?;
        let signers = line.signers()?;
        let known = line.version() == Some(FORMAT) && Self::is_one(&line);
        let signatures = signatures(&line.body()["signed"]).filter(|_| known);
        let signatures = signatures.ok_or(CheckpointError::WrongKind)?;
        let ids = line.parents().to_vec();
        Ok((Self { ids, signatures }, signers))
    }

    pub(crate) fn ids(&self) -> &[Id] {
        &self.ids
    }

    /// What `now` lacks. The ancestors of a sealed checkpoint's heads are left to `now.problems`.
    pub fn losses<T>(&self, now: &Checked<T>) -> Vec<Loss> {
        let present: HashSet<&Id> = now.ids.iter().collect();
        let lines = self.ids.iter().filter(|id| !present.contains(id));
        let signatures = self.signatures.difference(&now.signatures);
        let signatures = signatures.filter(|(id, _)| present.contains(id));
        lines
            .map(|&id| Loss::Line { id })
            .chain(signatures.map(|&(id, key)| Loss::Signature { id, key }))
            .collect()
    }
}

fn signatures(signed: &Value) -> Option<BTreeSet<(Id, Fingerprint)>> {
    let mut signatures = BTreeSet::new();
    for (id, keys) in signed.as_object()? {
        for key in keys.as_array()? {
            signatures.insert((id.parse().ok()?, Fingerprint::parse(key.as_str()?)?));
        }
    }
    Some(signatures)
}
