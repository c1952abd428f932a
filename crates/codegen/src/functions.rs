//! `[language.functions]`: how a language spells signatures, calls, types and values.

use std::collections::BTreeMap;

use benchclaim_types::schemars;
use benchclaim_types::slots::fill;
use serde::{Deserialize, Serialize};

use super::problem::Signature;
use super::types::Type;
use super::value::Value;

/// Templates for declaring and calling a function.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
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

impl Functions {
    /// Why the templates cannot be used, if they cannot.
    pub(super) fn fault(&self) -> Option<String> {
        let needs = [
            ("test", &self.test, "{mark}"),
            ("test", &self.test, "{call}"),
            ("driver", &self.driver, "{tests}"),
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
        unknown(&self.values, &VALUES.map(|(name, _)| name))
            .or_else(|| unknown(&self.types, &Type::HEADS))
    }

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
