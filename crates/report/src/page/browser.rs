//! The clips on which the tools differ, side by side.

use benchclaim_claim::{Contrast, ContrastedClip, Lead, Run, Sample};
use benchclaim_types::Digest;
use benchclaim_types::text::{head, inert_in_logs as inert};
use maud::{Markup, html};

use super::parts::{SiteFile, pill, table, verbatim};
use crate::figures::{counted, number, shown};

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

/// A row for each clip, where there is nothing to quote.
fn figures_alone(metric: &str, contrast: &Contrast) -> Markup {
    let tools = contrast
        .tools
        .iter()
        .map(|tool| format!("{metric} of {tool}"));
    let header: Vec<_> = ["clip".into(), String::new()]
        .into_iter()
        .chain(tools)
        .collect();
    let row = |clip: &ContrastedClip| {
        let results = clip.results.iter().map(|result| match &result.fault {
            Some(fault) => html! { (inert(&head(fault, 200))) },
            None => html! { (shown(result.value.map(number))) },
        });
        let lead = [html! { (inert(&clip.id)) }, pill(name(clip.lead))];
        lead.into_iter().chain(results).collect()
    };
    table(&header, 2, contrast.clips.iter().map(row))
}

/// The browser. Its buttons are radio buttons, which filter by the style sheet alone.
pub(super) fn browser(run: &Run, contrast: &Contrast) -> Markup {
    let (metric, differing) = (
        &run.record.evidence.metric.name,
        contrast.counts.iter().sum::<usize>(),
    );
    let listed = |lead: Lead| {
        contrast
            .clips
            .iter()
            .filter(|clip| clip.lead == lead)
            .count()
    };
    let leads: Vec<_> = Lead::ALL
        .into_iter()
        .filter(|lead| listed(*lead) > 0)
        .collect();
    let counts = Lead::ALL
        .into_iter()
        .zip(contrast.counts)
        .filter(|(_, count)| *count > 0);
    let counts: Vec<_> = counts
        .map(|(lead, count)| format!("{} on {count}", name(lead)))
        .collect();
    let is_bare = contrast
        .clips
        .iter()
        .all(|clip| clip.input.is_none() && clip.results.iter().all(|it| it.difference.is_none()));
    html! {
        .browser {
            p {
                "The tools differ on " (differing) " of " (counted(run.record.evidence.clips, "clip")) ". "
                @for tool in contrast.tools.iter().take(1) { (tool) } " is " (counts.join(", ")) "."
                @if differing > contrast.clips.len() { " These are the " (contrast.clips.len()) " with the widest gaps on either side." }
                @if is_bare && !run.record.public { " The clips are private, so only their figures are shown." }
            }
            @if is_bare { .panel { (figures_alone(metric, contrast)) } }
            @if leads.len() > 1 && !is_bare {
                .choices role="radiogroup" aria-label="Which clips to show" {
                    label { input type="radio" name="lead" value="all" checked; "all " (contrast.clips.len()) }
                    @for lead in leads { label { input type="radio" name="lead" value=(name(lead)); (name(lead)) " " (listed(lead)) } }
                }
            }
            @for clip in contrast.clips.iter().filter(|_| !is_bare) {
                "\n" article.panel.clip data-lead=(name(clip.lead)) {
                    h3 { code { (inert(&clip.id)) } " " (pill(name(clip.lead))) }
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
