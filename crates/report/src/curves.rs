//! Lossy codecs' curves in words and in a table.

use benchclaim_claim::{Comparison, Plan};
use benchclaim_gate::{Curve, ToolEvidence};

use crate::figures::{interval, number, shown};

/// The BD-rate of `pair` as people say it, with the qualities that it covers and its interval.
pub(crate) fn rate_gap(pair: &Comparison<'_>) -> Option<String> {
    let (gap, curve) = (pair.reference.rate_gap?, pair.reference.curve.as_ref()?);
    let range = (pair.reference.paired).and_then(|paired| interval(paired.difference));
    let more = if gap.bd_rate > 0.0 { "more" } else { "fewer" };
    Some(format!(
        "{:.1}% {more} bits at equal {} from {} to {} (bd_rate {}{})",
        gap.bd_rate.abs() * 100.0,
        curve.quality,
        number(gap.from),
        number(gap.to),
        number(gap.bd_rate),
        range.map(|range| format!(", {range}")).unwrap_or_default(),
    ))
}

/// Why the two curves of `pair` give no figure, and what to do.
pub(crate) fn why_no_gap(pair: &Comparison<'_>) -> Option<(String, &'static str)> {
    let mut spans = Vec::new();
    for tool in [pair.engine, pair.reference] {
        let (curve, name) = (tool.curve.as_ref()?, &tool.name);
        let (front, quality) = (curve.front(), &curve.quality);
        match front[..] {
            [] => {
                let advice = "it must lose something at most settings; for clips that are no pictures, name a scorer";
                return Some((
                    format!("{name} has no finite {quality} at any setting"),
                    advice,
                ));
            }
            [first, .., last] if front.len() >= Curve::FEWEST_POINTS => {
                spans.push(format!(
                    "{name} has {quality} {} to {}",
                    number(first.1),
                    number(last.1)
                ));
            }
            _ => {
                let (count, fewest) = (front.len(), Curve::FEWEST_POINTS);
                let text = format!(
                    "{quality} improves with size over only {count} of the settings of {name}, and a curve needs {fewest}"
                );
                return Some((text, "give its ladder more settings, further apart"));
            }
        }
    }
    let text = format!("the curves do not overlap: {}", spans.join(", and "));
    Some((
        text,
        "extend a ladder until both codecs reach the same qualities",
    ))
}

/// A header, and a row for each setting of each tool, if any tool has a curve. The first two columns are text.
pub(crate) fn points<'a>(
    plan: &Plan,
    tools: &'a [ToolEvidence],
) -> Option<([&'a str; 4], Vec<Vec<String>>)> {
    let first = tools.iter().find_map(|tool| tool.curve.as_ref())?;
    let mut rows = Vec::new();
    for (tool, planned) in tools.iter().zip(&plan.tools) {
        let points = tool.curve.iter().flat_map(|curve| &curve.points);
        rows.extend(points.zip(&planned.spec.ladder).map(|(point, setting)| {
            vec![
                tool.name.clone(),
                setting.clone(),
                number(point.rate),
                shown(point.quality.map(number)),
            ]
        }));
    }
    Some((["tool", "setting", &first.rate, &first.quality], rows))
}
