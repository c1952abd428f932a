//! Keys of the table of token runs. The build script fills the table with these same functions.

/// The table has this many slots.
pub(crate) const SLOTS: usize = 1 << 14;

/// How many runs of three letters or edges there are.
pub(crate) const TRIPLES: usize = 27 * 27 * 27;

/// The key of the empty run.
pub(crate) const EMPTY: u32 = 1;

/// The key of `run` with one more token in front. A run holds up to four.
pub(crate) fn extend(run: u32, kind: usize) -> u32 {
    run << 7 | kind as u32
}

/// The key under which `run` is counted as a context, whatever follows it.
pub(crate) fn context(run: u32) -> u32 {
    run | 1 << 31
}

/// The key under which the gaps between two tokens are counted.
pub(crate) fn gap(left: usize, right: usize, gap: usize) -> u32 {
    extend(extend(extend(EMPTY, left), right), gap) | 1 << 30
}

/// A number below [`TRIPLES`] for each three letters in a row of a lower-case word and its edges.
pub(crate) fn triples(word: &str) -> impl Iterator<Item = usize> {
    let letters = word
        .bytes()
        .map(|letter| usize::from(letter % 32) % 27)
        .chain([0]);
    letters.scan(0, |triple, letter| {
        *triple = (*triple * 27 + letter) % TRIPLES;
        Some(*triple)
    })
}

/// The slot that holds `key`, or the free one where it would go.
pub(crate) fn slot(table: &[(u32, u16, u16)], key: u32) -> usize {
    let mut slot = (key.wrapping_mul(0x9E37_79B1) >> 18) as usize;
    while table[slot].0 != key && table[slot].0 != 0 {
        slot = (slot + 1) % SLOTS;
    }
    slot
}
