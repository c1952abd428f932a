//! Who stands behind each line.

use std::collections::{HashMap, HashSet};

use crate::{AllowedSigners, Checkpoint, Id, Kind, Ledger, LedgerError, Line};

/// Whether an allowed key stands behind a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Voucher<'a> {
    /// This holder signed it, attested it, signed what it imports, or signed a checkpoint after it.
    By(&'a str),
    /// Nobody does, but it asserts nothing: an attestation, a foreign record or a withdrawn line.
    Needless,
    /// Nobody does.
    Missing,
}

struct Facts<'a> {
    kind: Option<Kind>,
    target: Option<Id>,
    parents: Vec<Id>,
    /// For an import of a line: the holder of an allowed key that signed that line.
    wrapped: Option<Option<&'a str>>,
}

impl AllowedSigners {
    /// The holder of an allowed key that signed `line`.
    pub fn signer_of(&self, line: &Line) -> Option<&str> {
        let keys = line.signers().ok()?;
        keys.iter().find_map(|key| self.name_of(key))
    }
}

impl Ledger {
    /// The lines that an allowed key stands behind.
    pub fn vouched_for(&self, allowed: &AllowedSigners) -> Result<HashSet<Id>, LedgerError> {
        let by_a_key = |(_, id, voucher)| matches!(voucher, Voucher::By(_)).then_some(id);
        let vouchers = self.vouchers(allowed, &[])?;
        Ok(vouchers.into_iter().filter_map(by_a_key).collect())
    }

    /// The voucher of each intact line, with its number and id, parents before children.
    ///
    /// Each of `checkpoints` comes with the name of the allowed signer who signed it.
    pub fn vouchers<'a>(
        &self,
        allowed: &'a AllowedSigners,
        checkpoints: &[(&Checkpoint, &'a str)],
    ) -> Result<Vec<(usize, Id, Voucher<'a>)>, LedgerError> {
        let checked = self.check(|_, line| {
            let wrapped = line.wrapped().map(|line| allowed.signer_of(&line.ok()?));
            Some(Facts {
                kind: line.kind(),
                target: line.target(),
                parents: line.parents().to_vec(),
                wrapped,
            })
        })?;
        let name = |(id, key): &(Id, _)| Some((*id, allowed.name_of(key)?));
        let signed: HashMap<Id, &str> = checked.signatures.iter().filter_map(name).collect();
        let lines = checked.found;
        let of_kind = |kind| lines.iter().filter(move |line| line.2.kind == Some(kind));
        let withdrawn: HashSet<Id> = of_kind(Kind::Retract)
            .filter_map(|(_, _, facts)| facts.target)
            .collect();
        let attested = of_kind(Kind::Attest).filter(|(_, id, _)| !withdrawn.contains(id));
        let attested =
            attested.filter_map(|(_, id, facts)| Some((facts.target?, *signed.get(id)?)));
        let attested: HashMap<Id, &str> = attested.collect();

        let heads = checkpoints
            .iter()
            .flat_map(|(checkpoint, name)| checkpoint.ids().iter().map(|id| (*id, *name)));
        let mut covered: HashMap<Id, &str> = heads.collect();
        for (_, id, facts) in lines.iter().rev() {
            if let Some(&name) = covered.get(id) {
                covered.extend(facts.parents.iter().map(|parent| (*parent, name)));
            }
        }

        let voucher = |id: &Id, facts: &Facts<'a>| {
            let name = [&signed, &attested, &covered]
                .into_iter()
                .find_map(|names| names.get(id).copied());
            match (name.or(facts.wrapped.flatten()), facts.kind) {
                (Some(name), _) => Voucher::By(name),
                (None, Some(Kind::Retract)) => Voucher::Missing,
                (None, Some(Kind::Attest)) => Voucher::Needless,
                (None, Some(Kind::Import)) if facts.wrapped.is_none() => Voucher::Needless,
                (None, _) if withdrawn.contains(id) => Voucher::Needless,
                (None, _) => Voucher::Missing,
            }
        };
        let row = |(number, id, facts)| (number, id, voucher(&id, &facts));
        Ok(lines.into_iter().map(row).collect())
    }
}
