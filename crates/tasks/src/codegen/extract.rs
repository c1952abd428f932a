//! Finds the code in a reply.

/// What the code is known by.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// The words that may follow a fence around this language, in lower case.
    pub tags: &'a [&'a str],
    /// The text that begins the definition that was asked for, such as `def add`.
    pub definition: Option<&'a str>,
}

impl Wanted<'_> {
    /// The line of `code` that defines the function.
    pub(super) fn defining_line<'c>(&self, code: &'c str) -> Option<&'c str> {
        let definition = self.definition?;
        code.lines().find(|line| {
            let after = line.split_once(definition).map(|(_, after)| after);
            after.is_some_and(|after| !after.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        })
    }

    fn defines(&self, code: &str) -> bool {
        self.defining_line(code).is_some()
    }
}

struct Block {
    tag: String,
    code: String,
}

struct Fence<'a> {
    indent: usize,
    marks: &'a str,
    info: &'a str,
}

/// The code in `reply`, which may be bare code or a chat reply. Indentation is kept.
pub(super) fn extract(reply: &str, wanted: Wanted<'_>) -> String {
    let reply = reply.replace("\r\n", "\n");
    let reply = match reply.trim_start().strip_prefix("<think>") {
        Some(thought) => thought
            .split_once("</think>")
            .map_or("", |(_, answer)| answer),
        None => &reply,
    };
    let lines: Vec<&str> = reply.lines().collect();
    let Some(first) = outside_strings(&lines).position(|line| line.and_then(fence).is_some())
    else {
        return without_prose(&lines);
    };
    let (before, fenced) = lines.split_at(first);
    let lead = without_prose(before);
    let blocks = blocks(fenced, wanted);
    if only_closes(&lead, fenced, &blocks, wanted) {
        return lead;
    }
    choose(&blocks, wanted)
}

/// The code block of `reply`, or all of a reply that has none.
pub(crate) fn unfenced(reply: &str) -> String {
    match reply.lines().any(|line| fence(line).is_some()) {
        true => extract(
            reply,
            Wanted {
                tags: &[],
                definition: None,
            },
        ),
        false => reply.to_owned(),
    }
}

/// Each line, or `None` for one that begins inside a triple-quoted string.
fn outside_strings<'a>(lines: &[&'a str]) -> impl Iterator<Item = Option<&'a str>> {
    lines.iter().scan(false, |inside, line| {
        let outside = (!*inside).then_some(*line);
        *inside ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        Some(outside)
    })
}

fn fence(line: &str) -> Option<Fence<'_>> {
    let text = line.trim_start_matches([' ', '\t']);
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (marks, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    (marks.len() >= 3).then(|| Fence {
        indent: line.len() - text.len(),
        marks,
        info: info.trim(),
    })
}

/// Whether the first fence ends code that the reply began with, and opens nothing.
fn only_closes(lead: &str, fenced: &[&str], blocks: &[Block], wanted: Wanted<'_>) -> bool {
    if lead.trim().is_empty() {
        return false;
    }
    if blocks.iter().any(|block| wanted.defines(&block.code)) {
        return false;
    }
    let mut fences = fenced.iter().filter_map(|line| fence(line));
    let bare = fences.next().is_some_and(|first| first.info.is_empty());
    let unpaired = fences.count() % 2 == 0;
    let introduces = lead.trim_end().ends_with(':');
    wanted.defines(lead) && !introduces || bare && unpaired && !introduces
}

fn blocks(lines: &[&str], wanted: Wanted<'_>) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut lines = lines.iter();
    while let Some(open) = lines.find_map(|line| fence(line)) {
        let (tag, inline) = tag_and_code(open.info, wanted);
        let mut code = String::new();
        for line in inline.into_iter().chain(lines.by_ref().copied()) {
            let closes = fence(line).is_some_and(|close| {
                close.marks.starts_with(open.marks) && close.indent < open.indent + 4
            });
            if closes {
                break;
            }
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            let line = &line[indent.min(open.indent)..];
            let glued = line
                .trim_end()
                .strip_suffix(open.marks)
                .filter(|_| fence(line).is_none());
            code.push_str(glued.unwrap_or(line));
            code.push('\n');
            if glued.is_some() {
                break;
            }
        }
        blocks.push(Block { tag, code });
    }
    blocks
}

/// Splits what follows an opening fence: a language's name, or the first line of the code.
fn tag_and_code<'a>(info: &'a str, wanted: Wanted<'_>) -> (String, Option<&'a str>) {
    let (word, rest) = info.split_once([' ', ',', ':']).unwrap_or((info, ""));
    let tag = word.to_lowercase();
    if wanted.tags.contains(&tag.as_str()) {
        let is_code = wanted.defines(rest) || rest.ends_with("```");
        (tag, is_code.then_some(rest.trim_start()))
    } else if info
        .chars()
        .all(|c| c.is_alphanumeric() || "+-#_.".contains(c))
    {
        (tag, None)
    } else {
        (String::new(), Some(info))
    }
}

/// The last block that defines the function, after the imports and helpers that came before it.
/// With no such block, the longest in the language.
fn choose(blocks: &[Block], wanted: Wanted<'_>) -> String {
    let ours = |block: &Block| wanted.tags.contains(&block.tag.as_str());
    let rank = |block: &Block| (ours(block), block.tag.is_empty());
    let defining = blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| wanted.defines(&block.code));
    let Some((at, answer)) = defining.max_by_key(|(_, block)| rank(block)) else {
        let best = blocks
            .iter()
            .rev()
            .max_by_key(|block| (rank(block), block.code.len()));
        return best.map(|block| block.code.clone()).unwrap_or_default();
    };
    let keyword = wanted
        .definition
        .and_then(|text| text.split_inclusive(' ').next());
    let prepares = |block: &&Block| {
        let opens = |line: &str| {
            ["import ", "from ", "use "]
                .iter()
                .any(|word| line.starts_with(word))
        };
        let helper = |line: &str| keyword.is_some_and(|word| line.starts_with(word));
        let mut needed = block
            .code
            .lines()
            .filter(|line| opens(line) || helper(line))
            .peekable();
        (ours(block) || block.tag.is_empty())
            && !wanted.defines(&block.code)
            && needed.peek().is_some()
            && needed.any(|line| !answer.code.contains(line))
    };
    let earlier = blocks
        .iter()
        .take(at)
        .take(MAX_HELPER_BLOCKS)
        .filter(prepares);
    earlier
        .chain([answer])
        .map(|block| block.code.as_str())
        .collect()
}

/// How many blocks before the answer are searched for imports and helpers.
const MAX_HELPER_BLOCKS: usize = 16;

/// Unfenced text, less the sentences before and after its code.
fn without_prose(lines: &[&str]) -> String {
    let prose: Vec<bool> = outside_strings(lines)
        .map(|line| line.is_some_and(is_sentence))
        .collect();
    let marked = lines.iter().zip(prose);
    let code = marked
        .skip_while(|(line, prose)| *prose || line.trim().is_empty())
        .take_while(|(_, prose)| !prose);
    code.flat_map(|(line, _)| [*line, "\n"]).collect()
}

fn is_sentence(line: &str) -> bool {
    let mut words = line.split(' ');
    let first = words.next().unwrap_or_default().trim_start_matches('*');
    let word = first.trim_end_matches([',', '!', '.', ':', '*']);
    let capitalised = word.starts_with(char::is_uppercase)
        && word
            .chars()
            .skip(1)
            .all(|c| c.is_lowercase() || "'’".contains(c));
    let continues = words
        .next()
        .is_none_or(|next| next.starts_with(|c: char| c.is_alphabetic() || c == '`'));
    capitalised
        && continues
        && line
            .trim_end()
            .trim_end_matches('*')
            .ends_with(['.', ':', '!', '?'])
}

/// Joins a Python answer to the stub that it was asked to complete.
///
/// A whole function follows the stub, whose imports and helpers it may use. Anything else is a body.
pub(super) fn complete(stub: &str, code: &str, wanted: Wanted<'_>) -> String {
    let indented = |line: &str| line.starts_with([' ', '\t']);
    let mut filled = code.lines().filter(|line| !line.trim().is_empty());
    let first = filled.next().unwrap_or_default();
    let stub_end = if stub.ends_with('\n') { "" } else { "\n" };
    if indented(first) {
        return format!("{stub}{stub_end}{code}");
    }
    if wanted.defines(code) {
        let (future, rest): (Vec<&str>, Vec<&str>) = code
            .split_inclusive('\n')
            .partition(|line| line.starts_with("from __future__ "));
        return format!("{}{stub}\n{}", future.concat(), rest.concat());
    }
    let rest: Vec<&str> = filled.collect();
    let opens_block = first.trim_end().ends_with(':');
    let was_trimmed = rest.iter().all(|line| indented(line))
        && (!opens_block
            || rest
                .first()
                .is_some_and(|line| line.starts_with("        ")));
    if was_trimmed {
        return format!("{stub}{stub_end}    {}", code.trim_start());
    }
    let body: String = code.lines().flat_map(|line| ["    ", line, "\n"]).collect();
    format!("{stub}{stub_end}{body}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ADD: Wanted<'_> = Wanted {
        tags: &["python", "py"],
        definition: Some("def add"),
    };
    const PROGRAM: Wanted<'_> = Wanted {
        definition: None,
        ..ADD
    };
    const CODE: &str = "import math\ndef add(a, b):\n    return a + b\n";

    #[test]
    fn every_wrapping_gives_the_whole_code_with_its_first_word() {
        for reply in [
            CODE.to_owned(),
            format!("```\n{CODE}```"),
            format!("```{CODE}```"),
            format!("{CODE}```"),
            format!("{CODE}```\nThat adds them."),
            format!("{CODE}```\nUse it so:\n```python\nadd(1, 2)\n```"),
            format!("Here it is:\n\n```python\n{CODE}```\nDone."),
            format!("Here it is:\n```\n{CODE}"),
            format!("```Python title=\"a.py\"\n{}```", CODE.trim_end()),
            format!("~~~py\n{CODE}~~~").replace('\n', "\r\n"),
            format!("Sure! Here's the code:\n\n{CODE}This adds `a` and `b`."),
            format!("<think>\n```python\ndef add(): pass\n```\n</think>\n{CODE}"),
            format!("```bash\npip install x\n```\n```python\n{CODE}```\n```\n3\n```"),
            format!(
                "1. Write it:\n   ```python\n   {}```",
                CODE.replace('\n', "\n   ")
            ),
        ] {
            assert_eq!(extract(&reply, ADD), CODE, "{reply}");
            assert_eq!(extract(&reply, PROGRAM), CODE, "{reply}");
        }
    }

    #[test]
    fn an_import_in_its_own_block_is_kept_and_a_draft_is_not() {
        let reply = "```python\nimport math\n```\nA draft:\n```python\ndef add(a, b): pass\n```\n\
                     Better:\n```python\ndef add(a, b):\n    return a + b\n```\n```python\nadd(1, 2)\n```";
        assert_eq!(extract(reply, ADD), CODE);
    }

    #[test]
    fn a_docstring_may_hold_fences_and_sentences() {
        let code =
            "def add(a, b):\n    \"\"\"\nAdds them.\n    ```\n    add(1, 2)\n    ```\n    \"\"\"\n";
        assert_eq!(extract(code, ADD), code);
        assert_eq!(extract(&format!("```python\n{code}```"), ADD), code);
    }

    #[test]
    fn a_body_joins_its_stub_however_it_is_indented() {
        let stub = "def add(a, b):\n    'Adds.'\n";
        let body = "    if a:\n        return a + b\n    return b\n";
        for reply in [
            body,
            body.trim_start(),
            "if a:\n    return a + b\nreturn b\n",
            &format!("{body}```"),
        ] {
            assert_eq!(
                complete(stub, &extract(reply, ADD), ADD),
                format!("{stub}{body}"),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_whole_function_follows_its_stub_with_future_imports_first() {
        let future = "from __future__ import annotations\n";
        let joined = complete("STUB\n", &format!("{future}{CODE}"), ADD);
        assert_eq!(joined, format!("{future}STUB\n\n{CODE}"));
    }

    proptest! {
        #[test]
        fn extraction_invents_no_text(reply in "(```|~~~|\"\"\"|python|def add|Hi there.|<think>|[ \t\n\ré`:]){0,24}") {
            let code = extract(&reply, ADD);
            prop_assert!(code.lines().all(|line| reply.contains(line)));
            prop_assert!(complete("STUB", &code, ADD).contains("STUB"));
        }
    }
}
