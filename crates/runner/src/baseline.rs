//! The engine as it was at an earlier commit, run beside today's as a rival.
//!
//! Stored times never gate, so the old engine is built and measured again in every run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_claim::{Plan, Revision, Spec, Tool};
use benchclaim_gate::{Role, Standing};

use crate::git::git;
use crate::program::Program;
use crate::replay::{Checkout, check_out, confined_join, copy_tree};
use crate::venue::Venue;
use crate::{Choice, Config, Event, Project, RunError, Runner, Step, Warning};

/// A project at an earlier commit.
#[derive(Debug)]
pub(crate) struct Earlier {
    pub(crate) project: Project,
    /// Its folder, if that is its own to remove.
    _checkout: Option<tempfile::TempDir>,
}

impl Config {
    /// The baseline of a claim: the one that was asked for, or else the one that a release needs.
    pub(crate) fn baseline(
        &self,
        project: &Project,
        plan: &Plan,
        choice: &Choice,
    ) -> Result<Option<Tool>, RunError> {
        let required =
            self.release().require.contains(&plan.corpus.name) && plan.engine().is_some();
        let Some(name) = choice.baseline.as_ref().or(self
            .release()
            .baseline
            .as_ref()
            .filter(|_| required))
        else {
            return Ok(None);
        };
        let refuse = |problem: &str| RunError::config(format!("the baseline {name:?}"), problem);
        let engine = plan
            .engine()
            .ok_or_else(|| refuse("there is no engine to build at it; add an [[engine]]"))?;
        let commit = git(&project.folder, ["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
            .map_err(|_| refuse("this is no commit of the project's git repository; git must be installed, and a shallow clone must fetch it first"))?;
        let spec = Spec {
            name: format!("{}@{name}", engine.spec.name),
            optional: false,
            at: Some(Revision {
                name: name.clone(),
                commit,
            }),
            ..engine.spec.clone()
        };
        Ok(Some(Tool {
            role: Role::Reference,
            standing: Standing::Baseline,
            spec,
            pins: None,
        }))
    }
}

impl Runner<'_> {
    /// Adds the baseline to `plan`, if it has one, and gives the project in which both can run.
    pub(crate) fn add_baseline(
        &self,
        config: &Config,
        choice: &Choice,
        plan: &mut Plan,
    ) -> Result<Project, RunError> {
        let Some(mut tool) = config.baseline(self.project, plan, choice)? else {
            return Ok(self.project.clone());
        };
        let commit = tool.spec.at.as_ref().map_or("", |at| &at.commit);
        (self.watcher)(Event::Step(Step::Fetching(&tool.spec.name)));
        let Checkout { work, top, .. } = Checkout::empty()?;
        check_out(
            &git(&self.project.folder, ["rev-parse", "--show-toplevel"])?,
            commit,
            &top,
        )?;
        let folder = git(&self.project.folder, ["rev-parse", "--show-prefix"])?;

        // The engine ran then as the bench.toml of then says, if that can still be read.
        let then = Config::load(
            &top.join(&folder)
                .join(config.path().file_name().unwrap_or_default()),
        )
        .ok();
        // A renamed engine is the only one of its task that today's file lacks.
        let renamed = || {
            let mut gone = then.as_ref()?.engines.iter().filter(|old| {
                old.task == plan.corpus.task && config.place_of(&old.spec.name).is_none()
            });
            gone.next().filter(|_| gone.next().is_none())
        };
        let tools = then
            .iter()
            .flat_map(|then| then.engines.iter().chain(&then.references));
        if let Some(old) = tools
            .filter(|old| old.task == plan.corpus.task)
            .find(|old| old.spec.name == plan.tools[0].spec.name)
            .or_else(renamed)
        {
            tool.spec = Spec {
                name: tool.spec.name,
                optional: false,
                at: tool.spec.at,
                ..old.spec.clone()
            };
            self.project.publish(&mut tool.spec);
        }
        let project = self.with_earlier(&tool.spec, &top, &folder, Some(work))?;
        plan.tools.push(tool);
        Ok(project)
    }

    /// Warns if the baseline of a pinned `plan` is today's engine under another name.
    pub(crate) fn check_baseline(&self, plan: &Plan, venue: &Venue) {
        let baseline = plan.tools.iter().find(|tool| tool.spec.at.is_some());
        let Some((engine, baseline)) = plan.engine().zip(baseline) else {
            return;
        };
        let files = |spec: &Spec| -> Option<Vec<PathBuf>> {
            let program = Program::find(venue, self.project, spec, &spec.command).ok()?;
            let script = program.script().map(|(_, path)| path);
            let declared = spec
                .files
                .keys()
                .map(|name| self.project.locate(spec, name));
            Some(declared.chain(script).chain([program.path]).collect())
        };
        let (now, then) = (&engine.spec, &baseline.spec);
        if (&now.command, &now.env) == (&then.command, &then.env)
            && files(now).is_some_and(|own| Some(own) == files(then))
        {
            self.warn(Warning::RacesItself(then.name.clone()));
        }
    }

    /// This runner's project, with the one at `folder` below `top` for the baseline `spec` to run in.
    pub(crate) fn with_earlier(
        &self,
        spec: &Spec,
        top: &Path,
        folder: &str,
        checkout: Option<tempfile::TempDir>,
    ) -> Result<Project, RunError> {
        let folder = confined_join(top, top, folder.as_ref()).filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| {
            RunError::tool(
                &spec.name,
                "its commit does not have the project's folder; choose a later one",
            )
        })?;
        let mut project = Project::at(&folder, &self.project.bench)?;
        if spec
            .command
            .iter()
            .any(|argument| argument.contains("{bench}"))
        {
            project.bench = self.build_bench(spec, top)?.unwrap_or(project.bench);
        }
        // A file that git lacks is lent only where its hash is demanded, or it might be today's engine.
        for name in spec
            .files
            .iter()
            .filter_map(|(name, pin)| pin.and(Some(name)))
        {
            let (from, to) = (
                self.project.folder.join(name),
                confined_join(top, &folder, name.as_ref()),
            );
            if let Some(to) = to.filter(|to| !to.exists() && from.exists()) {
                copy_tree(&from, &to, &[])?;
            }
        }
        Ok(Project {
            earlier: Some(Arc::new(Earlier {
                project,
                _checkout: checkout,
            })),
            ..self.project.clone()
        })
    }
}
