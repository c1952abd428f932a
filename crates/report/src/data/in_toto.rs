//! A claim as an in-toto statement, for supply-chain tools.

use benchclaim_claim::Plan;
use benchclaim_ledger::{Line, SignError, Signer, dsse};
use serde_json::{Value, json};

/// `line`, whose plan is `plan`, in a DSSE envelope.
pub fn envelope(line: &Line, plan: &Plan, sign: Option<&Signer>) -> Result<Value, SignError> {
    dsse::envelope(line, &subjects(plan), sign)
}

/// What the claim is about: the engine's files, the commit that they came from, and the corpus.
fn subjects(plan: &Plan) -> Vec<Value> {
    let pins = plan.engine().and_then(|engine| engine.pins.as_ref());
    let files = pins
        .into_iter()
        .flat_map(|pins| pins.programs.iter().chain(&pins.files));
    let mut subjects: Vec<Value> = Vec::new();
    for subject in files.map(|pin| json!({ "name": pin.path, "digest": { "sha256": pin.sha256 } }))
    {
        if !subjects.contains(&subject) {
            subjects.push(subject);
        }
    }
    // What was measured in a dirty tree is not that commit.
    if let Some(source) = plan.source.as_ref().filter(|source| !source.dirty) {
        let name = source.repository.as_deref().unwrap_or("source");
        subjects.push(json!({ "name": name, "digest": { "gitCommit": source.commit } }));
    }
    subjects.push(json!({ "name": format!("corpus:{}", plan.corpus.name), "digest": { "sha256": plan.corpus.digest } }));
    subjects
}
