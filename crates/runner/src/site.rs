//! The place where one run's tools run.

use std::path::PathBuf;
use std::sync::Arc;

use benchclaim_claim::{Plan, Spec};
use benchclaim_corpus::Corpus;
use benchclaim_exec::Executor;

use crate::program::Program;
use crate::scratch::Scratch;
use crate::venue::Venue;
use crate::{Project, RunError, Runner, Warning, confine, pin};

/// The folders of one run, and what tools may see of the machine.
pub(crate) struct Site<'a> {
    pub(crate) project: &'a Project,
    pub(crate) scratch: Scratch,
    /// Holds the copies of the inputs.
    pub(crate) inputs: PathBuf,
    /// Tools write here.
    pub(crate) out: PathBuf,
    pub(crate) venue: Venue,
    /// Set if tools are confined.
    hidden: Option<Vec<PathBuf>>,
}

impl<'a> Site<'a> {
    /// One of `spec`'s commands, ready to run here. A measured tool has a cache by its number.
    pub(crate) fn program(
        &self,
        spec: &'a Spec,
        command: &'a [String],
        tool: Option<usize>,
    ) -> Result<Program<'a>, RunError> {
        let mut program = Program::find(&self.venue, self.project, spec, command)?;
        program.cache = Some(
            self.scratch
                .folder(&tool.map_or("cache/other".into(), |tool| format!("cache/{tool}")))?,
        );
        let hidden = self.hidden.as_deref();
        if hidden.is_some() || self.venue.is_container() {
            program.sandbox = Some(Arc::new(confine::sandbox(
                &program,
                &self.inputs,
                &self.out,
                hidden,
            )?));
        }
        Ok(program)
    }
}

impl<'a> Runner<'a> {
    pub(crate) fn site(&self, plan: &Plan, corpus: &Corpus) -> Result<Site<'a>, RunError> {
        self.ledger.ensure_state_dir()?;
        let scratch = Scratch::claim()?;
        let hidden = plan
            .conditions
            .confined
            .as_ref()
            .map(|_| confine::hidden(self.project, plan, corpus, self.ledger));
        Ok(Site {
            project: self.project,
            inputs: scratch.folder("in")?,
            out: scratch.folder("out")?,
            venue: Venue::of(plan, self.project, self.launcher)?,
            scratch,
            hidden,
        })
    }

    pub(crate) fn ask_versions(
        &self,
        plan: &mut Plan,
        site: &Site<'_>,
        executor: &mut dyn Executor,
    ) -> Result<(), RunError> {
        let tools = plan
            .tools
            .iter_mut()
            .map(|tool| (&tool.spec, &mut tool.pins));
        for (spec, pins) in tools.chain(
            plan.helpers
                .iter_mut()
                .map(|helper| (&helper.spec, &mut helper.pins)),
        ) {
            let (Some(pins), Some(command)) = (pins, &spec.version_command) else {
                continue;
            };
            if let Ok(program) = site.program(spec, command, None) {
                pins.version = pin::version(executor, &program, &site.out)?;
            }
            if pins.version.is_none() {
                self.warn(Warning::NoVersion(spec.name.clone()));
            }
        }
        Ok(())
    }
}
