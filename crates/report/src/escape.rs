//! Keeping other people's text from being taken for markup or a formula.

use benchclaim_types::text::printable;

/// `text` with nothing left in it that Markdown or GitHub would act on: no markup, link, mention or line end.
pub fn markdown(text: &str) -> String {
    let text: Vec<char> = printable(text).chars().collect();
    let mut escaped = String::new();
    for (at, &c) in text.iter().enumerate() {
        let before = &text[..at];
        let joined = text.get(at + 1).is_some_and(|next| !next.is_whitespace());
        let in_word = before
            .last()
            .zip(text.get(at + 1))
            .is_some_and(|(a, b)| a.is_alphanumeric() && b.is_alphanumeric());
        let after_www = before.len() >= 3
            && before[at - 3..]
                .iter()
                .all(|c| c.eq_ignore_ascii_case(&'w'));
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // GitHub finds mentions and issues after undoing escapes, so a word joiner breaks them.
            '@' => escaped += "@&#8288;",
            '#' => escaped += "\\#&#8288;",
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '_' if !in_word => escaped.extend(['\\', c]),
            ':' if joined => escaped.extend(['\\', c]),
            '.' if after_www => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// `text` as a cell of CSV that is always quoted, and that no spreadsheet takes for a formula.
pub fn csv(text: &str) -> String {
    let text = printable(text);
    let guard = if text
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        "'"
    } else {
        ""
    };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
