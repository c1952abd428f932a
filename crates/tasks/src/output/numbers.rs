//! Numbers within text, and when two of them count as equal.

/// With no tolerance given, two fractions may differ by this share, which covers rounding alone.
const ROUNDING: f64 = 1e-9;

fn is_whole(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
}

/// Whether `a` and `b` are the same text, or numbers within `tolerance` of each other.
/// A tolerance is a share of the larger number, and is absolute for numbers below 1.
pub(super) fn are_close(a: &str, b: &str, tolerance: Option<f64>) -> bool {
    let value = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
    let Some((x, y)) = value(a).zip(value(b)) else {
        return a == b;
    };
    let (gap, size) = ((x - y).abs(), x.abs().max(y.abs()));
    match tolerance {
        // A float has too few digits for a long integer.
        None | Some(0.0) if is_whole(a) && is_whole(b) => {
            let [a, b] = [a, b].map(|text| text.trim_start_matches(['+', '-', '0']));
            gap == 0.0 && a == b
        }
        None => gap <= ROUNDING * size,
        Some(tolerance) => gap <= tolerance * size.max(1.0),
    }
}

/// The length of the number that `text` begins with, which is 0 if there is none.
fn number_length(text: &[u8]) -> usize {
    let digits = |from: usize| {
        text.iter()
            .skip(from)
            .take_while(|it| it.is_ascii_digit())
            .count()
    };
    let past_sign = |at: usize| at + usize::from(matches!(text.get(at), Some(b'-' | b'+')));
    let start = past_sign(0);
    let mut end = start + digits(start);
    if text.get(end) == Some(&b'.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    if end == start {
        return 0;
    }
    let power = past_sign(end + 1);
    match matches!(text.get(end), Some(b'e' | b'E')) && digits(power) > 0 {
        true => power + digits(power),
        false => end,
    }
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the word that `text` begins with. It takes in a point before a digit, as `v1.10` does.
fn word_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        !(in_word(c) || (c == '.' && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())))
    };
    let end = text.char_indices().find(ends);
    end.map_or(text.len(), |(at, _)| at)
}

/// The numbers, words and other characters of `line`, less its white space. A number may have a unit
/// after it, but digits within a word, a version, an address or a hash are no number.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let first = line.chars().next()?;
        let length = match number_length(line.as_bytes()) {
            0 if in_word(first) => word_length(line),
            0 => first.len_utf8(),
            length => {
                let (number, rest) = line.split_at(length);
                let tail = &rest[..word_length(rest)];
                let is_hex = |text: &str| text.chars().all(|c| c.is_ascii_hexdigit());
                let is_hash = number.contains(['e', 'E']) && is_hex(number) && is_hex(tail);
                let is_unit = !is_hash && !tail.contains(|c: char| c.is_ascii_digit());
                length + if is_unit { 0 } else { tail.len() }
            }
        };
        let token;
        (token, line) = line.split_at(length);
        Some(token)
    })
}

/// Whether two lines have the same words, and numbers that [`are_close`].
pub(super) fn lines_are_close(a: &str, b: &str, tolerance: Option<f64>) -> bool {
    let mut others = tokens(b);
    tokens(a).all(|own| {
        others
            .next()
            .is_some_and(|other| are_close(own, other, tolerance))
    }) && others.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_addresses_and_hashes_are_words_and_a_unit_is_not() {
        for (a, b) in [
            ("10.0.0.10", "10.0.0.1"),
            ("v1.10", "v1.1"),
            ("1.10.2", "1.1.2"),
            ("3e0a", "3a"),
            ("01f4", "1f4"),
        ] {
            assert!(!lines_are_close(a, b, None), "{a}");
            assert!(lines_are_close(a, a, None), "{a}");
        }
        assert!(lines_are_close(
            "1.50ms, 2e-3s at 1.0.",
            "1.5 ms, .002s at 1.",
            None
        ));
    }
}
