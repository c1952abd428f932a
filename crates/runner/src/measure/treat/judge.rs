//! A `[[judge]]`, which turns every tool's outputs into what is scored.

use benchclaim_claim::Spec;
use benchclaim_scoring::Flaw;

use super::convert::convert;
use super::{Pending, Treatment};
use crate::base::RunError;
use crate::measure::watch::Watched;
use crate::measure::{Judged, Observed, Rig};

/// A judge's fault is no tool's, so it leaves the clip unchecked.
pub(super) struct Judge<'a>(pub(super) &'a Spec);

impl Treatment for Judge<'_> {
    fn before_tally(
        &self,
        rig: &mut Rig<'_>,
        step: &str,
        _: &Spec,
        seen: &mut Observed,
        pending: &mut [Pending],
    ) -> Result<(), RunError> {
        let (_, sight) = convert(
            rig,
            step,
            self.0,
            Some(Watched::Helper),
            pending,
            |item, input, reply| {
                item.judged = reply.as_ref().ok().map(|&output| Judged { input, output });
                let unchecked = |flaw: Flaw| Flaw::unchecked(format!("the judge {}", flaw.detail));
                item.derived = reply.map(Some).map_err(unchecked);
            },
        )?;
        seen.helpers
            .entry(self.0.name.clone())
            .or_default()
            .join(sight);
        Ok(())
    }
}
