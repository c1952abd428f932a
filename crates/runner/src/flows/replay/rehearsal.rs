//! Replaying a claim as a stranger would, before its line is written.

use benchclaim_claim::{Plan, Record, Recurrence, Replayable};
use benchclaim_corpus::FetchOptions;
use benchclaim_gate::GateOutcome;
use benchclaim_ledger::Line;

use super::rerun::rerun;
use super::restore::ReplayOptions;
use crate::base::{Event, RunError, Step, Warning};
use crate::flows::Runner;
use crate::record::Finished;
use crate::record::replayable::{CLEAN_CHECKOUT, OWN_FOLDER, SETTINGS, WRITES, is_a_setting};
use crate::site::Context;
use crate::site::obstacles::{DOUBT, listed};
use crate::site::pins::pinnable;
use crate::site::publish::Private;

impl Runner<'_> {
    /// Runs the claim that has `finished` for one round in a clean checkout, with nothing of this machine
    /// that a stranger would lack, and writes into its record whether that gave the same results.
    ///
    /// A claim that is already known not to be replayable is left as it is. No failure loses the claim.
    pub fn rehearse(&self, finished: &mut Finished, fetch: FetchOptions<'_>) {
        // Only confinement hides the user's settings and folder from a tool, and keeps it from writing.
        let is_confined = benchclaim_exec::confinement().is_ok();
        let needs_confinement = |why: &str| {
            [SETTINGS, WRITES, OWN_FOLDER]
                .iter()
                .any(|it| why.contains(it))
        };
        let can_settle =
            |why: &String| why.ends_with(DOUBT) && (is_confined || !needs_confinement(why));
        let is_open = |own: &Replayable| own.why.iter().all(can_settle);
        if !finished.record.replayable.as_ref().is_some_and(is_open) {
            return;
        }
        // If the process dies now, the next writer records the claim with its verdict.
        if self.recorded {
            let _ = finished.note_end(self.context().ledger);
        }
        let record = &mut finished.record;
        let mut plan = record.plan.clone();
        let traced = pinnable(&mut plan).filter_map(|(_, pins)| pins.as_mut()?.traced.as_mut());
        traced.for_each(|traced| traced.needs.files.retain(|file| !is_a_setting(file)));
        let options = ReplayOptions {
            from: None,
            fetch,
            unconfined: !is_confined,
            commit_only: true,
        };
        let failure = match self.differences(record, plan.clone(), &options) {
            Ok(None) => None,
            Ok(Some(tools)) => Some(format!(
                "{CLEAN_CHECKOUT}, these tools gave other results: {tools}; look for a file, variable or program that they have only here"
            )),
            Err(RunError::Interrupted) => return,
            Err(error) => {
                // What a tool printed may be private, so the line only says where it is kept.
                let words = format!("it could not be run {CLEAN_CHECKOUT}");
                let cause = match error {
                    RunError::CouldNotRun(cause) => cause,
                    other => other.to_string(),
                };
                let context = self.context();
                let whole = format!("{words}: {}", context.project.publishable(&[], &cause));
                context.warn(Warning::Rehearsal(whole.clone()));
                Some((Private(context.ledger).withhold(&words, &whole)).unwrap_or(words))
            }
        };
        record.rehearsed = failure.is_none();
        if record.rehearsed {
            record.plan = plan;
        }
        record.replayable = Some(Replayable::unless(failure));
    }

    /// The tools of `record` that give other results when its `plan` is run in a clean checkout.
    fn differences(
        &self,
        record: &Record,
        mut plan: Plan,
        options: &ReplayOptions<'_>,
    ) -> Result<Option<String>, RunError> {
        let outer = self.context();
        outer.begin(Step::Setup("a rehearsal in a clean checkout"));
        // The claim has given its warnings already.
        let watcher = |event: Event<'_>| match event {
            Event::Warning(Warning::OwnPackages(_)) | Event::Step(_) | Event::Advance { .. } => {
                outer.tell(event)
            }
            _ => {}
        };
        let context = Context {
            recorded: false,
            watcher: &watcher,
            ..outer
        };
        let scenarios = plan.policy.scenarios.values_mut().map(|own| &mut own.speed);
        scenarios.for_each(|speed| speed.rounds = Some(1));
        plan.policy.speed.rounds = Some(1);
        let id = Line::seal(record.kind(), &[], record.fields()?)
            .map_err(RunError::unreplayable)?
            .id();
        let again = rerun(context, id, record, plan, options)?.record;
        if again.evidence.interrupted {
            return Err(RunError::Interrupted);
        }
        let parts = record
            .evidence
            .parts()
            .into_iter()
            .zip(again.evidence.parts());
        let pairs = parts.flat_map(|((_, was), (_, now))| was.iter().zip(now));
        let worse = pairs.filter(|(was, now)| now.clips.faulty() > was.clips.faulty());
        let tools = again.replay.iter().flat_map(|replay| &replay.tools);
        // Outputs may differ in no more than the names of their folders, so they count only if they cost a gate.
        let (was, now) = (&record.verdict.gates, &again.verdict.gates);
        let has_lost = [
            (&was.correctness, &now.correctness),
            (&was.quality, &now.quality),
        ]
        .iter()
        .any(|(was, now)| was.outcome == GateOutcome::Pass && now.outcome != was.outcome);
        let is_changed = |tool: &Recurrence| {
            let mut specs = record.plan.tools.iter().map(|it| &it.spec);
            tool.outputs_equal == Some(false)
                && specs.any(|spec| spec.name == tool.name && spec.deterministic)
        };
        let contradicted = tools
            .filter(|tool| tool.contradicted || (has_lost && is_changed(tool)))
            .map(|tool| &tool.name);
        let names = contradicted.chain(worse.map(|(_, now)| &now.name));
        Ok(listed(names.cloned()))
    }
}
