//! Records from other ledgers, each wrapped in a line of ours.
//!
//! The wrapper follows our heads. What it wraps keeps its id and signatures, and its own parents
//! need not be here.

use std::collections::HashSet;

use benchclaim_types::Digest;
use serde_json::{Map, Value};

use crate::append::dated;
use crate::{Kind, Ledger, LedgerError, Line, LineError, Signer, canonical};

/// `from`, where what is wrapped is a line of our own format.
const OWN_FORMAT: &str = "bench";

/// A record to be imported.
#[derive(Clone, Debug)]
pub struct Foreign {
    digest: String,
    fields: Map<String, Value>,
}

impl Foreign {
    /// A line from somebody else's ledger.
    pub fn line(line: &Line) -> Self {
        Self::wrap(OWN_FORMAT, "line", line.to_value(), &line.to_string())
    }

    /// A record in the format of the tool named `from`.
    pub fn record(from: &str, record: Value) -> Result<Self, canonical::CanonicalError> {
        let text = canonical::to_string(&record)?;
        Ok(Self::wrap(from, "record", record, &text))
    }

    fn wrap(from: &str, key: &str, value: Value, canonical: &str) -> Self {
        let digest = Digest::of(canonical).to_string();
        let fields = Map::from_iter([("digest".to_owned(), digest.as_str().into())]);
        Self { digest, fields }.with("from", from).with(key, value)
    }

    /// Adds a field to the wrapper.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.to_owned(), value.into());
        self
    }
}

impl Ledger {
    /// Appends an import line for each record that has none yet, all or nothing, and returns them.
    pub fn import(
        &self,
        records: Vec<Foreign>,
        sign: Option<&Signer>,
    ) -> Result<Vec<Line>, LedgerError> {
        let digest = |values: &[Value]| match values {
            [kind, Value::String(digest)] if kind == "import" => Some(digest.clone()),
            _ => None,
        };
        let imports = self.sift(&["/kind", "/digest"], digest)?;
        let mut known: HashSet<String> = imports.into_iter().map(|(_, digest)| digest).collect();
        let (mut parents, mut lines) = (self.heads()?, Vec::new());
        for Foreign { digest, fields } in records {
            if known.insert(digest) {
                let line = dated(fields, sign, |fields| {
                    Line::seal(Kind::Import, &parents, fields)
                })?;
                parents = vec![line.id()];
                lines.push(line);
            }
        }
        if !lines.is_empty() {
            let written = self.appender().and_then(|appender| appender.write(&lines));
            written.map_err(LedgerError::io(self.path()))?;
        }
        Ok(lines)
    }
}

impl Line {
    /// The line that this one imports, if it imports one, with its id checked.
    pub fn wrapped(&self) -> Option<Result<Line, LineError>> {
        if self.kind() != Some(Kind::Import) || self.body()["from"] != OWN_FORMAT {
            return None;
        }
        Some(Line::parse(&self.body()["line"].to_string()))
    }
}
