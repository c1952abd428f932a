//! The n-grams of a sequence, and how many of them two sequences share.

/// What starts at each place of a sequence, up to `ORDER` symbols, packed into one number and sorted.
/// The shorter n-grams are the leading bits of these, so one sort serves every order.
pub(super) struct Grams<const ORDER: usize>(Vec<u128>);

impl<const ORDER: usize> Grams<ORDER> {
    /// The bits of one symbol: 32 for the four words of BLEU, and 21 for the six characters of chrF.
    const BITS: usize = 128 / ORDER;

    /// `reversed` gives the symbols from last to first. None is 0, which stands for the end.
    pub(super) fn of(reversed: impl Iterator<Item = u32>) -> Self {
        let mut grams = Vec::with_capacity(reversed.size_hint().1.unwrap_or(32));
        let mut gram = 0;
        for symbol in reversed {
            gram = (gram >> Self::BITS) | (u128::from(symbol) << (Self::BITS * (ORDER - 1)));
            grams.push(gram);
        }
        grams.sort_unstable();
        Self(grams)
    }

    /// How many n-grams there are of `order` symbols.
    pub(super) fn count(&self, order: usize) -> u64 {
        (self.0.len() + 1).saturating_sub(order) as u64
    }

    /// How many of the n-grams of `order` symbols are in `others`. Each counts at most as often as
    /// it stands in one of them.
    pub(super) fn shared(&self, others: &[Self], order: usize) -> u64 {
        let unused = Self::BITS * (ORDER - order);
        let (kept, last) = (u128::MAX << unused, ((1 << Self::BITS) - 1) << unused);
        if let [other] = others {
            let (mut own, mut theirs, mut shared) = (0, 0, 0);
            while let (Some(a), Some(b)) = (self.0.get(own), other.0.get(theirs)) {
                let (a, b) = (a & kept, b & kept);
                shared += u64::from(a == b && a & last != 0);
                (own, theirs) = (own + usize::from(a <= b), theirs + usize::from(b <= a));
            }
            return shared;
        }
        let runs = self.0.chunk_by(|a, b| a & kept == b & kept);
        let clipped = runs.filter(|run| run[0] & last != 0).map(|run| {
            let gram = run[0] & kept;
            let count = |Self(other): &Self| {
                other.partition_point(|it| it & kept <= gram)
                    - other.partition_point(|it| it & kept < gram)
            };
            others.iter().map(count).max().unwrap_or(0).min(run.len()) as u64
        });
        clipped.sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn shared_grams_are_those_that_counting_finds(
            own in vec(prop_oneof![1_u32..3, Just(0x11_0000)], 0..14),
            others in vec(vec(prop_oneof![1_u32..3, Just(0x11_0000)], 0..14), 1..4),
            order in 1_usize..=6,
        ) {
            let count = |text: &[u32], gram: &[u32]| text.windows(order).filter(|it| *it == gram).count();
            let distinct = std::collections::BTreeSet::from_iter(own.windows(order));
            let clipped = distinct.iter().map(|gram| {
                others.iter().map(|it| count(it, gram)).max().unwrap_or(0).min(count(&own, gram))
            });
            let grams = |text: &Vec<u32>| Grams::<6>::of(text.iter().rev().copied());
            let theirs = Vec::from_iter(others.iter().map(grams));
            prop_assert_eq!(grams(&own).shared(&theirs, order), clipped.sum::<usize>() as u64);
            prop_assert_eq!(grams(&own).count(order), own.windows(order).count() as u64);
        }
    }
}
