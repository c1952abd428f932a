//! A tool's own `decode_command`, which turns its output back into the input.

use benchclaim_claim::{Drive, Spec};
use benchclaim_scoring::Flaw;

use super::convert::convert;
use super::{Pending, Treatment};
use crate::base::RunError;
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
            ..tool.clone()
        };
        let time = convert(rig, step, &decoder, pending, |item, _, decoded| {
            item.derived = decoded.map(Some).map_err(|flaw| Flaw {
                detail: format!("its decoder {}", flaw.detail),
                ..flaw
            });
        })?;
        seen.decode = time.or(seen.decode);
        Ok(())
    }
}
