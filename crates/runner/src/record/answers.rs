//! The evidence file of answers: a line of JSON for each answer that was paid for.

use benchclaim_claim::Record;
use benchclaim_ledger::{Ledger, Store};
use benchclaim_scoring::Answer;

use super::DeepError;
use crate::base::{RunError, Warning};
use crate::site::Context;
use crate::site::publish::Private;
use crate::site::publish::redaction::{declared_secrets, names_own_folder};
use crate::site::publish::secrets::Secrets;

/// Stores `answers`, if there are any: in the evidence if they may be published, and else in `.bench`.
///
/// A replay scores them again, so they cannot be scrubbed. If one holds a secret, all stay private.
pub(crate) fn store<'a>(
    context: Context<'_>,
    answers: impl Iterator<Item = &'a Answer>,
    record: &mut Record,
) -> Result<(), RunError> {
    let secrets = Secrets::with(&declared_secrets(&record.plan));
    let (mut lines, mut is_clean) = (Vec::new(), true);
    for answer in answers {
        is_clean &= secrets.wholes(&answer.output).is_empty() && !names_own_folder(&answer.output);
        serde_json::to_writer(&mut lines, answer)?;
        lines.push(b'\n');
    }
    match (lines.is_empty(), record.public && is_clean) {
        (true, _) => {}
        (false, true) => {
            record.files.answers =
                Some(Private(context.ledger).evidence(record.kind(), |store| store.put(&lines))?)
        }
        (false, false) => {
            context.ledger.ensure_state_dir()?;
            record.files.private_answers = Some(Private(context.ledger).store().put(&lines)?);
            context.warn(Warning::PrivateAnswers(match record.public {
                true => "one holds a secret, or names a folder of yours",
                false => {
                    "git does not track the clips and they have no public source (see --public)"
                }
            }));
        }
    }
    Ok(())
}

/// The answers of a record in the evidence or the state folder of `ledger`, by tool, round and clip.
pub fn kept_answers(record: &Record, ledger: &Ledger) -> Result<Vec<Answer>, DeepError> {
    match record.files.private_answers {
        Some(_) => answers_in(record, &Private(ledger).store()),
        None => answers_in(record, &ledger.evidence()),
    }
}

/// The same from any `store`.
pub(crate) fn answers_in(record: &Record, store: &Store) -> Result<Vec<Answer>, DeepError> {
    let Some(blob) = record.files.answers.or(record.files.private_answers) else {
        return Ok(Vec::new());
    };
    let bytes = store.get(&blob)?;
    let answers: Result<_, _> = serde_json::Deserializer::from_slice(&bytes)
        .into_iter()
        .collect();
    answers.map_err(|error| DeepError::Contradicted(format!("its file of answers: {error}")))
}
