//! Finds the code in a reply.

use benchclaim_scoring::without_thinking;

use super::outline::{self, Wanted, outside_strings};
use super::wrappings;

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
pub fn extract(reply: &str, wanted: Wanted<'_>) -> String {
    let reply = reply.replace("\r\n", "\n");
    let reply = without_thinking(&reply);
    let marked = reply.trim().strip_prefix("<answer>");
    let reply = marked
        .and_then(|it| it.strip_suffix("</answer>"))
        .unwrap_or(reply);
    let reply = wrappings::fenced(reply);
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

/// The output in `reply`, less its thinking: its code block if code is wanted or the reply is nothing
/// else, and otherwise all of it.
pub(crate) fn output(reply: &str, wants_code: bool) -> String {
    let reply = without_thinking(reply);
    let lines: Vec<&str> = reply.trim().lines().collect();
    let fences: Vec<_> = (0..lines.len())
        .filter(|&at| fence(lines[at]).is_some())
        .collect();
    match !fences.is_empty() && (wants_code || fences == [0, lines.len() - 1]) {
        true => extract(reply, Wanted::default()),
        false => reply.to_owned(),
    }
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

/// The last block that defines the function, with the imports and helpers around it.
/// With no such block, the last that assigns it, or the longest body, or the longest in the language.
fn choose(blocks: &[Block], wanted: Wanted<'_>) -> String {
    let ours = |block: &Block| wanted.tags.contains(&block.tag.as_str());
    let rank = |block: &Block| (ours(block), block.tag.is_empty());
    let last = |is_answer: &dyn Fn(&str) -> bool| {
        let numbered = blocks.iter().enumerate();
        let answers = numbered.filter(|(_, block)| is_answer(&block.code));
        answers.max_by_key(|(_, block)| rank(block))
    };
    let code_after = |skipped: usize| -> Vec<&str> {
        let near = blocks.iter().skip(skipped).take(MAX_HELPER_BLOCKS);
        near.filter(|block| ours(block) || block.tag.is_empty())
            .map(|block| block.code.as_str())
            .collect()
    };
    let defining = last(&|code| wanted.defines(code));
    let Some((at, answer)) = defining.or_else(|| last(&|code| outline::assigns(code, wanted)))
    else {
        let is_body = |block: &Block| outline::returns(&block.code, wanted);
        let best = blocks
            .iter()
            .rev()
            .max_by_key(|block| (rank(block), is_body(block), block.code.len()));
        return match best {
            Some(body) if is_body(body) => with_helpers(&body.code, &code_after(0), wanted),
            _ => best.map(|block| block.code.clone()).unwrap_or_default(),
        };
    };
    let keyword = wanted.keyword();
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
    let code: String = earlier
        .chain([answer])
        .map(|block| block.code.as_str())
        .collect();
    let later = outline::needed(&code, &code_after(at + 1), wanted);
    code + &later
}

/// A bare `body` and the blocks that it needs: after its function if it is indented, else inside it.
fn with_helpers(body: &str, blocks: &[&str], wanted: Wanted<'_>) -> String {
    let helpers = outline::needed(body, blocks, wanted);
    match outline::margin(body) {
        "" => helpers + body,
        _ => format!("{body}{helpers}"),
    }
}

/// How many blocks on each side of the answer are searched for imports and helpers.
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

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(crate) const ADD: Wanted<'_> = Wanted {
        tags: &["python", "py"],
        definition: Some("def add"),
        function: Some("add"),
    };
    const PROGRAM: Wanted<'_> = Wanted {
        definition: None,
        function: None,
        ..ADD
    };
    pub(crate) const CODE: &str = "import math\ndef add(a, b):\n    return a + b\n";

    #[test]
    fn every_wrapping_gives_the_whole_code_with_its_first_word() {
        for reply in [
            CODE.to_owned(),
            format!("```\n{CODE}```"),
            format!("Here it is: ```python\n{CODE}```"),
            format!("So:\n[PYTHON]\n{CODE}[/PYTHON]"),
            format!("<solution>\n{CODE}</solution>\nThat adds them."),
            format!("> ```python\n> {}```", CODE.replace('\n', "\n> ")),
            serde_json::json!({"code": CODE}).to_string(),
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
            format!("```python\ndef add(): pass\n```\n</think>\n\n<answer>\n{CODE}</answer>"),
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
    fn a_task_that_wants_no_code_gets_the_whole_reply_unless_that_is_one_block() {
        let reply = "```\n3 + 5\n```\nThe answer is 8";
        let thought = format!("<think>7?</think>{reply}");
        assert_eq!(
            [true, false].map(|code| output(&thought, code)),
            ["3 + 5\n", reply]
        );
        assert_eq!(output("```json\n[8]\n```\n", false), "[8]\n");
        assert_eq!(output("7?</think>\n8", true), "8");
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

    fn fenced(blocks: &[&str]) -> String {
        let fence = |code| format!("And:\n```python\n{code}```\n");
        blocks.iter().map(fence).collect()
    }

    #[test]
    fn later_blocks_are_kept_if_the_answer_needs_them_or_its_helpers_do() {
        let blocks = [
            "def add(a, b):\n    return first(a) + b\n",
            "ZERO = 0\n",
            "class Box:\n    size = floor(ZERO)\n",
            "def first(a):\n    return a + Box.size\n",
            "from math import ceil, floor\n",
        ];
        assert_eq!(extract(&fenced(&blocks), ADD), blocks.concat());
    }

    #[test]
    fn later_examples_tests_and_variants_are_left_out() {
        let answer =
            "import math\ndef h(a): return a\ndef add(a, b):\n    c = h(a)\n    return c + b\n";
        for later in [
            "def main():\n    print(add(int(input()), 2))\nmain()\n",
            "import math\nimport unittest\nunittest.main()\n",
            "from solution import add\n",
            "a = int(input())\nc = 3\n",
            "add = add(1, 2)\n",
            "def h(a): return -a\n",
        ] {
            assert_eq!(extract(&fenced(&[answer, later]), ADD), answer, "{later}");
        }
    }

    #[test]
    fn an_assigned_function_is_preferred_to_a_longer_example() {
        let answer = "add = lambda a, b: a + b\n";
        let example = "print('One and two make', add(1, 2))\n";
        assert_eq!(extract(&fenced(&[answer, example]), ADD), answer);
    }

    #[test]
    fn a_body_keeps_a_helper_from_another_block() {
        let helper = "def h(a, b):\n    return a + b\n";
        let (flush, indented) = ("return h(a, b)\n", "  return h(a, b)\n");
        let found = |blocks: [&str; 2]| extract(&fenced(&blocks), ADD);
        assert_eq!(found([flush, helper]), format!("{helper}{flush}"));
        assert_eq!(found([helper, indented]), format!("{indented}{helper}"));
    }
}
