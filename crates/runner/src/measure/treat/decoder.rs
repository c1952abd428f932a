//! A tool's own `decode_command`, which turns its output back into the input.

use benchclaim_claim::{Drive, Spec};
use benchclaim_scoring::Flaw;
use benchclaim_types::Nanos;

use super::convert::convert;
use super::{Pending, Treatment};
use crate::base::RunError;
use crate::measure::drive::{at_setting, put_rungs, rungs_of};
use crate::measure::watch::Watched;
use crate::measure::{Judged, Observed, Rig};

/// A decoder's fault is its tool's, and its time is reported.
pub(super) struct Decoder;

impl Treatment for Decoder {
    fn before_tally(
        &self,
        rig: &mut Rig<'_>,
        step: &str,
        tool: &Spec,
        seen: &mut Observed,
        pending: &mut [Pending],
    ) -> Result<(), RunError> {
        let time = match tool.ladder[..] {
            [] => decode(rig, step, tool, seen, pending)?,
            _ => decode_ladder(rig, step, tool, seen, pending)?,
        };
        seen.decode = time.or(seen.decode);
        Ok(())
    }
}

/// Decodes each `pending` output, and gives the time if that was a whole pass.
fn decode(
    rig: &mut Rig<'_>,
    step: &str,
    tool: &Spec,
    seen: &mut Observed,
    pending: &mut [Pending],
) -> Result<Option<Nanos>, RunError> {
    let lacking = || RunError::tool(&tool.name, "the plan has no decoder for it");
    let decoder = Spec {
        drive: Drive::Command,
        command: tool.decode_command.clone().ok_or_else(lacking)?,
        cwd: None,
        writes_input: false,
        prepare: None,
        exit_codes: None,
        ladder: Vec::new(),
        ..tool.clone()
    };
    // Tracing slows a pass, so the one whose time is reported is another.
    if seen.sight.is_traced {
        let (step, watched) = (format!("{step} traced"), Some(Watched::Decoder));
        let (_, mut sight) = convert(rig, &step, &decoder, watched, pending, |_, _, _| ())?;
        let mut found = std::mem::take(&mut sight.conduct);
        found.state.append(&mut found.truths);
        (sight.conduct.decoder_reads, sight.conduct.changed) = (found.state, found.changed);
        // A decoder may ask the server that its encoder gave the original to.
        let is_shared =
            |name: &String| seen.sight.conduct.outside.contains(name) && !name.starts_with("/dev/");
        sight
            .conduct
            .decoder_reads
            .extend(found.outside.into_iter().filter(is_shared));
        seen.sight.join(sight);
    }
    let (time, _) = convert(rig, step, &decoder, None, pending, |item, _, decoded| {
        item.derived = decoded.map(Some).map_err(|flaw| Flaw {
            detail: format!("its decoder {}", flaw.detail),
            ..flaw
        });
    })?;
    Ok(time)
}

/// Decodes the outputs of a ladder setting by setting, so that each list of outputs gets a list of what
/// they decode to. The time is the mean over the settings.
fn decode_ladder(
    rig: &mut Rig<'_>,
    step: &str,
    tool: &Spec,
    seen: &mut Observed,
    pending: &mut [Pending],
) -> Result<Option<Nanos>, RunError> {
    let store = &rig.site.outputs;
    let lists = pending.iter().map(|item| rungs_of(store, item.blob));
    let lists = lists.collect::<Result<Vec<_>, _>>()?;
    let (mut decoded, mut total) = (vec![Ok(Vec::new()); pending.len()], Some(Nanos(0)));
    for (rung, setting) in tool.ladder.iter().enumerate() {
        let at_rung = |(item, list): (&Pending, &Vec<_>)| {
            Some(Pending {
                blob: *list.get(rung)?,
                derived: Ok(None),
                ..*item
            })
        };
        let items: Option<Vec<_>> = pending.iter().zip(&lists).map(at_rung).collect();
        let mut items = items.ok_or_else(|| {
            RunError::tool(&tool.name, "its kept outputs are not those of its ladder")
        })?;
        let time = decode(rig, &format!("{step} rung {rung}"), tool, seen, &mut items)?;
        total = total.zip(time).map(|(total, time)| total + time);
        for (so_far, item) in decoded.iter_mut().zip(items) {
            match (&mut *so_far, item.derived) {
                (Ok(list), Ok(blob)) => list.extend(blob),
                (Ok(_), Err(flaw)) => *so_far = Err(at_setting(&flaw, setting)),
                (Err(_), _) => {}
            }
        }
    }
    for (item, list) in pending.iter_mut().zip(decoded) {
        item.derived = match list {
            Ok(list) => {
                let (input, output) = (item.blob, put_rungs(store, &list)?);
                // An outside scorer finds the decoded files by this, after the last round.
                item.judged = Some(Judged { input, output });
                Ok(Some(output))
            }
            Err(flaw) => Err(flaw),
        };
    }
    Ok(total.map(|total| Nanos(total.0 / tool.ladder.len() as u64)))
}
