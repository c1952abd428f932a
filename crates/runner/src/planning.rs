//! From `bench.toml`, a manifest and the user's flags to a plan.

use std::hash::{BuildHasher, RandomState};

use benchclaim_claim::{
    Conditions, CorpusPlan, Drive, Harness, Helper, HelperKind, Plan, Seeds, Spec, Tool,
};
use benchclaim_corpus::{Clip, Corpus, Split};
use benchclaim_gate::{Policy, Role, Standing};
use benchclaim_tasks::{FollowUp, Options, OutsideScorer, Task};
use benchclaim_types::{Nanos, Rng};

use crate::config::{CorpusTable, Declared, GateTable, adjust};
use crate::{Config, Pinning, Project, RunError};

const RESAMPLES: u32 = 1000;

/// What the command line chooses for one claim. The default leaves all to `bench.toml`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choice {
    /// The engine.
    pub engine: Option<String>,
    /// Measure the references alone.
    pub no_engine: bool,
    /// The references; if none are named, all of the task's.
    pub references: Vec<String>,
    /// With `languages`: a tool for each pair, of which the first is the engine.
    pub models: Vec<String>,
    /// The languages that `models` write.
    pub languages: Vec<String>,
    /// How many replies a model may give to one problem.
    pub attempts: Option<std::num::NonZeroU32>,
    /// The git ref at which the engine is built again, as a rival.
    pub baseline: Option<String>,
    /// The judge, for a task that has one.
    pub judge: Option<String>,
    /// The split; by default the holdout.
    pub split: Option<Split>,
    /// The ids of the clips to run, if not all.
    pub only: Option<Vec<String>>,
    /// Task options, over the manifest's.
    pub options: Options,
    /// The value of a swept parameter.
    pub parameter: Option<crate::Parameter>,
    /// Exactly this many rounds.
    pub rounds: Option<u32>,
    /// The time allowed for rounds.
    pub budget: Option<Nanos>,
    /// The number of warm-ups.
    pub warmups: Option<u32>,
    /// What the seeds are drawn from; by default a random number.
    pub seed: Option<u64>,
    /// What the tools run inside.
    pub conditions: Conditions,
    /// The container and processors, over those of `bench.toml`.
    pub pinning: Pinning,
    /// Go on from the last run of this plan that was stopped.
    pub resume: bool,
    /// The tools are built already, so their setup commands are not run.
    pub skip_setup: bool,
    /// How many shards the claim is run in.
    pub(crate) shards: Option<u32>,
}

impl Choice {
    /// Lays the flags over the bounds of `bench.toml`.
    pub(crate) fn apply(&self, policy: &mut Policy) {
        policy.speed.rounds = self.rounds.or(policy.speed.rounds);
        policy.speed.budget = self.budget.unwrap_or(policy.speed.budget);
    }

    /// What the seeds are drawn from. Shards cannot tell each other a random number.
    fn root_seed(&self, corpus: &Corpus) -> u64 {
        self.seed.unwrap_or_else(|| match self.shards {
            Some(_) => {
                (corpus.digest().0.iter()).fold(0, |seed, &byte| seed << 8 | u64::from(byte))
            }
            None => RandomState::new().hash_one(0),
        })
    }
}

impl Config {
    /// The plan of a claim on `corpus`, with no tool pinned yet. Nothing is run or hashed.
    pub fn plan(
        &self,
        project: &Project,
        corpus: &Corpus,
        choice: &Choice,
    ) -> Result<Plan, RunError> {
        let manifest = corpus.manifest();
        let table = self
            .corpora
            .get(&manifest.name)
            .cloned()
            .unwrap_or_default();
        let mut options = manifest.options.clone();
        options.extend(choice.options.clone());
        let task = benchclaim_tasks::find(&manifest.task)
            .and_then(|entry| entry.build(&options))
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
                only: choice.only.clone(),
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
            conditions: Pinning::settle(
                [&choice.pinning, &table.conditions, &self.conditions],
                &choice.conditions,
            )
            .map_err(|problem| self.refuse(problem))?,
            scenarios: Vec::new(),
            digest: None,
        };
        self.add_scenarios(&mut plan, &table, project, choice)
            .map_err(|problem| self.refuse(problem))?;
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

    /// Any tool can take either side when it is named.
    fn named(&self, task: &str, name: &str) -> Result<&Declared, RunError> {
        let all = || self.engines.iter().chain(&self.references);
        match all().find(|tool| tool.spec.name == name) {
            Some(tool) if tool.task == task => Ok(tool),
            Some(tool) => Err(RunError::config(
                &tool.place,
                format!(
                    "{name:?} does the task {}, and the corpus is for {task}; choose another tool",
                    tool.task
                ),
            )),
            None => {
                let known = names(all().filter(|tool| tool.task == task));
                Err(self.refuse(format!(
                    "no tool is called {name:?}; those for the task {task} are: {known}"
                )))
            }
        }
    }

    fn choose_engine(
        &self,
        task: &str,
        name: Option<&String>,
    ) -> Result<Option<&Declared>, RunError> {
        let engines: Vec<_> = self
            .engines
            .iter()
            .filter(|tool| tool.task == task)
            .collect();
        match (name, engines.as_slice()) {
            (Some(name), _) => self.named(task, name).map(Some),
            (None, [] | [_]) => Ok(engines.first().copied()),
            (None, _) => Err(self.refuse(format!(
                "several engines do the task {task}; choose one with --engine: {}",
                names(engines)
            ))),
        }
    }

    fn choose_tools(
        &self,
        task: &str,
        table: &CorpusTable,
        choice: &Choice,
    ) -> Result<Vec<Tool>, RunError> {
        if !choice.models.is_empty() || !choice.languages.is_empty() {
            return Ok(sides(self.paired(task, choice)?, choice.no_engine));
        }
        let engine = match choice.no_engine {
            true => None,
            false => self.choose_engine(task, choice.engine.as_ref().or(table.engine.as_ref()))?,
        };
        let engine = engine.map(|engine| &engine.spec);
        if let Some(engine) = engine.filter(|engine| choice.references.contains(&engine.name)) {
            return Err(self.refuse(format!(
                "{:?} is the engine; name another tool with --reference",
                engine.name
            )));
        }
        let named = Some(&choice.references)
            .filter(|names| !names.is_empty())
            .or(table.references.as_ref());
        let references: Vec<&Declared> = match named {
            Some(names) => names
                .iter()
                .map(|name| self.named(task, name))
                .collect::<Result<_, _>>()?,
            None => self
                .references
                .iter()
                .filter(|tool| tool.task == task)
                .collect(),
        };
        let mut tools: Vec<Tool> = (engine.into_iter())
            .map(|spec| Tool {
                role: Role::Engine,
                standing: Standing::Engine,
                spec: spec.clone(),
                pins: None,
            })
            .collect();
        for Declared { spec, .. } in references {
            if tools.iter().all(|tool| tool.spec.name != spec.name) {
                let standing = spec.standing_beside(engine);
                tools.push(Tool {
                    role: Role::Reference,
                    standing,
                    spec: spec.clone(),
                    pins: None,
                });
            }
        }
        if tools.is_empty() {
            return Err(self.refuse(format!("no tool does the corpus's task; add an [[engine]] and a [[reference]] with task = {task:?}")));
        }
        Ok(tools)
    }

    fn refuse_tool(&self, name: &str, problem: &str) -> RunError {
        RunError::config(
            self.place_of(name).unwrap_or_default(),
            format!("{name:?}: {problem}"),
        )
    }

    fn require_decoders(&self, tools: &[Tool]) -> Result<(), RunError> {
        match tools.iter().find(|tool| tool.spec.decode_command.is_none()) {
            Some(tool) => Err(self.refuse_tool(
                &tool.spec.name,
                "its round trip cannot be checked; give it a decode_command",
            )),
            None => Ok(()),
        }
    }

    /// The outside scorer that the task's options name, if they name one.
    fn choose_scorer(&self, options: &Options) -> Result<Option<Helper>, RunError> {
        let Some(wanted) = OutsideScorer::named_in(options)? else {
            return Ok(None);
        };
        let name = wanted.name();
        let Some(Declared { spec, .. }) = self.scorers.iter().find(|it| it.spec.name == name)
        else {
            let known = names(&self.scorers);
            return Err(self.refuse(format!("the corpus is scored by {name:?}; add a [[scorer]] of that name (there are: {known})")));
        };
        if spec.drive != benchclaim_claim::Drive::Command {
            return Err(self.refuse_tool(
                name,
                "a scorer runs once over all predictions; give it a command",
            ));
        }
        Ok(Some(Helper {
            kind: HelperKind::Scorer,
            spec: spec.clone(),
            pins: None,
        }))
    }

    fn choose_judge(
        &self,
        tools: &[Tool],
        table: &CorpusTable,
        choice: &Choice,
    ) -> Result<Helper, RunError> {
        let judge = match (
            choice.judge.as_ref().or(table.judge.as_ref()),
            self.judges.as_slice(),
        ) {
            (Some(name), judges) => judges.iter().find(|judge| judge.spec.name == *name),
            (None, [only]) => Some(only),
            (None, _) => None,
        };
        let Some(Declared { spec, .. }) = judge else {
            let known = names(&self.judges);
            return Err(self.refuse(format!(
                "this task needs one [[judge]]; add it, or choose with --judge among: {known}"
            )));
        };
        if tools.iter().any(|tool| tool.spec.command == spec.command) {
            return Err(self.refuse_tool(
                &spec.name,
                "the judge is also a tool under test; use a third party's",
            ));
        }
        Ok(Helper {
            kind: HelperKind::Judge,
            spec: spec.clone(),
            pins: None,
        })
    }
}

/// The first of `specs` as the engine, unless there is to be none, and the rest as references.
fn sides(specs: Vec<Spec>, no_engine: bool) -> Vec<Tool> {
    let engine = specs.first().filter(|_| !no_engine).cloned();
    let tool = |spec: Spec| {
        let (role, standing) = match engine.as_ref() {
            Some(engine) if engine.name == spec.name => (Role::Engine, Standing::Engine),
            engine => (Role::Reference, spec.standing_beside(engine)),
        };
        Tool {
            role,
            standing,
            spec,
            pins: None,
        }
    };
    specs.into_iter().map(tool).collect()
}

fn names<'a>(tools: impl IntoIterator<Item = &'a Declared>) -> String {
    let names: Vec<_> = tools
        .into_iter()
        .map(|tool| format!("{:?}", tool.spec.name))
        .collect();
    if names.is_empty() {
        "none".into()
    } else {
        names.join(", ")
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
