//! The gates, through the public interface.

#![allow(
    clippy::print_stdout,
    clippy::unwrap_used,
    reason = "the simulations print their figures, and in a helper a panic is the report"
)]

mod curves;
mod further;
mod properties;
mod quality;
mod rules;
mod servers;
mod simulations;
mod speed;

use benchclaim_gate::{Evidence, Metric, Role, Spread, Standing, ToolEvidence};
use benchclaim_types::{Bytes, Nanos};

/// So many clips that a loss which never varies is known to five places.
const CLIPS: u64 = 1_000_000;

/// A tool that is correct on all clips, and has the same error on each.
fn tool(name: &str, error: f64, rounds_ms: &[u64], peak_mib: u64) -> ToolEvidence {
    let mut tool = match name {
        "ours" => ToolEvidence::new(name, Role::Engine, Standing::Engine),
        _ => ToolEvidence::new(name, Role::Reference, Standing::Rival),
    };
    tool.clips.good = CLIPS;
    tool.spread = Spread::of_bootstrap([(0.0, 0.0); 2], CLIPS);
    tool.metrics.insert("error".into(), Some(error));
    tool.rounds_ns = rounds_ms.iter().map(|&ms| Nanos::millis(ms)).collect();
    tool.peak_bytes = Some(Bytes::mib(peak_mib));
    tool.memory_method = Some("pss".into());
    tool
}

/// Evidence that holds under the default policy.
fn winning() -> Evidence {
    let mut evidence = Evidence::new(Metric::lower("error"), CLIPS);
    evidence.tools = vec![
        tool("ours", 0.1, &[50; 9], 10),
        tool("theirs", 0.1, &[100; 9], 20),
    ];
    evidence
}
