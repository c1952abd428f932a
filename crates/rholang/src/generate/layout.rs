//! How one author lays out code. A program keeps to one style.

use benchclaim_types::Rng;

use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq)]
enum Bar {
    Trailing,
    Leading,
    Alone,
}

pub(super) struct Style {
    indent: &'static str,
    bar: Bar,
    /// Between `for` or `if` and its parenthesis.
    pub gap: &'static str,
    /// Inside the braces of a bundle.
    pub pad: &'static str,
    /// The longest line that a block is folded onto.
    fold: usize,
    blank_lines: bool,
    /// The percentage of places that get a comment.
    pub comments: usize,
    /// Reads a cell with `<<-`, not by taking the value and putting it back.
    pub peeks: bool,
    /// Writes `&&` and `||`, not `and` and `or`.
    pub symbols: bool,
    pub system_names_first: bool,
}

impl Style {
    pub(super) fn draw(rng: &mut Rng) -> Self {
        Self {
            indent: rng.weighted(&[(75, "  "), (20, "    "), (5, "\t")]),
            bar: rng.weighted(&[(82, Bar::Trailing), (8, Bar::Leading), (10, Bar::Alone)]),
            gap: rng.weighted(&[(70, " "), (30, "")]),
            pad: rng.pick(&["", "", " "]),
            fold: rng.pick(&[0, 0, 40, 60, 80]),
            blank_lines: rng.chance(40),
            comments: rng.pick(&[0, 15, 40, 70]),
            peeks: rng.chance(40),
            symbols: rng.chance(20),
            system_names_first: rng.chance(45),
        }
    }

    pub(super) fn indented(&self, text: &str) -> String {
        let line = |line: &str| match line {
            "" => String::new(),
            _ => format!("{}{line}", self.indent),
        };
        text.lines().map(line).collect::<Vec<_>>().join("\n")
    }

    /// `head { body }`, on one line if it is short.
    pub(super) fn block(&self, head: &str, body: &str) -> String {
        if head.len() + body.len() < self.fold && !body.contains('\n') {
            format!("{head} {{ {body} }}")
        } else {
            self.tall(head, body)
        }
    }

    pub(super) fn tall(&self, head: &str, body: &str) -> String {
        format!("{head} {{\n{}\n}}", self.indented(body))
    }

    pub(super) fn receive(&self, binds: &str, body: &str) -> String {
        self.block(&format!("for{}({binds})", self.gap), body)
    }

    pub(super) fn contract(&self, name: &str, formals: &str, body: &str) -> String {
        self.block(&format!("contract {name}({formals}) ="), body)
    }

    pub(super) fn branch(&self, test: &str, then: &str, otherwise: &str) -> String {
        let first = self.tall(&format!("if{}({test})", self.gap), then);
        format!("{first} {}", self.tall("else", otherwise))
    }

    pub(super) fn cases(&self, value: &str, cases: &[(String, String)]) -> String {
        let case = |(pattern, body): &(String, String)| self.block(&format!("{pattern} =>"), body);
        let cases: Vec<_> = cases.iter().map(case).collect();
        self.tall(&format!("match {value}"), &cases.join("\n"))
    }

    pub(super) fn declare(&self, names: &[String], body: &str) -> String {
        let one_line = names.join(", ");
        if one_line.len() <= 80 {
            return self.block(&format!("new {one_line} in"), body);
        }
        let rows: Vec<_> = names
            .chunks(1 + names.len() / 12)
            .map(|row| row.join(", "))
            .collect();
        self.tall(
            &format!("new\n{}\nin", self.indented(&rows.join(",\n"))),
            body,
        )
    }

    pub(super) fn parallel(&self, parts: &[String]) -> String {
        let short = parts.iter().map(|part| part.len() + 3).sum::<usize>() < self.fold * 2 / 3;
        if short && !parts.iter().any(|part| part.contains('\n')) {
            return parts.join(" | ");
        }
        let mut text = String::new();
        for part in parts {
            let roomy =
                self.blank_lines && (part.starts_with("//") || part.starts_with("contract"));
            text += match self.bar {
                _ if text.is_empty() => "",
                Bar::Leading if !part.starts_with('/') => "\n| ",
                Bar::Leading | Bar::Alone => "\n|\n",
                Bar::Trailing if roomy => " |\n\n",
                Bar::Trailing => " |\n",
            };
            text += part;
        }
        text
    }
}
