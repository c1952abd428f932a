//! Finds which option a free-form reply picks. It never guesses: an unclear reply picks none.

use unicode_normalization::UnicodeNormalization;

/// The most options that letters can name.
pub(super) const MOST_CHOICES: usize = 26;

fn words(text: &str) -> Vec<String> {
    let text: String = text.nfc().collect();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The only distinct item.
fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

/// The reply's first word if that is yes or no, or else the only one of the two that it holds.
pub(super) fn yes_or_no(reply: &str) -> Option<bool> {
    let read = |word: &String| match word.as_str() {
        "yes" => Some(true),
        "no" => Some(false),
        _ => None,
    };
    let words = words(reply);
    words
        .first()
        .and_then(read)
        .or_else(|| only(words.iter().filter_map(read)))
}

/// The place in the alphabet of a text that is one letter, such as `b`, `(B)` or `B.`.
pub(super) fn bare_letter(text: &str) -> Option<usize> {
    match text
        .trim_matches(|c: char| c.is_whitespace() || "()[]*.:\"'`".contains(c))
        .as_bytes()
    {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(usize::from(letter.to_ascii_uppercase() - b'A'))
        }
        _ => None,
    }
}

/// The option that `reply` picks. With no `choices`, only a letter can pick one.
pub(super) fn picked(reply: &str, choices: &[String]) -> Option<usize> {
    let count = if choices.is_empty() {
        MOST_CHOICES
    } else {
        choices.len()
    };
    if let Some(letter) = bare_letter(reply).filter(|&letter| letter < count) {
        return Some(letter);
    }
    let said = words(reply);
    let options: Vec<Vec<String>> = choices.iter().map(|choice| words(choice)).collect();
    let is_whole_reply = |&index: &usize| !said.is_empty() && options[index] == said;
    let mentions = letter_mentions(reply, count);
    let with = |wanted: Mention| {
        mentions
            .iter()
            .filter(move |it| it.1 >= wanted)
            .map(|it| it.0)
    };
    only((0..options.len()).filter(is_whole_reply))
        .or_else(|| with(Mention::Declared).next_back())
        .or_else(|| only(with(Mention::Marked)))
        .or_else(|| only(with(Mention::Plain)))
        .or_else(|| {
            mentions
                .is_empty()
                .then(|| quoted(&said, &options))
                .flatten()
        })
}

/// How strongly a capital letter is put forward.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mention {
    /// `B is right`
    Plain,
    /// `(B)`, or `B.` at the start
    Marked,
    /// `the answer is B`
    Declared,
}

fn letter_mentions(reply: &str, count: usize) -> Vec<(usize, Mention)> {
    let spaced = reply.replace(':', ": ");
    let tokens: Vec<&str> = spaced.split_whitespace().collect();
    let mention = |(at, token): (usize, &&str)| {
        let core = token.trim_matches(|c: char| !c.is_alphanumeric());
        let letter = bare_letter(core).filter(|&letter| letter < count)?;
        let before = words(&tokens[at.saturating_sub(3)..at].join(" "));
        let before = before
            .iter()
            .rev()
            .find(|word| !matches!(word.as_str(), "is" | "option"));
        let word_follows = tokens.get(at + 1).is_some_and(|next| {
            next.starts_with(char::is_lowercase)
                && !matches!(*next, "is" | "or" | "and" | "because")
        });
        let is_english_word = matches!(*token, "A" | "I") && word_follows;
        let in_brackets = token.contains(')');
        if is_english_word || (core.starts_with(char::is_lowercase) && !in_brackets) {
            None
        } else if before.is_some_and(|word| word == "answer") && tokens.get(at + 1) != Some(&"or") {
            Some((letter, Mention::Declared))
        } else if in_brackets || (at == 0 && token.ends_with(['.', ':', '*'])) {
            Some((letter, Mention::Marked))
        } else {
            Some((letter, Mention::Plain))
        }
    };
    tokens.iter().enumerate().filter_map(mention).collect()
}

/// The only option whose words the reply holds, not counting one that is part of another.
fn quoted(said: &[String], options: &[Vec<String>]) -> Option<usize> {
    let holds = |whole: &[String], part: &[String]| {
        !part.is_empty() && whole.windows(part.len()).any(|window| window == part)
    };
    let found: Vec<usize> = (0..options.len())
        .filter(|&it| holds(said, &options[it]))
        .collect();
    let is_part = |it: usize| {
        found
            .iter()
            .any(|&other| other != it && holds(&options[other], &options[it]))
    };
    only(found.iter().copied().filter(|&it| !is_part(it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yes_and_no_are_whole_words() {
        assert_eq!(yes_or_no("Yes, as you notice"), Some(true));
        assert_eq!(yes_or_no("Yes, there is no doubt"), Some(true));
        assert_eq!(yes_or_no("In my eyes, no."), Some(false));
        assert_eq!(yes_or_no("It could be yes or no"), None);
        assert_eq!(yes_or_no("Nothing, I know"), None);
    }

    #[test]
    fn a_reply_picks_by_letter_or_by_text_or_not_at_all() {
        let choices = ["cat", "dog", "hot dog", "vitamin B"].map(String::from);
        for (reply, expected) in [
            ("b", Some(1)),
            ("**C**", Some(2)),
            ("B. dog", Some(1)),
            ("Answer:D", Some(3)),
            ("Not (A). The answer is C.", Some(2)),
            ("A is correct", Some(0)),
            ("A dog is on the sofa", Some(1)),
            ("It is a hot dog.", Some(2)),
            ("Vitamin B", Some(3)),
            ("The answer is A or B", None),
            ("a cat and a dog", None),
            ("category", None),
            ("E", None),
            ("", None),
        ] {
            assert_eq!(picked(reply, &choices), expected, "{reply}");
        }
    }

    #[test]
    fn the_pronoun_is_not_the_ninth_option() {
        assert_eq!(picked("I think B", &[]), Some(1));
    }
}
