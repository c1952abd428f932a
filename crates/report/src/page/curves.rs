//! The plot of lossy codecs' curves, with the table of their points.

use benchclaim_claim::Plan;
use benchclaim_gate::{Metric, ToolEvidence};
use maud::{Markup, html};

use super::charts::{better, figure};
use super::parts::{table, texts};
use crate::plot::{Axis, Chart, Mark, Series};

/// Each tool's quality against its rate. The line joins the points that count.
fn chart(tools: &[ToolEvidence]) -> Option<Chart> {
    let first = tools.iter().find_map(|tool| tool.curve.as_ref())?;
    let line = |(colour, tool): (usize, &ToolEvidence)| {
        Some(Series::new(
            &tool.name,
            colour,
            Mark::Line,
            tool.curve.as_ref()?.front(),
        ))
    };
    let quality = Metric {
        direction: first.direction,
        ..Metric::lower(&first.quality)
    };
    let title = format!("Quality against size ({})", better(&quality));
    let series = tools.iter().enumerate().filter_map(line).collect();
    Some(Chart::new(
        title,
        &first.rate,
        Axis::Log,
        Axis::Linear,
        series,
    ))
}

/// The plot and the table, or nothing if no tool has a curve.
pub(super) fn curves(plan: &Plan, tools: &[ToolEvidence]) -> Markup {
    html! {
        @if let Some((chart, (header, rows))) = chart(tools).zip(crate::curves::points(plan, tools)) {
            .charts { (figure(&chart)) }
            details.more {
                summary { "The points of the curves" }
                (table(&header, 2, rows.into_iter().map(texts)))
            }
        }
    }
}
