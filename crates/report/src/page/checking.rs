//! The line to download, and the commands that check it from an empty folder.

use benchclaim_claim::Run;
use maud::{Markup, html};

use super::parts::Beside;

/// The name under which a site has the line of `run`.
pub(super) fn line_file(run: &Run) -> String {
    format!("{}.json", run.id.short())
}

/// A command that fetches one of the site's files. Only the script knows the site's address, so it reveals the command.
fn fetch(file: &str) -> Markup {
    html! { span.fetch hidden { "curl -fsS --create-dirs -o " (file) " '" span.site {} (file) "'\n" } }
}

fn step(what: &str, commands: Markup) -> Markup {
    html! { li { (what) pre.commands tabindex="0" { (commands) } } }
}

pub(super) fn checking(run: &Run, beside: &Beside) -> Markup {
    let (file, source) = (line_file(run), run.record.plan.source.as_ref());
    let has_remote = source.is_some_and(|source| source.repository.is_some());
    let from = if has_remote {
        ""
    } else {
        " --from CHECKOUT_OR_BUNDLE"
    };
    let evidence: Vec<_> = beside
        .evidence
        .iter()
        .map(|blob| format!("evidence/{}", blob.sha256))
        .collect();
    html! {
        .panel {
            @if beside.has_line {
                p { a.button href=(file) download { "Download the line" } " " code.dim { (run.id) } }
            } @else {
                p { "The line is not offered here, since it may hold private text. Where the ledger is, " code { "bench show " (run.id.short()) " --json > " (file) } " writes it." }
            }
            ol.steps {
                (step("Work out the verdict again from the line alone. This runs nothing.", html! {
                    @if beside.has_line { (fetch(&file)) } "bench verify " (file)
                }))
                @if !evidence.is_empty() {
                    li {
                        "Work out the figures again from the evidence of each clip ("
                        @for (number, name) in (1..).zip(&evidence) { @if number > 1 { ", " } a href=(name) download { (number) } }
                        "), which goes in the folder " code { "evidence" } "."
                        pre.commands tabindex="0" { @for name in &evidence { (fetch(name)) } "bench verify " (file) " --deep" }
                    }
                }
                (step("Run the tools on your own machine. This shows every command, and asks before it runs any.", html! {
                    "bench replay " (file) (from)
                }))
                @if run.is_own() && run.engine().is_some() {
                    (step("If the rival was badly set up, describe yours as a [[reference]] in a bench.toml, and send challenge.json to the claim's author.", html! {
                        "bench challenge " (file) (from) " --reference NAME --json > challenge.json"
                    }))
                }
            }
            @for why in run.record.replayable.iter().flat_map(|own| &own.why) { p.note { "Not replayable: " (why) "." } }
            @if !has_remote { p.dim { "The line names no repository, so ask its author for a checkout or a bundle." } }
        }
    }
}
