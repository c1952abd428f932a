//! The numbers that end with their type.

/// What follows the digits at the start of `text`, if it starts with one.
fn after_digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

/// What follows `7`, `7.`, `7.5` or `.5`.
fn after_decimal(text: &str) -> Option<&str> {
    let Some(rest) = after_digits(text) else {
        return after_digits(text.strip_prefix('.')?);
    };
    let fraction = rest.strip_prefix('.');
    Some(fraction.map_or(rest, |fraction| after_digits(fraction).unwrap_or(fraction)))
}

fn after_integer(text: &str) -> Option<&str> {
    let rest = after_digits(text)?;
    let width = rest
        .strip_prefix(['i', 'u'])
        .filter(|width| !width.starts_with('0'));
    rest.strip_prefix(['n', 'r'])
        .or_else(|| after_digits(width?))
}

fn after_fixed_point(text: &str) -> Option<&str> {
    after_digits(after_decimal(text)?.strip_prefix('p')?)
}

fn after_float(text: &str) -> Option<&str> {
    let mut rest = after_decimal(text)?;
    if let Some(power) = rest.strip_prefix(['e', 'E']) {
        rest = after_digits(power.strip_prefix(['+', '-']).unwrap_or(power))?;
    }
    let bits = rest.strip_prefix('f')?;
    ["32", "64", "128", "256"]
        .iter()
        .find_map(|width| bits.strip_prefix(width))
}

/// The length of the number with a suffix that begins `text`, such as `7u8`, `1.50p2` or `1e3f64`.
pub(super) fn suffixed(text: &str) -> Option<usize> {
    let rest = after_integer(text)
        .or_else(|| after_fixed_point(text))
        .or_else(|| after_float(text))?;
    Some(text.len() - rest.len())
}
