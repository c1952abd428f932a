//! The text of ALTO, in its reading order.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::markup::Element;

/// The strings and hyphens of a document, in the file's order.
#[derive(Default)]
struct Words<'a> {
    /// Each has what parts it from the one before, and its content.
    all: Vec<Option<(&'static str, &'a str)>>,
    /// The words inside each element that has an id.
    by_id: HashMap<&'a str, Range<usize>>,
}

impl<'a> Words<'a> {
    fn gather(&mut self, element: &'a Element) {
        let start = self.all.len();
        let before = match element.name.as_str() {
            "TextLine" => Some("\n"),
            "String" => Some(" "),
            "HYP" => Some(""),
            _ => None,
        };
        let content = element.attribute("CONTENT").unwrap_or_default();
        // Some libraries' files give a hyphen by its code.
        let content = match (element.name.as_str(), content) {
            ("HYP", "45" | "173") => "-",
            _ => content,
        };
        self.all.extend(before.map(|it| Some((it, content))));
        element.children().for_each(|child| self.gather(child));
        self.by_id.extend(
            element
                .attribute("ID")
                .map(|id| (id, start..self.all.len())),
        );
    }
}

/// The text in the `ReadingOrder`, or else along the blocks' `IDNEXT`, and then any that those leave out.
///
/// The error is an id that the reading order names, and the page lacks.
pub(super) fn text(document: &Element, only_ordered: bool) -> Result<String, String> {
    let mut words = Words::default();
    words.gather(document);
    let orders = document
        .descendants()
        .filter(|it| it.name == "ReadingOrder");
    let references = orders
        .flat_map(Element::descendants)
        .filter(|it| it.name == "ElementRef");
    let references = references.filter_map(|it| it.attribute("REF"));
    let mut order = Vec::from_iter(references.flat_map(str::split_whitespace));
    let rest = match order.is_empty() || !only_ordered {
        true => 0..words.all.len(),
        false => 0..0,
    };
    if order.is_empty() {
        order = chained_blocks(document);
    }
    let range = |id: &&str| words.by_id.get(id).cloned().ok_or_else(|| id.to_string());
    let ranges = order.iter().map(range).collect::<Result<Vec<_>, _>>()?;
    let mut seen = HashSet::new();
    let ranges = ranges
        .into_iter()
        .chain([rest])
        .filter(|it| seen.insert(it.clone()));
    let taken = ranges.flatten().filter_map(|at| words.all[at].take());
    Ok(taken
        .flat_map(|(before, content)| [before, content])
        .collect())
}

/// The ids of the blocks, each followed by the one that its `IDNEXT` names. It is empty if none names one.
fn chained_blocks(document: &Element) -> Vec<&str> {
    let blocks = document
        .descendants()
        .filter(|it| it.name.ends_with("Block"));
    let blocks = Vec::from_iter(blocks.filter_map(|it| Some((it.attribute("ID")?, it))));
    let mut next: HashMap<_, _> = blocks
        .iter()
        .map(|(id, it)| (*id, it.attribute("IDNEXT")))
        .collect();
    let followers: HashSet<&str> = next.values().flatten().copied().collect();
    let chained = blocks.iter().filter(|(id, _)| followers.contains(id));
    let within = chained.flat_map(|(_, block)| block.descendants());
    let awaited: HashSet<&str> = within.filter_map(|it| it.attribute("ID")).collect();
    // A block that holds others is read through them, unless it is in a chain itself.
    let begins = |(id, block): &&(&str, &Element)| {
        let holds_blocks = block.children().any(|it| it.name.ends_with("Block"));
        !awaited.contains(id) && (!holds_blocks || block.attribute("IDNEXT").is_some())
    };
    let mut order = Vec::new();
    for (first, _) in blocks
        .iter()
        .filter(begins)
        .filter(|_| !followers.is_empty())
    {
        let mut at = Some(*first);
        // A chain may go on to another page, which this file does not hold.
        while let Some((id, following)) = at.and_then(|id| next.remove_entry(id)) {
            order.push(id);
            at = following;
        }
    }
    order
}
