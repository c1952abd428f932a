//! The state of a program that is being written: its names, scopes and services.

use benchclaim_types::Rng;

use super::layout::Style;
use super::words;
use super::words::Shape;
use crate::dice::Dice;

pub(super) struct Local {
    pub(super) name: String,
    /// `None` for a channel.
    pub(super) shape: Option<Shape>,
    pub(super) used: bool,
}

/// A contract whose last argument is the channel that it answers on.
#[derive(Clone)]
pub(super) struct Service {
    pub(super) name: String,
    pub(super) selector: Option<&'static str>,
    pub(super) takes: Vec<Shape>,
    pub(super) result: Option<Shape>,
}

impl Service {
    /// A contract that has its name to itself, and so needs no selector.
    pub(super) fn new(name: String, takes: Vec<Shape>, result: Option<Shape>) -> Self {
        Self {
            name,
            selector: None,
            takes,
            result,
        }
    }
}

pub(super) struct Writer {
    pub(super) rng: Rng,
    pub(super) style: Style,
    pub(super) scope: Vec<Local>,
    /// The names of the outermost `new`.
    globals: Vec<String>,
    systems: Vec<String>,
    pub(super) services: Vec<Service>,
}

pub(super) fn capital(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .collect()
}

impl Writer {
    pub(super) fn new(rng: &mut Rng) -> Self {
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
    pub(super) fn close(mut self, parts: &[String]) -> String {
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

    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let written = write(self);
        self.scope.truncate(depth);
        written
    }

    pub(super) fn noun(&mut self) -> &'static str {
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

    pub(super) fn global(&mut self, name: String) -> String {
        let name = self.unique(name);
        self.globals.push(name.clone());
        name
    }

    pub(super) fn system(&mut self, name: &str, uri: &str) -> String {
        let declaration = format!("{name}(`{uri}`)");
        if !self.systems.contains(&declaration) {
            self.systems.push(declaration);
        }
        name.into()
    }

    pub(super) fn local(&mut self, pool: &[&str], shape: Option<Shape>) -> String {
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

    pub(super) fn variable(&mut self, shape: Shape) -> String {
        self.local(&words::variables(shape), Some(shape))
    }

    pub(super) fn comment(&mut self, remark: &str, code: String) -> String {
        if self.rng.chance(self.style.comments) {
            format!("// {remark}\n{code}")
        } else {
            code
        }
    }
}
