//! A problem, whichever format it came in.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use benchclaim_types::Digest;
use serde::{Deserialize, Serialize};

use super::types::Type;
use super::value::{Comparison, Value};

/// One problem: what to ask, how to test the answer, and what its author says about it.
#[derive(Debug, Clone)]
pub struct Problem {
    /// Unique within a set.
    pub id: String,
    /// What the model is asked. `<LANG>` stands for the language.
    pub(super) statement: String,
    pub(super) kind: Kind,
    pub(super) comparison: Comparison,
    /// The languages that it may be asked in; empty for all.
    pub(super) languages: Vec<String>,
    pub(super) solutions: BTreeMap<String, String>,
    pub(super) about: About,
}

/// How an answer is tested.
#[derive(Debug, Clone, Serialize)]
pub(super) enum Kind {
    /// A function is called with typed values.
    Function {
        signature: Signature,
        constraints: Vec<String>,
        tests: Tests<Call>,
    },
    /// A whole program is run, and its output compared.
    Program {
        entrypoint: String,
        caps: Vec<String>,
        tests: Tests<Run>,
    },
    /// Python statements assert on the answer, which continues `stub` if there is one.
    Script {
        function: String,
        stub: Option<String>,
        setup: String,
        tests: Tests<String>,
    },
}

/// Tests that a prompt may show, and tests that it may not.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tests<T> {
    #[serde(default = "Vec::new")]
    pub visible: Vec<T>,
    #[serde(default = "Vec::new")]
    pub hidden: Vec<T>,
}

impl<T> Default for Tests<T> {
    fn default() -> Self {
        Self {
            visible: Vec::new(),
            hidden: Vec::new(),
        }
    }
}

impl<T> Tests<T> {
    /// The visible tests, then the hidden.
    pub(super) fn all(&self) -> impl Iterator<Item = &T> {
        self.visible.iter().chain(&self.hidden)
    }

    fn counts(&self) -> (usize, usize) {
        (self.visible.len(), self.hidden.len())
    }
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Signature {
    pub function: String,
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
}

/// One test of a function.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Call {
    pub arguments: Vec<Value>,
    pub expected: Value,
}

/// One test of a program.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    #[serde(default)]
    pub stdin: String,
    #[serde(default)]
    pub args: Vec<String>,
    /// Files in the program's folder, by relative path.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    pub expected_stdout: String,
}

impl Run {
    pub(super) fn input(&self) -> (&str, &[String], &BTreeMap<String, String>) {
        (&self.stdin, &self.args, &self.files)
    }

    pub(super) fn has_input(&self) -> bool {
        !(self.stdin.is_empty() && self.args.is_empty() && self.files.is_empty())
    }
}

/// What the lint and the breakdowns read. None of it changes a prompt or a test.
#[derive(Debug, Clone, Default)]
pub(super) struct About {
    pub name: Option<String>,
    pub difficulty: Option<String>,
    pub domain: Option<String>,
    pub constructs: Vec<String>,
    pub version: Option<u32>,
    /// Why the problem is no longer asked.
    pub retired: Option<String>,
    pub review: Option<Review>,
    /// Kinds of input that the problem's own rules exclude.
    pub not_applicable: Vec<Edge>,
    pub unknown_keys: Vec<String>,
    /// Tests that were left out because their values do not fit the signature.
    pub misfits: Vec<String>,
}

/// The record that a person has read the problem.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Review {
    pub by: String,
    pub date: String,
}

/// A kind of input that a thorough set of tests includes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Edge {
    Empty,
    Single,
    Boundary,
    Negative,
    Large,
}

impl Problem {
    /// The author's solution in `language`.
    pub fn solution(&self, language: &str) -> Option<&str> {
        self.solutions.get(language).map(String::as_str)
    }

    /// Whether the problem may be asked in `language`.
    pub(crate) fn allows(&self, language: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|name| name == language)
    }

    /// The author's version, which is 1 unless given.
    pub(crate) fn version(&self) -> u32 {
        self.about.version.unwrap_or(1)
    }

    /// Covers all that is asked and tested, and nothing of how the file is laid out.
    pub fn digest(&self) -> Digest {
        let content = (&self.statement, &self.kind, &self.comparison);
        Digest::of(serde_json::to_vec(&content).unwrap_or_default())
    }

    /// Why no answer to it could be trusted, if none could.
    pub(super) fn flaw(&self) -> Option<String> {
        match self.about.misfits.first() {
            Some(misfit) => Some(format!("{misfit}; mend the test or the signature")),
            None => (self.test_counts() == (0, 0)).then(|| "it has no tests; add some".to_owned()),
        }
    }

    /// The function that an answer must define.
    pub(super) fn function(&self) -> Option<&str> {
        match &self.kind {
            Kind::Function { signature, .. } => Some(&signature.function),
            Kind::Script { function, .. } => Some(function),
            Kind::Program { .. } => None,
        }
    }

    /// How many tests are visible, and how many hidden.
    pub(super) fn test_counts(&self) -> (usize, usize) {
        match &self.kind {
            Kind::Function { tests, .. } => tests.counts(),
            Kind::Program { tests, .. } => tests.counts(),
            Kind::Script { tests, .. } => tests.counts(),
        }
    }

    /// The problem as a model may know it: with no hidden test and no solution.
    pub(super) fn public(&self) -> Self {
        let mut public = self.clone();
        public.solutions.clear();
        match &mut public.kind {
            Kind::Function { tests, .. } => tests.hidden.clear(),
            Kind::Program { tests, .. } => tests.hidden.clear(),
            Kind::Script { tests, .. } => tests.hidden.clear(),
        }
        public
    }
}

/// Whether `name` is a path below the folder that it is joined to.
pub(crate) fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
}
