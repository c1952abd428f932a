//! The engine at an earlier commit, as a tool of a plan.

use benchclaim_claim::{Plan, Revision, Spec, Tool};
use benchclaim_gate::{Role, Standing};

use super::{Choice, Config};
use crate::base::RunError;
use crate::base::git::git;
use crate::site::Project;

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
