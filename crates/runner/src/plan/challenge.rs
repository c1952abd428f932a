//! The plan of a challenge: somebody else's claim, with rivals from this `bench.toml` in the place of its references.

use benchclaim_claim::{Plan, Record, Tool};
use benchclaim_gate::{Role, Standing};
use benchclaim_ledger::Kind;
use benchclaim_scoring::FollowUp;

use super::corpus::task_of;
use super::{Config, repeated};
use crate::base::RunError;
use crate::site::Project;

impl Config {
    /// The plan of `original` with the tools called `names` as its only references. They are not pinned yet.
    pub fn challenge(
        &self,
        project: &Project,
        original: &Record,
        names: &[String],
    ) -> Result<Plan, RunError> {
        let mut plan = original.plan.clone();
        let engine = plan.engine().filter(|_| original.kind() == Kind::Claim);
        let engine = engine.cloned().ok_or_else(|| {
            RunError::config(
                "the line",
                "only a claim with an engine can be challenged; give the line of the claim itself",
            )
        })?;
        plan.tools = vec![engine.clone()];
        for name in names {
            let declared = self.named(&plan.corpus.task, name)?;
            let refuse = |problem: String| {
                Err(RunError::config(
                    &declared.place,
                    format!("{name:?}: {problem}"),
                ))
            };
            let mut spec = declared.spec.clone();
            if *name == engine.spec.name {
                return refuse("the claim's engine has this name; give your rival another".into());
            }
            if spec.drive.is_paid() {
                return refuse("a challenge asks no model; give a command that asks it, or make a claim of your own".into());
            }
            if spec.config.is_some() && spec.config != engine.spec.config {
                return refuse(format!(
                    "its `config` is not that of the claim's engine ({:?}), so it would be no rival; if it does the same job, remove its `config`",
                    engine.spec.config.as_deref().unwrap_or("none")
                ));
            }
            project.publish(&mut spec);
            (spec.config, spec.optional) = (engine.spec.config.clone(), false);
            if plan.tools.iter().all(|tool| tool.spec.name != spec.name) {
                plan.tools.push(Tool {
                    role: Role::Reference,
                    standing: Standing::Rival,
                    spec,
                    pins: None,
                    setup_failed: false,
                });
            }
        }
        repeated::check(&plan).map_err(|why| RunError::config("the challenge", why))?;
        if task_of(&plan.corpus)?.follow_up() == Some(FollowUp::Decode) {
            self.require_decoders(&plan.tools[1..])?;
        }
        self.give_own_arguments(&mut plan, project);
        Ok(plan)
    }

    /// Gives the rivals of `plan` only those arguments in a scenario that this file's scenario of the same name has for them.
    fn give_own_arguments(&self, plan: &mut Plan, project: &Project) {
        let (engine, rivals) = (&plan.tools[0].spec.name, &plan.tools[1..]);
        for scenario in &mut plan.scenarios {
            scenario.tool_args.retain(|name, _| name == engine);
            let own = self.scenarios.iter().find(|own| own.name == scenario.name);
            for Tool { spec, .. } in rivals {
                let words = own.map(|own| own.tool_args.get(&spec.name).unwrap_or(&own.args));
                let words = words
                    .into_iter()
                    .flatten()
                    .map(|word| project.conceal(&spec.secrets, word));
                scenario
                    .tool_args
                    .insert(spec.name.clone(), words.collect());
            }
        }
    }
}
