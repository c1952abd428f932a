//! The text of PAGE XML, with the tables that Transkribus adds to it.

use std::collections::{HashMap, HashSet};

use super::markup::Element;

/// The page's text in reading order. The error is the id of a region that is ordered but absent.
///
/// Unless `only_ordered`, a region that the order leaves out goes before the first that lies below it.
pub(super) fn text(document: &Element, only_ordered: bool) -> Result<String, String> {
    let mut order = Vec::new();
    for group in document
        .descendants()
        .filter(|it| it.name == "ReadingOrder")
    {
        reading_order(group, &mut order);
    }
    let mut listed = HashSet::new();
    order.retain(|&id| listed.insert(id));
    let mut texts = Vec::new();
    if order.is_empty() {
        region_texts(document, &listed, &mut texts);
        return Ok(texts.join("\n"));
    }
    let with_id = document.descendants().zip(0_usize..);
    let by_id: HashMap<&str, _> = with_id
        .filter_map(|(it, place)| Some((it.attribute("id")?, (place, it))))
        .collect();
    let region = |id: &&str| by_id.get(id).copied().ok_or_else(|| id.to_string());
    let ordered = order.iter().map(region).collect::<Result<Vec<_>, _>>()?;

    let pages = document
        .descendants()
        .filter(|it| it.name == "Page" && !only_ordered);
    let others = pages
        .flat_map(Element::children)
        .filter_map(|it| match it.attribute("id") {
            Some(id) if listed.contains(id) => None,
            id => Some((
                id.and_then(|id| by_id.get(id))
                    .map_or(usize::MAX, |it| it.0),
                it,
            )),
        });
    let mut others = Vec::from_iter(others.map(|(place, it)| ((top(it), place), it)));
    others.sort_by_key(|it| it.0);
    let mut others = others.into_iter().peekable();
    for (place, region) in ordered {
        let own = (top(region), place);
        while let Some((_, above)) = others.next_if(|it| it.0 < own) {
            region_texts(above, &listed, &mut texts);
        }
        region_texts(region, &listed, &mut texts);
    }
    others.for_each(|(_, region)| region_texts(region, &listed, &mut texts));
    Ok(texts.join("\n"))
}

/// How far down the page a region begins, or 0 if it has no outline.
fn top(region: &Element) -> i64 {
    let points = region
        .named("Coords")
        .filter_map(|it| it.attribute("points"));
    let heights = points.flat_map(str::split_whitespace);
    let heights = heights.filter_map(|point| point.split_once(',')?.1.parse::<f64>().ok());
    heights.map(|height| height as i64).min().unwrap_or(0)
}

fn number(element: &Element, name: &str) -> Option<i64> {
    element.attribute(name)?.trim().parse().ok()
}

fn index_of(element: &Element) -> i64 {
    number(element, "index").unwrap_or(i64::MAX)
}

fn reading_order<'a>(group: &'a Element, ids: &mut Vec<&'a str>) {
    let mut members: Vec<&Element> = group.children().collect();
    members.sort_by_key(|member| index_of(member));
    for member in members {
        if member.name.starts_with("RegionRef") {
            ids.extend(member.attribute("regionRef"));
        } else {
            reading_order(member, ids);
        }
    }
}

/// The row and column of a cell: Transkribus's `TableCell`, or a region with a `TableCellRole`.
fn cell_place(cell: &Element) -> Option<(i64, i64)> {
    let role = cell
        .named("Roles")
        .flat_map(|it| it.named("TableCellRole"))
        .next();
    match role {
        Some(role) => number(role, "rowIndex").zip(number(role, "columnIndex")),
        None => number(cell, "row").zip(number(cell, "col")),
    }
}

/// A region's text, and that of regions inside it that have no place of their own. Cells go row by row.
fn region_texts(element: &Element, listed: &HashSet<&str>, texts: &mut Vec<String>) {
    let is_text = |it: &Element| matches!(it.name.as_str(), "TextRegion" | "TableCell");
    let has_lines = element.named("TextLine").next().is_some();
    // The text of a region that only holds other regions repeats theirs.
    let only_holds_regions = element.children().any(is_text) && !has_lines;
    let before = texts.len();
    if has_lines || (is_text(element) && !only_holds_regions) {
        texts.push(transcription(element));
    }
    let has_place = |it: &Element| it.attribute("id").is_some_and(|id| listed.contains(id));
    let mut children = Vec::from_iter(element.children().filter(|child| !has_place(child)));
    children.sort_by_cached_key(|child| cell_place(child));
    for child in children {
        region_texts(child, listed, texts);
    }
    let blank = texts[before..].iter().all(|text| text.trim().is_empty());
    if only_holds_regions && blank && !element.children().any(has_place) {
        texts.push(transcription(element));
    }
}

/// The preferred `TextEquiv` of a region, line, word or glyph, or failing that, of its parts.
fn transcription(element: &Element) -> String {
    let confidence = |it: &Element| {
        let confidence = it
            .attribute("conf")
            .and_then(|conf| conf.trim().parse().ok());
        confidence.unwrap_or(0.0_f64)
    };
    let preferred = element.named("TextEquiv").min_by(|a, b| {
        index_of(a)
            .cmp(&index_of(b))
            .then(confidence(b).total_cmp(&confidence(a)))
    });
    let own = preferred.into_iter();
    let own = own.flat_map(|it| it.named("Unicode").chain(it.named("PlainText")));
    let own = own.map(Element::own_text).find(|it| !it.trim().is_empty());
    let (part, between) = match element.name.as_str() {
        "TextLine" => ("Word", " "),
        "Word" | "Glyph" => ("Glyph", ""),
        _ => ("TextLine", "\n"),
    };
    let mut parts = Vec::from_iter(element.named(part));
    if parts.iter().all(|part| place_of(part).is_some()) {
        parts.sort_by_key(|part| place_of(part));
    }
    let joined = Vec::from_iter(parts.into_iter().map(transcription)).join(between);
    // An editor may add a line and leave the region's own text as it was.
    let lacks_words = |own: &String| {
        let mut all = joined.split_whitespace();
        part == "TextLine"
            && own.split_whitespace().count() < all.clone().count()
            && own.split_whitespace().all(|word| all.any(|it| it == word))
    };
    own.filter(|own| !lacks_words(own)).unwrap_or(joined)
}

/// The place of a line or a word among its like, which Transkribus gives in `custom`.
fn place_of(part: &Element) -> Option<i64> {
    number(part, "index").or_else(|| {
        let (_, order) = part
            .attribute("custom")?
            .split_once("readingOrder {index:")?;
        order.split([';', '}']).next()?.trim().parse().ok()
    })
}
