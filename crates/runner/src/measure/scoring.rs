//! Tallies the outputs that are new, after what the treatments make of them.

use benchclaim_claim::{Plan, Spec};
use benchclaim_corpus::Clip;
use benchclaim_gate::{Role, Standing};
use benchclaim_scoring::{Case, Flaw, Scored, Task};
use benchclaim_types::{Bytes, text};
use rayon::prelude::*;
use serde_json::value::RawValue;

use super::treat::{Pending, Treatment, sort};
use super::{ClipRun, Contest, Rig, guard, stored};
use crate::base::{RunError, Step};

/// How many outputs are scored between two looks at the progress and at Ctrl-C.
const CHUNK: usize = 1024;

/// An output of this size may be only a line end.
const BLANK: Bytes = Bytes(2);

type Tallied = Result<Scored<Box<RawValue>>, Flaw>;

/// The reference whose outputs stand in for missing truths: the first rival, or else the first.
pub(crate) fn peer_of(plan: &Plan) -> Option<usize> {
    let present = (0..plan.tools.len()).filter(|&index| {
        plan.tools[index].role == Role::Reference && plan.tools[index].pins.is_some()
    });
    present.min_by_key(|&index| plan.tools[index].standing == Standing::Context)
}

/// Fails a tool whose outputs are all empty or useless, if the task finds that they should not be.
pub(crate) fn check_whole(task: &dyn Task, runs: &mut [ClipRun]) -> Result<(), RunError> {
    let outputs = || runs.iter().flat_map(|run| &run.outputs);
    let is_blank = outputs().all(|output| output.blob.size <= BLANK);
    let nothing = is_blank.then_some("it gave nothing for any clip; check its command");
    let problem = task.when_all_useless().or(nothing);
    let Some(problem) = problem.filter(|_| runs.iter().all(|run| run.flaw.is_none())) else {
        return Ok(());
    };
    let tallies: Vec<_> = outputs()
        .filter_map(|output| output.tally.as_deref())
        .collect();
    if !tallies.is_empty() && task.pool(&[tallies])?.is_mute() {
        runs.iter_mut()
            .for_each(|run| run.fail(Flaw::malformed(problem)));
    }
    Ok(())
}

/// Scores what is not yet scored of the tools that `wanted` picks.
pub(super) fn score(
    rig: &mut Rig<'_>,
    contest: &mut Contest<'_>,
    treatments: &[Box<dyn Treatment + '_>],
    wanted: fn(&Spec) -> bool,
) -> Result<(), RunError> {
    let (context, specs) = (
        rig.site.context,
        contest.plan.tools.iter().map(|tool| &tool.spec),
    );
    for (tool, spec) in specs.enumerate().filter(|(_, spec)| wanted(spec)) {
        let mut pending = pending(&contest.observed[tool].clips, spec.deterministic);
        if pending.is_empty() || rig.interrupted {
            continue;
        }
        context.begin(Step::Scoring(&spec.name));
        let step = format!("{} score {tool}", contest.part);
        for treatment in treatments {
            treatment.before_tally(rig, &step, spec, &mut contest.observed[tool], &mut pending)?;
        }
        for (number, chunk) in pending.chunks(CHUNK).enumerate() {
            let results = tally(rig, contest, tool, chunk)?;
            rig.interrupted |= benchclaim_exec::interrupt::requested();
            if rig.interrupted {
                break;
            }
            for (item, result) in chunk.iter().zip(results) {
                let run = &mut contest.observed[tool].clips[item.clip];
                if let Some(Flaw { fault, detail }) = keep(run, item, result) {
                    let detail = text::head(&context.project.scrub(spec, &detail), 600);
                    run.fail(Flaw { fault, detail });
                }
            }
            context.advance(number * CHUNK + chunk.len(), pending.len());
        }
        if !rig.interrupted && !rig.is_shard {
            check_whole(rig.subject.task, &mut contest.observed[tool].clips)?;
        }
    }
    Ok(())
}

/// The outputs that count and are not yet scored.
fn pending(runs: &[ClipRun], deterministic: bool) -> Vec<Pending> {
    let of_clip = runs.iter().enumerate().flat_map(|(clip, run)| {
        let counted = run.counted(deterministic);
        let new = counted.filter(|(variant, _)| !run.outputs[*variant].scored);
        new.map(move |(variant, _)| Pending {
            clip,
            variant,
            blob: run.outputs[variant].blob,
            judged: None,
            derived: Ok(None),
        })
    });
    of_clip.collect()
}

fn tally(
    rig: &Rig<'_>,
    contest: &Contest<'_>,
    tool: usize,
    items: &[Pending],
) -> Result<Vec<Tallied>, RunError> {
    let peer = peer_of(contest.plan)
        .filter(|_| rig.subject.task.truth_from_reference())
        .map(|tool| &contest.observed[tool].clips);
    let (corpus, clips, task, stage, store) = (
        rig.corpus,
        rig.subject.clips,
        rig.subject.task,
        &rig.stage,
        &rig.site.outputs,
    );
    let guard = contest
        .plan
        .digest
        .as_ref()
        .filter(|_| task.truth_from_reference());
    let (own, is_alone) = (&contest.observed[tool].clips, contest.plan.tools.len() == 1);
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

/// Marks `item` as scored with `result`, and gives the flaw that was found in it.
fn keep(run: &mut ClipRun, item: &Pending, result: Tallied) -> Option<Flaw> {
    let output = &mut run.outputs[item.variant];
    (output.scored, output.judged) = (true, item.judged.map(Box::new));
    result.map_or_else(Some, |scored| {
        output.tally = Some(scored.tally);
        scored.flaw
    })
}
