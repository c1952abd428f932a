//! The place where one run's tools run.

use std::path::PathBuf;
use std::sync::Arc;

use benchclaim_claim::{Drive, Plan, Spec};
use benchclaim_corpus::Corpus;
use benchclaim_exec::Executor;
use benchclaim_exec::Sandbox;
use benchclaim_ledger::Store;

use super::pins::pinnable;
use super::{Context, Program, Venue, sandbox, setup};
use crate::base::scratch::Scratch;
use crate::base::{RunError, Warning};

/// The folders of one run, and what tools may see of the machine.
pub(crate) struct Site<'a> {
    pub(crate) context: Context<'a>,
    scratch: Scratch,
    /// This folder holds the copies of the inputs.
    pub(crate) inputs: PathBuf,
    /// This folder holds the copies that helpers get. No tool can write to it, and so put a link on the way to one.
    pub(crate) aside: PathBuf,
    /// Tools write to this folder.
    pub(crate) out: PathBuf,
    /// A tool that writes its input gets its copy in this folder.
    pub(crate) work: PathBuf,
    /// Every output is kept in this store.
    pub(crate) outputs: Store,
    pub(crate) venue: Venue,
    /// If tools are confined, they cannot see these paths.
    hidden: Option<Vec<PathBuf>>,
    /// Whether sandboxes and containers are given the GPUs.
    gpu: bool,
}

impl<'a> Site<'a> {
    pub(crate) fn open(
        context: Context<'a>,
        plan: &Plan,
        corpus: &Corpus,
    ) -> Result<Self, RunError> {
        let gpu = plan.conditions.gpu;
        // The engine of a container says for itself that it has none.
        if gpu && plan.conditions.container.is_none() && benchclaim_exec::gpu_devices().is_empty() {
            let problem = "the plan gives its tools a GPU, and /dev has none; use a machine with a GPU and its driver";
            return Err(RunError::Machine(problem.into()));
        }
        context.ledger.ensure_state_dir()?;
        let scratch = Scratch::claim()?;
        let confined = plan.conditions.confined.as_ref();
        Ok(Self {
            context,
            hidden: confined
                .map(|_| sandbox::hidden(context.project, plan, corpus, context.ledger)),
            inputs: scratch.folder("in")?,
            aside: scratch.folder("aside")?,
            out: scratch.folder("out")?,
            work: scratch.folder("work")?,
            outputs: context.ledger.outputs(),
            venue: Venue::of(plan, context.project, context.launcher)?,
            scratch,
            gpu,
        })
    }

    /// The folder that `{cache}` names: a measured tool's by its number, and one for all helpers.
    pub(crate) fn cache(&self, tool: Option<usize>) -> Result<PathBuf, RunError> {
        let name = tool.map_or("other".into(), |tool| tool.to_string());
        self.scratch.folder(&format!("cache/{name}"))
    }

    /// The folder that holds the inputs, the outputs and the caches.
    pub(crate) fn scratch(&self) -> Result<PathBuf, RunError> {
        let folder = self.scratch.folder("")?;
        folder.canonicalize().map_err(RunError::io(&folder))
    }

    /// One of `spec`'s commands, ready to run here with the cache of `tool`.
    pub(crate) fn program(
        &self,
        spec: &'a Spec,
        command: &'a [String],
        tool: Option<usize>,
    ) -> Result<Program<'a>, RunError> {
        let mut program = Program::find(&self.venue, self.context.project, spec, command)?;
        program.cache = Some(self.cache(tool)?);
        let hidden = self.hidden.as_deref();
        if hidden.is_some() || self.venue.is_container() {
            let sandbox = sandbox::sandbox(
                &program,
                [&self.inputs, &self.aside],
                self.leave(spec, command),
                hidden,
            )?;
            program.sandbox = Some(Arc::new(Sandbox {
                gpu: self.gpu,
                ..sandbox
            }));
        }
        Ok(program)
    }

    /// The folders that one of `spec`'s commands may write, and whether it may make links in them.
    ///
    /// Only a tool that makes a tree may, and nothing that reads a tree follows a link.
    fn leave(&self, spec: &Spec, command: &[String]) -> (Vec<PathBuf>, bool) {
        let is = |own: &Option<Vec<String>>| own.as_deref() == Some(command);
        let names_folder = spec.command.iter().any(|word| word.contains("{output}/"));
        let makes_tree = spec.writes_input || (names_folder && spec.drive == Drive::Command);
        let links = makes_tree && !is(&spec.version_command);
        // As outside a sandbox, a tool may keep a cache in the tree that it runs in, and `prepare` may change that.
        let runs_within = spec.cwd.as_ref().is_some_and(|cwd| cwd.contains("{input}"));
        let is_at_input =
            (runs_within || is(&spec.prepare)) && !makes_tree && !is(&spec.version_command);
        let folders = [
            Some(&self.out),
            spec.writes_input.then_some(&self.work),
            is_at_input.then_some(&self.inputs),
        ];
        (folders.into_iter().flatten().cloned().collect(), links)
    }

    /// Runs each `version_command` of `plan`, and puts what it says into the pins.
    pub(crate) fn ask_versions(
        &self,
        plan: &mut Plan,
        executor: &mut dyn Executor,
    ) -> Result<(), RunError> {
        for (spec, pins) in pinnable(plan) {
            let (Some(pins), Some(command)) = (pins, &spec.version_command) else {
                continue;
            };
            if let Ok(program) = self.program(spec, command, None) {
                pins.version = setup::version(executor, &program, &self.out)?;
            }
            if pins.version.is_none() {
                self.context.warn(Warning::NoVersion(spec.name.clone()));
            }
        }
        Ok(())
    }
}
