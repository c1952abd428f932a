//! What holds for any input.

use benchclaim_pipeline::{Correction, Mode, Repairer, Settings, parses};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::SAMPLE;

const PIECES: &str = "{ } ( ) [ ] , | @ * ! _ . ; = <- => \" ` ' “ # \\ /\\ ... new in for if match x table 1 é tablé λ \n \r\n";

fn piece() -> impl Strategy<Value = &'static str> {
    prop::sample::select(
        PIECES
            .split(' ')
            .chain(["", "", "", " "])
            .collect::<Vec<_>>(),
    )
}

/// The sample with a few stretches overwritten.
fn damaged() -> impl Strategy<Value = String> {
    prop::collection::vec((0..SAMPLE.len(), 0..4usize, piece()), 1..4).prop_map(|blows| {
        let mut program: Vec<char> = SAMPLE.chars().collect();
        for (at, len, piece) in blows {
            program.splice(
                at.min(program.len())..(at + len).min(program.len()),
                piece.chars(),
            );
        }
        program.into_iter().collect()
    })
}

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(piece(), 0..12).prop_map(|pieces| pieces.concat())
}

fn replayed(program: &str, correction: &Correction) -> String {
    let mut text = program.to_owned();
    correction
        .edits
        .iter()
        .rev()
        .for_each(|edit| text.replace_range(edit.span.bytes.clone(), &edit.replacement));
    text
}

#[test]
fn an_insertion_before_a_new_quote_is_listed_before_it() {
    let (program, mut settings) = ("*\"}", Settings::new(Mode::Fast));
    settings.top = 3;
    let report = Repairer::new(settings).repair(program).unwrap();
    let correction = report.offers.iter().find(|it| it.text == "*@\"\"");
    assert_eq!(replayed(program, correction.unwrap()), "*@\"\"");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn corrections_parse_are_ranked_and_follow_from_their_edits(program in prop_oneof![damaged(), soup()], mode in prop::sample::select(&Mode::ALL[..])) {
        let repair = |top| {
            let mut settings = Settings::new(mode);
            settings.top = top;
            Repairer::new(settings).repair(&program)
        };
        let Ok(report) = repair(3) else { return Ok(()) };
        prop_assert!(report.corrections.is_sorted_by_key(|correction| correction.cost));
        for correction in report.corrections.iter().chain(&report.offers) {
            prop_assert!(parses(&correction.text), "{}", correction.text);
            prop_assert_eq!(&replayed(&program, correction), &correction.text);
        }
        let alone = repair(1).unwrap();
        prop_assert_eq!(alone.corrections.first(), report.corrections.first());
        prop_assert_eq!((alone.offers.first(), alone.doubt), (report.offers.first(), report.doubt));
    }

    #[test]
    fn a_comment_between_any_two_tokens_survives(at in 0..SAMPLE.len(), lost in prop::sample::select(&["{", "}", "(", ")", "|", ",", "!", "*", "@"][..])) {
        let Some(at) = SAMPLE[at..].find(lost).map(|offset| at + offset).filter(|&at| !SAMPLE[at..].starts_with("* E") && !SAMPLE[at..].starts_with("*/")) else { return Ok(()) };
        let comment = " /* kept {\t */ ";
        let program = [&SAMPLE[..at], comment, &SAMPLE[at + 1..]].concat();
        prop_assert!(crate::best(Mode::Balanced, &program).contains(comment.trim()));
    }
}
