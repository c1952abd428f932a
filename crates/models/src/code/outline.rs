//! What a piece of code declares and uses, judged by its lines and without parsing it.

use std::collections::BTreeSet;

/// Each line, or `None` for one that begins inside a triple-quoted string.
pub(super) fn outside_strings<'a>(lines: &[&'a str]) -> impl Iterator<Item = Option<&'a str>> {
    lines.iter().scan(false, |inside, line| {
        let outside = (!*inside).then_some(*line);
        *inside ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        Some(outside)
    })
}

/// The lines that are not blank, comments or the inside of a string.
pub(super) fn statements(code: &str) -> Vec<&str> {
    let lines: Vec<&str> = code.lines().collect();
    let outside = outside_strings(&lines).flatten();
    outside.filter(|line| is_statement(line)).collect()
}

pub(super) fn is_statement(line: &str) -> bool {
    line.trim_start().starts_with(|c| c != '#')
}

pub(super) fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The indentation of the first statement.
pub(super) fn margin(code: &str) -> &str {
    let first = code.lines().find(|line| is_statement(line));
    first.map_or("", indent)
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// Whether `code` returns from a function that it does not define, as only a body can.
pub(super) fn returns(code: &str, wanted: Wanted<'_>) -> bool {
    let Some(keyword) = wanted.keyword() else {
        return false;
    };
    let mut inner: Option<usize> = None;
    statements(code).into_iter().any(|line| {
        let (depth, text) = (indent(line).len(), line.trim_start());
        if inner.is_some_and(|inner| depth > inner || text.starts_with(')')) {
            return false;
        }
        inner = (text.trim_start_matches("async ").starts_with(keyword)).then_some(depth);
        let leaves = |part| matches!(words(part).next(), Some("return" | "yield"));
        inner.is_none() && text.split([':', ';']).any(leaves)
    })
}

/// The name that `line` assigns to, if it does so at the top level.
fn assigned(line: &str) -> Option<&str> {
    let (target, value) = line.split_once('=')?;
    let name = target.split(':').next()?.trim_end();
    (words(name).next() == Some(name) && !value.starts_with('=')).then_some(name)
}

/// Whether `code` makes the function by assignment, as `add = lambda a, b: a + b` does.
pub(super) fn assigns(code: &str, wanted: Wanted<'_>) -> bool {
    let mut names = statements(code).into_iter().filter_map(assigned);
    names.any(|name| Some(name) == wanted.function) && !returns(code, wanted)
}

/// The functions, types, constants and imports that `line` declares at the top level.
fn declared<'a>(line: &'a str, wanted: Wanted<'_>) -> Vec<&'a str> {
    let line = line.trim_start_matches("pub ");
    let imports = ["import ", "from ", "use "];
    if imports.iter().any(|word| line.starts_with(word)) {
        let list = line.split_once("import ").map_or(line, |(_, list)| list);
        let last_word = |item| words(item).last();
        return list.split(',').filter_map(last_word).collect();
    }
    let kinds = ["class ", "struct ", "enum ", "type ", "const "];
    let mut kinds = kinds.into_iter().chain(wanted.keyword());
    let name = match kinds.find_map(|kind| line.strip_prefix(kind)) {
        Some(rest) => words(rest).next(),
        // Other variables are those of an example, which may share a parameter's name.
        None => assigned(line).filter(|name| {
            line.contains("lambda") || name.len() > 1 && !name.contains(char::is_lowercase)
        }),
    };
    Vec::from_iter(name)
}

/// Those of `blocks` that declare what `code` uses and lacks, or what they lack in turn, in order.
pub(super) fn needed(code: &str, blocks: &[&str], wanted: Wanted<'_>) -> String {
    let names = |code| -> BTreeSet<&str> {
        let lines = statements(code).into_iter();
        lines.flat_map(|line| declared(line, wanted)).collect()
    };
    let uses = |code| statements(code).into_iter().flat_map(words);
    let offered: Vec<_> = blocks.iter().map(|block| names(block)).collect();
    let mut known = names(code);
    known.extend(wanted.function);
    let mut used: BTreeSet<&str> = uses(code).collect();
    let mut kept = BTreeSet::new();
    while let Some(at) = offered.iter().position(|names| {
        let mut new = names.difference(&known);
        new.any(|name| used.contains(name))
    }) {
        known.extend(&offered[at]);
        used.extend(uses(blocks[at]));
        kept.insert(at);
    }
    kept.into_iter().map(|at| blocks[at]).collect()
}

/// What the code is known by.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// The words that may follow a fence around this language, in lower case.
    pub tags: &'a [&'a str],
    /// The text that begins the definition that was asked for, such as `def add`.
    pub definition: Option<&'a str>,
    /// The name of the function, such as `add`.
    pub function: Option<&'a str>,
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

    /// The word that begins a definition, with the space after it.
    pub(super) fn keyword(&self) -> Option<&str> {
        self.definition?.split_inclusive(' ').next()
    }

    pub(super) fn defines(&self, code: &str) -> bool {
        self.defining_line(code).is_some()
    }
}
