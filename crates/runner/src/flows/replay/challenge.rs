//! A challenge, from a claim's line and the challenger's rivals to its record.
//!
//! The engine is restored as for a replay. The rivals are the challenger's own, so they are built and run in their folder.

use std::sync::Arc;

use benchclaim_claim::{Challenge, Plan, Record};
use benchclaim_gate::Role;
use benchclaim_ledger::Id;

use super::consent::Consent;
use super::rerun::{could_not_run, run_restored};
use super::restore::{ReplayOptions, restore};
use crate::base::RunError;
use crate::flows::Runner;
use crate::flows::prepare::pin;
use crate::record::Finished;
use crate::site::download::download_missing;
use crate::site::publish::redaction::{refuse_credentials, refuse_credentials_in_meta};
use crate::site::{Context, Earlier, require_confinement};

/// The part of a challenge's `plan` that is the claim's author's: all but the rivals.
fn authors_part(plan: &Plan) -> Plan {
    let mut part = plan.clone();
    part.tools.retain(|tool| tool.role == Role::Engine);
    part
}

impl Consent {
    /// What a challenge with `plan` takes from the line `line`. The rivals are the user's own, and need no consent.
    pub fn of_challenge(line: Id, plan: &Plan) -> Self {
        Self::of(line, &authors_part(plan))
    }
}

/// Sets up and hashes the rivals of `plan` in the challenger's project, and gives a plan of those alone with the log
/// of their setup. A rival that cannot run is an error.
fn pin_rivals(
    context: Context<'_>,
    plan: &Plan,
    is_confined: bool,
) -> Result<(Plan, String), RunError> {
    let mut rivals = plan.clone();
    rivals.tools.retain(|tool| tool.role == Role::Reference);
    rivals.helpers.clear();
    rivals.conditions.confined = None;
    if is_confined {
        require_confinement(&mut rivals.conditions)?;
    }
    download_missing(context, &rivals)?;
    let log = pin(context, &mut rivals, false)?;
    match rivals.tools.iter().find(|tool| tool.pins.is_none()) {
        Some(tool) => Err(RunError::tool(
            &tool.spec.name,
            "it cannot be run; mend it, or leave it out",
        )),
        None => Ok((rivals, log)),
    }
}

impl Runner<'_> {
    /// Runs `plan`, which [`Config::challenge`](crate::Config::challenge) made of `original`, whose line is `id`.
    /// The caller has obtained [`Consent::of_challenge`].
    ///
    /// If the engine cannot be run here, that is an error and leaves no line, since it refutes nothing.
    pub fn challenge(
        &self,
        id: Id,
        original: &Record,
        plan: &Plan,
        options: &ReplayOptions<'_>,
    ) -> Result<Finished, RunError> {
        let own = self.context();
        let (rivals, log) = pin_rivals(own, plan, !options.unconfined)?;
        let mut plan = authors_part(plan);
        let mut restored = restore(own, original, &mut plan, options).map_err(could_not_run)?;
        refuse_credentials(&rivals, restored.corpus.manifest())?;
        if original.public {
            refuse_credentials_in_meta(&rivals, restored.corpus.manifest())?;
        }
        restored.log += &log;
        restored.project.earlier = Some(Arc::new(Earlier {
            project: own.project.clone(),
            rivals: rivals.tools.iter().map(|it| it.spec.name.clone()).collect(),
            _checkout: None,
        }));
        plan.tools.extend(rivals.tools);

        let provenance = restored.checkout.provenance;
        let name_original = |record: &mut Record| {
            record.challenge = Some(Challenge::new(id, original, record, provenance));
        };
        // Only the engine is known to have worked, even where a rival has the name of one of the original's.
        let mut known = original.clone();
        known.evidence.tools.truncate(1);
        (known.evidence.scenarios.iter_mut()).for_each(|part| part.tools.truncate(1));
        run_restored(own, &known, plan, &restored, &name_original)
    }
}
