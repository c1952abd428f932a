//! The lines that record no run of ours: retractions, attestations and imports.

use std::collections::HashMap;
use std::fmt;

use benchclaim_gate::Outcome;
use benchclaim_ledger::{FORMAT, Id, Kind, Ledger, LedgerError, Line};
use benchclaim_types::text::{head, printable};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::Value;

use crate::ffai::Audit;

/// What a `retract`, `attest` or `import` line says.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remark {
    /// When it was written.
    pub time: Option<DateTime<Utc>>,
    /// What it says.
    pub says: Says,
}

/// The matter of a [`Remark`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the variants describe their fields")]
#[non_exhaustive]
pub enum Says {
    /// The line `target` is withdrawn.
    Retract { target: Id, why: String },
    /// Whoever signed this line vouches for `target`.
    Attest { target: Id },
    /// A line from somebody else's ledger. It is their word, and no claim of ours.
    Import(Box<Line>),
    /// A record in another tool's format, with its own name for itself.
    #[doc(hidden)]
    Foreign {
        from: String,
        name: String,
        audit: Option<Audit>,
    },
}

impl Remark {
    /// Reads `line`, if it is of one of the three kinds.
    pub fn of(line: &Line) -> Option<Result<Self, serde_json::Error>> {
        let kind = line.kind().filter(|_| line.version() == Some(FORMAT))?;
        (!matches!(kind, Kind::Claim | Kind::Replay | Kind::Challenge))
            .then(|| Self::read(kind, line))
    }

    fn read(kind: Kind, line: &Line) -> Result<Self, serde_json::Error> {
        let body = line.body();
        let field = |key| {
            body.get(key)
                .ok_or_else(|| serde_json::Error::missing_field(key))
        };
        let target = || Id::deserialize(field("target")?);
        let says = match (kind, line.wrapped()) {
            (Kind::Retract, _) => Says::Retract {
                target: target()?,
                why: String::deserialize(field("why")?)?,
            },
            (Kind::Attest, _) => Says::Attest { target: target()? },
            (_, Some(wrapped)) => {
                Says::Import(Box::new(wrapped.map_err(serde_json::Error::custom)?))
            }
            (_, None) => Says::Foreign {
                from: String::deserialize(field("from")?)?,
                name: field("record")?["id"]
                    .as_str()
                    .unwrap_or_default()
                    .to_owned(),
                audit: Audit::deserialize(&body["audit"]).ok(),
            },
        };
        Ok(Self {
            time: DateTime::deserialize(&body["time"]).ok(),
            says,
        })
    }
}

/// One line of text, safe for a terminal.
impl fmt::Display for Says {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let safe = |text: &str| printable(&head(text, 200)).into_owned();
        match self {
            Self::Retract { target, why } => {
                write!(f, "withdraws {}: {}", target.short(), safe(why))
            }
            Self::Attest { target } => write!(f, "vouches for {}", target.short()),
            Self::Import(line) => {
                let kind = line.kind().map_or("line".into(), |kind| kind.to_string());
                write!(f, "{kind} {} from another ledger", line.id().short())?;
                let outcome = Outcome::deserialize(&line.body()["verdict"]["outcome"]);
                outcome.map_or(Ok(()), |outcome| write!(f, ": {outcome}"))
            }
            Self::Foreign { from, name, audit } => {
                write!(f, "{} record {}, not a claim", safe(from), safe(name))?;
                match audit {
                    None | Some(Audit::Supported) => Ok(()),
                    Some(audit) => write!(f, "; {audit}"),
                }
            }
        }
    }
}

/// What later lines of a ledger say about earlier ones.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    retractions: HashMap<Id, (Id, String)>,
    attestations: HashMap<Id, Vec<Id>>,
    challenges: HashMap<Id, Vec<Id>>,
}

impl Remarks {
    /// The retractions, attestations and challenges in `ledger`, by way of its cache.
    pub fn in_ledger(ledger: &Ledger) -> Result<Self, LedgerError> {
        const COLUMNS: [&str; 5] = [
            "/kind",
            "/target",
            "/why",
            "/challenge/of",
            "/line/body/challenge/of",
        ];
        let id = |value: &Value| value.as_str()?.parse::<Id>().ok();
        // Each line gives what it says, or else the claim that it challenges.
        let says = |values: &[Value]| {
            let [kind, target, why, own, imported] = values else {
                return None;
            };
            match Kind::deserialize(kind).ok()? {
                Kind::Retract => Some(Ok(Says::Retract {
                    target: id(target)?,
                    why: why.as_str()?.into(),
                })),
                Kind::Attest => Some(Ok(Says::Attest {
                    target: id(target)?,
                })),
                Kind::Challenge => id(own).map(Err),
                Kind::Import => id(imported).map(Err),
                _ => None,
            }
        };
        let mut remarks = Self::default();
        for (id, says) in ledger.sift(&COLUMNS, says)? {
            match says {
                Ok(says) => remarks.add(id, says),
                Err(claim) => remarks.challenges.entry(claim).or_default().push(id),
            }
        }
        Ok(remarks)
    }

    /// The lines that name `id` as the claim that they challenge, and are not withdrawn. They are not judged again.
    pub fn challenges(&self, id: Id) -> impl Iterator<Item = Id> {
        let all = self.challenges.get(&id).into_iter().flatten().copied();
        all.filter(|challenge| !self.retractions.contains_key(challenge))
    }

    /// The retractions and attestations among lines that are already in memory.
    pub fn among<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Self {
        let mut remarks = Self::default();
        for line in lines.into_iter().filter(|line| line.target().is_some()) {
            if let Some(Ok(remark)) = Remark::of(line) {
                remarks.add(line.id(), remark.says);
            }
        }
        remarks
    }

    pub(crate) fn add(&mut self, id: Id, says: Says) {
        match says {
            Says::Retract { target, why } => {
                self.retractions.entry(target).or_insert((id, why));
            }
            Says::Attest { target } => self.attestations.entry(target).or_default().push(id),
            Says::Import(_) | Says::Foreign { .. } => {}
        }
    }

    /// The first line that withdraws `id`, and the reason that it gives.
    pub fn retraction(&self, id: Id) -> Option<(Id, &str)> {
        self.retractions
            .get(&id)
            .map(|(by, why)| (*by, why.as_str()))
    }

    /// The lines that attest `id` and are not themselves withdrawn. Their signatures say who did.
    pub fn attestations(&self, id: Id) -> impl Iterator<Item = Id> {
        let all = self.attestations.get(&id).into_iter().flatten().copied();
        all.filter(|attestation| !self.retractions.contains_key(attestation))
    }
}
