//! Showing where two texts differ.

use benchclaim_types::text::printable;
use unicode_width::UnicodeWidthStr;

use super::{Edit, align};

/// The width at which a view wraps.
const WIDTH: usize = 96;

/// Sets the words of a hypothesis under those of its reference, marking each error S, D or I.
///
/// A long pair wraps, and only the first `max_blocks` blocks that hold an error are shown.
pub fn aligned_view(reference: &str, hypothesis: &str, max_blocks: usize) -> String {
    let reference: Vec<&str> = reference.split_whitespace().collect();
    let hypothesis: Vec<&str> = hypothesis.split_whitespace().collect();
    let edits = align(&reference, &hypothesis);
    let (mut reference, mut hypothesis) = (reference.into_iter(), hypothesis.into_iter());
    let mut blocks = Vec::new();
    let mut block = Block::default();
    for edit in edits {
        let (above, below, mark) = match edit {
            Edit::Hit => (reference.next(), hypothesis.next(), ""),
            Edit::Substitute => (reference.next(), hypothesis.next(), "S"),
            Edit::Delete => (reference.next(), None, "D"),
            Edit::Insert => (None, hypothesis.next(), "I"),
        };
        if block.width >= WIDTH {
            blocks.extend(std::mem::take(&mut block).finish());
        }
        block.push(above, below, mark);
    }
    blocks.extend(block.finish());
    if blocks.len() > max_blocks {
        let hidden = blocks.len() - max_blocks;
        blocks.truncate(max_blocks);
        blocks.push(format!("… and {hidden} more with errors\n"));
    }
    blocks.concat()
}

#[derive(Default)]
struct Block {
    rows: [String; 3],
    width: usize,
}

impl Block {
    fn push(&mut self, above: Option<&str>, below: Option<&str>, mark: &str) {
        let (above, below) = (above.map(printable), below.map(printable));
        let width = above
            .iter()
            .chain(&below)
            .map(|word| word.width())
            .fold(1, usize::max);
        let gap = "*".repeat(width);
        let cells = [
            above.as_deref().unwrap_or(&gap),
            below.as_deref().unwrap_or(&gap),
            mark,
        ];
        for (row, cell) in self.rows.iter_mut().zip(cells) {
            row.push_str(cell);
            row.extend(std::iter::repeat_n(' ', width + 1 - cell.width()));
        }
        self.width += width + 1;
    }

    /// The three lines, if they hold an error.
    fn finish(self) -> Option<String> {
        let [above, below, marks] = self.rows.each_ref().map(|row| row.trim_end());
        (!marks.is_empty()).then(|| format!("REF: {above}\nHYP: {below}\n     {marks}\n"))
    }
}

/// The lines of a table whose first column is aligned left, and the others right.
pub fn columns_view(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|it| it.width())
            .max()
    };
    let widths = Vec::from_iter((0..).map_while(width));
    let padded = |(column, cell): (usize, &String)| {
        let room = " ".repeat(widths[column] - cell.width());
        if column == 0 {
            format!("{cell}{room}")
        } else {
            format!("  {room}{cell}")
        }
    };
    (rows
        .iter()
        .map(|row| row.iter().enumerate().map(padded).collect()))
    .collect()
}
