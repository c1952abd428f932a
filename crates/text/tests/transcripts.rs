//! Edit distance, and files of transcripts.
#![allow(clippy::unwrap_used)]
use std::fs;
use std::path::Path;

use benchclaim_scoring::{Scoring, TextPath};
use benchclaim_text::{
    Edit, Keyed, Named, Side, Wanted, align, aligned_view, count, count_chars, count_words,
    distance, match_ids, nearest_readings, read_sides,
};
use benchclaim_types::Rng;
use proptest::prelude::*;

fn textbook_distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let cost = (diagonal + usize::from(x != y)).min(row[j].min(row[j + 1]) + 1);
            diagonal = std::mem::replace(&mut row[j + 1], cost);
        }
    }
    row[b.len()]
}

fn assert_cheapest(a: &[u8], b: &[u8]) {
    let (mut left, mut right) = (a.iter(), b.iter());
    let edits = align(a, b);
    for edit in &edits {
        match edit {
            Edit::Hit => assert_eq!(left.next(), right.next()),
            Edit::Substitute => assert_ne!(left.next(), right.next()),
            Edit::Delete => assert!(left.next().is_some()),
            Edit::Insert => assert!(right.next().is_some()),
        }
    }
    assert_eq!((left.next(), right.next()), (None, None));
    let expected = textbook_distance(a, b);
    assert_eq!(
        edits.iter().filter(|&&edit| edit != Edit::Hit).count(),
        expected
    );
    assert_eq!(distance(a, b), expected);
    assert_eq!(count(a, b).errors(), expected as u64);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]
    #[test]
    fn alignments_are_valid_and_cheapest(
        a in prop::collection::vec(0u8..4, 0..200),
        b in prop::collection::vec(0u8..5, 0..200),
    ) {
        assert_cheapest(&a, &b);
    }

    #[test]
    fn texts_count_as_their_tokens_do(parts in prop::array::uniform4("[ab ]{0,20}")) {
        let [start, x, y, end] = &parts;
        let (a, b) = (format!("{start}{x}{end}"), format!("{start}{y}{end}"));
        let words = |text| str::split_whitespace(text).collect::<Vec<_>>();
        let (quick, slow) = (count_words(&a, &b), count(&words(&a), &words(&b)));
        prop_assert_eq!((quick.errors(), quick.reference_len()), (slow.errors(), slow.reference_len()));
        prop_assert_eq!(count_chars(&a, &b), count(a.as_bytes(), b.as_bytes()));
    }
}

#[test]
fn tables_too_large_to_keep_give_the_cheapest_alignment() {
    let mut rng = Rng::new(1);
    let mut random = |len| (0..len).map(|_| rng.below(20) as u8).collect::<Vec<_>>();
    let (a, unrelated) = (random(2600), random(2300));
    let shifted = [&unrelated[..400], &a[..1200], &a[1700..], &unrelated[..9]].concat();
    let noisy: Vec<u8> = a
        .iter()
        .map(|&token| token.max(1))
        .filter(|&token| token != 7)
        .collect();
    for b in [unrelated, shifted, noisy] {
        assert_cheapest(&a, &b);
    }
}

#[test]
fn long_texts_that_barely_differ_have_their_exact_distance() {
    let a = Vec::from_iter(0..40_000);
    // The larger shift leaves the narrow band that is tried first.
    for shift in [5, 100] {
        let b = Vec::from_iter(shift..40_000 + shift);
        assert_eq!(distance(&a, &b), 2 * shift);
    }
}

#[test]
fn words_invented_on_silence_are_insertions() {
    let counts = count_words("", "hello there");
    assert_eq!((counts.insertions, counts.rate()), (2, 2.0));
}

#[test]
fn any_white_space_separates_words() {
    assert_eq!(count_words("a\tb\u{a0}c\n", "a b  c").errors(), 0);
}

#[test]
fn characters_are_code_points() {
    let counts = count_chars("naïve", "naive");
    assert_eq!((counts.hits, counts.substitutions), (4, 1));
}

#[test]
fn the_view_marks_each_error_under_its_word() {
    let view = aligned_view("the black cat sat on", "the cat sits on it", 3);
    let expected = "REF: the black cat sat  on **\nHYP: the ***** cat sits on it\n         D         S       I\n";
    assert_eq!(view, expected);
}

fn parsed(name: &str, text: &str) -> Result<Keyed, String> {
    Keyed::parse(Path::new(name), text, Side::Predictions).map_err(|error| error.to_string())
}

fn listed(keyed: &Keyed) -> Vec<(&str, &str)> {
    keyed
        .entries
        .iter()
        .map(|entry| (&*entry.id, &*entry.text))
        .collect()
}

#[test]
fn every_form_reads_the_same() {
    for (name, text) in [
        ("a.tsv", "u1\tyes, \"sir\"\nu2\t\n"),
        ("a.txt", "\r\nu1\tyes, \"sir\"\r\n\r\nu2\r\n"),
        ("a.tsv", "u1\tyes, \"sir\"\ru2\t\r"),
        (
            "a.tsv",
            "Run 3\t\n\nID\tText\nu1\t\"yes, \"\"sir\"\"\"\nu2\t\n\t\n",
        ),
        (
            "a.tsv",
            "speaker\tpath\tsentence\tage\ns\tu1\tyes, \"sir\"\t9\ns\tu2\t\t9\n",
        ),
        ("a.csv", "u1,\"yes, \"\"sir\"\"\"\nu2,\n,\n"),
        ("a.csv", "Run 3\nid;text\nu1;\"yes, \"\"sir\"\"\"\nu2;\n"),
        (
            "a",
            "[\n{\"id\":\"u1\",\"text\":\"yes, \\\"sir\\\"\"},\n{\"id\":\"u2\",\"text\":null}]",
        ),
        ("metadata.csv", "u1|yes, \"sir\"\nu2|\n"),
        ("text", "u1  yes, \"sir\"\nu2\n"),
        ("a.trn", ";; note\nyes, \"sir\" (u1)\n (u2)\n"),
        ("hyp", "yes, \"sir\" (u1 -512)\n(u2)\n"),
        (
            "a",
            "{\"id\":\"u1\",\"pred_text\":\"yes, \\\"sir\\\"\"}\n{\"id\":\"u2\",\"text\":\"no\",\"pred_text\":\"\"}",
        ),
    ] {
        assert_eq!(
            listed(&parsed(name, text).unwrap()),
            [("u1", "yes, \"sir\""), ("u2", "")],
            "{text:?}"
        );
    }
}

#[test]
fn bad_lines_are_refused_by_number() {
    for (name, text, message) in [
        (
            "a.tsv",
            "b\tx\n\na\ty\nb\tz\n",
            "line 4: the id `b` is repeated from line 1",
        ),
        (
            "a.csv",
            "b,x\r\n\r\na,y\r\nb,z\r\n",
            "line 4: the id `b` is repeated from line 1",
        ),
        (
            "a.tsv",
            "a\tx\nb\ty\nc z\n",
            "a.tsv, line 3: `c z` is not `id<TAB>text`",
        ),
        (
            "a.tsv",
            "a\tx\t1\nb\ty\t2\nc\tz\t3\n",
            "more than two columns",
        ),
        ("a.trn", "x (a)\ny\n", "a.trn, line 2: `y` has no id"),
        ("a.jsonl", "{\"id\":\"a\"}", "a.jsonl, line 1: no text"),
    ] {
        let error = parsed(name, text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_plain_word_is_never_taken_for_an_id() {
    assert!(
        parsed("a.txt", "hello there")
            .unwrap_err()
            .contains("no ids")
    );
    assert!(parsed("a.txt", "utt1 there").unwrap().warnings.is_empty());
}

proptest! {
    #[test]
    fn the_nearest_readings_are_as_near_as_any(
        parts in prop::array::uniform5("([abc] ){0,3}"),
        heard in "([abc] ){0,8}",
    ) {
        let [start, x, y, z, end] = &parts;
        let truth = format!("{start}{{ {x}/ {{{y}/{z}}} / @ }} {end}");
        let [chosen, _] = nearest_readings([(&truth, true), (&heard, false)], &str::to_owned).unwrap();
        let all = [x, y, z, ""].map(|way| count_words(&format!("{start}{way}{end}"), &heard).errors());
        prop_assert_eq!(Some(count_words(&chosen, &heard).errors()), all.into_iter().min());
    }
}

#[test]
fn one_folder_can_hold_both_sides() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("s")).unwrap();
    for (name, text) in [
        ("s/a.gt.txt", "right\r\n"),
        ("s/a.txt", "wrong"),
        ("s/a.wav", ""),
        ("s/._a.txt", ""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let path = TextPath {
        path: folder.path(),
        encoding: Default::default(),
    };
    let request = Scoring {
        truth: path,
        predictions: path,
        options: Default::default(),
        worst: 0,
    };
    let sides = read_sides(
        &request,
        Named::default(),
        Wanted::Pages,
        [None, None],
        &str::to_owned,
    );
    let [truth, predictions] = sides.unwrap();
    assert_eq!(listed(&truth), [("s/a", "right")]);
    assert_eq!(listed(&predictions), [("s/a", "wrong")]);
}

#[test]
fn ids_are_matched_and_strays_reported() {
    let truth = parsed("t", "a\t1\nb\t2\ncafé\t3\nd\t4\ne\t5\n").unwrap();
    let given = parsed(
        "p",
        "cafe\u{301}\t3\nwav\\d.WAV\t4\na\t1\nx/e.wav\t5\ny/e.wav\t5\n",
    )
    .unwrap();
    let matched = match_ids(&truth, &given);
    let predictions: Vec<_> = matched.pairs.iter().map(|pair| pair.prediction).collect();
    assert_eq!(predictions, ["1", "", "3", "4", ""]);
    assert_eq!(matched.missing, ["b", "e"]);
    assert_eq!(matched.extra, ["x/e.wav", "y/e.wav"]);
    assert_eq!(matched.warnings().len(), 2);
}

#[test]
fn a_choice_of_fields_is_made_by_side_and_told() {
    for (side, other, read) in [
        (Side::Predictions, "transcription", "transcription"),
        (Side::Predictions, "predicted_text", "predicted_text"),
        (Side::Predictions, "output", "output"),
        (Side::Truth, "label", "text"),
        (Side::Truth, "ref", "ref"),
    ] {
        for text in [
            format!(r#"{{"id":"1","text":"text","{other}":"{other}"}}"#),
            format!("id,text,{other}\n1,text,{other}\n"),
        ] {
            let keyed = Keyed::parse(Path::new("a"), &text, side).unwrap();
            assert_eq!(listed(&keyed), [("1", read)]);
            assert!(keyed.warnings[0].ends_with(&format!("read from `{read}`")));
        }
    }
}

#[test]
fn a_header_is_never_scored_in_silence() {
    for (text, warnings) in [
        ("id\tanswer\n1\tcat\n", 0),
        ("id\toutput\n1\tcat\n", 0),
        ("index\tquestion\tanswer\n1\tWhat?\tcat\n", 0),
        ("id,question,answer\n1,What?,cat\n", 0),
        ("ID\tmine\n1\tcat\n", 1),
    ] {
        let keyed = parsed("a", text).unwrap();
        assert_eq!(listed(&keyed), [("1", "cat")], "{text:?}");
        assert_eq!(keyed.warnings.len(), warnings, "{text:?}");
    }
    let error = parsed("a", "id,mine,yours\n1,cat,dog\n").unwrap_err();
    assert!(error.contains("line 1: the header"), "{error}");
    assert_eq!(
        listed(&parsed("a", "id text\nu1 cat\n").unwrap()),
        [("u1", "cat")]
    );
}

#[test]
fn what_may_be_a_third_column_is_refused() {
    for (name, text) in [
        ("a.tsv", "u1\ta b\t0.93\n"),
        ("a.tsv", "u1\ta\tb\nu2\tc\t1\nu3\t\t0\n"),
        ("a.csv", "u1,a b,0.93\n"),
    ] {
        let error = parsed(name, text).unwrap_err();
        assert!(
            error.contains("line 1: the rows have more than two columns"),
            "{error}"
        );
    }
}
