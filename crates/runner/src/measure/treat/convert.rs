//! Passes outputs through a second program, one by one.

use std::time::SystemTime;

use benchclaim_claim::Spec;
use benchclaim_exec::Tracing;
use benchclaim_ledger::BlobRef;
use benchclaim_scoring::Flaw;
use benchclaim_types::{Hasher, Nanos};
use rayon::prelude::*;

use super::{Pending, sort};
use crate::base::RunError;
use crate::measure::drive::{Items, Rules, Work, start_helper};
use crate::measure::stage::{Original, Stage};
use crate::measure::watch::Watched;
use crate::measure::{Rig, Sight, Subject, stored};
use crate::plan::in_longer_text;

/// Gives each `pending` output to `helper` in the form that the task asks for, and calls `take` with
/// it, that form, and the reply. Gives the time of the pass, if there was a reply for every clip, and
/// what it showed if it was `watched`.
pub(super) fn convert(
    rig: &mut Rig<'_>,
    step: &str,
    helper: &Spec,
    watched: Option<Watched>,
    pending: &mut [Pending],
    take: fn(&mut Pending, BlobRef, Result<BlobRef, Flaw>),
) -> Result<(Option<Nanos>, Sight), RunError> {
    let mut driver = start_helper(rig.site, helper)?;
    let (Subject { task, clips }, store) = (rig.subject, &rig.site.outputs);

    // Each form goes to the store, so that it can be listened to or looked at later.
    let form = |(place, item): (usize, &mut Pending)| {
        let made = sort(task.follow_up_input(&stored(store, item.blob)))?;
        item.derived = Err(Flaw::unchecked(
            "the run ended before this output was scored",
        ));
        Ok(match made {
            Ok(Some(input)) => Some((place, store.put(&input.bytes)?, input.name)),
            Ok(None) => Some((
                place,
                item.blob,
                format!("output.{}", task.output_extension()),
            )),
            Err(flaw) => {
                item.derived = Err(flaw);
                None
            }
        })
    };
    let inputs: Result<Vec<_>, RunError> = pending.par_iter_mut().enumerate().map(form).collect();
    let inputs: Vec<_> = inputs?.into_iter().flatten().collect();
    if inputs.is_empty() {
        return Ok((None, Sight::default()));
    }

    rig.stage.withdraw()?;
    let original = |index: usize| {
        let (_, blob, name) = inputs[index].clone();
        let path = store.path(&blob.sha256);
        Ok(Original::File { path, name })
    };
    let (folder, plain_names) = (
        rig.site.aside.join("second"),
        in_longer_text(&helper.command),
    );
    let mut stage = Stage::new(folder, inputs.len(), plain_names, Box::new(original))?;
    let mut given = Hasher::default();
    for (place, ..) in &inputs {
        given.update(pending[*place].blob.sha256.0);
    }
    let step = format!("{step} {}", given.finish());
    let kept = (rig.checkpoint.as_mut()).map(|kept| kept.take(&step, &[true], &|_, _| None, store));
    let pass = match kept.transpose()?.flatten().and_then(|mut kept| kept.pop()?) {
        Some(pass) => pass,
        None => {
            let (began, tracing) = (
                SystemTime::now(),
                watched.map_or(Tracing::Off, |_| rig.watch.tracing()),
            );
            let mut run = |tracing| {
                driver.pass(Work {
                    executor: &mut *rig.executor,
                    stage: &mut stage,
                    items: Items {
                        id: &|index| &clips[pending[inputs[index].0].clip].id,
                        fields: &|_| Default::default(),
                        extension: "out",
                    },
                    rules: Rules {
                        tracing,
                        ..Rules::default()
                    },
                })
            };
            let mut pass = run(tracing)?;
            if pass.is_hurt_by_tracing() {
                pass = run(Tracing::Off)?;
            }
            if let Some(watched) = watched {
                let traces = std::mem::take(&mut pass.traces);
                pass.sight = Some(Box::new(rig.watch.read(helper, watched, traces, began)?));
            }
            let mut pass = [Some(pass)];
            if let Some(kept) = &mut rig.checkpoint {
                kept.put(&step, &pass, &|_, _| None)?;
            }
            pass[0].take().unwrap_or_default()
        }
    };
    stage.withdraw()?;
    rig.interrupted |= pass.interrupted;
    let time = (pass.replies.len() == clips.len()).then_some(pass.times.wall);
    for ((place, input, _), reply) in inputs.iter().zip(pass.replies) {
        take(&mut pending[*place], *input, reply.output);
    }
    Ok((time, *pass.sight.unwrap_or_default()))
}
