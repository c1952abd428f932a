//! A tool's own `decode_command`, which turns its output back into the input.

use benchclaim_claim::{Drive, Spec};
use benchclaim_scoring::Flaw;

use super::convert::convert;
use super::{Pending, Treatment};
use crate::base::RunError;
use crate::measure::watch::Watched;
use crate::measure::{Observed, Rig};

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
        let lacking = || RunError::tool(&tool.name, "the plan has no decoder for it");
        let decoder = Spec {
            drive: Drive::Command,
            command: tool.decode_command.clone().ok_or_else(lacking)?,
            cwd: None,
            writes_input: false,
            prepare: None,
            exit_codes: None,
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
            let is_shared = |name: &String| {
                seen.sight.conduct.outside.contains(name) && !name.starts_with("/dev/")
            };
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
        seen.decode = time.or(seen.decode);
        Ok(())
    }
}
