//! What every page has around its contents: the style, the script, the bar of links and the footer.

use base64::Engine as _;
use benchclaim_types::Digest;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::parts::Page;
use crate::markup::finished;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// An anchor, a title, an introduction and the contents.
pub(super) type Section = (&'static str, &'static str, &'static str, Markup);

impl Page<'_> {
    /// A whole document: `top`, and then each of `sections` that has anything in it.
    pub(super) fn framed(&self, title: &str, top: Markup, mut sections: Vec<Section>) -> String {
        sections.retain(|section| !section.3.0.is_empty());
        let (script, problems) = (SCRIPT.replace('\r', ""), self.report.history.problems());
        let hash = base64::engine::general_purpose::STANDARD.encode(Digest::of(&script).0);
        let is_in_site = !self.index.is_empty();
        let media = if is_in_site {
            "; img-src 'self' file:; media-src 'self' file:"
        } else {
            ""
        };
        finished(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content={"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" (hash) "'" (media)};
                    title { (title) }
                    style { (PreEscaped(STYLE.replace('\r', ""))) }
                }
                body {
                    header { .wrap {
                        a.brand href=(if is_in_site { self.index } else { "#" }) { (self.options.title) }
                        nav { @for (id, name, ..) in &sections { a href={"#" (id)} { (name) } } }
                    } }
                    main.wrap {
                        (top)
                        @if !problems.is_empty() {
                            .alert role="alert" {
                                b { "This ledger does not verify." }
                                ul { @for problem in problems.iter().take(20) { li { (problem) } } }
                                @if problems.len() > 20 { "There are " (problems.len() - 20) " more; " code { "bench verify" } " lists them." }
                            }
                        }
                        @for (id, name, introduction, contents) in sections {
                            "\n" section id=(id) { h2 { (name) } p.dim.introduction { (introduction) } (contents) }
                        }
                    }
                    footer.wrap.dim {
                        "Made by bench " (env!("CARGO_PKG_VERSION")) ". Check it with " code { "bench verify --deep" } ". Only "
                        code { "bench replay" } " runs the tools again, and a run that was never appended cannot be seen."
                    }
                    script { (PreEscaped(script)) }
                }
            }
        })
    }
}
