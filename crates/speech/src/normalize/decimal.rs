//! Arithmetic on numbers of any length, written as digits.

use super::chars::{ascii_digit, is_digit};

/// Whether `word` is digits, with or without a point between them.
pub(super) fn is_numeral(word: &str) -> bool {
    word.starts_with(is_digit)
        && word
            .splitn(2, '.')
            .all(|part| !part.is_empty() && part.chars().all(is_digit))
}

/// `number` times ten to the `exponent`, if it is a decimal and that is a whole number.
pub(super) fn whole_after_shift(number: &str, exponent: usize) -> Option<String> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if number == "." || !whole.chars().chain(fraction.chars()).all(is_digit) {
        return None;
    }
    let mut fraction = fraction.chars().map(ascii_digit);
    let mut digits: String = whole.chars().map(ascii_digit).collect();
    digits.extend((0..exponent).map(|_| fraction.next().unwrap_or('0')));
    fraction
        .all(|digit| digit == '0')
        .then(|| without_leading_zeros(digits))
}

/// Adds `amount` times ten to the `exponent` to the ASCII digits of `number`.
pub(super) fn add(number: &str, amount: u32, exponent: usize) -> String {
    let mut reversed: Vec<u32> = number
        .bytes()
        .rev()
        .map(|digit| u32::from(digit - b'0'))
        .collect();
    reversed.resize(reversed.len().max(exponent) + 4, 0);
    let mut carry = amount;
    for digit in &mut reversed[exponent..] {
        (carry, *digit) = ((*digit + carry) / 10, (*digit + carry) % 10);
    }
    without_leading_zeros(
        reversed
            .iter()
            .rev()
            .map(|&digit| char::from(b'0' + digit as u8))
            .collect(),
    )
}

/// Multiplies the last three digits of `number` alone, as `thousand` does in `two million six thousand`.
pub(super) fn scale_last_group(number: &str, exponent: usize) -> String {
    let (groups, last) = number.split_at(number.len().saturating_sub(3));
    add(&format!("{groups}000"), last.parse().unwrap_or(0), exponent)
}

fn without_leading_zeros(mut digits: String) -> String {
    let zeros = digits.bytes().take_while(|&digit| digit == b'0').count();
    digits.drain(..zeros.min(digits.len().saturating_sub(1)));
    digits
}
