//! The file that carries a shard to the merge.

use std::path::Path;

use benchclaim_claim::Record;
use benchclaim_types::{Digest, fs};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::{RawValue, to_raw_value};

use crate::base::{RunError, Shard};
use crate::measure::Observed;

const FORMAT: u32 = 1;

/// All that one shard saw.
#[derive(Serialize, Deserialize)]
pub(super) struct ShardFile {
    pub(super) shard: Shard,
    pub(super) node: Option<String>,
    /// How the setup commands ended.
    pub(super) log: String,
    /// The plan, the machine and the times, with nothing pooled.
    #[serde(serialize_with = "write_record", deserialize_with = "read_record")]
    pub(super) record: Record,
    /// For each scenario and tool.
    pub(super) parts: Vec<Vec<Observed>>,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    shard_format: u32,
    /// Of `body`, as it is written.
    sha256: Digest,
    #[serde(borrow)]
    body: &'a RawValue,
}

// These two leave a record to the code that `claim` has compiled for it already.
fn write_record<S: Serializer>(record: &Record, to: S) -> Result<S::Ok, S::Error> {
    record.fields().map_err(ser::Error::custom)?.serialize(to)
}

fn read_record<'de, D: Deserializer<'de>>(from: D) -> Result<Record, D::Error> {
    Record::from_json(<&RawValue>::deserialize(from)?.get()).map_err(de::Error::custom)
}

impl ShardFile {
    pub(super) fn write(&self, path: &Path) -> Result<(), RunError> {
        let body = to_raw_value(self)?;
        let mut bytes = serde_json::to_vec(&Envelope {
            shard_format: FORMAT,
            sha256: Digest::of(body.get()),
            body: &body,
        })?;
        bytes.push(b'\n');
        fs::write_atomic(path, &bytes).map_err(RunError::io(path))
    }

    pub(super) fn read(path: &Path) -> Result<Self, RunError> {
        let text = fs::read_text(path).map_err(RunError::io(path))?;
        let refuse = |why: &dyn std::fmt::Display| {
            let problem = format!(
                "this is no whole shard of this release ({why}); give the file that `bench claim --shard` wrote"
            );
            RunError::config(path.display(), problem)
        };
        let envelope: Envelope<'_> = serde_json::from_str(&text).map_err(|error| refuse(&error))?;
        if envelope.shard_format != FORMAT {
            return Err(refuse(&format_args!("format {}", envelope.shard_format)));
        }
        if Digest::of(envelope.body.get()) != envelope.sha256 {
            return Err(RunError::ShardChanged(path.to_owned()));
        }
        let file: Self =
            serde_json::from_str(envelope.body.get()).map_err(|error| refuse(&error))?;
        let plan = &file.record.plan;
        let fits = file.shard.is_sound()
            && file.parts.len() == plan.scenarios.len().max(1)
            && file.parts.iter().all(|part| part.len() == plan.tools.len());
        match fits {
            true => Ok(file),
            false => Err(refuse(&"its parts are not those of its plan")),
        }
    }
}
