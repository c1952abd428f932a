//! The outside scorer that a corpus names, which sees all of a tool's outputs at once.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use benchclaim_claim::Spec;
use benchclaim_corpus::Blob;
use benchclaim_exec::Tracing;
use benchclaim_gate::FEWEST_GROUPS;
use benchclaim_ledger::BlobRef;
use benchclaim_scoring::{Case, Flaw, Input, OutsideScorer};
use benchclaim_types::text;
use serde_json::Value;

use super::Treatment;
use crate::base::{RunError, Step, scratch};
use crate::measure::drive::{Items, Rules, Work, rungs_of, start_helper};
use crate::measure::observed::Variant;
use crate::measure::stage::{Original, Stage};
use crate::measure::watch::Watched;
use crate::measure::{ClipRun, Observed, Rig, Sight, stored};

/// A `[[scorer]]`, and the figure of it that the corpus gates.
pub(super) struct Scorer<'a> {
    pub(super) spec: &'a Spec,
    pub(super) scorer: OutsideScorer,
    /// Whether the quality gate will need to know how the figure varies.
    pub(super) is_tested: bool,
}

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

impl Treatment for Scorer<'_> {
    fn after_rounds(
        &self,
        rig: &mut Rig<'_>,
        tool: &Spec,
        peer: &[Option<BlobRef>],
        seen: &mut Observed,
    ) -> Result<(), RunError> {
        let (context, runs) = (rig.site.context, &mut seen.clips);
        if !tool.deterministic {
            runs.iter_mut().for_each(unfold);
        }
        context.begin(Step::Scoring(&tool.name));
        let (mut asked, mut replies) = (Vec::new(), Vec::new());
        let mut without_parts = self.is_tested.then(Vec::new);
        for set in sets_of(runs, tool.deterministic).unwrap_or_default() {
            // One set of outputs shows how the figure varies over the clips.
            let mut parts = without_parts.take();
            let chosen = runs.iter().zip(&set);
            let outputs: Vec<_> = chosen
                .map(|(run, &variant)| run.outputs[variant].blob)
                .collect();
            if outputs != asked {
                let sight = seen.helpers.entry(self.spec.name.clone()).or_default();
                replies = match tool.ladder.len() {
                    0 => vec![self.ask(rig, &outputs, peer, parts.as_mut(), sight)?],
                    rungs => {
                        let chosen = runs.iter().zip(&set).map(|(run, &it)| &run.outputs[it]);
                        self.ask_rungs(rig, rungs, chosen, sight)?
                    }
                };
                asked = outputs;
            }
            let chosen = runs.iter_mut().zip(set).zip(rig.subject.clips);
            let mut tallies: Vec<_> = chosen
                .filter_map(|((run, variant), clip)| {
                    Some((clip.id.as_str(), run.outputs[variant].tally.as_mut()?))
                })
                .collect();
            let record = |reply: &Reply| {
                let (text, parts) = (reply.as_ref()?, parts.as_deref().unwrap_or_default());
                let recorded = match tool.ladder[..] {
                    [] => self.scorer.record(text, parts, &mut tallies),
                    _ => self.scorer.record_rung(text, &mut tallies),
                };
                recorded.map_err(|bad| bad.to_string())
            };
            if let Err(problem) = replies.iter().try_for_each(record) {
                let problem = format!("the scorer {:?} gave no score: {problem}", self.spec.name);
                let mut detail = text::head(&context.project.scrub(self.spec, &problem), 600);
                // The cause is told once, though no clip has been checked.
                for run in runs.iter_mut() {
                    run.fail(Flaw::unchecked(std::mem::take(&mut detail)));
                }
                break;
            }
        }
        Ok(())
    }
}

impl Scorer<'_> {
    /// Runs the scorer on what `outputs` decode to at each of the `rungs` of a ladder, until it fails.
    fn ask_rungs<'v>(
        &self,
        rig: &mut Rig<'_>,
        rungs: usize,
        outputs: impl Iterator<Item = &'v Variant>,
        sight: &mut Sight,
    ) -> Result<Vec<Reply>, RunError> {
        let decoded = |variant: &Variant| match &variant.judged {
            Some(judged) => rungs_of(&rig.site.outputs, judged.output),
            None => Ok(Vec::new()),
        };
        let lists = outputs.map(decoded).collect::<Result<Vec<_>, _>>()?;
        let mut replies = Vec::new();
        while replies.len() < rungs && replies.iter().all(Result::is_ok) {
            let files: Option<Vec<_>> = lists
                .iter()
                .map(|it| it.get(replies.len()).copied())
                .collect();
            replies.push(match files {
                Some(files) => self.ask(rig, &files, &[], None, sight)?,
                None => Err("an output was not decoded".into()),
            });
        }
        Ok(replies)
    }

    /// Runs the scorer on one output for each clip. It sees copies only, so it works when confined.
    /// If its figure is no mean, `without_parts` gets the figure with each part of the clips left out.
    fn ask(
        &self,
        rig: &mut Rig<'_>,
        outputs: &[BlobRef],
        peer: &[Option<BlobRef>],
        without_parts: Option<&mut Vec<f64>>,
        sight: &mut Sight,
    ) -> Result<Reply, RunError> {
        if rig.interrupted {
            return Ok(Err("the run was stopped".into()));
        }
        (0..rig.stage.len()).try_for_each(|clip| rig.stage.restore(clip))?;
        let (corpus, store, folder) =
            (rig.corpus, &rig.site.outputs, rig.site.aside.join("scorer"));
        let name = format!("output.{}", rig.subject.task.output_extension());
        let mut blobs: Vec<_> = outputs.iter().chain(peer.iter().flatten()).collect();
        blobs.sort();
        blobs.dedup();
        let output = |index: usize| {
            Ok(Original::File {
                path: store.path(&blobs[index].sha256),
                name: name.clone(),
            })
        };
        let copies = Stage::new(folder.join("outputs"), blobs.len(), false, Box::new(output))?;
        let copy_of = |blob: BlobRef| Some(copies.path(blobs.binary_search(&&blob).ok()?));
        let mut truths: Vec<&Blob> = rig
            .subject
            .clips
            .iter()
            .filter_map(|clip| clip.truth.as_ref())
            .collect();
        truths.sort();
        truths.dedup();
        let truth = |index: usize| Ok(Original::Corpus(corpus, truths[index]));
        let truth_copies = Stage::new(folder.join("truths"), truths.len(), false, Box::new(truth))?;

        let mut lines = Vec::new();
        for (index, (&clip, &blob)) in rig.subject.clips.iter().zip(outputs).enumerate() {
            let (output, input_size) = (&stored(store, blob), rig.stage.size(index));
            let theirs = peer.get(index).copied().flatten();
            let peer = theirs.map(|blob| stored(store, blob));
            let case = Case {
                corpus,
                clip,
                input_size,
                output,
                derived: None,
                peer: peer.as_ref(),
            };
            let mut request = self.scorer.request(rig.subject.task, &case)?;
            let truth = clip
                .truth
                .as_ref()
                .and_then(|truth| truths.binary_search(&truth).ok());
            let files = [
                ("input_file", Some(rig.stage.path(index))),
                ("output_file", copy_of(blob)),
                ("reference_file", theirs.and_then(copy_of)),
                ("truth_file", truth.map(|index| truth_copies.path(index))),
            ];
            let files = files
                .into_iter()
                .filter_map(|(key, path)| Some((key, path?)));
            request
                .extend(files.map(|(key, path)| (key.to_owned(), path.to_string_lossy().into())));
            lines.push(format!("{}\n", Value::from(request)));
        }
        drop((copies, truth_copies));
        let reply = self.run(
            rig,
            &folder.join("request"),
            lines.concat().as_bytes(),
            Some(sight),
        )?;
        let ids: Vec<&str> = rig.subject.clips.iter().map(|clip| &*clip.id).collect();
        if let (Some(scores), Ok(text)) = (without_parts, &reply)
            && self.scorer.needs_parts(text, &ids)
        {
            *scores = self.score_without_parts(rig, &folder, &lines, &ids)?;
        }
        scratch::remove(&folder)?;
        Ok(reply)
    }

    /// The figure with each part of the clips left out in turn, or none if the scorer refuses any.
    fn score_without_parts(
        &self,
        rig: &mut Rig<'_>,
        folder: &Path,
        lines: &[String],
        ids: &[&str],
    ) -> Result<Vec<f64>, RunError> {
        let (choices, mut scores) = (rig.subject.without_parts(), Vec::new());
        if (choices.len() as u64) < FEWEST_GROUPS {
            return Ok(scores);
        }
        for (part, clips) in choices.iter().enumerate() {
            let request: String = clips.iter().map(|&clip| &*lines[clip]).collect();
            let ids: Vec<&str> = clips.iter().map(|&clip| ids[clip]).collect();
            let reply = self.run(
                rig,
                &folder.join(format!("request-{part}")),
                request.as_bytes(),
                None,
            )?;
            match reply.ok().and_then(|text| self.scorer.score(&text, &ids)) {
                Some(score) => scores.push(score),
                None => return Ok(Vec::new()),
            }
        }
        Ok(scores)
    }

    /// Runs the scorer on `lines`. With a `sight` to add to, it is traced.
    fn run(
        &self,
        rig: &mut Rig<'_>,
        folder: &Path,
        lines: &[u8],
        sight: Option<&mut Sight>,
    ) -> Result<Reply, RunError> {
        let request = |_| {
            Ok(Original::Made(Input {
                name: "predictions.jsonl".into(),
                bytes: lines.to_vec(),
            }))
        };
        let metric = self.scorer.metric_name().to_owned();
        let (began, tracing) = (
            SystemTime::now(),
            if sight.is_some() {
                Tracing::Opens
            } else {
                Tracing::Off
            },
        );
        let mut pass = start_helper(rig.site, self.spec)?.pass(Work {
            executor: &mut *rig.executor,
            stage: &mut Stage::new(folder.to_owned(), 1, true, Box::new(request))?,
            items: Items {
                id: &|_| "predictions",
                fields: &|_| BTreeMap::from([("metric".to_owned(), metric.clone())]),
                extension: "json",
            },
            rules: Rules {
                tracing,
                ..Rules::default()
            },
        })?;
        if pass.is_hurt_by_tracing() {
            return self.run(rig, folder, lines, None);
        }
        if let Some(sight) = sight {
            let traces = std::mem::take(&mut pass.traces);
            sight.join(rig.watch.read(self.spec, Watched::Helper, traces, began)?);
        }
        rig.interrupted |= pass.interrupted;
        Ok(match pass.replies.pop().map(|reply| reply.output) {
            Some(Ok(blob)) => {
                // The names of its metrics are published.
                let (reply, project) = (rig.site.outputs.get(&blob)?, rig.site.context.project);
                Ok(project.lightly_scrubbed(self.spec, &String::from_utf8_lossy(&reply)))
            }
            Some(Err(flaw)) => Err(format!("it {}", flaw.detail)),
            None => Err("the run was stopped".into()),
        })
    }
}
