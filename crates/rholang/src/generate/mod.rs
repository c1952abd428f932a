//! Writes well-formed, well-typed programs from the idioms of the language.
//!
//! Corpora are pinned by digest, so any change to what is written here is a new generator version.

mod channels;
mod contracts;
mod layout;
mod steps;
mod values;
mod words;

use std::ops::RangeInclusive;

use benchclaim_types::Rng;

use super::dice::Dice;
use layout::Style;
use steps::Goal;

/// The type of a generated value. Lists hold integers, sets hold strings, and maps go from strings
/// to integers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Int,
    Text,
    Bool,
    List,
    Set,
    Map,
}

impl Shape {
    const ALL: [Self; 6] = [
        Self::Int,
        Self::Text,
        Self::Bool,
        Self::List,
        Self::Set,
        Self::Map,
    ];
}

struct Local {
    name: String,
    /// `None` for a channel.
    shape: Option<Shape>,
    used: bool,
}

/// A contract whose last argument is the channel that it answers on.
#[derive(Clone)]
struct Service {
    name: String,
    selector: Option<&'static str>,
    takes: Vec<Shape>,
    result: Option<Shape>,
}

struct Writer {
    rng: Rng,
    style: Style,
    scope: Vec<Local>,
    /// The names of the outermost `new`.
    globals: Vec<String>,
    systems: Vec<String>,
    services: Vec<Service>,
}

type Idiom = fn(&mut Writer, usize) -> Vec<String>;

const IDIOMS: [(usize, Idiom); 13] = [
    (14, Writer::function),
    (9, Writer::procedure),
    (6, Writer::recursion),
    (13, Writer::cell),
    (6, Writer::object),
    (12, Writer::message),
    (9, Writer::join),
    (1, Writer::choice),
    (6, Writer::capability),
    (3, Writer::locks),
    (6, Writer::stages),
    (2, Writer::registry),
    (10, Writer::client),
];

/// A program whose number of lines is in `lines`, which must reach 3 or more.
pub(super) fn program(rng: &mut Rng, lines: &RangeInclusive<usize>) -> String {
    loop {
        let target = rng.between(*lines.start(), *lines.end());
        let mut writer = Writer::new(rng);
        let (mut parts, mut written) = (Vec::new(), 2);
        while parts.is_empty() || written + 3 < target {
            let room = target.saturating_sub(written) / 10;
            let (idiom, depth) = (
                writer.rng.weighted(&IDIOMS),
                writer.rng.between(0, room.min(4)),
            );
            let more = writer.scoped(|writer| idiom(writer, depth));
            written += writer.style.parallel(&more).lines().count();
            parts.extend(more);
        }
        let text = writer.close(&parts);
        if lines.contains(&text.lines().count()) {
            return text;
        }
    }
}

/// A program whose blocks nest at least `levels` deep.
pub(super) fn nested(rng: &mut Rng, levels: usize) -> String {
    loop {
        let mut writer = Writer::new(rng);
        let mut parts = writer.function(0);
        parts.push(writer.body(Goal::Print, levels * 2 / 3));
        let text = writer.close(&parts);
        let depths = text.chars().scan(0_usize, |depth, c| {
            *depth = (*depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
            Some(*depth)
        });
        if depths.max() >= Some(levels) {
            return text;
        }
    }
}

fn capital(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .collect()
}

impl Writer {
    fn new(rng: &mut Rng) -> Self {
        let (scope, globals, systems, services) = Default::default();
        Self {
            style: Style::draw(rng),
            rng: Rng::new(rng.next_u64()),
            scope,
            globals,
            systems,
            services,
        }
    }

    /// Wraps `parts` in the outermost `new`.
    fn close(mut self, parts: &[String]) -> String {
        let heading = match self.rng.chance(self.style.comments) {
            true => self.rng.pick(&words::HEADINGS).replace('%', self.noun()) + "\n",
            false => String::new(),
        };
        let names = match self.style.system_names_first {
            true => [self.systems, self.globals].concat(),
            false => [self.globals, self.systems].concat(),
        };
        format!(
            "{heading}{}\n",
            self.style.declare(&names, &self.style.parallel(parts))
        )
    }

    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let written = write(self);
        self.scope.truncate(depth);
        written
    }

    fn noun(&mut self) -> &'static str {
        self.rng.pick(&words::nouns())
    }

    fn is_free(&self, name: &str) -> bool {
        !self.globals.iter().any(|global| global == name)
            && !self.scope.iter().any(|local| local.name == name)
    }

    /// `name`, with a number after it if it is taken.
    fn unique(&self, name: String) -> String {
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        names.find(|name| self.is_free(name)).unwrap_or_default()
    }

    fn global(&mut self, name: String) -> String {
        let name = self.unique(name);
        self.globals.push(name.clone());
        name
    }

    fn system(&mut self, name: &str, uri: &str) -> String {
        let declaration = format!("{name}(`{uri}`)");
        if !self.systems.contains(&declaration) {
            self.systems.push(declaration);
        }
        name.into()
    }

    fn local(&mut self, pool: &[&str], shape: Option<Shape>) -> String {
        let free: Vec<_> = pool
            .iter()
            .copied()
            .filter(|name| self.is_free(name))
            .collect();
        let name = self.rng.pick(if free.is_empty() { pool } else { &free });
        let name = self.unique(name.into());
        self.scope.push(Local {
            name: name.clone(),
            shape,
            used: false,
        });
        name
    }

    fn variable(&mut self, shape: Shape) -> String {
        self.local(&words::variables(shape), Some(shape))
    }

    fn comment(&mut self, remark: &str, code: String) -> String {
        if self.rng.chance(self.style.comments) {
            format!("// {remark}\n{code}")
        } else {
            code
        }
    }
}
