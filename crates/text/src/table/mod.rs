//! Keyed text in columns: `id<TAB>text`, and what spreadsheets make of it.

mod doubts;
mod layout;
mod rows;

use std::path::Path;

use self::layout::{Layout, Sheet};
use super::fields::text_names;
use super::forms::Line;
use super::keyed::{Keyed, KeyedError, Side};
use super::titles;

/// Reads `lines` as a table, or gives `None` if they are not one.
pub(super) fn parse(
    path: &Path,
    source: &str,
    lines: &[Line],
    side: Side,
) -> Result<Option<Keyed>, KeyedError> {
    let sheet = Sheet::new(lines);
    let lines = sheet.lines;
    let (layout, warning) = if let Some((layout, names)) = sheet.header(text_names(side)) {
        let warning = doubts::other_column(path, &names, side, lines, &layout);
        (layout, warning)
    } else if let Some((layout, warning)) = sheet.strange_header(path)? {
        (layout, Some(warning))
    } else if let Some(layout) = sheet.bare(path) {
        let warning = doubts::third_column(path, lines, layout.separator)?;
        (layout, warning)
    } else {
        return Ok(None);
    };
    let mut keyed = read(path, source, lines, &layout)?;
    keyed.warnings.extend(warning);
    if !layout.named {
        keyed.warnings.extend(titles::doubt(path, &keyed.entries));
    }
    Ok(Some(keyed))
}

/// Reads the first of the columns `names` that the table's header has.
pub(super) fn column(
    path: &Path,
    source: &str,
    lines: &[Line],
    names: &[&str],
) -> Result<Option<Keyed>, KeyedError> {
    let sheet = Sheet::new(lines);
    sheet
        .header(names)
        .map(|(layout, _)| read(path, source, sheet.lines, &layout))
        .transpose()
}

fn read(path: &Path, source: &str, lines: &[Line], layout: &Layout) -> Result<Keyed, KeyedError> {
    let (above, below) = lines.split_at(lines.partition_point(|line| line.number <= layout.skip));
    let entries = if matches!(layout.separator, ',' | ';') {
        rows::quoted(path, source, layout)?
    } else {
        rows::plain(path, below, layout)?
    };
    let is_title = |line: &&Line| line.number < layout.skip || !layout.named;
    let title = above.iter().filter(is_title);
    let warnings = title.map(|line| titles::taken(path, line)).collect();
    Ok(Keyed { entries, warnings })
}
