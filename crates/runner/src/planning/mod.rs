//! From `bench.toml`, a manifest and the user's flags to a plan.

mod choice;
mod tools;

use benchclaim_claim::{CorpusPlan, Drive, Harness, Plan, Seeds, Tool};
use benchclaim_corpus::{Clip, Corpus, Split};
use benchclaim_gate::{Policy, Role, Standing};
use benchclaim_scoring::{FollowUp, Task, TaskError};
use benchclaim_types::Rng;

pub use self::choice::Choice;
use crate::config::{CorpusTable, GateTable, adjust};
use crate::{Config, Pinning, Project, RunError};

const RESAMPLES: u32 = 1000;

impl Config {
    /// The plan of a claim on `corpus`, with no tool pinned yet. Nothing is run or hashed.
    pub(crate) fn plan(
        &self,
        project: &Project,
        corpus: &Corpus,
        choice: &Choice,
    ) -> Result<Plan, RunError> {
        let manifest = corpus.manifest();
        let table = self.table_of(corpus)?;
        let mut options = manifest.options.clone();
        options.extend(choice.options.clone());
        let task = benchclaim_tasks::find(&manifest.task)
            .and_then(|entry| entry.definition.build(&options))
            .map_err(|error| RunError::config(label(corpus), error))?;

        let mut tools = self.choose_tools(&manifest.task, &table, choice)?;
        if let Some(parameter) = &choice.parameter {
            parameter
                .apply(&mut tools)
                .map_err(|problem| self.refuse(problem))?;
        }
        tools
            .iter_mut()
            .for_each(|tool| adjust(&mut tool.spec, choice));
        let mut policy = self.policy(corpus, &table, choice)?;
        if tools.iter().any(|tool| {
            tool.spec.drive == Drive::Api
                && (tool.standing != Standing::Context || tools[0].role != Role::Engine)
        }) {
            if choice
                .rounds
                .is_some_and(|rounds| rounds != task.paid_rounds())
            {
                return Err(self.refuse("a model is never asked again for the sake of timing; leave out --rounds, or ask for more --samples".into()));
            }
            policy.speed.rounds = Some(task.paid_rounds());
        }
        let mut helpers = Vec::new();
        match task.follow_up() {
            Some(FollowUp::Decode) => self.require_decoders(&tools)?,
            Some(FollowUp::Judge) => helpers.push(self.choose_judge(&tools, &table, choice)?),
            None => {}
        }
        helpers.extend(self.choose_scorer(&options)?);
        let specs = tools.iter_mut().map(|tool| &mut tool.spec);
        specs
            .chain(helpers.iter_mut().map(|helper| &mut helper.spec))
            .for_each(|spec| project.publish(spec));

        let mut rng = Rng::new(choice.root_seed(corpus));
        let mut plan = Plan {
            corpus: CorpusPlan {
                name: manifest.name.clone(),
                version: manifest.version,
                task: manifest.task.clone(),
                digest: corpus.digest(),
                manifest: None,
                sources: crate::replay::source_list(manifest),
                split: choice.split.unwrap_or(Split::Holdout).to_string(),
                options,
                only: (choice.only.as_ref())
                    .map(|ids| ids.iter().map(|id| as_pinned(id, corpus)).collect()),
            },
            tools,
            helpers,
            policy,
            source: None,
            harness: Harness {
                version: env!("CARGO_PKG_VERSION").to_owned(),
            },
            seeds: Seeds {
                order: rng.next_u64() >> 11,
                bootstrap: rng.next_u64() >> 11,
            },
            resamples: RESAMPLES,
            warmups: choice
                .warmups
                .or(table.warmups.map(Into::into))
                .unwrap_or(1)
                .max(1),
            conditions: Pinning::settle([&choice.pinning, &table.conditions, &self.conditions])
                .map_err(|problem| self.refuse(problem))?,
            scenarios: Vec::new(),
            digest: None,
        };
        self.add_scenarios(&mut plan, &table, project, choice)
            .map_err(|problem| self.refuse(problem))?;
        if choice.confined {
            crate::confine::require(&mut plan.conditions)?;
        }
        require_truths(&plan, corpus, &*task)?;
        Ok(plan)
    }

    fn policy(
        &self,
        corpus: &Corpus,
        table: &CorpusTable,
        choice: &Choice,
    ) -> Result<Policy, RunError> {
        let own = corpus
            .manifest()
            .gate
            .clone()
            .unwrap_or_default()
            .try_into::<GateTable>();
        let own = own.map_err(|error| {
            RunError::config(
                label(corpus),
                format!("[gate]: {}; mend that key", error.message().trim_end()),
            )
        })?;
        let mut policy = Policy::default();
        for layer in [&self.gate, &own, &table.gate] {
            layer.apply(&mut policy);
        }
        choice.apply(&mut policy);
        Ok(policy)
    }

    fn refuse(&self, problem: String) -> RunError {
        RunError::config(self.path.display(), problem)
    }
}

/// The id of the clip that the user typed as `id`.
fn as_pinned(id: &str, corpus: &Corpus) -> String {
    let clips = &corpus.manifest().clips;
    match clips.binary_search_by(|clip| clip.id.as_str().cmp(id)) {
        Ok(_) => id.to_owned(),
        Err(_) => benchclaim_types::saved::canonical(id).into_owned(),
    }
}

/// What errors call the corpus.
fn label(corpus: &Corpus) -> String {
    corpus.manifest_path().map_or_else(
        || corpus.manifest().name.clone(),
        |path| path.display().to_string(),
    )
}

fn require_truths(plan: &Plan, corpus: &Corpus, task: &dyn Task) -> Result<(), RunError> {
    let is_guarded = plan.digest.is_some() || !plan.scenarios.is_empty();
    let unchecked =
        |tool: &Tool| tool.role == Role::Engine && !(is_guarded && tool.spec.deterministic);
    let alone = task.truth_from_reference() && plan.tools.iter().all(unchecked);
    match clips_of(&plan.corpus, corpus)?
        .iter()
        .find(|clip| alone && clip.truth.is_none())
    {
        Some(clip) => Err(RunError::config(
            label(corpus),
            format!(
                "clip {:?} has no truth; add a [[reference]] to compare with, give the corpus a `digest` to check that it is stable, or put NAME.expected beside it and import again",
                clip.id
            ),
        )),
        None => Ok(()),
    }
}

/// The task of a plan, with its options.
pub(crate) fn task_of(plan: &CorpusPlan) -> Result<Box<dyn Task>, TaskError> {
    benchclaim_tasks::find(&plan.task)?
        .definition
        .build(&plan.options)
}

/// Refuses any corpus but the one that a plan names.
pub(crate) fn require_corpus(plan: &CorpusPlan, corpus: &Corpus) -> Result<(), RunError> {
    match corpus.digest() {
        found if found == plan.digest => Ok(()),
        found => Err(RunError::CorpusChanged {
            name: plan.name.clone(),
            pinned: plan.digest,
            found,
        }),
    }
}

/// The clips that a plan runs, in order of id.
pub(crate) fn clips_of<'a>(
    plan: &CorpusPlan,
    corpus: &'a Corpus,
) -> Result<Vec<&'a Clip>, RunError> {
    let split = plan
        .split
        .parse()
        .map_err(|error| RunError::config("the plan", error))?;
    let clips = corpus.require(split)?;
    let Some(only) = &plan.only else {
        return Ok(clips);
    };
    let find = |id: &String| {
        let problem = || {
            format!(
                "no clip of the {split} split has the id {id:?}; `bench corpus show` lists them"
            )
        };
        clips
            .binary_search_by(|clip| clip.id.cmp(id))
            .map_err(|_| RunError::config(label(corpus), problem()))
    };
    let chosen = only
        .iter()
        .map(find)
        .collect::<Result<std::collections::BTreeSet<_>, _>>()?;
    if chosen.is_empty() {
        return Err(RunError::config(
            label(corpus),
            "no clip was chosen; choose at least one",
        ));
    }
    Ok(chosen.into_iter().map(|index| clips[index]).collect())
}
