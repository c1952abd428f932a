//! What the reader of each format of table does.

use benchclaim_scoring::TaskError;
use benchclaim_types::saved::composed;

use super::cell::Cell;

/// Takes a row's place, as [`Reader::unit`] counts it, and its cells in the order asked for.
pub(super) type Visit<'a> = &'a mut dyn FnMut(usize, Vec<Cell>) -> Result<(), TaskError>;

pub(super) trait Reader {
    /// The names of the columns. A part of a nested column is `outer.inner`.
    fn names(&self) -> &[String];

    /// What a row's place is counted in.
    fn unit(&self) -> &'static str {
        "line"
    }

    /// What was left out or assumed in opening the table.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Visits each row with the cells of `columns`, which are indices of [`names`](Self::names).
    fn read(&self, columns: &[usize], visit: Visit<'_>) -> Result<(), TaskError>;
}

/// The indices of the `names` that `wanted` could mean: those that equal it, or else those that
/// differ only in case or in spaces for underscores.
pub(super) fn meant(names: &[String], wanted: &str) -> Vec<usize> {
    let loose = |name: &str| composed(name.trim()).to_lowercase().replace(' ', "_");
    let indices = || 0..names.len();
    let same = Vec::from_iter(indices().filter(|&at| names[at] == wanted));
    if !same.is_empty() {
        return same;
    }
    let wanted = loose(wanted);
    indices()
        .filter(|&at| loose(&names[at]) == wanted)
        .collect()
}
