//! From `bench.toml`, a manifest and the user's flags to a plan.

use benchclaim_claim::{CorpusPlan, Harness, Plan, Seeds, Tool};
use benchclaim_corpus::{Clip, Corpus, Split};
use benchclaim_gate::{MetricKind, Policy, Role};
use benchclaim_ledger::Ledger;
use benchclaim_scoring::{FollowUp, Task};
use benchclaim_tasks::Compare;
use benchclaim_types::Rng;

use super::config::{CorpusTable, GateTable};
use super::corpus::{clips_of, label, source_list};
use super::pairs::adjust;
use super::{Choice, Config, Pinning, paid, repeated};
use crate::base::RunError;
use crate::site::publish::redaction::rewrite;
use crate::site::source::Repository;
use crate::site::{Project, require_confinement};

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
        let conceal = |text: &mut String| *text = project.conceal(&[], text);
        options.values_mut().for_each(|it| rewrite(it, &conceal));
        let refuse = |problem: &dyn ToString| RunError::config(label(corpus), problem.to_string());
        let entry = benchclaim_tasks::find(&manifest.task).map_err(|error| refuse(&error))?;
        let task = entry
            .definition
            .build(&options)
            .map_err(|error| refuse(&error))?;
        let lacks_input = |clip: &&Clip| clip.input.is_nothing() && entry.definition.needs_input;
        if let Some(Clip { id, .. }) = manifest.clips.iter().find(lacks_input) {
            return Err(refuse(&format!(
                "the clip {id:?} has no input, which this task needs; give it a `path` and a `sha256`"
            )));
        }
        if !choice.is_race
            && options
                .get("compare")
                .is_some_and(|mode| mode == Compare::None.name())
        {
            return Err(refuse(
                &"compare = \"none\" is for `bench race` alone, since a claim checks its outputs; choose another mode, or give the tools a `check_command`",
            ));
        }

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
        paid::fix_rounds(&tools, paid::rounds(&options, &*task), choice, &mut policy)
            .map_err(|why| self.refuse(why))?;
        self.check_ladders(&tools, task.metric_kind() == MetricKind::Curves)?;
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
                sources: source_list(&project.published_sources(manifest)),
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
        paid::check(&plan).map_err(|why| self.refuse(why))?;
        repeated::check(&plan).map_err(|why| self.refuse(why))?;
        if choice.confined {
            require_confinement(&mut plan.conditions)?;
        }
        if self.baseline_name(&plan, choice).is_none() {
            require_truths(&plan, corpus, &*task)?;
        }
        Ok(plan)
    }

    /// The bounds that this file and `corpus` set, with those of each scenario.
    pub(crate) fn bounds(&self, corpus: &Corpus, choice: &Choice) -> Result<Policy, RunError> {
        let table = self.table_of(corpus)?;
        let mut policy = self.policy(corpus, &table, choice)?;
        self.add_scenario_bounds(&mut policy, &table, choice);
        Ok(policy)
    }

    /// The repository around `project`, with what this file says does not count for a release.
    /// Nor does the file itself, which is compared key by key, or that of the signers, which is read from the base.
    pub(crate) fn repository(&self, project: &Project, ledger: &Ledger) -> Option<Repository> {
        let release = self.release();
        let signers = release
            .allowed_signers
            .iter()
            .map(|path| project.folder.join(path));
        let files: Vec<_> = signers.chain([self.path().to_owned()]).collect();
        Some(Repository::around(project, ledger)?.ignoring(&files, &release.ignore))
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
}

/// The id of the clip that the user typed as `id`.
fn as_pinned(id: &str, corpus: &Corpus) -> String {
    let clips = &corpus.manifest().clips;
    match clips.binary_search_by(|clip| clip.id.as_str().cmp(id)) {
        Ok(_) => id.to_owned(),
        Err(_) => benchclaim_types::saved::canonical(id).into_owned(),
    }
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
