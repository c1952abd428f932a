//! The last step of every HTML, SVG and XML document.

use benchclaim_types::text::printable;
use maud::Markup;

/// The text of `markup`, with every character that XML forbids or that steers a terminal spelled out.
pub(crate) fn finished(markup: Markup) -> String {
    let mut text = String::with_capacity(markup.0.len() + 1);
    for line in markup.0.split('\n') {
        text += &printable(line);
        text.push('\n');
    }
    let unassigned = ['\u{fffe}', '\u{ffff}'];
    if text.contains(unassigned) {
        text.replace(unassigned, "\u{fffd}")
    } else {
        text
    }
}
