//! The last step of every HTML, SVG and XML document.

use benchclaim_types::text::printable;
use maud::Markup;

/// The text of `markup`, [`spelled_out`], and a line end.
pub(crate) fn finished(markup: Markup) -> String {
    spelled_out(&markup.0) + "\n"
}

/// `markup` with every character that XML forbids or that steers a terminal spelled out.
pub(crate) fn spelled_out(markup: &str) -> String {
    let text = markup
        .split('\n')
        .map(printable)
        .collect::<Vec<_>>()
        .join("\n");
    let unassigned = ['\u{fffe}', '\u{ffff}'];
    if text.contains(unassigned) {
        text.replace(unassigned, "\u{fffd}")
    } else {
        text
    }
}
