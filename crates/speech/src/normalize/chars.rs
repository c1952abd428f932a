//! Classes of characters, drawn where Python's `re` and `unicodedata` draw them.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Alphanumeric,
    /// A mark that takes no room of its own, such as an accent.
    Diacritic,
    Mark,
    Punctuation,
    Symbol,
    Other,
}

impl Class {
    /// Whether Whisper puts a space in place of such a character.
    pub(super) fn is_separator(self) -> bool {
        !matches!(self, Self::Alphanumeric | Self::Other)
    }
}

#[inline]
pub(super) fn class(c: char) -> Class {
    if c.is_ascii_alphanumeric() {
        return Class::Alphanumeric;
    }
    if c == ' ' {
        return Class::Other;
    }
    match get_general_category(c).abbreviation().as_bytes() {
        [b'L' | b'N', _] => Class::Alphanumeric,
        b"Mn" => Class::Diacritic,
        [b'M', _] => Class::Mark,
        [b'P', _] => Class::Punctuation,
        [b'S', _] => Class::Symbol,
        _ => Class::Other,
    }
}

#[inline]
pub(super) fn is_word(c: char) -> bool {
    c == '_' || class(c) == Class::Alphanumeric
}

#[inline]
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

/// Whether `c` is a decimal digit of any script.
#[inline]
pub(super) fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || (!c.is_ascii() && get_general_category(c) == Category::DecimalNumber)
}

/// The ASCII form of a decimal digit. Unicode lays out every script's digits from 0 to 9.
pub(super) fn ascii_digit(digit: char) -> char {
    if digit.is_ascii() {
        return digit;
    }
    let before = ('\0'..digit).rev().take_while(|&c| is_digit(c)).count();
    char::from(b'0' + (before % 10) as u8)
}

/// Whether `c` is a mark of one script, and not an accent, a kana voicing mark or a selector.
pub(super) fn is_vowel_sign(c: char) -> bool {
    matches!(class(c), Class::Diacritic | Class::Mark)
        && !matches!(c, '\u{300}'..='\u{489}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{20ff}'
            | '\u{3099}'..='\u{309a}' | '\u{fe00}'..='\u{fe2f}' | '\u{e0100}'..)
}

/// Plain letters for those that have no decomposition.
pub(super) fn plain_letters(c: char) -> Option<&'static str> {
    Some(match c {
        'æ' => "ae",
        'Æ' => "AE",
        'đ' | 'ð' => "d",
        'Đ' | 'Ð' => "D",
        'ł' => "l",
        'Ł' => "L",
        'ø' => "o",
        'Ø' => "O",
        'œ' => "oe",
        'Œ' => "OE",
        'ß' => "ss",
        'ẞ' => "SS",
        'þ' | 'Þ' => "th",
        _ => return None,
    })
}
