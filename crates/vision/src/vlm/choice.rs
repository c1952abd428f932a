//! Finds which option a free-form reply picks. It never guesses: an unclear reply picks none.

use super::tokens::{Token, tokens, words};

/// The most options that letters can name.
pub(super) const MOST_CHOICES: usize = 26;

/// Words that follow a letter or an answer, and never the article `a` or the pronoun `I`.
const LINKS: &[&str] = &[
    "is", "or", "and", "because", "since", "as", "but", "which", "seems", "shows", "fits",
    "matches",
];
/// Words that start a new clause after a `no` with no comma.
const SUBJECTS: &[&str] = &[
    "i", "it", "he", "she", "we", "they", "there", "this", "that", "the", "not",
];
/// Words that make `no` a figure of speech.
const IDIOMS: &[&str] = &[
    "idea",
    "clue",
    "doubt",
    "way",
    "telling",
    "answer",
    "information",
];
const OPTION_WORDS: &[&str] = &["option", "choice", "letter"];
/// Words that make an option the answer.
const PRAISE: &[&str] = &["correct", "right", "best"];
/// How Chinese says "the answer is".
const ANSWER_IS: [&str; 4] = ["答案是", "答案为", "答案：", "答案:"];

/// The only distinct item.
fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

/// The reply's first word if that is yes or no, or else the only one of the two that it holds.
pub(super) fn yes_or_no(reply: &str) -> Option<bool> {
    let tokens = tokens(reply);
    let read = |at: usize, word: &String| match word.as_str() {
        "yes" => Some(true),
        "no" if !is_mere_determiner(&tokens, at) => Some(false),
        _ => None,
    };
    let mut said = tokens
        .iter()
        .enumerate()
        .flat_map(|(at, token)| token.words.iter().map(move |word| read(at, word)));
    said.next().flatten().or_else(|| only(said.flatten()))
}

/// Whether the `no` at `at` only qualifies a noun, as in "I have no idea". "There is no dog" answers.
fn is_mere_determiner(tokens: &[Token], at: usize) -> bool {
    let stands_alone = tokens[at].ends_clause() || tokens[at].words.len() > 1;
    let next = tokens.get(at + 1).and_then(|next| next.words.first());
    let Some(next) = next.filter(|_| !stands_alone).map(String::as_str) else {
        return false;
    };
    let before = tokens[..at].last().and_then(|token| token.words.last());
    let follows_verb = before.is_some_and(|word| matches!(word.as_str(), "is" | "are" | "s"));
    IDIOMS.contains(&next) || !(follows_verb || LINKS.contains(&next) || SUBJECTS.contains(&next))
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
    let in_english = |text: String, cue: &&str| text.replace(cue, ". Answer: ");
    let tokens = tokens(&ANSWER_IS.iter().fold(reply.to_owned(), in_english));
    let mentions = letter_mentions(&tokens, &options, count);
    let with = |wanted: Mention| {
        mentions
            .iter()
            .filter(move |it| it.1 >= wanted)
            .map(|it| it.0)
    };
    let is_as_written =
        |&index: &usize| !reply.trim().is_empty() && choices[index].trim() == reply.trim();
    only((0..choices.len()).filter(is_as_written))
        .or_else(|| only((0..options.len()).filter(is_whole_reply)))
        .or_else(|| with(Mention::Declared).next_back())
        .or_else(|| only(with(Mention::Marked)))
        .or_else(|| only(with(Mention::Plain)))
        .or_else(|| {
            mentions
                .is_empty()
                .then(|| quoted(reply, &tokens, &options))
                .flatten()
        })
}

/// How strongly a letter is put forward.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mention {
    /// `B is right`
    Plain,
    /// `(B)`, or `B.` at the start
    Marked,
    /// `the answer is B`
    Declared,
}

/// Whether the token at `at` is the article or the pronoun, and not an option's letter.
fn is_english_word(tokens: &[Token], at: usize, options: &[Vec<String>]) -> bool {
    let previous = tokens[..at].last();
    let Some(next) = tokens.get(at + 1) else {
        return false;
    };
    if next.words.is_empty()
        || next.is_one_of(LINKS)
        || previous.is_some_and(|it| it.is_one_of(OPTION_WORDS) && !it.ends_clause())
    {
        return false;
    }
    let word_follows = next.text.starts_with(char::is_lowercase);
    match tokens[at].text.as_str() {
        "a" | "i" => true,
        "I" => word_follows,
        // Inside a sentence, the article is seldom a capital.
        "A" => {
            let names_option = options.iter().any(|it| it.first() == next.words.first());
            word_follows && (names_option || previous.is_none_or(Token::ends_clause))
        }
        _ => false,
    }
}

/// The letters that the reply puts forward, leaving out those that it denies.
fn letter_mentions(
    tokens: &[Token],
    options: &[Vec<String>],
    count: usize,
) -> Vec<(usize, Mention)> {
    let mention = |(at, token): (usize, &Token)| {
        let core = token.text.trim_matches(|c: char| !c.is_alphanumeric());
        let letter = bare_letter(core).filter(|&letter| letter < count)?;
        let follows = |ahead: usize, words: &[&str]| {
            tokens.get(at + ahead).is_some_and(|it| it.is_one_of(words))
        };
        let is_rejected =
            !token.ends_clause() && follows(1, &["is"]) && follows(2, &["wrong", "incorrect"]);
        if token.is_denied || is_rejected || is_english_word(tokens, at, options) {
            return None;
        }
        let before = tokens[at.saturating_sub(4)..at]
            .iter()
            .flat_map(|it| &it.words);
        let cue = before
            .rev()
            .find(|word| *word != "is" && !OPTION_WORDS.contains(&word.as_str()));
        let in_brackets = token.text.contains(')');
        let mut lead = tokens[..at]
            .iter()
            .rev()
            .skip_while(|it| it.is_one_of(&["is"]));
        let is_called_right = lead.next().is_some_and(|it| it.is_one_of(OPTION_WORDS))
            && (lead.next()).is_some_and(|it| it.is_one_of(PRAISE) && !it.ends_clause());
        if (is_called_right || cue.is_some_and(|word| word == "answer")) && !follows(1, &["or"]) {
            Some((letter, Mention::Declared))
        } else if core.starts_with(char::is_lowercase) && !in_brackets {
            None
        } else if in_brackets || (at == 0 && token.text.ends_with(['.', ':', '*'])) {
            Some((letter, Mention::Marked))
        } else {
            Some((letter, Mention::Plain))
        }
    };
    tokens.iter().enumerate().filter_map(mention).collect()
}

/// The only option whose words the reply holds and does not deny, not counting one that is part of another.
fn quoted(reply: &str, tokens: &[Token], options: &[Vec<String>]) -> Option<usize> {
    let (said, denied): (Vec<String>, Vec<bool>) = tokens
        .iter()
        .flat_map(|token| {
            token
                .words
                .iter()
                .map(|word| (word.clone(), token.is_denied))
        })
        .unzip();
    let holds = |whole: &[String], part: &[String]| {
        !part.is_empty() && whole.windows(part.len()).any(|window| window == part)
    };
    let found: Vec<usize> = (0..options.len())
        .filter(|&it| holds(&said, &options[it]))
        .collect();
    let is_part = |it: usize| {
        found
            .iter()
            .any(|&other| other != it && holds(&options[other], &options[it]))
    };
    let is_affirmed = |it: usize| match &options[it][..] {
        [word] if word == "no" => yes_or_no(reply) == Some(false),
        option => said
            .windows(option.len())
            .zip(&denied)
            .any(|(window, &denied)| window == option && !denied),
    };
    only(
        found
            .iter()
            .copied()
            .filter(|&it| !is_part(it) && is_affirmed(it)),
    )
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
    fn no_before_a_noun_is_not_always_an_answer() {
        let choices = ["yes", "no"].map(String::from);
        for (reply, is_no) in [
            ("I have no idea", false),
            ("No idea.", false),
            ("There is no way to tell", false),
            ("No it isn't", true),
            ("There is no dog in the picture", true),
            ("<answer>no</answer>", true),
        ] {
            assert_eq!(yes_or_no(reply), is_no.then_some(false), "{reply}");
            assert_eq!(picked(reply, &choices), is_no.then_some(1), "{reply}");
        }
    }

    #[test]
    fn reasons_denials_and_markup_do_not_mislead() {
        let choices = ["cat", "dog"].map(String::from);
        for (reply, expected) in [
            ("The answer is A since it purrs", Some(0)),
            ("Option A shows it", Some(0)),
            ("I pick A given the whiskers", Some(0)),
            ("The answer is A since B barks", Some(0)),
            ("The answer is a dog", Some(1)),
            ("Answer: A small dog", Some(1)),
            ("The answer is not B", None),
            ("It is not a dog", None),
            ("It isn't a cat or a dog", None),
            ("I don't think the answer is B", None),
            ("B is wrong", None),
            ("Not a dog but a cat", Some(0)),
            ("It is A, not B", Some(0)),
            ("What does not bark is A", Some(0)),
            ("Answer: b", Some(1)),
            ("Option A purrs. So the correct option is B.", Some(1)),
            ("A. no\nB. yes\nThe best choice is **B**.", Some(1)),
            ("(A) is correct. Option B barks.", Some(0)),
            ("不是A，答案是B。", Some(1)),
            ("Answer:\na", Some(0)),
            ("<answer>B</answer>", Some(1)),
            ("<think>A?</think><answer>b</answer>", Some(1)),
            ("So $\\boxed{B}$", Some(1)),
        ] {
            assert_eq!(picked(reply, &choices), expected, "{reply}");
        }
    }

    #[test]
    fn signs_and_symbols_tell_options_apart() {
        for (choices, reply, expected) in [
            (["1", "-1"], "-1", Some(1)),
            (["-1", "1"], "It is 1.", Some(1)),
            (["-5", "10"], "5", None),
            (["<", ">"], ">", Some(1)),
            (["0%-10%", "10%-20%"], "10-20%", Some(1)),
            (["3-5", "6-8"], "about 6-8", Some(1)),
        ] {
            assert_eq!(
                picked(reply, &choices.map(String::from)),
                expected,
                "{reply}"
            );
        }
    }

    #[test]
    fn the_pronoun_is_not_the_ninth_option() {
        assert_eq!(picked("I think B", &[]), Some(1));
    }
}
