//! The one reader of what models wrap their answers in, for every task.

/// The marks around a model's thinking.
const THINKING: [(&str, &str); 12] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<REASONING>", "</REASONING>"),
    ("Thinking...\n", "...done thinking."),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];
/// The marks that a template leaves around the whole of an answer.
const FRAMES: [(&str, &str); 5] = [
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|begin_of_solution|>", "<|end_of_solution|>"),
    ("", "<|return|>"),
    ("", "<|im_end|>"),
    ("", "<|eot_id|>"),
];
/// The marks by which a model singles out its final answer.
const FINALS: [(&str, &str); 3] = [
    ("<|begin_of_box|>", "<|end_of_box|>"),
    ("<answer>", "</answer>"),
    ("<CONCLUSION>", "</CONCLUSION>"),
];

/// What follows the thinking that `reply` begins with, if it begins with any.
fn after_thinking(reply: &str) -> Option<&str> {
    let text = reply.trim_start();
    let opened = THINKING.iter().find_map(|(open, close)| {
        // A reply that was cut off in its thinking has no answer.
        Some(
            text.strip_prefix(open)?
                .split_once(close)
                .map_or("", |it| it.1),
        )
    });
    // Some templates put the opening mark into the prompt. A mark that is quoted is part of an answer.
    let unopened = |(open, close): &(&str, &str)| {
        let (before, after) = text.split_once(close)?;
        let is_quoted = before.ends_with(['"', '\'', '`']) && after.starts_with(['"', '\'', '`']);
        (!before.contains(open) && !is_quoted).then_some(after)
    };
    // This is what is left of gpt-oss's channels when special tokens are skipped.
    let bare = || {
        Some(
            text.strip_prefix("analysis")?
                .split_once("assistantfinal")?
                .1,
        )
    };
    opened
        .or_else(|| THINKING.iter().find_map(unopened))
        .or_else(bare)
}

/// `reply` less the model's thinking, and less the marks of its template. Indentation is kept.
///
/// ```
/// use benchclaim_scoring::without_thinking;
///
/// assert_eq!(without_thinking("<think>It may be A.</think>\n\nC"), "C");
/// assert_eq!(without_thinking("It may be A.\n</think>\nC"), "C");
/// ```
pub fn without_thinking(reply: &str) -> &str {
    let mut answer = after_thinking(reply);
    while let Some(rest) = answer.filter(|it| {
        THINKING
            .iter()
            .any(|(open, _)| it.trim_start().starts_with(open))
    }) {
        answer = after_thinking(rest);
    }
    // The blank lines, or the one space, between the thinking and the answer belong to neither.
    let answer = answer.map_or(reply, |rest| {
        let blank = &rest[..rest.len() - rest.trim_start().len()];
        &rest[blank.rfind('\n').map_or(blank.len(), |at| at + 1)..]
    });
    let framed = |(open, close): &(&str, &str)| {
        let inside = answer.trim_end().strip_suffix(close)?;
        if open.is_empty() {
            Some(inside)
        } else {
            inside.trim_start().strip_prefix(open)
        }
    };
    FRAMES.iter().find_map(framed).unwrap_or(answer)
}

/// What `reply` marks as its final answer, or else all of it, less its thinking.
pub fn final_answer(reply: &str) -> &str {
    let mut answer = without_thinking(reply);
    for (open, close) in FINALS.iter().rev() {
        let marked = answer
            .rsplit_once(close)
            .and_then(|(before, _)| before.rsplit_once(open));
        answer = marked.map_or(answer, |(_, inside)| inside);
    }
    boxed(answer).unwrap_or(answer)
}

/// What the last `\boxed{...}` of `text` holds, less a `\text{...}` around it.
fn boxed(text: &str) -> Option<&str> {
    let (_, rest) = text.rsplit_once("\\boxed{")?;
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    let words = rest[..end]
        .strip_prefix("\\text{")
        .and_then(|it| it.strip_suffix('}'));
    Some(words.unwrap_or(&rest[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_goes_however_it_is_marked() {
        for (open, close) in THINKING {
            for reply in [
                format!("\n{open}A?{close}\n\n  C"),
                format!("A?\n{close}\r\n  C"),
                format!("{open}A?{close} {open}B?{close}\n  C<|return|>"),
            ] {
                assert_eq!(without_thinking(&reply), "  C", "{reply}");
            }
            assert_eq!(without_thinking(&format!("{open}The answer is A")), "");
        }
    }

    #[test]
    fn an_answer_about_such_marks_is_left_whole() {
        for answer in [
            "  return text.split('</think>')[-1]\n",
            "Write <think>, then </think>.",
        ] {
            assert_eq!(without_thinking(answer), answer);
            assert_eq!(
                without_thinking(&format!("<think>Hm.</think>\n{answer}")),
                answer
            );
        }
    }

    #[test]
    fn a_marked_answer_is_taken_from_the_words_around_it() {
        for reply in [
            "<think><answer>1</answer></think>So: <answer>1/2</answer>.",
            "<answer>It is <|begin_of_box|>1/2<|end_of_box|></answer>",
            "Not \\boxed{1}, but $\\boxed{\\text{1/2}}$.",
            "<SUMMARY>1?</SUMMARY><CONCLUSION>1/2</CONCLUSION>",
            "analysisIt may be 1.assistantfinal1/2",
            "1/2",
        ] {
            assert_eq!(final_answer(reply), "1/2", "{reply}");
        }
    }
}
