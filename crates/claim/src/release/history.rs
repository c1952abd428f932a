//! The lines of a ledger that bear on a release.

use std::collections::{HashMap, HashSet};

use benchclaim_ledger::{AllowedSigners, Id, Ledger, LedgerError, Line, Voucher};

use crate::{Judgement, Plan, Record, Remark, Says, rejudge};

/// A claim, or somebody's imported replay.
pub(super) struct Run {
    /// Its line in this ledger.
    pub(super) id: Id,
    pub(super) record: Record,
    /// The fingerprints of the keys that signed it.
    pub(super) keys: Vec<String>,
    /// Whether an allowed signer vouches for it, or none is asked for.
    pub(super) trusted: bool,
}

struct Retraction {
    why: String,
    trusted: bool,
}

enum Found {
    Run(Box<Run>),
    Retraction(Id, String),
    Fault(String),
}

/// The claims on some corpora, with their retractions and imported replays, all judged again.
#[derive(Default)]
pub struct ReleaseHistory {
    runs: Vec<Run>,
    retractions: HashMap<Id, Retraction>,
    /// Each line that is damaged or contradicts itself. It might have been a loss, so it must be mended first.
    pub faults: Vec<String>,
}

impl ReleaseHistory {
    /// Reads what bears on the corpora of `plans`. With `allowed`, only what those keys vouch for is trusted.
    pub fn read(
        ledger: &Ledger,
        plans: &[Plan],
        allowed: Option<&AllowedSigners>,
    ) -> Result<Self, LedgerError> {
        let checked = ledger.check(|number, line| find(number, line, plans, allowed))?;
        let vouched = allowed
            .map(|allowed| ledger.vouchers(allowed, &[]))
            .transpose()?
            .map(|vouchers| {
                vouchers
                    .into_iter()
                    .filter_map(|(_, id, voucher)| matches!(voucher, Voucher::By(_)).then_some(id))
                    .collect::<HashSet<_>>()
            });
        let trusted = |id: Id| vouched.as_ref().is_none_or(|vouched| vouched.contains(&id));
        let mut history = Self {
            faults: checked.problems.iter().map(ToString::to_string).collect(),
            ..Self::default()
        };
        for (_, id, found) in checked.found {
            match found {
                Found::Run(run) if run.record.replay.is_some() => history.runs.push(*run),
                Found::Run(run) => history.runs.push(Run {
                    trusted: trusted(id),
                    ..*run
                }),
                Found::Retraction(target, why) => {
                    history
                        .retractions
                        .entry(target)
                        .or_insert(Retraction {
                            why,
                            trusted: false,
                        })
                        .trusted |= trusted(id);
                }
                Found::Fault(fault) => history.faults.push(fault),
            }
        }
        Ok(history)
    }

    /// Oldest first.
    pub(super) fn claims(&self) -> impl Iterator<Item = &Run> {
        self.runs
            .iter()
            .filter(|run| run.record.replay.is_none() && run.record.plan.engine().is_some())
    }

    pub(super) fn imported_replays(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.record.replay.is_some())
    }

    /// Why a line was withdrawn. Anybody's word is enough to take support away.
    pub(super) fn retraction(&self, id: Id) -> Option<&str> {
        self.retractions
            .get(&id)
            .map(|retraction| retraction.why.as_str())
    }

    /// Whether an attempt no longer counts against its claim. That takes a trusted word.
    pub(super) fn is_excused(&self, id: Id) -> bool {
        self.retractions
            .get(&id)
            .is_some_and(|retraction| retraction.trusted)
    }
}

fn find(
    number: usize,
    line: &Line,
    plans: &[Plan],
    allowed: Option<&AllowedSigners>,
) -> Option<Found> {
    if let Judgement::Refuted(why) = rejudge(line) {
        return Some(Found::Fault(format!(
            "line {number} does not verify: {why}"
        )));
    }
    let run = |of: &Line, imported: bool| {
        let record = Record::of(of)
            .ok()
            .filter(|record| record.replay.is_some() == imported)?;
        let corpus = &record.plan.corpus;
        plans
            .iter()
            .find(|plan| plan.corpus.name == corpus.name || plan.corpus.digest == corpus.digest)?;
        let keys = of.signers().ok()?.iter().map(ToString::to_string).collect();
        let trusted = allowed.is_none_or(|allowed| allowed.signer_of(of).is_some());
        Some(Found::Run(Box::new(Run {
            id: line.id(),
            record,
            keys,
            trusted,
        })))
    };
    match Remark::of(line).map(|remark| remark.map(|remark| remark.says)) {
        None => run(line, false),
        Some(Ok(Says::Import(wrapped))) => run(&wrapped, true),
        Some(Ok(Says::Retract { target, why })) => Some(Found::Retraction(target, why)),
        Some(_) => None,
    }
}
