//! Fills `{name}` slots.

/// `template` with each known slot filled, in one pass: filled text is never read again, and
/// other braces, of which code has many, stay as they are.
pub(crate) fn fill(template: &str, slots: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let slot = piece.split_once('}').and_then(|(name, after)| {
            slots
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| [*value, after])
        });
        filled.extend(slot.unwrap_or(["{", piece]));
    }
    filled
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
