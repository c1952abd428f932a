//! Running the outside scorer that a corpus names, once all tools have finished.

use std::collections::BTreeMap;
use std::path::Path;

use benchclaim_claim::{Drive, HelperKind, Spec};
use benchclaim_corpus::Blob;
use benchclaim_ledger::BlobRef;
use benchclaim_scoring::{Case, Flaw, Input, OutsideScorer};
use benchclaim_types::text;
use serde_json::Value;

use crate::drive::Driver;
use crate::observed::{ClipRun, Variant};
use crate::rounds::Measurement;
use crate::score::stored;
use crate::stage::{Original, Stage};
use crate::{Event, RunError, Step};

/// What the scorer printed, or how it failed.
type Reply = Result<String, String>;

/// Gives each round its own copy of an output, since a score may depend on the other clips'.
fn unfold(run: &mut ClipRun) {
    let copies = |variant: Variant| {
        let count = variant.rounds.max(1) as usize;
        std::iter::repeat_n(
            Variant {
                rounds: variant.rounds.min(1),
                ..variant
            },
            count,
        )
    };
    run.outputs = std::mem::take(&mut run.outputs)
        .into_iter()
        .flat_map(copies)
        .collect();
}

/// The sets of outputs to score, each with an index for every clip. None if any was not tallied.
fn sets_of(clips: &[ClipRun], deterministic: bool) -> Option<Vec<Vec<usize>>> {
    let count = clips
        .iter()
        .map(|run| run.counted(deterministic).count())
        .max()?;
    let pick = |run: &ClipRun, set| {
        let (variant, _) = run.counted(deterministic).nth(set)?;
        run.outputs[variant].tally.is_some().then_some(variant)
    };
    (0..count)
        .map(|set| clips.iter().map(|run| pick(run, set)).collect())
        .collect()
}

impl Measurement<'_> {
    /// Adds the outside scorer's figures to every tool's tallies, if the corpus names one.
    pub(crate) fn score_outside(&mut self) -> Result<(), RunError> {
        let plan = self.plan;
        let Some(scorer) = OutsideScorer::named_in(&plan.corpus.options)? else {
            return Ok(());
        };
        let helper = plan.helper(HelperKind::Scorer);
        let spec = &helper
            .ok_or_else(|| RunError::tool(scorer.name(), "the plan does not hold this scorer"))?
            .spec;
        for (tool, entry) in plan.tools.iter().enumerate() {
            if !entry.spec.deterministic {
                self.observed[tool].clips.iter_mut().for_each(unfold);
            }
            (self.watcher)(Event::Step(Step::Scoring(&entry.spec.name)));
            if let Err(problem) = self.score_tool(tool, &scorer, spec)? {
                let problem = format!("the scorer {:?} gave no score: {problem}", spec.name);
                let mut detail = text::head(&self.site.project.scrub(spec, &problem), 600);
                // The cause is told once, though no clip has been checked.
                for run in &mut self.observed[tool].clips {
                    run.fail(Flaw::unchecked(std::mem::take(&mut detail)));
                }
            }
        }
        Ok(())
    }

    fn score_tool(
        &mut self,
        tool: usize,
        scorer: &OutsideScorer,
        spec: &Spec,
    ) -> Result<Result<(), String>, RunError> {
        let sets = sets_of(
            &self.observed[tool].clips,
            self.plan.tools[tool].spec.deterministic,
        );
        let (mut asked, mut reply) = (Vec::new(), Ok(String::new()));
        for set in sets.unwrap_or_default() {
            let runs = self.observed[tool].clips.iter().zip(&set);
            let outputs: Vec<BlobRef> = runs
                .map(|(run, &variant)| run.outputs[variant].blob)
                .collect();
            if outputs != asked {
                reply = self.ask_scorer(spec, &outputs)?;
                asked = outputs;
            }
            let runs = self.observed[tool]
                .clips
                .iter_mut()
                .zip(set)
                .zip(self.clips);
            let mut tallies: Vec<_> = runs
                .filter_map(|((run, variant), clip)| {
                    Some((clip.id.as_str(), run.outputs[variant].tally.as_mut()?))
                })
                .collect();
            let recorded = reply.clone().and_then(|text| {
                scorer
                    .record(&text, &mut tallies)
                    .map_err(|bad| bad.to_string())
            });
            if recorded.is_err() {
                return Ok(recorded);
            }
        }
        Ok(Ok(()))
    }

    /// Runs the scorer on one output for each clip. It sees copies only, so it works when confined.
    fn ask_scorer(&mut self, spec: &Spec, outputs: &[BlobRef]) -> Result<Reply, RunError> {
        if self.interrupted {
            return Ok(Err("the run was stopped".into()));
        }
        (0..self.stage.len()).try_for_each(|clip| self.stage.restore(clip))?;
        let (corpus, store, folder) = (self.corpus, &self.store, self.site.inputs.join("scorer"));
        let name = format!("output.{}", self.task.output_extension());
        let output = |clip: usize| {
            Ok(Original::File {
                path: store.path(&outputs[clip].sha256),
                name: name.clone(),
            })
        };
        let copies = Stage::new(
            folder.join("outputs"),
            outputs.len(),
            false,
            Box::new(output),
        )?;
        let mut truths: Vec<&Blob> = self
            .clips
            .iter()
            .filter_map(|clip| clip.truth.as_ref())
            .collect();
        truths.sort();
        truths.dedup();
        let truth = |index: usize| Ok(Original::Corpus(corpus, truths[index]));
        let truth_copies = Stage::new(folder.join("truths"), truths.len(), false, Box::new(truth))?;

        let mut lines = String::new();
        for (index, (&clip, &blob)) in self.clips.iter().zip(outputs).enumerate() {
            let (output, input_size) = (&stored(store, blob), self.stage.size(index));
            let case = Case {
                corpus,
                clip,
                input_size,
                output,
                derived: None,
                peer: None,
            };
            let mut request = OutsideScorer::request(self.task, &case)?;
            let truth = clip
                .truth
                .as_ref()
                .and_then(|truth| truths.binary_search(&truth).ok());
            let files = [
                ("input_file", self.stage.path(index)),
                ("output_file", copies.path(index)),
            ];
            let files = files
                .into_iter()
                .chain(truth.map(|index| ("truth_file", truth_copies.path(index))));
            request
                .extend(files.map(|(key, path)| (key.to_owned(), path.to_string_lossy().into())));
            lines += &format!("{}\n", Value::from(request));
        }
        drop((copies, truth_copies));
        let reply = self.run_scorer(spec, &folder.join("request"), lines.as_bytes());
        crate::scratch::remove(&folder).map_err(RunError::io(&folder))?;
        reply
    }

    fn run_scorer(&mut self, spec: &Spec, folder: &Path, lines: &[u8]) -> Result<Reply, RunError> {
        let request = |_| {
            Ok(Original::Made(Input {
                name: "predictions.jsonl".into(),
                bytes: lines.to_vec(),
            }))
        };
        let mut stage = Stage::new(folder.to_owned(), 1, true, Box::new(request))?;
        let metric = self.task.metric().name;
        let driver = Driver {
            program: &self.site.program(spec, &spec.command, None)?,
            drive: Drive::Command,
            id: &|_| "predictions",
            fields: &|_| BTreeMap::from([("metric".to_owned(), metric.clone())]),
            is_known: &|_, _| false,
            out: &self.site.out,
            extension: "json",
            store: &self.store,
            watch_memory: false,
            rules: Default::default(),
            watcher: self.watcher,
        };
        let mut pass = driver.pass(self.executor, &mut stage)?;
        self.interrupted |= pass.interrupted;
        Ok(match pass.replies.pop().map(|reply| reply.output) {
            Some(Ok(blob)) => {
                Ok(String::from_utf8_lossy(&stored(&self.store, blob).bytes()?).into_owned())
            }
            Some(Err(flaw)) => Err(format!("it {}", flaw.detail)),
            None => Err("the run was stopped".into()),
        })
    }
}
