//! The engine at an earlier commit, as a tool of a plan.

use benchclaim_claim::{Plan, Revision, Spec, Tool};
use benchclaim_gate::{Role, Standing};
use benchclaim_types::git;

use super::{Choice, Config};
use crate::base::RunError;
use crate::site::Project;

impl Config {
    /// The git ref of a claim's baseline: the one that was asked for, or else the one that a release needs.
    pub(super) fn baseline_name<'a>(
        &'a self,
        plan: &Plan,
        choice: &'a Choice,
    ) -> Option<&'a String> {
        let release = self.release();
        let required = release.require.contains(&plan.corpus.name) && plan.engine().is_some();
        (choice.baseline.as_ref()).or(release.baseline.as_ref().filter(|_| required))
    }

    /// The baseline of a claim, if it has one.
    pub(crate) fn baseline(
        &self,
        project: &Project,
        plan: &Plan,
        choice: &Choice,
    ) -> Result<Option<Tool>, RunError> {
        let Some(name) = self.baseline_name(plan, choice) else {
            return Ok(None);
        };
        let refuse = |problem: &str| RunError::config(format!("the baseline {name:?}"), problem);
        let engine = plan
            .engine()
            .ok_or_else(|| refuse("there is no engine to build at it; add an [[engine]]"))?;
        let unknown = format!(
            "this is no commit of the project's git repository; {}",
            git::NO_COMMIT
        );
        // The checkout of a tag has the branches of its remote alone.
        let names = [name.clone(), format!("refs/remotes/origin/{name}")];
        let commit = names
            .iter()
            .find_map(|name| git::commit(&project.folder, name));
        let commit = commit.ok_or_else(|| {
            git::refusal(&project.folder).map_or_else(|| refuse(&unknown), Into::into)
        })?;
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
            setup_failed: false,
        }))
    }
}
