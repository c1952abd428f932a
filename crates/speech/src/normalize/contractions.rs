//! Dropping fillers, and spelling out titles and contractions.

use super::chars::{is_space, is_word};
use super::rewrite::{after_word, any_byte, rewrite};

/// Endings that become words, in the order in which they are tried.
const ENDINGS: [(&str, &str); 14] = [
    ("'d been", " had been"),
    ("'s been", " has been"),
    ("'d gone", " had gone"),
    ("'s gone", " has gone"),
    ("'d done", " had done"),
    ("'s got", " has got"),
    ("n't", " not"),
    ("'re", " are"),
    ("'s", " is"),
    ("'d", " would"),
    ("'ll", " will"),
    ("'t", " not"),
    ("'ve", " have"),
    ("'m", " am"),
];

pub(super) fn expand(text: &mut String) {
    let apostrophe = |byte| byte == b'\'';
    if !any_byte(text, apostrophe) {
        return replace_words(text, |word, tail| {
            filler(word, tail).or_else(|| short_form(word, tail))
        });
    }
    // An apostrophe joins the word before it across fillers, so here the steps are taken in turn.
    replace_words(text, filler);
    rewrite(text, apostrophe, |place| {
        let gap = place.before.len() - place.before.trim_end_matches(is_space).len();
        (gap > 0).then(|| (place.span(gap, &place.rest[1..]), "'"))
    });
    replace_words(text, short_form);
    let mut present = [false; ENDINGS.len()];
    for (at, _) in text.match_indices('\'') {
        for (seen, (ending, _)) in present.iter_mut().zip(ENDINGS) {
            *seen |= text[at..].starts_with(ending.trim_start_matches('n'));
        }
    }
    for ((ending, words), _) in ENDINGS
        .into_iter()
        .zip(present)
        .filter(|&(_, present)| present)
    {
        let (stem, rest) = ending.split_at(usize::from(ending.starts_with('n')));
        rewrite(text, apostrophe, |place| {
            let tail = after_word(place.rest, rest)?;
            place
                .before
                .ends_with(stem)
                .then(|| (place.span(stem.len(), tail), words))
        });
    }
}

/// A word's replacement, and how many bytes after the word it also stands for.
type Expansion = Option<(&'static str, usize)>;

fn replace_words(text: &mut String, rule: impl Fn(&str, &str) -> Expansion) {
    let mut new = String::new();
    let (mut done, mut at) = (0, 0);
    while at < text.len() {
        let start = at;
        at += text.as_bytes()[at..]
            .iter()
            .take_while(|byte| byte.is_ascii_lowercase())
            .count();
        if at > start
            && let Some((replacement, more)) = rule(&text[start..at], &text[at..])
            && !text[..start].ends_with(is_word)
            && !text[at + more..].starts_with(is_word)
        {
            new.push_str(&text[done..start]);
            new.push_str(replacement);
            at += more;
            done = at;
        }
        at += 1;
    }
    if done > 0 {
        new.push_str(&text[done..]);
        *text = new;
    }
}

fn filler(word: &str, _tail: &str) -> Expansion {
    matches!(word, "uh" | "um" | "mm" | "mmm" | "hmm" | "mhm").then_some(("", 0))
}

fn short_form(word: &str, tail: &str) -> Expansion {
    let (ending, long) = match word {
        "ain" => ("'t", "aint"),
        "can" => ("'t", "can not"),
        "i" => ("'ma", "i am going to"),
        "let" => ("'s", "let us"),
        "ma" => ("'am", "madam"),
        "won" => ("'t", "will not"),
        "y" => ("'all", "you all"),
        _ => ("", slang(word).or_else(|| title(word))?),
    };
    tail.starts_with(ending).then_some((long, ending.len()))
}

fn slang(word: &str) -> Option<&'static str> {
    Some(match word {
        "coulda" => "could have",
        "gonna" => "going to",
        "gotta" => "got to",
        "imma" => "i am going to",
        "shoulda" => "should have",
        "wanna" => "want to",
        "woulda" => "would have",
        _ => return None,
    })
}

fn title(word: &str) -> Option<&'static str> {
    Some(match word {
        "ald" => "alderman ",
        "assoc" => "associate ",
        "asst" => "assistant ",
        "capt" => "captain ",
        "col" => "colonel ",
        "dr" => "doctor ",
        "esq" => "esquire ",
        "gen" => "general ",
        "gov" => "governor ",
        "hon" => "honorable ",
        "jr" => "junior ",
        "lt" => "lieutenant ",
        "mr" => "mister ",
        "mrs" => "missus ",
        "pres" => "president ",
        "prof" => "professor ",
        "rep" => "representative ",
        "rev" => "reverend ",
        "sen" => "senator ",
        "sr" => "senior ",
        "st" => "saint ",
        _ => return None,
    })
}
