//! Keyed text in columns: `id<TAB>text`, and what spreadsheets make of it.

mod doubts;
mod layout;
mod rows;

use std::path::Path;

use benchclaim_scoring::TaskError;

use self::layout::{Layout, Sheet};
use super::fields::text_names;
use super::keyed::{Keyed, Side};
use super::lines::{Line, lines_of};
use super::titles;

/// Reads `lines` as a table, or gives `None` if they are not one.
pub(super) fn parse(
    path: &Path,
    source: &str,
    lines: &[Line],
    side: Side,
) -> Result<Option<Keyed>, TaskError> {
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

impl Keyed {
    /// Reads the first of the columns `names` that the header of a table has.
    pub fn parse_column(
        path: &Path,
        text: &str,
        names: &[&str],
    ) -> Result<Option<Self>, TaskError> {
        let lines = lines_of(text);
        let sheet = Sheet::new(&lines);
        let read = |(layout, _)| read(path, text, sheet.lines, &layout);
        sheet.header(names).map(read).transpose()
    }
}

fn read(path: &Path, source: &str, lines: &[Line], layout: &Layout) -> Result<Keyed, TaskError> {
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
