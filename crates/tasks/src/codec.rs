//! The task `codec`: a round trip must be bit-exact, and quality is bytes out over bytes in.

use benchclaim_gate::{Metric, MetricKind, Metrics};
use benchclaim_scoring::{
    Case, Definition, Flaw, FollowUp, NoOptions, ScoreError, Scored, Scorer, Tally, Task, metrics,
    parse_options, share,
};
use serde::{Deserialize, Serialize};

pub(crate) const CODEC: Definition = Definition::new("codec", |options, _| {
    parse_options(options).map(|NoOptions {}| Box::new(Codec) as _)
});

struct Codec;

#[derive(Default, Serialize, Deserialize)]
struct Sizes {
    bytes_in: u64,
    bytes_out: u64,
}

impl Tally for Sizes {
    fn merge(&mut self, other: &Self) {
        self.bytes_in = self.bytes_in.saturating_add(other.bytes_in);
        self.bytes_out = self.bytes_out.saturating_add(other.bytes_out);
    }
}

impl Task for Codec {
    fn metric(&self) -> Metric {
        Metric::lower("ratio")
    }

    fn metric_kind(&self) -> MetricKind {
        MetricKind::Size
    }

    fn follow_up(&self) -> Option<FollowUp> {
        Some(FollowUp::Decode)
    }
}

impl Scorer for Codec {
    type Tally = Sizes;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Sizes>, ScoreError> {
        let decoded = case
            .derived
            .ok_or_else(|| Flaw::unchecked("the output was not decoded"))?;
        if decoded.sha256 != case.clip.input.sha256 {
            // The size of an output that does not decode is no figure of quality.
            let (got, expected) = (decoded.size.0, case.input_size.0);
            let detail =
                format!("the round trip gave {got} bytes that differ from the input's {expected}");
            return Err(Flaw::mismatch(detail).into());
        }
        Ok(Sizes {
            bytes_in: case.input_size.0,
            bytes_out: case.output.size.0,
        }
        .into())
    }

    fn metrics(&self, tally: &Sizes) -> Metrics {
        metrics([
            ("ratio", share(tally.bytes_out, tally.bytes_in)),
            ("bytes_in", Some(tally.bytes_in as f64)),
            ("bytes_out", Some(tally.bytes_out as f64)),
        ])
    }
}
