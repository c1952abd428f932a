//! One line: a body, its id and its signatures.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::OnceLock;

use benchclaim_types::schemars;
use benchclaim_types::{Digest, text};
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::canonical::{self, Writer};
use crate::{BadSignature, Fingerprint, Id, LINE_NAMESPACE, verify_signature};

/// The format that this version writes, as `body.v`.
pub const FORMAT: u64 = 1;

/// The longest line that is read or written.
pub const MAX_LINE_BYTES: usize = 32 << 20;

/// What a line records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
// The schema of a line describes it.
#[derive(schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// A measurement and its verdict.
    Claim,
    /// An earlier claim, run again.
    Replay,
    /// The withdrawal of an earlier line.
    Retract,
    /// A signer's word for an earlier line.
    Attest,
    /// A record from another ledger.
    Import,
    /// An earlier claim, run again against a rival of the writer's own.
    Challenge,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why some text is not a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    /// It is not the JSON of a line.
    #[error("not a ledger line: {0}")]
    Unreadable(String),
    /// It is the start of a line, and the rest is missing.
    #[error("the line is cut short; copy all of it")]
    CutShort,
    /// The body is not the one that the id names.
    #[error("the line was changed after it was written: its id is {}, but its body hashes to {}", stated.short(), actual.short())]
    IdMismatch {
        /// The id that the line gives.
        stated: Id,
        /// The id of the body that it holds.
        actual: Id,
    },
}

impl LineError {
    pub(crate) fn unreadable(reason: impl fmt::Display) -> Self {
        // The caller knows the line in the file; the reader's own "line 1" would mislead.
        let reason = reason
            .to_string()
            .replace(" at line 1 column", " at column");
        Self::Unreadable(text::printable(&text::head(&reason, 200)).into_owned())
    }

    pub(crate) fn too_long() -> Self {
        Self::unreadable(format_args!("longer than {} MiB", MAX_LINE_BYTES >> 20))
    }
}

impl From<serde_json::Error> for LineError {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() {
            Self::CutShort
        } else {
            Self::unreadable(error)
        }
    }
}

/// A line whose id is known to match its body.
#[derive(Clone, Debug)]
pub struct Line {
    id: Id,
    body_text: String,
    body: OnceLock<Value>,
    version: Option<u64>,
    kind: Option<Kind>,
    parents: Vec<Id>,
    sigs: Vec<String>,
}

/// The members of a body that the ledger itself reads. One of another type counts as absent.
#[derive(Default)]
struct Header {
    version: Option<u64>,
    kind: Option<Kind>,
    parents: Option<Vec<Id>>,
}

impl Header {
    fn note(&mut self, key: &str, json: &str) {
        match key {
            "v" => self.version = serde_json::from_str(json).ok(),
            "kind" if json.starts_with('"') => self.kind = serde_json::from_str(json).ok(),
            "parents" => self.parents = serde_json::from_str(json).ok(),
            _ => {}
        }
    }
}

impl Line {
    /// Reads a line, however it is spaced or ordered, and checks its id.
    pub fn parse(text: &str) -> Result<Self, LineError> {
        if text.len() > MAX_LINE_BYTES {
            return Err(LineError::too_long());
        }
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_ascii().is_empty() {
            return Err(LineError::unreadable("it is empty"));
        }
        if let Some(line) = Self::as_written(text) {
            return Ok(line);
        }
        let mut body = Writer::with_capacity(text.len());
        let mut json = serde_json::Deserializer::from_str(text);
        let (stated, sigs) = json.deserialize_map(Envelope(&mut body))?;
        json.end()?;
        body.check_literals(text)?;
        let body_text = body.finish();
        let actual = Id(Digest::of(&body_text));
        if stated != actual {
            return Err(LineError::IdMismatch { stated, actual });
        }
        Self::assemble(actual, body_text, sigs)
    }

    /// The quick way, for a sound line that is still as it was written.
    fn as_written(text: &str) -> Option<Self> {
        let rest = text.strip_prefix(r#"{"body":"#)?;
        let mut header = Header::default();
        let length = canonical::recognise::object(rest, |key, value| header.note(key, value))?;
        let (body, rest) = rest.split_at(length);
        let id = Id(Digest::of(body));
        let (stated, sigs) = rest.strip_prefix(r#","id":""#)?.split_once('"')?;
        let sigs = sigs.strip_prefix(r#","sigs":"#)?.strip_suffix('}')?;
        if stated.parse::<Id>().ok()? != id {
            return None;
        }
        Self::with_header(id, header, body.into(), serde_json::from_str(sigs).ok()?).ok()
    }

    /// Like [`parse`](Self::parse), for a line out of a chat, which may be marked as code.
    pub fn parse_pasted(text: &str) -> Result<Self, LineError> {
        let text = text.trim().trim_matches('`');
        let language = ["jsonl", "json"]
            .iter()
            .find_map(|name| text.strip_prefix(name));
        Self::parse(language.unwrap_or(text))
    }

    /// Makes an unsigned line of `fields`, to which it adds `v`, `kind` and `parents`.
    pub fn seal(kind: Kind, parents: &[Id], fields: Map<String, Value>) -> Result<Self, LineError> {
        Self::seal_as(&kind.to_string(), parents, fields)
    }

    pub(crate) fn seal_as(
        kind: &str,
        parents: &[Id],
        mut fields: Map<String, Value>,
    ) -> Result<Self, LineError> {
        let mut parents: Vec<String> = parents.iter().map(Id::to_string).collect();
        parents.sort();
        parents.dedup();
        fields.insert("v".into(), FORMAT.into());
        fields.insert("kind".into(), kind.into());
        fields.insert("parents".into(), parents.into());
        let body_text = canonical::to_string(&fields.into()).map_err(LineError::unreadable)?;
        Self::assemble(Id(Digest::of(&body_text)), body_text, Vec::new())
    }

    fn assemble(id: Id, body_text: String, sigs: Vec<String>) -> Result<Self, LineError> {
        if !body_text.starts_with('{') {
            return Err(LineError::unreadable("`body` is not an object"));
        }
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(&body_text)?;
        let mut header = Header::default();
        for (key, value) in members {
            header.note(&key, value.get());
        }
        Self::with_header(id, header, body_text, sigs)
    }

    fn with_header(
        id: Id,
        header: Header,
        body_text: String,
        sigs: Vec<String>,
    ) -> Result<Self, LineError> {
        if header.parents.is_none() && header.version == Some(FORMAT) {
            return Err(LineError::unreadable("`parents` is not a list of ids"));
        }
        Ok(Self {
            id,
            version: header.version,
            kind: header.kind,
            parents: header.parents.unwrap_or_default(),
            body_text,
            body: OnceLock::new(),
            sigs,
        })
    }

    /// The line's name.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The body as a tree, which is built on first use.
    pub fn body(&self) -> &Value {
        self.body
            .get_or_init(|| canonical::value_of(&self.body_text))
    }

    /// The body in canonical form. Reading a typed record from this is quicker than from the tree.
    pub fn body_text(&self) -> &str {
        &self.body_text
    }

    /// `body.v`, if it is a whole number.
    pub fn version(&self) -> Option<u64> {
        self.version
    }

    /// `body.kind`, if this version knows it.
    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// The heads that the writer saw.
    pub fn parents(&self) -> &[Id] {
        &self.parents
    }

    /// Armoured SSH signatures of the id, not yet checked.
    pub fn sigs(&self) -> &[String] {
        &self.sigs
    }

    /// Adds those of `sigs` that the line lacks.
    pub fn add_sigs(&mut self, sigs: &[String]) {
        self.sigs.extend_from_slice(sigs);
        self.sigs.sort();
        self.sigs.dedup();
    }

    /// The keys that signed the line, provided that every signature verifies.
    pub fn signers(&self) -> Result<Vec<Fingerprint>, BadSignature> {
        let verify =
            |sig: &String| verify_signature(sig, LINE_NAMESPACE, self.id.to_string().as_bytes());
        self.sigs.iter().map(verify).collect()
    }

    /// The line that a retraction or an attestation is about.
    pub fn target(&self) -> Option<Id> {
        if !matches!(self.kind, Some(Kind::Retract | Kind::Attest)) {
            return None;
        }
        self.body().get("target")?.as_str()?.parse().ok()
    }

    /// The whole line as a tree.
    pub fn to_value(&self) -> Value {
        canonical::value_of(&self.to_string())
    }
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.sigs == other.sigs
    }
}

/// The canonical form, with no line end.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sigs = canonical::to_string(&self.sigs.as_slice().into()).map_err(|_| fmt::Error)?;
        let (body, id) = (&self.body_text, self.id);
        write!(f, r#"{{"body":{body},"id":"{id}","sigs":{sigs}}}"#)
    }
}

/// Reads the outer object: the body goes to the writer, and the id and signatures are returned.
struct Envelope<'w, 'de>(&'w mut Writer<'de>);

impl<'de> Visitor<'de> for Envelope<'_, 'de> {
    type Value = (Id, Vec<String>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with `body`, `id` and `sigs`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut seen = BTreeSet::new();
        let (mut id, mut sigs) = (None, Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            if seen.contains(&key) {
                return Err(de::Error::custom(format!("the key {key:?} is repeated")));
            }
            match key.as_str() {
                "body" => map.next_value_seed(&mut *self.0)?,
                "id" => id = Some(map.next_value::<String>()?),
                "sigs" => sigs = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
            seen.insert(key);
        }
        if !seen.contains("body") {
            return Err(de::Error::missing_field("body"));
        }
        let id = id.ok_or_else(|| de::Error::missing_field("id"))?;
        Ok((id.parse().map_err(de::Error::custom)?, sigs))
    }
}
