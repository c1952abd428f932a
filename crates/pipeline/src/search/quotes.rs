//! Mends strings and comments before the search for tokens, since one lost quote turns the rest inside out.

use std::ops::Range;

use crate::cost::Cost;
use crate::syntax::{Kind, Source, Stack, Symbols};

/// At most this many strings are mended in one program.
const MOST: usize = 8;
/// At most this many places in a line are tried for a lost quote.
const PLACES: usize = 80;

/// Longer lines are not mended, and this much after a line is read to judge it.
const REACH: usize = 2000;

/// Puts `text` in place of `bytes` of the program as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Requote {
    pub(crate) bytes: Range<usize>,
    pub(crate) text: String,
}

impl Requote {
    /// Whether it makes plain text of an escape, which another dialect may know.
    pub(crate) fn alters_string(&self) -> bool {
        self.text == "\\"
    }
}

/// The program with its strings mended, and the edits, if any string is amiss.
pub(crate) fn requote(source: &Source) -> Option<(String, Vec<Requote>)> {
    let mut line = suspect(source, 0)?;
    // Each string that is mended has the whole program read again.
    let most = MOST.min(1 + 500_000 / source.tokens.len());
    let mut text = source.text.to_owned();
    let mut edits = Vec::new();
    for _ in 0..most {
        let mut from = line.end;
        if let Some(edit) = best_edit(&text, &line) {
            let grown = text.len() as isize - source.text.len() as isize;
            text.replace_range(edit.bytes.clone(), &edit.text);
            from = from + edit.text.len() - edit.bytes.len();
            let written = |at: usize| at.saturating_add_signed(-grown);
            edits.push(Requote {
                bytes: written(edit.bytes.start)..written(edit.bytes.end),
                ..edit
            });
        }
        let Some(next) = suspect(&Source::read(&text, &mut Symbols::default()), from) else {
            break;
        };
        line = next;
    }
    (!edits.is_empty()).then_some((text, edits))
}

/// Whether `before` ends like the start of `stdout(`…`)`.
fn declares(before: &str) -> bool {
    before
        .strip_suffix('(')
        .is_some_and(|name| name.ends_with(char::is_alphanumeric))
}

/// The first line, from byte `from` on, with a stray quote or a string that runs past its end.
fn suspect(source: &Source, from: usize) -> Option<Range<usize>> {
    let text = source.text;
    let tokens = source
        .tokens
        .iter()
        .filter(|token| token.start as usize >= from);
    let mut spans = tokens.map(|token| (token.word.kind, token.start as usize..token.end as usize));
    let (_, span) = spans.find(|(kind, span)| match kind {
        Kind::Text if text[span.clone()].starts_with("\"rho:") && declares(&text[..span.start]) => {
            true
        }
        Kind::Text | Kind::Uri => text[span.clone()].contains('\n'),
        Kind::Junk => text[span.clone()].contains(['"', '`', '“', '”', '‘', '’', '#']),
        Kind::Var => text[span.clone()].starts_with('\''),
        Kind::Slash => text[..span.start]
            .trim_end_matches([' ', '\t'])
            .bytes()
            .last()
            .is_none_or(|byte| byte == b'\n'),
        _ => false,
    })?;
    let start = text[..span.start]
        .rfind('\n')
        .map_or(0, |at| at + 1)
        .max(from);
    Some(
        start
            ..text[span.start..]
                .find(['\r', '\n'])
                .map_or(text.len(), |at| span.start + at),
    )
}

fn best_edit(text: &str, line: &Range<usize>) -> Option<Requote> {
    let written = Some(&text[line.clone()]).filter(|written| written.len() <= REACH)?;
    let edit = |bytes: Range<usize>, text: &str| Requote {
        bytes: line.start + bytes.start..line.start + bytes.end,
        text: text.into(),
    };
    let mut edits = Vec::new();
    let curly = ['“', '”', '‘', '’'];
    if let (Some(first), Some(last)) = (written.find(curly), written.rfind(curly)) {
        let bytes = first..last + '”'.len_utf8();
        edits.push((
            edit(bytes.clone(), &written[bytes].replace(curly, "\"")),
            0.0,
        ));
    }
    // Code that was copied out of a string keeps its escapes.
    if let (Some(first), Some(last)) = (written.find("\\\""), written.rfind("\\\"")) {
        let bytes = first..last + 2;
        edits.push((
            edit(bytes.clone(), &written[bytes].replace("\\\"", "\"")),
            0.5,
        ));
    }
    for (written_as, meant) in [('\'', '"'), ('\'', '`'), ('"', '`')] {
        let marks: Vec<_> = written
            .match_indices(written_as)
            .map(|(at, _)| at)
            .take(8)
            .collect();
        for (index, &open) in marks.iter().enumerate() {
            for &close in &marks[index + 1..] {
                let inside = &written[open + 1..close];
                // Only an apostrophe, which a letter follows, is taken into the string.
                let mut after_marks = inside.split(written_as).skip(1);
                if after_marks.any(|after| !after.starts_with(char::is_alphabetic)) {
                    break;
                }
                let cost =
                    if (meant == '`') == (inside.starts_with("rho:") && !inside.contains(' ')) {
                        -2.0
                    } else {
                        2.0
                    };
                edits.push((
                    edit(open..close + 1, &format!("{meant}{inside}{meant}")),
                    cost,
                ));
            }
        }
    }
    // Commenting a line out mends anything, so it is only for a line of words.
    let mark = written.find('#').or(written
        .trim_start()
        .starts_with('/')
        .then(|| written.len() - written.trim_start().len()));
    if let Some(at) = mark.filter(|&at| {
        written[at + 1..].split_whitespace().count() > 0
            && !written[at..].contains(['{', '}', '|', '!'])
    }) {
        edits.push((edit(at..at + 1, "//"), 0.5));
    }
    for quote in ["\"", "`"]
        .into_iter()
        .filter(|quote| written.contains(quote))
    {
        let inside_word = |at: usize| {
            written[..at].ends_with(char::is_alphanumeric)
                && written[at..].starts_with(char::is_alphanumeric)
        };
        let places =
            (0..=written.len()).filter(|&at| written.is_char_boundary(at) && !inside_word(at));
        edits.extend(places.take(PLACES).map(|at| (edit(at..at, quote), 1.0)));
        edits.extend(
            written
                .match_indices(quote)
                .take(PLACES)
                .map(|(at, _)| (edit(at..at + 1, ""), 3.0)),
        );
        edits.extend(
            written
                .match_indices('\'')
                .take(PLACES)
                .map(|(at, _)| (edit(at..at + 1, quote), 0.0)),
        );
    }
    edits.extend(
        written
            .match_indices('\\')
            .take(PLACES)
            .map(|(at, _)| (edit(at..at, "\\"), 0.0)),
    );
    let start = Source::read(&text[..line.start], &mut Symbols::default());
    let mut stack = Some(Stack::new());
    for token in &start.tokens[..start.tokens.len() - 1] {
        stack.take_if(|stack| !stack.push(token.word.kind) || stack.depth() > 10 * REACH);
    }
    let end = (line.end + REACH..text.len())
        .find(|&at| {
            text.as_bytes()[at] == b'\n' || (at > line.end + 2 * REACH && text.is_char_boundary(at))
        })
        .unwrap_or(text.len());
    let price = |edit: &Requote| {
        let rest = [
            &text[line.start..edit.bytes.start],
            &edit.text,
            &text[edit.bytes.end..end],
        ]
        .concat();
        oddness(
            &rest,
            line.len() + edit.text.len() - edit.bytes.len(),
            stack.clone(),
        )
    };
    let unchanged = price(&edit(0..0, ""));
    let priced = edits
        .into_iter()
        .map(|(edit, cost)| (price(&edit) + cost, edit));
    priced
        .filter(|(cost, _)| *cost < unchanged)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, edit)| edit)
}

/// How badly `rest` reads, of which the first `line` bytes are the line in question.
fn oddness(rest: &str, line: usize, mut stack: Option<Stack>) -> Cost {
    let source = Source::read(rest, &mut Symbols::default());
    let (mut cost, mut balance, mut last) = (0.0, 0, None::<Kind>);
    for token in &source.tokens {
        let (kind, span) = (token.word.kind, token.start as usize..token.end as usize);
        let on_line = span.start < line;
        let fails = stack.take_if(|stack| !stack.push(kind)).is_some();
        if fails && (kind != Kind::End || span.start < line + REACH) {
            cost += if on_line { 12.0 } else { 6.0 };
        }
        if last
            .replace(kind)
            .is_some_and(|last| !last.may_precede(kind))
            && span.start <= line + 40
        {
            cost += 6.0;
        }
        if on_line {
            balance += kind.bracket().map_or(0, |(_, step)| step);
            cost += match kind {
                Kind::Junk => 6.0,
                Kind::Var if rest[span.clone()].starts_with('\'') => 6.0,
                Kind::Text | Kind::Uri => string_oddness(&rest[span.start + 1..span.end - 1]),
                _ => 0.0,
            };
        }
    }
    cost + 0.5 * balance.abs() as Cost
}

fn string_oddness(content: &str) -> Cost {
    let count = |marks: [char; 3]| content.matches(marks).count();
    let unbalanced = count(['(', '[', '{']).abs_diff(count([')', ']', '}']));
    let ragged = usize::from(content.starts_with([' ', ',', '!']))
        + usize::from(content.ends_with([' ', ',', '+', '%']));
    let code = content.matches(['*', '@', '|']).count()
        + content.matches("++").count()
        + content.matches(" %").count()
        + content.matches(", ").count();
    let breaks = if content.contains('\n') { 3.0 } else { 0.0 };
    breaks + 2.0 * unbalanced.min(3) as Cost + 0.5 * ragged as Cost + 0.8 * code.min(4) as Cost
        - 0.001 * content.len().min(200) as Cost
}
