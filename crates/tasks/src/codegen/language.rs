//! A `[[language]]` table: how to ask for code in a language, run it and call it.

use std::collections::BTreeMap;

use benchclaim_types::{Bytes, Nanos};
use serde::{Deserialize, Serialize};

use super::formats::stays_inside;
use super::problem::{Kind, Problem, Signature};
use super::types::Type;
use super::value::Value;
use crate::model::template::fill;

const BUILT_IN: [(&str, &str); 4] = [
    ("ailang", include_str!("languages/ailang.toml")),
    ("geno", include_str!("languages/geno.toml")),
    ("python", include_str!("languages/python.toml")),
    ("rust", include_str!("languages/rust.toml")),
];

/// A programming language. Commands run confined, in a folder that holds only the sample.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// What tools and problems call it.
    pub name: String,
    /// What prompts call it, if not `name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) title: Option<String>,
    /// The ending of its files.
    pub(super) extension: String,
    /// Where the answer is written, if not `solution.EXTENSION`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<String>,
    /// What the model is told of the language, as the system prompt.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    primer: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) parse: Vec<String>,
    /// With no `parse` command, the words by which `check` reports a syntax error.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) syntax_errors: Vec<String>,
    /// Type-checks, and builds if the language needs that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) check: Vec<String>,
    pub(super) run: Vec<String>,
    /// Prints the version of the toolchain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) version_command: Vec<String>,
    /// Files and folders of the project that the commands need. They are shown read-only, and hashed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) files: Vec<String>,
    /// Variables for the commands.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) env: BTreeMap<String, String>,
    #[serde(default)]
    pub(super) limits: Limits,
    /// Absent if the language can only be asked for whole programs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) functions: Option<Functions>,
    /// Words that must each begin a line of an author's solution to a function problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) solution_clauses: Vec<String>,
}

/// What one command may use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Limits {
    /// For `run`.
    #[serde(with = "crate::model::amount")]
    pub time: Nanos,
    /// For `parse` and `check`.
    #[serde(with = "crate::model::amount")]
    pub check_time: Nanos,
    #[serde(with = "crate::model::amount")]
    pub memory: Bytes,
    pub processes: u32,
    #[serde(with = "crate::model::amount")]
    pub output: Bytes,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Nanos::secs(10),
            check_time: Nanos::secs(60),
            memory: Bytes::mib(2048),
            processes: 64,
            output: Bytes::mib(8),
        }
    }
}

/// Templates for declaring and calling a function.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Functions {
    /// How a definition begins: `{function}`.
    pub definition: String,
    /// `{function}`, `{parameters}`, `{result}`.
    pub signature: String,
    /// `{name}`, `{type}`.
    pub parameter: String,
    /// `{function}`, `{arguments}`.
    pub call: String,
    /// `{name}`, `{value}`.
    pub argument: String,
    /// The program that runs the tests: `{code}`, `{tests}`.
    pub driver: String,
    /// Prints a line of `{mark}` and a list that holds the result of `{call}`, of type `{result}`.
    pub test: String,
    /// Runs `{source}`, a string of statements, and prints `{mark}` and `[true]` or `[false]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statements: Option<String>,
    /// Text to replace in `{code}`, such as a `main` that would clash with the driver's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub replace: BTreeMap<String, String>,
    /// Spellings of types that differ from a problem's own: `{0}`, `{1}`, `{items}`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub types: BTreeMap<String, String>,
    /// Spellings of values that differ from the defaults.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, String>,
}

const VALUES: [(&str, &str); 14] = [
    ("Unit", "()"),
    ("True", "true"),
    ("False", "false"),
    ("Int", "{0}"),
    ("Float", "{0}"),
    ("String", "{0}"),
    ("List", "[{items}]"),
    ("Tuple", "({items})"),
    ("Map", "{{items}}"),
    ("Entry", "{0}: {1}"),
    ("None", "None"),
    ("Some", "Some({0})"),
    ("Ok", "Ok({0})"),
    ("Err", "Err({0})"),
];

/// A language that cannot be used as it is declared.
#[derive(Debug, thiserror::Error)]
#[error("language `{name}`: {why}")]
pub struct BadLanguage {
    pub(super) name: String,
    pub(super) why: String,
}

impl Language {
    /// The declaration of a built-in language, as `bench.toml` would hold it.
    pub fn recipe(name: &str) -> Option<&'static str> {
        BUILT_IN
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, text)| *text)
    }

    /// The names of the built-in languages.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The language called `name`: one of `declared`, or else a built-in one.
    pub fn find(name: &str, declared: &[Self]) -> Result<Self, BadLanguage> {
        #[derive(Deserialize)]
        struct Recipe {
            language: [Language; 1],
        }
        if let Some(language) = declared
            .iter()
            .find(|language| language.name.eq_ignore_ascii_case(name))
        {
            return language.clone().checked();
        }
        let bad = |why: String| BadLanguage {
            name: name.to_owned(),
            why,
        };
        let known = Self::built_in().collect::<Vec<_>>().join(", ");
        let text = Self::recipe(&name.to_lowercase()).ok_or_else(|| {
            bad(format!(
                "declare it in a [[language]] table, or use one of {known}"
            ))
        })?;
        let Recipe {
            language: [language],
        } = toml::from_str(text).map_err(|error| bad(error.to_string()))?;
        language.checked()
    }

    /// Itself, if it can be used. Problems name languages in any case, so its name is lowered.
    pub(crate) fn checked(mut self) -> Result<Self, BadLanguage> {
        if let Some(why) = self.fault() {
            return Err(BadLanguage {
                name: self.name,
                why,
            });
        }
        self.title = Some(self.title().to_owned());
        self.name = self.name.to_lowercase();
        Ok(self)
    }

    fn fault(&self) -> Option<String> {
        if self.run.is_empty() {
            return Some("`run` needs a command".into());
        }
        if !stays_inside(&self.solution_file()) || !stays_inside(&self.driver_file()) {
            return Some("`file` and `extension` must give a relative path with no `..`".into());
        }
        let functions = self.functions.as_ref()?;
        let needs = [
            ("test", &functions.test, "{mark}"),
            ("test", &functions.test, "{call}"),
            ("driver", &functions.driver, "{tests}"),
        ];
        if let Some((key, _, slot)) = needs
            .iter()
            .find(|(_, template, slot)| !template.contains(slot))
        {
            return Some(format!("`functions.{key}` must hold {slot}"));
        }
        let unknown = |keys: &BTreeMap<String, String>, known: &[&str]| {
            let key = keys.keys().find(|key| !known.contains(&key.as_str()))?;
            Some(format!("`{key}` is not one of {}", known.join(", ")))
        };
        unknown(&functions.values, &VALUES.map(|(name, _)| name))
            .or_else(|| unknown(&functions.types, &Type::HEADS))
    }

    /// Why the tests of `problem` cannot be written in this language, if they cannot.
    pub(super) fn cannot_test(&self, problem: &Problem) -> Option<String> {
        let lacks = match (&problem.kind, &self.functions) {
            (Kind::Program { .. }, _) | (Kind::Function { .. }, Some(_)) => return None,
            (
                Kind::Script { .. },
                Some(Functions {
                    statements: Some(_),
                    ..
                }),
            ) => return None,
            (_, None) => "a [language.functions] table",
            (_, Some(_)) => "`functions.statements`",
        };
        Some(format!(
            "to call its function, the language `{}` needs {lacks}",
            self.name
        ))
    }

    /// The system prompt, if there is one.
    pub fn primer(&self) -> Option<&str> {
        Some(self.primer.trim()).filter(|primer| !primer.is_empty())
    }

    pub(super) fn title(&self) -> &str {
        self.title.as_ref().unwrap_or(&self.name)
    }

    pub(super) fn solution_file(&self) -> String {
        self.file
            .clone()
            .unwrap_or_else(|| format!("solution.{}", self.extension))
    }

    /// A driver that holds the code takes its place. Any other lies beside it.
    pub(super) fn driver_file(&self) -> String {
        match &self.functions {
            Some(functions) if functions.driver.contains("{code}") => self.solution_file(),
            _ => format!("driver.{}", self.extension),
        }
    }
}

impl Functions {
    pub(super) fn spell_signature(&self, signature: &Signature) -> String {
        let parameters = signature.parameters.iter().map(|(name, of)| {
            fill(
                &self.parameter,
                &[("name", name), ("type", &self.spell_type(of))],
            )
        });
        fill(
            &self.signature,
            &[
                ("function", &signature.function),
                ("parameters", &parameters.collect::<Vec<_>>().join(", ")),
                ("result", &self.spell_type(&signature.result)),
            ],
        )
    }

    pub(super) fn spell_call(&self, signature: &Signature, arguments: &[Value]) -> String {
        let arguments = signature
            .parameters
            .iter()
            .zip(arguments)
            .map(|((name, _), value)| {
                fill(
                    &self.argument,
                    &[("name", name), ("value", &self.spell_value(value))],
                )
            });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        fill(
            &self.call,
            &[("function", &signature.function), ("arguments", &arguments)],
        )
    }

    pub(super) fn spell_type(&self, of: &Type) -> String {
        let parts: Vec<String> = of
            .parts()
            .iter()
            .map(|part| self.spell_type(part))
            .collect();
        match self.types.get(of.head()) {
            Some(template) => fill_parts(template, &parts),
            None if parts.is_empty() => of.head().to_owned(),
            None => format!("{}[{}]", of.head(), parts.join(", ")),
        }
    }

    pub(super) fn spell_value(&self, value: &Value) -> String {
        let inner = || {
            value
                .parts()
                .iter()
                .map(|part| self.spell_value(part))
                .collect()
        };
        let (name, parts): (&str, Vec<String>) = match value {
            Value::Unit => ("Unit", Vec::new()),
            Value::Bool(truth) => (if *truth { "True" } else { "False" }, Vec::new()),
            Value::Int(number) => ("Int", vec![number.to_string()]),
            // Some languages have no exponents, and all read `1.0` as a float.
            Value::Float(number) if number.fract() == 0.0 => {
                ("Float", vec![format!("{number:.1}")])
            }
            Value::Float(number) => ("Float", vec![number.to_string()]),
            Value::String(text) => ("String", vec![quote(text)]),
            Value::List(_) => ("List", inner()),
            Value::Tuple(_) => ("Tuple", inner()),
            Value::Map(_) => (
                "Map",
                inner()
                    .chunks(2)
                    .map(|entry| self.spell("Entry", entry))
                    .collect(),
            ),
            Value::None => ("None", Vec::new()),
            Value::Some(_) => ("Some", inner()),
            Value::Ok(_) => ("Ok", inner()),
            Value::Err(_) => ("Err", inner()),
        };
        self.spell(name, &parts)
    }

    fn spell(&self, name: &str, parts: &[String]) -> String {
        let usual = VALUES
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, template)| *template);
        fill_parts(
            self.values
                .get(name)
                .map(String::as_str)
                .or(usual)
                .unwrap_or_default(),
            parts,
        )
    }
}

fn fill_parts(template: &str, parts: &[String]) -> String {
    let part = |at: usize| parts.get(at).map_or("", String::as_str);
    fill(
        template,
        &[("0", part(0)), ("1", part(1)), ("items", &parts.join(", "))],
    )
}

/// A string literal with only the escapes that languages agree on.
pub(super) fn quote(text: &str) -> String {
    let escapes = [
        ("\\", "\\\\"),
        ("\"", "\\\""),
        ("\n", "\\n"),
        ("\t", "\\t"),
        ("\r", "\\r"),
    ];
    let escaped = escapes
        .iter()
        .fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    format!("\"{escaped}\"")
}
