//! Turns the other ways in which models set code apart into fences.

use super::outline::outside_strings;

/// The marks that stand on lines of their own around code.
const MARKS: [&str; 8] = [
    "[PYTHON]",
    "[/PYTHON]",
    "<code>",
    "</code>",
    "<solution>",
    "</solution>",
    "<answer>",
    "</answer>",
];

/// `reply` with each block of code between fences that begin their lines.
pub(super) fn fenced(reply: &str) -> String {
    let object = serde_json::from_str::<serde_json::Value>(reply).ok();
    if let Some(code) = object.as_ref().and_then(|it| it["code"].as_str()) {
        return code.to_owned();
    }
    let lines = Vec::from_iter(reply.lines());
    let outside = Vec::from_iter(outside_strings(&lines));
    let has = |start| outside.iter().flatten().any(|it| it.starts_with(start));
    let (is_quoted, has_fences) = (has("> ```"), reply.contains("```"));
    let mend = |(line, outside): (&&str, &Option<&str>)| {
        let unquoted = line.strip_prefix("> ").or(line.strip_prefix('>'));
        let line = unquoted.filter(|_| is_quoted).unwrap_or(line);
        let opening = line.split_once(" ```").filter(|(words, tag)| {
            let is_sentence = words.starts_with(char::is_uppercase) && words.ends_with([':', '.']);
            is_sentence && tag.chars().all(char::is_alphanumeric)
        });
        match (outside, opening) {
            (Some(_), _) if !has_fences && MARKS.contains(&line.trim_end()) => "```".to_owned(),
            (Some(_), Some((words, tag))) => format!("{words}\n```{tag}"),
            _ => line.to_owned(),
        }
    };
    Vec::from_iter(lines.iter().zip(&outside).map(mend)).join("\n") + "\n"
}
