//! Scoring the outputs that are new, after a decoder or a judge where the task has one.

use benchclaim_claim::{Drive, HelperKind, Spec};
use benchclaim_corpus::Clip;
use benchclaim_gate::{Role, Standing};
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_scoring::{Case, Flaw, FollowUp, Output, ScoreError, Scored, Task};
use benchclaim_types::Hasher;
use rayon::prelude::*;
use serde_json::value::RawValue;

use crate::drive::Driver;
use crate::observed::ClipRun;
use crate::rounds::Measurement;
use crate::rows::Judged;
use crate::run::in_longer_text;
use crate::stage::{Original, Stage};
use crate::{Event, RunError, Step, guard};

/// How many outputs are scored between two looks at the progress and at Ctrl-C.
const CHUNK: usize = 1024;

/// An output of this size may be only a line end.
const BLANK: benchclaim_types::Bytes = benchclaim_types::Bytes(2);

type Tallied = Result<Scored<Box<RawValue>>, Flaw>;
type PathAndName = (std::path::PathBuf, String);

/// One output on its way to a tally.
struct Pending {
    clip: usize,
    variant: usize,
    blob: BlobRef,
    /// It as the judge gets it.
    blob_for_judge: Option<BlobRef>,
    /// What the follow-up tool made of it, or why it cannot be scored.
    derived: Result<Option<BlobRef>, Flaw>,
}

/// An output in the store.
pub(crate) fn stored(store: &Store, blob: BlobRef) -> Output {
    Output {
        path: store.path(&blob.sha256),
        sha256: blob.sha256,
        size: blob.size,
    }
}

/// The reference whose outputs stand in for missing truths: the first rival, or else the first.
pub(crate) fn peer_of(plan: &benchclaim_claim::Plan) -> Option<usize> {
    let present = (0..plan.tools.len()).filter(|&index| {
        plan.tools[index].role == Role::Reference && plan.tools[index].pins.is_some()
    });
    present.min_by_key(|&index| plan.tools[index].standing == Standing::Context)
}

/// Sorts a scorer's error into a clip's flaw or the end of the run.
fn sort<T>(result: Result<T, ScoreError>) -> Result<Result<T, Flaw>, RunError> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(ScoreError::Flaw(flaw)) => Ok(Err(flaw)),
        Err(ScoreError::Fatal(error)) => Err(error.into()),
    }
}

/// Fails a tool whose outputs are all empty, if the task finds that they should not be.
pub(crate) fn check_whole(task: &dyn Task, runs: &mut [ClipRun]) -> Result<(), RunError> {
    let outputs = || runs.iter().flat_map(|run| &run.outputs);
    if runs.iter().any(|run| run.flaw.is_some()) || outputs().any(|output| output.blob.size > BLANK)
    {
        return Ok(());
    }
    let tallies: Vec<_> = outputs()
        .filter_map(|output| output.tally.as_deref())
        .collect();
    if !tallies.is_empty() && task.pool(&[tallies])?.is_mute() {
        runs.iter_mut().for_each(|run| {
            run.fail(Flaw::malformed(
                "it gave nothing for any clip; check its command",
            ))
        });
    }
    Ok(())
}

impl Measurement<'_> {
    /// Scores what is not yet scored of the tools that `wanted` picks.
    pub(crate) fn score(&mut self, wanted: fn(&Spec) -> bool) -> Result<(), RunError> {
        for (tool, entry) in self
            .plan
            .tools
            .iter()
            .enumerate()
            .filter(|(_, tool)| wanted(&tool.spec))
        {
            let mut pending = self.pending(tool);
            if pending.is_empty() || self.interrupted {
                continue;
            }
            (self.watcher)(Event::Step(Step::Scoring(&entry.spec.name)));
            if let Some(follow_up) = self.task.follow_up() {
                self.follow_up(tool, &follow_up, &mut pending)?;
            }
            for (number, chunk) in pending.chunks(CHUNK).enumerate() {
                let results = self.tally(tool, chunk)?;
                self.interrupted |= benchclaim_exec::interrupt::requested();
                if self.interrupted {
                    break;
                }
                chunk
                    .iter()
                    .zip(results)
                    .for_each(|(item, result)| self.keep(tool, item, result));
                (self.watcher)(Event::Advance {
                    done: (number * CHUNK + chunk.len()) as u64,
                    total: pending.len() as u64,
                });
            }
            // A shard's share says nothing of the whole.
            if !self.interrupted && !self.is_shard {
                check_whole(self.task, &mut self.observed[tool].clips)?;
            }
        }
        Ok(())
    }

    fn pending(&self, tool: usize) -> Vec<Pending> {
        let deterministic = self.plan.tools[tool].spec.deterministic;
        let of_clip = self.observed[tool]
            .clips
            .iter()
            .enumerate()
            .flat_map(|(clip, run)| {
                let new = run
                    .counted(deterministic)
                    .filter(|(variant, _)| !run.outputs[*variant].scored);
                new.map(move |(variant, _)| Pending {
                    clip,
                    variant,
                    blob: run.outputs[variant].blob,
                    blob_for_judge: None,
                    derived: Ok(None),
                })
            });
        of_clip.collect()
    }

    fn tally(&self, tool: usize, items: &[Pending]) -> Result<Vec<Tallied>, RunError> {
        let peer = peer_of(self.plan)
            .filter(|_| self.task.truth_from_reference())
            .map(|tool| &self.observed[tool].clips);
        let (corpus, clips, task, stage, store) =
            (self.corpus, self.clips, self.task, &self.stage, &self.store);
        let guard = self
            .plan
            .digest
            .as_ref()
            .filter(|_| task.truth_from_reference());
        let (own, is_alone) = (&self.observed[tool].clips, self.plan.tools.len() == 1);
        // Under a guard, an output is right if its digest is that of the truth, or of the
        // reference's output. With neither, being stable is all that can be asked of it.
        let has_right_digest = |clip: usize| {
            let digest = |runs: &[ClipRun]| runs[clip].outputs.first()?.digest.as_deref().copied();
            let (guard, own) = (guard?, digest(own)?);
            let right = match &clips[clip].truth {
                Some(truth) => guard::digest(guard, &corpus.read(truth).ok()?).ok()?,
                None if is_alone => own,
                None => digest(peer?)?,
            };
            Some(right == own)
        };
        let score = |item: &Pending| {
            let derived = item.derived.clone()?.map(|blob| stored(store, blob));
            let peer = peer
                .and_then(|peer| peer[item.clip].outputs.first())
                .map(|first| stored(store, first.blob));
            let output = stored(store, item.blob);
            let vouched = (has_right_digest(item.clip) == Some(true)).then(|| Clip {
                truth: None,
                ..clips[item.clip].clone()
            });
            task.tally(&Case {
                corpus,
                clip: vouched.as_ref().unwrap_or(clips[item.clip]),
                input_size: stage.size(item.clip),
                output: &output,
                derived: derived.as_ref(),
                peer: vouched.as_ref().map_or(peer.as_ref(), |_| Some(&output)),
            })
        };
        items.par_iter().map(|item| sort(score(item))).collect()
    }

    fn keep(&mut self, tool: usize, item: &Pending, result: Tallied) {
        let run = &mut self.observed[tool].clips[item.clip];
        let (tally, flaw) = result.map_or_else(
            |flaw| (None, Some(flaw)),
            |scored| (Some(scored.tally), scored.flaw),
        );
        run.outputs[item.variant].scored = true;
        run.outputs[item.variant].tally = tally;
        if let (Some(input), Ok(Some(output))) = (item.blob_for_judge, &item.derived) {
            run.outputs[item.variant].judged = Some(Box::new(Judged {
                input,
                output: *output,
            }));
        }
        if let Some(Flaw { fault, detail }) = flaw {
            let detail = self
                .site
                .project
                .scrub(&self.plan.tools[tool].spec, &detail);
            run.fail(Flaw {
                fault,
                detail: benchclaim_types::text::head(&detail, 600),
            });
        }
    }

    /// Passes the pending outputs through the tool's decoder, or through the judge.
    fn follow_up(
        &mut self,
        tool: usize,
        follow_up: &FollowUp,
        pending: &mut [Pending],
    ) -> Result<(), RunError> {
        let own = &self.plan.tools[tool].spec;
        let command = match follow_up {
            FollowUp::Decode => own
                .decode_command
                .as_ref()
                .map(|command| (own, command, Drive::Command)),
            FollowUp::Judge => self
                .plan
                .helper(HelperKind::Judge)
                .map(|judge| (&judge.spec, &judge.spec.command, judge.spec.drive)),
        };
        let (spec, command, drive) = command
            .ok_or_else(|| RunError::tool(&own.name, "the plan has no decoder or judge for it"))?;
        let program = self.site.program(spec, command, None)?;
        let (clips, task, store) = (self.clips, self.task, &self.store);

        // Converted outputs go to the store, so that they can be listened to or looked at later.
        let convert = |item: &mut Pending| -> Result<Option<(PathAndName, usize)>, RunError> {
            let (blob, name) = match sort(task.follow_up_input(&stored(store, item.blob)))? {
                Ok(Some(input)) => (store.put(&input.bytes)?, input.name),
                Ok(None) => (item.blob, format!("output.{}", task.output_extension())),
                Err(flaw) => {
                    item.derived = Err(flaw);
                    return Ok(None);
                }
            };
            item.blob_for_judge = (*follow_up == FollowUp::Judge).then_some(blob);
            item.derived = Err(Flaw::unchecked(
                "the run ended before this output was scored",
            ));
            Ok(Some(((store.path(&blob.sha256), name), item.clip)))
        };
        let converted: Vec<_> = pending
            .par_iter_mut()
            .map(convert)
            .collect::<Result<_, _>>()?;
        let (places, inputs): (Vec<usize>, Vec<_>) = converted
            .into_iter()
            .enumerate()
            .filter_map(|(place, input)| Some((place, input?)))
            .unzip();
        if inputs.is_empty() {
            return Ok(());
        }

        self.stage.withdraw()?;
        let original = |index: usize| {
            let ((path, name), _) = inputs[index].clone();
            Ok(Original::File { path, name })
        };
        let mut stage = Stage::new(
            self.site.inputs.join("second"),
            inputs.len(),
            in_longer_text(command),
            Box::new(original),
        )?;
        let driver = Driver {
            program: &program,
            drive,
            id: &|index| &clips[inputs[index].1].id,
            fields: &|_| Default::default(),
            is_known: &|_, _| false,
            out: &self.site.out,
            extension: "out",
            store,
            watch_memory: false,
            rules: Default::default(),
            watcher: self.watcher,
        };
        let mut given = Hasher::default();
        places
            .iter()
            .for_each(|&place| given.update(pending[place].blob.sha256.0));
        let step = format!("{} score {tool} {}", self.part, given.finish());
        let mut checkpoint = self.checkpoint.as_deref_mut();
        let kept = checkpoint
            .as_mut()
            .map(|kept| kept.take(&step, &[true], &|_, _| None, store));
        let pass = match kept.transpose()?.flatten().and_then(|mut kept| kept.pop()?) {
            Some(pass) => pass,
            None => {
                let mut pass = [Some(driver.pass(self.executor, &mut stage)?)];
                checkpoint
                    .map(|kept| kept.put(&step, &pass, &|_, _| None))
                    .transpose()?;
                pass[0].take().unwrap_or_default()
            }
        };
        stage.withdraw()?;
        self.interrupted |= pass.interrupted;
        if *follow_up == FollowUp::Decode && pass.replies.len() == clips.len() {
            self.observed[tool].decode = Some(pass.times.wall);
        }
        for (place, reply) in places.into_iter().zip(pass.replies) {
            pending[place].derived = reply.output.map(Some).map_err(|flaw| match follow_up {
                FollowUp::Decode => Flaw {
                    detail: format!("its decoder {}", flaw.detail),
                    ..flaw
                },
                FollowUp::Judge => Flaw::unchecked(format!("the judge {}", flaw.detail)),
            });
        }
        Ok(())
    }
}
