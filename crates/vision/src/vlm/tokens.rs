//! A reply as a row of tokens, with its markup gone and its denials marked.

use unicode_normalization::UnicodeNormalization;

const DENIALS: &[&str] = &["not", "no", "never", "neither", "nor", "cannot"];
/// Words after which a denial no longer holds.
const TURNS: &[&str] = &[
    "but",
    "so",
    "because",
    "since",
    "and",
    "therefore",
    "thus",
    "hence",
    "instead",
    "rather",
    "doubt",
];

/// What stands between spaces.
pub(super) struct Token {
    pub(super) text: String,
    pub(super) words: Vec<String>,
    /// Whether a word such as `not` comes earlier in its clause.
    pub(super) is_denied: bool,
}

impl Token {
    pub(super) fn is_one_of(&self, words: &[&str]) -> bool {
        matches!(&self.words[..], [word] if words.contains(&word.as_str()))
    }

    pub(super) fn ends_clause(&self) -> bool {
        let bare = self.text.trim_end_matches(['*', '"', '\'', ')']);
        self.words.is_empty() || bare.ends_with(['.', ',', ';', ':', '!', '?'])
    }
}

/// Runs of letters and digits, in lower case. A number keeps its minus sign.
pub(super) fn words(text: &str) -> Vec<String> {
    let text: String = text.nfc().collect();
    let (mut words, mut is_negative, mut may_sign) = (Vec::new(), false, true);
    let is_break = |c: char| !c.is_alphanumeric();
    for piece in text.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        if is_negative && word.starts_with(char::is_numeric) {
            words.push(format!("-{}", word.to_lowercase()));
        } else if !word.is_empty() {
            words.push(word.to_lowercase());
        }
        is_negative = may_sign && matches!(piece, "-" | "−");
        may_sign = !piece.ends_with(['%', '°', ')', ']', '-']);
    }
    words
}

/// `reply` less its tags, with `<answer>` and `\boxed{` spelt out.
fn without_markup(reply: &str) -> String {
    let mut pieces = reply.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (mark, rest) = match piece.split_once('>') {
            Some((tag, rest)) if tag.eq_ignore_ascii_case("answer") => (" answer: ", rest),
            Some((tag, rest)) if tag.starts_with('/') => (" ; ", rest),
            Some(("b" | "i", rest)) => (" ", rest),
            Some((tag, rest)) if tag.len() > 1 && tag.chars().all(|c| c.is_ascii_lowercase()) => {
                plain.extend([" ", tag]);
                (" ", rest)
            }
            _ => (" <", piece),
        };
        plain.extend([mark, rest]);
    }
    plain.replace("\\boxed{", " answer: ")
}

pub(super) fn tokens(reply: &str) -> Vec<Token> {
    let spaced = without_markup(reply.trim())
        .replace(':', ": ")
        .replace('\n', " ; ");
    let mut tokens = Vec::<Token>::new();
    let mut is_denied = false;
    for text in spaced.split_whitespace() {
        let token = Token {
            text: text.to_owned(),
            words: words(text),
            is_denied,
        };
        // "What does not bark is A" picks A; "I do not think it is A" does not.
        let is_main_verb = token.is_one_of(&["is", "are"])
            && !tokens
                .last()
                .is_some_and(|last| last.is_one_of(&["it", "this", "that", "answer"]));
        let denies = token.is_one_of(DENIALS) || text.ends_with("n't") || text.ends_with("n’t");
        is_denied = (is_denied || denies)
            && !(token.ends_clause() || token.is_one_of(TURNS) || is_main_verb);
        tokens.push(token);
    }
    tokens
}
