//! The clips on which the tools differ, side by side.

use benchclaim_claim::{Contrast, ContrastedClip, Lead, Run, Sample};
use benchclaim_types::Digest;
use benchclaim_types::text::inert_in_logs as inert;
use maud::{Markup, html};

use super::parts::{SiteFile, verbatim};
use crate::figures::{counted, number};

fn name(lead: Lead) -> &'static str {
    match lead {
        Lead::Worse => "worse",
        Lead::Level => "level",
        Lead::Better => "better",
    }
}

fn address(ending: &str, bytes: &[u8]) -> String {
    format!("clips/{}.{ending}", Digest::of(bytes))
}

/// The pictures and recordings that the browser of `contrast` shows.
pub(super) fn media(contrast: Contrast) -> impl Iterator<Item = SiteFile> {
    contrast
        .clips
        .into_iter()
        .filter_map(|clip| match clip.input?.0 {
            Sample::Text(_) => None,
            Sample::Picture(ending, bytes) | Sample::Sound(ending, bytes) => Some(SiteFile {
                name: address(ending, &bytes),
                bytes,
            }),
        })
}

fn input(clip: &ContrastedClip) -> Markup {
    html! {
        @if let Some((sample, license)) = &clip.input {
            .input {
                @match sample {
                    Sample::Text(text) => (verbatim(text)),
                    Sample::Picture(ending, bytes) => { img src=(address(ending, bytes)) loading="lazy" alt={"The input of " (clip.id)}; }
                    Sample::Sound(ending, bytes) => { audio src=(address(ending, bytes)) controls preload="none" {} }
                }
                small.dim { "Input" @if !license.is_empty() { ", " (license) } }
            }
        }
    }
}

/// The browser. Its buttons are radio buttons, which filter by the style sheet alone.
pub(super) fn browser(run: &Run, contrast: &Contrast) -> Markup {
    let (metric, differing) = (
        &run.record.evidence.metric.name,
        contrast.counts.iter().sum::<usize>(),
    );
    let shown = |lead: Lead| {
        contrast
            .clips
            .iter()
            .filter(|clip| clip.lead == lead)
            .count()
    };
    let leads: Vec<_> = Lead::ALL
        .into_iter()
        .filter(|lead| shown(*lead) > 0)
        .collect();
    let counts = Lead::ALL
        .into_iter()
        .zip(contrast.counts)
        .filter(|(_, count)| *count > 0);
    let counts: Vec<_> = counts
        .map(|(lead, count)| format!("{} on {count}", name(lead)))
        .collect();
    let mut results = contrast.clips.iter().flat_map(|clip| &clip.results);
    let is_bare = results.all(|result| result.difference.is_none());
    html! {
        .browser {
            p {
                "The tools differ on " (differing) " of " (counted(run.record.evidence.clips, "clip")) ". "
                @for tool in contrast.tools.iter().take(1) { (tool) } " is " (counts.join(", ")) "."
                @if differing > contrast.clips.len() { " These are the " (contrast.clips.len()) " with the widest gaps on either side." }
                @if is_bare && !run.record.public { " The clips are private, so only their figures are shown." }
            }
            @if leads.len() > 1 {
                .choices role="radiogroup" aria-label="Which clips to show" {
                    label { input type="radio" name="lead" value="all" checked; "all " (contrast.clips.len()) }
                    @for lead in leads { label { input type="radio" name="lead" value=(name(lead)); (name(lead)) " " (shown(lead)) } }
                }
            }
            @for clip in &contrast.clips {
                "\n" article.panel.clip data-lead=(name(clip.lead)) {
                    h3 { code { (inert(&clip.id)) } " " span class={"pill " (name(clip.lead))} { (name(clip.lead)) } }
                    (input(clip))
                    .sides { @for (tool, result) in contrast.tools.iter().zip(&clip.results) {
                        div {
                            b { (tool) } " "
                            span.dim { @if let Some(value) = result.value { (metric) " " (number(value)) } }
                            @for text in result.fault.iter().chain(&result.difference) { (verbatim(text)) }
                        }
                    } }
                }
            }
        }
    }
}
