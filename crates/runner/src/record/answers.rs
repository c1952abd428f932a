//! The evidence file of answers: a line of JSON for each answer that was paid for.

use benchclaim_claim::Record;
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_scoring::Answer;

use super::DeepError;
use crate::base::RunError;

/// Stores `answers`, if there are any.
pub(crate) fn store<'a>(
    answers: impl Iterator<Item = &'a Answer>,
    store: &Store,
) -> Result<Option<BlobRef>, RunError> {
    let mut lines = Vec::new();
    for answer in answers {
        serde_json::to_writer(&mut lines, answer)?;
        lines.push(b'\n');
    }
    Ok((!lines.is_empty()).then(|| store.put(&lines)).transpose()?)
}

/// The answers that a record keeps as evidence, by tool, round and clip.
pub fn kept_answers(record: &Record, store: &Store) -> Result<Vec<Answer>, DeepError> {
    let Some(blob) = record.files.answers else {
        return Ok(Vec::new());
    };
    let bytes = store.get(&blob)?;
    let answers: Result<_, _> = serde_json::Deserializer::from_slice(&bytes)
        .into_iter()
        .collect();
    answers.map_err(|error| DeepError::Contradicted(format!("its file of answers: {error}")))
}
