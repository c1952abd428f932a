//! The best one-to-one mapping, by shortest augmenting paths (the Hungarian method).

/// The greatest sum of `weight(row, column)` that uses no row or column twice.
pub(super) fn best_total(rows: usize, columns: usize, weight: &dyn Fn(usize, usize) -> i64) -> i64 {
    if rows > columns {
        return best_total(columns, rows, &|row, column| weight(column, row));
    }
    let mut mapping = Mapping {
        owner: vec![None; columns],
        row_price: vec![0; rows],
        column_price: vec![0; columns],
    };
    for row in 0..rows {
        mapping.add(row, &|row, column| -weight(row, column));
    }
    let pairs = mapping.owner.iter().enumerate();
    pairs
        .filter_map(|(column, &row)| Some(weight(row?, column)))
        .sum()
}

/// A cheapest mapping of the rows so far, and the prices that prove it.
struct Mapping {
    owner: Vec<Option<usize>>,
    row_price: Vec<i64>,
    column_price: Vec<i64>,
}

impl Mapping {
    fn add(&mut self, new: usize, cost: &dyn Fn(usize, usize) -> i64) {
        let columns = self.owner.len();
        let (mut slack, mut came_from, mut reached) = (
            vec![i64::MAX; columns],
            vec![None; columns],
            vec![false; columns],
        );
        let (mut row, mut last) = (Some(new), None);
        while let Some(from) = row {
            for column in (0..columns).filter(|&column| !reached[column]) {
                let reduced = cost(from, column) - self.row_price[from] - self.column_price[column];
                if reduced < slack[column] {
                    (slack[column], came_from[column]) = (reduced, last);
                }
            }
            let open = (0..columns).filter(|&column| !reached[column]);
            let Some(nearest) =
                open.min_by_key(|&column| (slack[column], self.owner[column].is_some()))
            else {
                return;
            };
            let step = slack[nearest];
            self.row_price[new] += step;
            for (column, owner) in self.owner.iter().enumerate() {
                match *owner {
                    Some(owner) if reached[column] => {
                        self.row_price[owner] += step;
                        self.column_price[column] -= step;
                    }
                    _ => slack[column] -= step,
                }
            }
            reached[nearest] = true;
            (row, last) = (self.owner[nearest], Some(nearest));
        }
        while let Some(column) = last {
            last = came_from[column];
            self.owner[column] = last.map_or(Some(new), |earlier| self.owner[earlier]);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn by_trying_all(rows: &[Vec<i64>], used: u32) -> i64 {
        let Some((row, rest)) = rows.split_first() else {
            return 0;
        };
        let free = row
            .iter()
            .enumerate()
            .filter(|(column, _)| used >> column & 1 == 0);
        let totals = free.map(|(column, weight)| weight + by_trying_all(rest, used | 1 << column));
        totals.fold(by_trying_all(rest, used), i64::max)
    }

    proptest! {
        #[test]
        fn no_other_mapping_is_better(columns in 1usize..6, cells in prop::collection::vec(0i64..9, 0..26)) {
            let rows: Vec<Vec<i64>> = cells.chunks_exact(columns).map(<[i64]>::to_vec).collect();
            let best = super::best_total(rows.len(), columns, &|row, column| rows[row][column]);
            prop_assert_eq!(best, by_trying_all(&rows, 0));
        }
    }
}
