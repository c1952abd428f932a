//! Fills `{name}` slots.

/// The pieces of `template`, with `value(name)` in place of each slot that has one.
///
/// Filled text is never read again, and other braces, of which code has many, stay as they are.
/// The pieces collect into a `String` or an `OsString`.
pub fn filled<'a, T: From<&'a str>>(
    template: &'a str,
    value: impl Fn(&str) -> Option<T>,
) -> impl Iterator<Item = T> {
    let mut pieces = template.split('{');
    let first = pieces.next().map(T::from);
    first.into_iter().chain(pieces.flat_map(move |piece| {
        let slot = piece.split_once('}');
        slot.and_then(|(name, after)| Some([value(name)?, after.into()]))
            .unwrap_or_else(|| ["{".into(), piece.into()])
    }))
}

/// `template`, [`filled`] from a list of names and values.
pub fn fill(template: &str, slots: &[(&str, &str)]) -> String {
    let value = |name: &str| Some(slots.iter().find(|slot| slot.0 == name)?.1);
    filled(template, value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filled_text_and_other_braces_are_left_alone() {
        assert_eq!(
            fill("{{a}} {:?} {b} {", &[("a", "{b}"), ("b", "é")]),
            "{{b}} {:?} é {"
        );
    }
}
