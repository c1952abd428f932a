//! Well-typed expressions over the variables in scope.

use super::words;
use super::words::Shape;
use super::writer::Writer;
use crate::dice::Dice;

/// Forms of each shape. `$` and a letter stand for a simple value of a shape: Int, Text, Bool,
/// List, Set or Map. `#` is a small number, and `?` a comparison.
fn forms(shape: Shape) -> &'static [&'static str] {
    match shape {
        Shape::Int => &[
            "$I + $I",
            "$I + #",
            "$I + 1",
            "$I - 1",
            "$I - $I",
            "$I * #",
            "$I * $I",
            "$I / #",
            "$I % #",
            "($I + $I) / 2",
            "$I * # + $I",
            "$L.length()",
            "$T.length()",
            "$L.nth(0)",
            "$M.size()",
            "$S.size()",
            "$M.getOrElse($T, 0)",
            "$M.getOrElse($T, 0) + $I",
        ],
        Shape::Text => &[
            "$T ++ $T",
            "\"Hello, \" ++ $T",
            "$T ++ \"!\"",
            "$T ++ \": \" ++ $T",
            "$T.slice(0, 2)",
            "\"got ${value}\" %% {\"value\": $I}",
            "\"${who} has ${n}\" %% {\"who\": $T, \"n\": $I}",
            "$T.toUtf8Bytes().bytesToHex()",
        ],
        Shape::Bool => &[
            "?",
            "?",
            "?",
            "$I == 0",
            "$I % 2 == 0",
            "$T == $T",
            "$T != \"\"",
            "? and ?",
            "? or ?",
            "$B and ?",
            "$B or $B",
            "not $B",
            "not $S.contains($T)",
            "$S.contains($T)",
            "$M.contains($T)",
            "$M.get($T) == Nil",
            "$L.length() > #",
            "$I matches Int",
        ],
        Shape::List => &[
            "$L ++ [$I]",
            "[$I] ++ $L",
            "$L ++ $L",
            "[$I, $I]",
            "$L.take(1)",
            "$L.slice(0, 1)",
            "$L.toSet().toList()",
        ],
        Shape::Set => &[
            "$S.add($T)",
            "$S.delete($T)",
            "$S.union($S)",
            "$S.diff($S)",
            "$M.keys()",
            "$S -- $S",
        ],
        Shape::Map => &[
            "$M.set($T, $I)",
            "$M.set($T, 0)",
            "$M.delete($T)",
            "$M.union($M)",
        ],
    }
}

fn letter(shape: Shape) -> char {
    match shape {
        Shape::Int => 'I',
        Shape::Text => 'T',
        Shape::Bool => 'B',
        Shape::List => 'L',
        Shape::Set => 'S',
        Shape::Map => 'M',
    }
}

impl Writer {
    pub(super) fn shape(&mut self) -> Shape {
        use Shape::*;
        self.rng.weighted(&[
            (42, Int),
            (26, Text),
            (6, Bool),
            (11, List),
            (6, Set),
            (9, Map),
        ])
    }

    pub(super) fn phrase(&mut self) -> String {
        format!("\"{}\"", self.rng.pick(&words::PHRASES))
    }

    fn several(&mut self, shape: Shape) -> String {
        let mut items: Vec<_> = (0..self.rng.between(1, 4))
            .map(|_| self.literal(shape))
            .collect();
        items.dedup();
        items.join(", ")
    }

    pub(super) fn literal(&mut self, shape: Shape) -> String {
        match shape {
            Shape::Int => {
                let top = self.rng.pick(&[5, 10, 100, 1000]);
                self.rng.between(1, top).to_string()
            }
            Shape::Text => {
                let pool = if self.rng.chance(60) {
                    words::people()
                } else {
                    words::nouns()
                };
                format!("\"{}\"", self.rng.pick(&pool))
            }
            Shape::Bool => self.rng.pick(&["true", "false"]).into(),
            Shape::List => format!("[{}]", self.several(Shape::Int)),
            Shape::Set => format!("Set({})", self.several(Shape::Text)),
            Shape::Map => {
                let mut keys = words::people();
                self.rng.shuffle(&mut keys);
                keys.truncate(self.rng.between(1, 3));
                let entry = |key| format!("\"{key}\": {}", self.literal(Shape::Int));
                format!(
                    "{{{}}}",
                    keys.into_iter().map(entry).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }

    /// A variable of `shape`, an unused one if there is any, or else a literal.
    pub(super) fn simple(&mut self, shape: Shape) -> String {
        let reuse = self.rng.chance(65);
        let mut fitting = self
            .scope
            .iter_mut()
            .rev()
            .filter(|local| local.shape == Some(shape));
        let nearest = fitting.next();
        let chosen = match nearest {
            Some(local) if !local.used => Some(local),
            _ => fitting
                .find(|local| !local.used)
                .or(nearest.filter(|_| reuse)),
        };
        match chosen {
            Some(local) => {
                local.used = true;
                local.name.clone()
            }
            None => self.literal(shape),
        }
    }

    /// The shape of the nearest variable that nothing uses yet.
    pub(super) fn unused(&self) -> Option<Shape> {
        self.scope
            .iter()
            .rev()
            .filter(|local| !local.used)
            .find_map(|local| local.shape)
    }

    /// An expression of `shape`, which uses a variable that is still unused if it can.
    pub(super) fn value(&mut self, shape: Shape) -> String {
        let subject = self
            .unused()
            .or_else(|| self.scope.iter().rev().find_map(|l| l.shape));
        let subject = subject.unwrap_or(shape);
        let uses = |form: &&str| {
            form.contains(&format!("${}", letter(subject)))
                || (subject == Shape::Int && form.contains('?'))
        };
        let fitting: Vec<_> = forms(shape).iter().copied().filter(uses).collect();
        match self.rng.choose(&fitting) {
            Some(form) => self.fill(form),
            None => self.simple(shape),
        }
    }

    pub(super) fn argument(&mut self, shape: Shape) -> String {
        let compute = self.unused().is_some() && self.rng.chance(40);
        if compute {
            self.value(shape)
        } else {
            self.simple(shape)
        }
    }

    /// Any expression, about the variable that most needs a use.
    pub(super) fn anything(&mut self) -> String {
        let subject = self.unused().unwrap_or_else(|| self.shape());
        match self.rng.below(10) {
            0..3 => self.simple(subject),
            3..5 => self.value(subject),
            5 => format!("({}, {})", self.phrase(), self.simple(subject)),
            6 => format!("[{}, {}]", self.phrase(), self.simple(subject)),
            7 if subject != Shape::Bool => self.value(Shape::Int),
            _ => self.value(Shape::Bool),
        }
    }

    pub(super) fn fill(&mut self, form: &str) -> String {
        let form = match self.style.symbols {
            true => form.replace(" and ", " && ").replace(" or ", " || "),
            false => form.into(),
        };
        let (mut text, mut rest) = (String::new(), form.chars().peekable());
        while let Some(next) = rest.next() {
            let named = Shape::ALL
                .into_iter()
                .find(|&shape| rest.peek() == Some(&letter(shape)));
            text += &match (next, named) {
                ('$', Some(shape)) => {
                    rest.next();
                    self.simple(shape)
                }
                ('#', _) => self.rng.between(2, 10).to_string(),
                ('?', _) => self.comparison(),
                _ => next.into(),
            };
        }
        text
    }

    fn comparison(&mut self) -> String {
        let (left, mut right) = (self.simple(Shape::Int), self.simple(Shape::Int));
        if left == right {
            right = self.rng.pick(&["0", "0", "1", "10", "100"]).into();
        }
        format!(
            "{left} {} {right}",
            self.rng.pick(&["<", ">", ">=", "<=", "==", "!="])
        )
    }
}
