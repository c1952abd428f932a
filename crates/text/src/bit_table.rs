//! Levenshtein tables, 64 cells at a step (Myers 1999, in Hyyrö's formulation).
//!
//! Rows are reference tokens and columns are hypothesis tokens. The table is filled in stripes of
//! 64 rows, so one mask for each symbol is enough however large the alphabet is. Tables too large
//! to keep are halved until they fit (Hirschberg 1975), within a band round the diagonal.

use std::ops::Range;

use super::Edit;

const STRIPE: usize = u64::BITS as usize;

/// The most columns of stripes that are kept for tracing a path: 1 MiB.
const MAX_TRACED: usize = 1 << 16;

/// A token as a small number.
pub(super) trait Symbol: Copy + Eq {
    fn index(self) -> usize;
}

impl Symbol for u8 {
    fn index(self) -> usize {
        self.into()
    }
}

impl Symbol for u32 {
    fn index(self) -> usize {
        self as usize
    }
}

/// The rows of a stripe at which one column's cost rises or falls from the row above.
#[derive(Clone, Copy)]
struct Column {
    rises: u64,
    falls: u64,
}

/// Working memory, kept between pairs.
#[derive(Default)]
pub(super) struct Table {
    /// For each symbol, the rows of the current stripe that hold it. All zero between stripes.
    masks: Vec<u64>,
    /// The change in cost from each column to the next along the last row filled.
    slopes: Vec<i8>,
    traced: Vec<Column>,
}

/// The diagonals that a path within a given cost can visit.
#[derive(Clone, Copy)]
struct Band {
    left: usize,
    right: usize,
}

impl Band {
    fn new(rows: usize, columns: usize, cost: usize) -> Self {
        let detour = cost.saturating_sub(rows.abs_diff(columns)) / 2;
        Self {
            left: rows.saturating_sub(columns) + detour,
            right: columns.saturating_sub(rows) + detour,
        }
    }

    fn columns(self, top: usize, width: usize) -> Range<usize> {
        top.saturating_sub(self.left).min(width)..(top + STRIPE + self.right).min(width)
    }
}

impl Table {
    /// Makes room for symbols below `alphabet`.
    pub(super) fn reserve(&mut self, alphabet: usize) {
        if self.masks.len() < alphabet {
            self.masks.resize(alphabet, 0);
        }
    }

    /// The edit distance, found by widening the band until the best path must lie within it.
    pub(super) fn distance<S: Symbol>(&mut self, rows: &[S], columns: &[S]) -> usize {
        let longest = rows.len().max(columns.len());
        let least = rows.len().abs_diff(columns.len()) + STRIPE;
        let usual = least + longest / 32;
        // The usual band grows with the length, so long texts that barely differ get a narrow one first.
        let mut bound = if usual > 16 * least { least } else { usual };
        loop {
            let band = Band::new(rows.len(), columns.len(), bound);
            let found = self
                .last_row(rows, columns, band)
                .last()
                .unwrap_or(rows.len());
            if found <= bound {
                return found;
            }
            bound = found.min(usual.max(bound * 4));
        }
    }

    /// Gives runs of the edits of a cheapest alignment to `emit`, from the last to the first.
    pub(super) fn trace<S: Symbol>(
        &mut self,
        rows: &[S],
        columns: &[S],
        cost: Option<usize>,
        emit: &mut impl FnMut(Edit, usize),
    ) {
        let (prefix, rows, columns, suffix) = trim(rows, columns);
        emit(Edit::Hit, suffix);
        if rows.len() <= STRIPE || rows.len().div_ceil(STRIPE) * columns.len() <= MAX_TRACED {
            self.trace_whole(rows, columns, emit);
        } else {
            let cost = cost.unwrap_or_else(|| self.distance(rows, columns));
            let (upper, lower) = rows.split_at(rows.len() / 2);
            let (column, above, below) = self.crossing(upper, lower, columns, cost);
            self.trace(lower, &columns[column..], Some(below), emit);
            self.trace(upper, &columns[..column], Some(above), emit);
        }
        emit(Edit::Hit, prefix);
    }

    /// The column at which a cheapest path passes from `upper` to `lower`, and the cost of each part.
    fn crossing<S: Symbol>(
        &mut self,
        upper: &[S],
        lower: &[S],
        columns: &[S],
        cost: usize,
    ) -> (usize, usize, usize) {
        let band = Band::new(upper.len() + lower.len(), columns.len(), cost);
        let reversed = |tokens: &[S]| tokens.iter().rev().copied().collect::<Vec<_>>();
        let below: Vec<usize> = self
            .last_row(&reversed(lower), &reversed(columns), band)
            .collect();
        self.last_row(upper, columns, band)
            .zip(below.into_iter().rev())
            .enumerate()
            .map(|(column, (above, below))| (column, above, below))
            .min_by_key(|&(_, above, below)| above + below)
            .unwrap_or_default()
    }

    /// The costs along the last row: exact for paths within `band`, and never too low.
    fn last_row<'t, S: Symbol>(
        &'t mut self,
        rows: &[S],
        columns: &[S],
        band: Band,
    ) -> impl Iterator<Item = usize> + use<'t, S> {
        self.start(columns.len());
        for (index, stripe) in rows.chunks(STRIPE).enumerate() {
            let span = band.columns(index * STRIPE, columns.len());
            let slopes = &mut self.slopes[span.clone()];
            fill(&mut self.masks, stripe, &columns[span], slopes, |_| {});
        }
        let later = self.slopes.iter().scan(rows.len(), |cost, &slope| {
            *cost = cost.saturating_add_signed(slope.into());
            Some(*cost)
        });
        std::iter::once(rows.len()).chain(later)
    }

    fn start(&mut self, width: usize) {
        self.slopes.clear();
        self.slopes.resize(width, 1);
    }

    /// Walks back through a whole table. Ties fall as in jiwer, which prefers a deletion.
    fn trace_whole<S: Symbol>(
        &mut self,
        rows: &[S],
        columns: &[S],
        emit: &mut impl FnMut(Edit, usize),
    ) {
        self.start(columns.len());
        self.traced.clear();
        for stripe in rows.chunks(STRIPE) {
            let keep = |column| self.traced.push(column);
            fill(&mut self.masks, stripe, columns, &mut self.slopes, keep);
        }
        let (mut row, mut column) = (rows.len(), columns.len());
        while row > 0 && column > 0 {
            let at = (row - 1) / STRIPE * columns.len() + column - 1;
            let bit = 1 << ((row - 1) % STRIPE);
            if self.traced[at].rises & bit != 0 {
                emit(Edit::Delete, 1);
                row -= 1;
            } else if column > 1 && self.traced[at - 1].falls & bit != 0 {
                emit(Edit::Insert, 1);
                column -= 1;
            } else {
                (row, column) = (row - 1, column - 1);
                let same = rows[row] == columns[column];
                emit(if same { Edit::Hit } else { Edit::Substitute }, 1);
            }
        }
        emit(Edit::Delete, row);
        emit(Edit::Insert, column);
    }
}

/// Fills one stripe, turning the slopes along the row above it into those along its last row.
fn fill<S: Symbol>(
    masks: &mut [u64],
    stripe: &[S],
    columns: &[S],
    slopes: &mut [i8],
    mut keep: impl FnMut(Column),
) {
    for (row, symbol) in stripe.iter().enumerate() {
        masks[symbol.index()] |= 1 << row;
    }
    let last = stripe.len() - 1;
    let (mut rises, mut falls) = (u64::MAX, 0);
    for (symbol, slope) in columns.iter().zip(slopes) {
        let (rose, fell) = (u64::from(*slope > 0), u64::from(*slope < 0));
        let equal = masks[symbol.index()] | fell;
        let level = ((equal & rises).wrapping_add(rises) ^ rises) | equal | falls;
        let (up, down) = (falls | !(level | rises), level & rises);
        *slope = (up >> last & 1) as i8 - (down >> last & 1) as i8;
        let (up, down) = (up << 1 | rose, down << 1 | fell);
        (rises, falls) = (down | !(level | up), up & level);
        keep(Column { rises, falls });
    }
    for symbol in stripe {
        masks[symbol.index()] = 0;
    }
}

/// How many of `pairs` are equal before the first that is not.
pub(super) fn equal_pairs<T: Eq>(pairs: impl Iterator<Item = (T, T)>) -> usize {
    pairs.take_while(|(x, y)| x == y).count()
}

/// The length of the shared start, what differs on each side, and the length of the shared end.
pub(super) fn trim<'a, T: Eq>(a: &'a [T], b: &'a [T]) -> (usize, &'a [T], &'a [T], usize) {
    let prefix = equal_pairs(a.iter().zip(b));
    let (a, b) = (&a[prefix..], &b[prefix..]);
    let suffix = equal_pairs(a.iter().rev().zip(b.iter().rev()));
    let (a, b) = (&a[..a.len() - suffix], &b[..b.len() - suffix]);
    (prefix, a, b, suffix)
}
