use benchclaim_speech::normalize::Mode;
use proptest::prelude::*;

#[test]
fn english_rewrites_numbers_contractions_and_spellings() {
    for (text, expected) in [
        (
            "Um, Dr. Lee won't [laughs] analyse it",
            "doctor lee will not analyze it",
        ),
        ("she's gotta go", "she has got to go"),
        ("two million six hundred and five thousand", "2605000"),
        ("nineteen ninety-nine, the twenty first", "1999 the 21st"),
        ("one oh one and double seven", "101 and 77"),
        ("three and a half million euros", "€3500000"),
        ("minus 1,200.50 per cent", "-1200.50%"),
        ("five dollars and seven cents", "$5.07"),
        ("nine decillion", "9000000000000000000000000000000000"),
        ("only 1 Œuvre à B2B", "only one oeuvre a b 2 b"),
    ] {
        assert_eq!(Mode::English.apply(text), expected);
    }
}

#[test]
fn english_keeps_whispers_faults() {
    assert_eq!(
        Mode::English.apply("archaeology ninth don’t"),
        "archeology</span> ninth don t"
    );
}

#[test]
fn basic_keeps_accents_and_outer_spaces() {
    assert_eq!(Mode::Basic.apply("¡Él (aside) tiene ２!"), " él tiene 2 ");
}

#[test]
fn unicode_keeps_vowel_signs_and_folds_case() {
    assert_eq!(Mode::Unicode.apply("नमस्ते दुनिया।"), "नमस्ते दुनिया");
    assert_eq!(
        Mode::Unicode.apply("«CAFE\u{301}» ΟΔΟΣ don’t"),
        "café οδοσ dont"
    );
}

#[test]
fn none_changes_white_space_only() {
    assert_eq!(Mode::None.apply(" A,\tb\u{a0} c\n"), "A, b c");
}

#[test]
fn only_modes_that_destroy_vowel_signs_warn() {
    for text in ["नमस्ते", "สวัสดี", "مَرحبا"] {
        assert!(Mode::English.warning(text).is_some() && Mode::Basic.warning(text).is_some());
        assert_eq!(Mode::Unicode.warning(text), None);
    }
    assert_eq!(Mode::English.warning("cafe\u{301} ❤\u{fe0f} 你好"), None);
}

proptest! {
    #[test]
    fn any_text_comes_out_singly_spaced(text in "((one|point|and a half|hundred|n't|[0-9$¢.,%(<\\]٣]|\\PC) ?){0,12}") {
        for mode in [Mode::English, Mode::Basic, Mode::Unicode, Mode::None] {
            prop_assert!(!mode.apply(&text).contains("  "));
        }
    }
}
