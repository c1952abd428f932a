//! Random choices over a seeded stream.

use benchclaim_types::Rng;

pub(super) trait Dice {
    /// True `percent` times in a hundred.
    fn chance(&mut self, percent: usize) -> bool;
    /// A number from `low` to `high`, both included.
    fn between(&mut self, low: usize, high: usize) -> usize;
    /// One of `items`, or `None` if there are none.
    fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T>;
    /// One entry of a table that is known not to be empty.
    fn pick<T: Copy>(&mut self, table: &[T]) -> T;
    /// One entry of a table of weights that is known not to be empty.
    fn weighted<T: Copy>(&mut self, table: &[(usize, T)]) -> T;
}

impl Dice for Rng {
    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high.saturating_sub(low) + 1)
    }

    fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    fn pick<T: Copy>(&mut self, table: &[T]) -> T {
        table[self.below(table.len())]
    }

    fn weighted<T: Copy>(&mut self, table: &[(usize, T)]) -> T {
        let mut left = self.below(table.iter().map(|entry| entry.0).sum());
        for &(weight, item) in table {
            match left.checked_sub(weight) {
                Some(rest) => left = rest,
                None => return item,
            }
        }
        table[0].1
    }
}
