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

/// The numbers, words and other characters of `line`, less its white space. Digits within a word are no number.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let first = line.chars().next()?;
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let length = match number_length(line.as_bytes()) {
            0 if in_word(first) => line.find(|c| !in_word(c)).unwrap_or(line.len()),
            0 => first.len_utf8(),
            length => length,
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
