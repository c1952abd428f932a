//! The steps of the English normaliser. Their order is part of its behaviour.

use unicode_normalization::UnicodeNormalization;

use super::chars::{Class, class, is_digit, is_space, is_word, plain_letters};
use super::lexicon::{Word, look_up};
use super::rewrite::{Place, after_word, any_byte, drop_asides, rewrite, squeeze_spaces};
use super::{contractions, numbers};

const CURRENCIES: [char; 3] = ['$', '€', '£'];

pub(super) fn normalize(text: &str) -> String {
    let mut text = text.to_lowercase();
    drop_asides(&mut text);
    contractions::expand(&mut text);
    if has_more_than_words(&text) {
        join_thousands(&mut text);
        drop_loose(&mut text, &['.'], true);
        text = without_symbols(&text);
    }
    spell_halves(&mut text);
    part_digits_from_letters(&mut text);
    let mut text = numbers::convert(&text);
    if has_more_than_words(&text) {
        tidy_numbers(&mut text);
    }
    text
}

fn has_more_than_words(text: &str) -> bool {
    any_byte(text, |byte| !byte.is_ascii_lowercase() & (byte != b' '))
}

fn tidy_numbers(text: &mut String) {
    join_cents(text);
    keep_only_cents(text);
    rewrite(
        text,
        |byte| byte == b'1',
        |place| {
            let (tail, word) = match after_word(place.rest, "1s") {
                Some(tail) => (tail, "ones"),
                None => (after_word(place.rest, "1")?, "one"),
            };
            place.starts_word().then(|| (place.span(0, tail), word))
        },
    );
    drop_loose(text, &['.', '$', '¢', '€', '£'], false);
    rewrite(
        text,
        |byte| byte == b'%',
        |place| {
            let last = place
                .before
                .chars()
                .next_back()
                .filter(|c| !c.is_ascii_digit())?;
            Some((
                place.span(last.len_utf8(), &place.rest[1..]),
                format!("{last} "),
            ))
        },
    );
    squeeze_spaces(text);
}

/// `1,000` becomes `1000`.
fn join_thousands(text: &mut String) {
    rewrite(
        text,
        |byte| byte == b',',
        |place| {
            let mut tail = place.rest[1..].chars();
            let left = place.before.chars().next_back().filter(|&c| is_digit(c))?;
            let right = tail.next().filter(|&c| is_digit(c))?;
            Some((
                place.span(left.len_utf8(), tail.as_str()),
                String::from_iter([left, right]),
            ))
        },
    );
}

/// Puts a space for each sign that no digit follows. The next character is passed over unread.
fn drop_loose(text: &mut String, signs: &[char], at_end: bool) {
    rewrite(
        text,
        |byte| matches!(byte, b'.' | b'$' | 0xc2 | 0xe2),
        |place| {
            let mut tail = place.rest.strip_prefix(signs)?.chars();
            let next = tail.next();
            let loose = next.map_or(at_end, |c| !c.is_ascii_digit());
            loose.then(|| {
                (
                    place.span(0, tail.as_str()),
                    std::iter::once(' ').chain(next).collect::<String>(),
                )
            })
        },
    );
}

/// Drops accents, and puts a space for any mark or symbol that cannot be part of a number.
fn without_symbols(text: &str) -> String {
    if text.is_ascii() {
        let drops = |byte: u8| byte.is_ascii_punctuation() & !matches!(byte, b'.' | b'%' | b'$');
        let plain = text
            .bytes()
            .map(|byte| if drops(byte) { b' ' } else { byte })
            .collect();
        return String::from_utf8(plain).unwrap_or_default();
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.nfkd() {
        match (class(c), plain_letters(c)) {
            (Class::Diacritic, _) => {}
            (kind, _) if kind.is_separator() && !matches!(c, '.' | '%' | '$' | '¢' | '€' | '£') => {
                plain.push(' ')
            }
            (_, Some(letters)) => plain.push_str(letters),
            (_, None) => plain.push(c),
        }
    }
    plain
}

/// `and a half` becomes `point five` after a number word, and is lost where nothing precedes it.
fn spell_halves(text: &mut String) {
    if !text.contains("half") {
        return;
    }
    let mut parts = Vec::new();
    let mut done = 0;
    for (at, _) in text.match_indices("and") {
        let (before, rest) = text.split_at(at);
        let place = Place { before, rest };
        let tail = next_word(&rest[3..], "a").and_then(|tail| next_word(tail, "half"));
        let Some(tail) = tail.filter(|_| place.starts_word()) else {
            continue;
        };
        let part = &before[done..];
        if let Some(last) = part.split(is_space).rfind(|word| !word.is_empty()) {
            let kind = look_up(last);
            let counts = kind.is_digits() || matches!(kind, Word::Power(_, None));
            parts.extend([part, if counts { "point five" } else { "and a half" }]);
        }
        done = place.span(0, tail).end;
    }
    parts.push(&text[done..]);
    *text = parts.join(" ");
}

/// What follows `word`, if `text` is white space and then that word.
fn next_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    after_word(
        text.strip_prefix(is_space)?.trim_start_matches(is_space),
        word,
    )
}

/// `b2b` becomes `b 2 b`, but `2nd` and `2 nd` become `2nd`.
fn part_digits_from_letters(text: &mut String) {
    if !any_byte(text, |byte| byte.is_ascii_digit()) {
        return;
    }
    let mut parted = String::with_capacity(text.len() + 8);
    let mut last = ' ';
    for c in text.chars() {
        if (last.is_ascii_lowercase() && c.is_ascii_digit())
            || (last.is_ascii_digit() && c.is_ascii_lowercase())
        {
            parted.push(' ');
        }
        parted.push(c);
        last = c;
    }
    rewrite(
        &mut parted,
        |byte| byte.is_ascii_digit(),
        |place| {
            let (digit, rest) = place.rest.split_at(1);
            ["st", "nd", "rd", "th", "s"]
                .into_iter()
                .find_map(|suffix| {
                    let tail = next_word(rest, suffix)?;
                    Some((place.span(0, tail), [digit, suffix].concat()))
                })
        },
    );
    *text = parted;
}

/// `$2 and ¢7` becomes `$2.07`.
fn join_cents(text: &mut String) {
    rewrite(text, starts_currency, |place| {
        let (whole, rest) = leading_digits(place.rest.strip_prefix(CURRENCIES)?);
        let amount = &place.rest[..place.rest.len() - rest.len()];
        let (cents, tail) = cents(
            rest.strip_prefix(" and ¢")
                .or_else(|| rest.strip_prefix(" ¢"))?,
        )?;
        (!whole.is_empty()).then(|| (place.span(0, tail), format!("{amount}.{cents:02}")))
    });
}

/// `$0.07` becomes `¢7`, whatever character stands for the point.
fn keep_only_cents(text: &mut String) {
    rewrite(text, starts_currency, |place| {
        let mut rest = place
            .rest
            .strip_prefix(CURRENCIES)?
            .strip_prefix('0')?
            .chars();
        rest.next()?;
        let (cents, tail) = cents(rest.as_str())?;
        Some((place.span(0, tail), format!("¢{cents}")))
    });
}

fn starts_currency(byte: u8) -> bool {
    matches!(byte, b'$' | 0xc2 | 0xe2)
}

/// A word of one or two digits at the start of `text`, and what follows it.
fn cents(text: &str) -> Option<(u8, &str)> {
    let (digits, tail) = leading_digits(text);
    (digits.len() <= 2 && !tail.starts_with(is_word)).then_some((digits.parse().ok()?, tail))
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
