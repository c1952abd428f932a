//! The lines of a ledger that bear on a release.

use std::collections::{BTreeSet, HashMap, HashSet};

use benchclaim_ledger::{AllowedSigners, Id, Kind, Ledger, LedgerError, Line};

use super::Requirement;
use super::weighed::Claim;
use crate::rejudge::read_and_rejudge;
use crate::{Agreement, Judgement, Record, Remark, Says};

/// Somebody's imported replay, which agrees and is trusted.
struct Witness {
    /// Its line in this ledger.
    id: Id,
    /// The fingerprints of the keys that signed it.
    keys: Vec<String>,
    /// One of those, or if it is unsigned its machine.
    who: String,
}

struct Retraction {
    why: String,
    trusted: bool,
}

enum Found {
    /// For each requirement on its corpus, by that one's place.
    Claim(Vec<(usize, Claim)>),
    Witness(Id, Witness),
    /// The claim that a challenge names.
    Challenge(Id),
    Retraction(Id, String),
    Fault(String),
    Unjudged(String),
}

/// The claims on some corpora, with their retractions and imported replays, all judged again.
pub struct ReleaseHistory<'a> {
    /// Each with the claims on its corpus, oldest first.
    pub(super) requirements: Vec<(&'a Requirement<'a>, Vec<Claim>)>,
    /// By the claim that they replay.
    witnesses: HashMap<Id, Vec<Witness>>,
    /// By the claim that they challenge.
    challenges: HashMap<Id, Vec<Id>>,
    /// The lines that an allowed signer vouches for, if that is asked for.
    vouched: Option<HashSet<Id>>,
    retractions: HashMap<Id, Retraction>,
    /// Each line that is damaged or contradicts itself. It might have been a loss, so it must be mended first.
    pub faults: Vec<String>,
    unjudged: Vec<(Id, String)>,
}

impl<'a> ReleaseHistory<'a> {
    /// Reads what bears on `requirements`. With `allowed`, only what those keys vouch for is trusted.
    pub fn read(
        ledger: &Ledger,
        requirements: &'a [Requirement<'a>],
        allowed: Option<&AllowedSigners>,
    ) -> Result<Self, LedgerError> {
        let mut checked = ledger.check(|number, line| find(number, line, requirements, allowed))?;
        checked.order_by_time(|found| match found {
            Found::Claim(weighed) => weighed.first().map(|(_, claim)| claim.ended),
            _ => None,
        });
        let vouched = allowed.map(|keys| ledger.vouched_for(keys)).transpose()?;
        let mut history = Self {
            requirements: requirements.iter().map(|one| (one, Vec::new())).collect(),
            witnesses: HashMap::new(),
            challenges: HashMap::new(),
            vouched,
            retractions: HashMap::new(),
            faults: checked.problems.iter().map(ToString::to_string).collect(),
            unjudged: Vec::new(),
        };
        for (_, id, found) in checked.found {
            match found {
                Found::Claim(weighed) => {
                    for (place, claim) in weighed {
                        history.requirements[place].1.push(claim);
                    }
                }
                Found::Witness(of, witness) => {
                    history.witnesses.entry(of).or_default().push(witness)
                }
                Found::Challenge(of) => history.challenges.entry(of).or_default().push(id),
                Found::Retraction(target, why) => {
                    let trusted = history.is_trusted(id);
                    let first = history.retractions.entry(target);
                    first.or_insert(Retraction { why, trusted }).trusted |= trusted;
                }
                Found::Fault(fault) => history.faults.push(fault),
                Found::Unjudged(why) => history.unjudged.push((id, why)),
            }
        }
        Ok(history)
    }

    /// The first claim or retraction that stands, and that this release cannot judge. It might block the release.
    pub fn unjudged(&self) -> Option<&str> {
        let stands = |(id, _): &&(Id, String)| !self.is_excused(*id);
        self.unjudged
            .iter()
            .find(stands)
            .map(|(_, why)| why.as_str())
    }

    /// Whether an allowed signer vouches for a line, or none is asked for.
    pub(super) fn is_trusted(&self, id: Id) -> bool {
        self.vouched
            .as_ref()
            .is_none_or(|vouched| vouched.contains(&id))
    }

    /// How many different people's replays agree with `claim`. Only imported ones count: a key each,
    /// other than the claim's own, or for those that are unsigned a machine each.
    pub(super) fn independent_replays(&self, claim: &Claim) -> usize {
        let counts = |replay: &&Witness| {
            self.retraction(replay.id).is_none()
                && !replay.keys.iter().any(|key| claim.keys.contains(key))
        };
        let replays = self.witnesses.get(&claim.id).into_iter().flatten();
        let people: BTreeSet<_> = replays.filter(counts).map(|replay| &replay.who).collect();
        people.len()
    }

    /// The lines that challenge `claim`, and are not withdrawn.
    pub(super) fn challenges(&self, claim: &Claim) -> impl Iterator<Item = Id> {
        let all = self
            .challenges
            .get(&claim.id)
            .into_iter()
            .flatten()
            .copied();
        all.filter(|id| self.retraction(*id).is_none())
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
    requirements: &[Requirement],
    allowed: Option<&AllowedSigners>,
) -> Option<Found> {
    let (judgement, own) = read_and_rejudge(line);
    match judgement {
        Judgement::Refuted(why) => {
            return Some(Found::Fault(format!(
                "line {number} does not verify: {why}"
            )));
        }
        Judgement::Unjudged(why) if matches!(line.kind(), Some(Kind::Claim | Kind::Retract)) => {
            return Some(Found::Unjudged(format!(
                "line {number} cannot be judged: {why}"
            )));
        }
        _ => {}
    }
    let bearing = |of: &Line, record: Record| {
        requirements.iter().find(|one| one.is_on_corpus(&record))?;
        let keys: Vec<_> = of.signers().ok()?.iter().map(ToString::to_string).collect();
        Some((record, keys))
    };
    let read = |of: &Line| bearing(of, Record::of(of).ok()?);
    let claim = || {
        let (record, keys) = bearing(line, own?)?;
        record
            .plan
            .engine()
            .filter(|_| record.kind() == Kind::Claim)?;
        let own = requirements
            .iter()
            .enumerate()
            .filter(|(_, one)| one.is_on_corpus(&record));
        let mut weighed = Vec::with_capacity(own.clone().count());
        weighed.extend(own.map(|(place, one)| (place, one.weigh(line.id(), &record, &keys))));
        Some(Found::Claim(weighed))
    };
    let witness = |wrapped: &Line| {
        let (
            Record {
                replay,
                mut machine,
                ..
            },
            keys,
        ) = read(wrapped)?;
        let trusted = allowed.is_none_or(|allowed| allowed.signer_of(wrapped).is_some());
        let replay = replay.filter(|replay| trusted && replay.agreement == Agreement::Agrees)?;
        machine.remove("load");
        let who = keys.iter().min().cloned();
        let who = who.unwrap_or_else(|| serde_json::Value::Object(machine).to_string());
        let id = line.id();
        Some(Found::Witness(replay.of, Witness { id, keys, who }))
    };
    let challenge = |line: &Line| Some(Found::Challenge(read(line)?.0.challenge?.of));
    match Remark::of(line).map(|remark| remark.map(|remark| remark.says)) {
        None if line.kind() == Some(Kind::Challenge) => challenge(line),
        None => claim(),
        Some(Ok(Says::Import(wrapped))) if wrapped.kind() == Some(Kind::Challenge) => {
            challenge(&wrapped)
        }
        Some(Ok(Says::Import(wrapped))) => witness(&wrapped),
        Some(Ok(Says::Retract { target, why })) => Some(Found::Retraction(target, why)),
        Some(_) => None,
    }
}
