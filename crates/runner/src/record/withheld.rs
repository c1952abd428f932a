//! What a line and its evidence leave out, and putting it back for the author to read.

use benchclaim_claim::Record;
use benchclaim_corpus::Manifest;
use benchclaim_gate::{ClipFault, Fault};
use benchclaim_ledger::Ledger;
use serde_json::Value;

use crate::base::RunError;
use crate::site::publish::Private;
use crate::site::publish::redaction::{declared_secrets, rewrite};
use crate::site::{Context, Project};

/// What a stored manifest has in place of each text in a private clip's `meta`.
const WITHHELD: &str = "{withheld}";

/// What may be published of a fault with this `detail`.
pub(super) fn words_of(fault: Fault, detail: &str) -> &str {
    match fault {
        // Tasks and guards word these, and may quote what they found.
        Fault::Malformed => "the output is not in the task's format",
        Fault::Mismatch => "the output is wrong",
        Fault::Unstable => "its output changed between rounds",
        Fault::Unchecked => "it could not be checked",
        _ => ClipFault::kind_in(detail),
    }
}

/// Withholds the names that tools have chosen: of their own timers if they hold a secret, and of a
/// private corpus those of the files that they made, since a cache may name its files after inputs.
pub(super) fn names(context: Context<'_>, record: &mut Record) -> Result<(), RunError> {
    let (secrets, evidence) = (declared_secrets(&record.plan), &mut record.evidence);
    for tool in evidence.parts_mut().into_iter().flatten() {
        let is_clean = |name: &str| context.project.publishable(&secrets, name) == name;
        tool.timing.self_reported.retain(|name, _| is_clean(name));
        let conduct = &mut tool.conduct;
        let made = conduct.state.iter_mut().chain(&mut conduct.decoder_reads);
        for name in made.filter(|_| !record.public) {
            *name = Private(context.ledger).withhold("a file", name)?;
        }
    }
    evidence.summarize();
    Ok(())
}

/// What the evidence keeps of `manifest`. A clip's `meta` may hold its prompt.
pub(super) fn manifest(project: &Project, manifest: &Manifest, is_public: bool) -> Manifest {
    let mut kept = Manifest {
        // These are no part of the corpus, and may name folders of this machine.
        root: None,
        table: None,
        sources: project.published_sources(manifest),
        ..manifest.clone()
    };
    let private = kept.clips.iter_mut().filter(|_| !is_public);
    for value in private.flat_map(|clip| clip.meta.values_mut()) {
        rewrite(value, &|text| *text = WITHHELD.into());
    }
    kept
}

/// Whether the `meta` of a stored manifest lacks its texts, so that it has not the corpus's digest.
pub(super) fn lacks_texts(manifest: &Manifest) -> bool {
    let mut values = manifest.clips.iter().flat_map(|clip| clip.meta.values());
    values.any(|value: &Value| value.to_string().contains(WITHHELD))
}

/// `record` with all that it withholds and that is kept beside `ledger`, for a terminal.
/// It is no longer the record of its line.
pub fn revealed(record: &Record, ledger: &Ledger) -> Record {
    let whole = || {
        let mut value = Value::Object(record.fields().ok()?);
        rewrite(&mut value, &|text| Private(ledger).reveal(text));
        Record::from_json(&value.to_string()).ok()
    };
    whole().unwrap_or_else(|| record.clone())
}
