//! Counting how often a claim was tried.

use benchclaim_gate::Outcome;
use benchclaim_ledger::{Id, Ledger, LedgerError};
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Plan;

/// A claim's place among the attempts for its engine and corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Attempt {
    /// Which attempt it is, counted from 1.
    pub number: u64,
    /// How many attempts there are.
    pub of: u64,
    /// How many of them held.
    pub held: u64,
}

/// Every claim in a ledger for one engine on one split of one corpus, oldest first.
///
/// A corpus is the same if its name or its digest is, so neither a new name nor a new clip starts
/// the count again. Outcomes are taken as written, since judging each again would slow every append.
#[derive(Clone, Debug)]
pub struct Attempts(Vec<(Id, bool)>);

const COLUMNS: [&str; 7] = [
    "/kind",
    "/plan/tools/0/role",
    "/plan/tools/0/name",
    "/plan/corpus/split",
    "/plan/corpus/name",
    "/plan/corpus/digest",
    "/verdict/outcome",
];

impl Attempts {
    /// The attempts at `plan`'s claim. A baseline has none.
    pub fn at(ledger: &Ledger, plan: &Plan) -> Result<Option<Self>, LedgerError> {
        let Some(engine) = plan.engine() else {
            return Ok(None);
        };
        let (corpus, digest) = (&plan.corpus, plan.corpus.digest.to_string());
        let same = |values: &[Value]| {
            let is =
                |column: usize, text: &str| values.get(column).is_some_and(|value| value == text);
            let wanted = ["claim", "engine", &engine.spec.name, &corpus.split];
            let all = wanted
                .iter()
                .enumerate()
                .all(|(column, text)| is(column, text));
            (all && (is(4, &corpus.name) || is(5, &digest))).then(|| is(6, "pass"))
        };
        Ok(Some(Self(ledger.sift(&COLUMNS, same)?)))
    }

    fn held(&self) -> u64 {
        self.0.iter().filter(|(_, held)| *held).count() as u64
    }

    /// The place of a new claim with this outcome.
    pub fn next(&self, outcome: Outcome) -> Attempt {
        let number = self.0.len() as u64 + 1;
        Attempt {
            number,
            of: number,
            held: self.held() + u64::from(outcome == Outcome::Pass),
        }
    }

    /// The place of the line `id`, if it is among them.
    pub fn place_of(&self, id: Id) -> Option<Attempt> {
        let index = self.0.iter().position(|(other, _)| *other == id)?;
        Some(Attempt {
            number: index as u64 + 1,
            of: self.0.len() as u64,
            held: self.held(),
        })
    }
}
