//! Layer 1 against brute force.

use benchclaim_pipeline::Lexicon;
use proptest::prelude::*;

fn brute_force<'a>(words: &[&'a str], written: &str, limit: usize) -> Vec<(&'a str, usize)> {
    let mut near: Vec<_> = words
        .iter()
        .map(|&word| (word, strsim::osa_distance(word, written)))
        .collect();
    near.retain(|&(_, distance)| distance <= limit);
    near.sort_unstable();
    near.dedup();
    near
}

#[test]
fn the_lattice_finds_exactly_the_near_words_among_all_short_ones() {
    let mut words = vec![String::new()];
    for index in 0..40 {
        words.extend(['a', 'b', 'c'].map(|letter| format!("{}{letter}", words[index])));
    }
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let lexicon = Lexicon::new(words.iter().copied());
    for (written, limit) in words
        .iter()
        .flat_map(|written| (0..=3).map(move |limit| (written, limit)))
    {
        assert_eq!(
            lexicon.within(written, limit),
            brute_force(&words, written, limit),
            "{written}"
        );
    }
}

proptest! {
    #[test]
    fn the_lattice_agrees_with_brute_force(words in prop::collection::vec("[a-d]{0,9}", 0..40), written in "[a-d]{0,9}", limit in 0..=3usize) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        prop_assert_eq!(Lexicon::new(words.iter().copied()).within(&written, limit), brute_force(&words, &written, limit));
    }
}
