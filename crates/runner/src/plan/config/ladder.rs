//! A tool's `ladder`: the settings at which a lossy codec runs.

use std::collections::BTreeSet;

use benchclaim_claim::{Drive, Spec};
use benchclaim_gate::Curve;
use benchclaim_types::schemars;
use serde::Deserialize;

const MOST_SETTINGS: usize = 32;

/// Numbers or texts, each of which stands for {setting} in turn.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Vec<toml::Value>")]
#[schemars(with = "Vec<serde_json::Value>", extend(
    "items" = { "type": ["number", "string"] }, "minItems" = 4, "maxItems" = 32, "uniqueItems" = true,
))]
pub(super) struct Ladder(pub(super) Vec<String>);

impl TryFrom<Vec<toml::Value>> for Ladder {
    type Error = String;

    fn try_from(values: Vec<toml::Value>) -> Result<Self, String> {
        let text = |value| match value {
            toml::Value::String(text) => Some(text).filter(|it| !it.contains(char::is_control)),
            toml::Value::Integer(number) => Some(number.to_string()),
            toml::Value::Float(number) => Some(number.to_string()),
            _ => None,
        };
        let is_ladder = |settings: &Vec<String>| {
            (Curve::FEWEST_POINTS..=MOST_SETTINGS).contains(&settings.len())
                && BTreeSet::from_iter(settings).len() == settings.len()
        };
        let settings: Option<Vec<String>> = values.into_iter().map(text).collect();
        settings.filter(is_ladder).map(Self).ok_or_else(|| {
            format!(
                "a ladder is {} to {MOST_SETTINGS} different numbers or texts, such as [30, 50, 70, 90]",
                Curve::FEWEST_POINTS
            )
        })
    }
}

/// What is wrong with the ladder of `spec`, in a task that has curves or in one that has none.
pub(crate) fn ladder_problem(spec: &Spec, has_curves: bool) -> Option<&'static str> {
    let words = spec.command.iter().chain(spec.prepare.iter().flatten());
    let is_slot = |word: &String| word.contains("{setting}");
    let is_used = words.chain(spec.env.values()).any(is_slot);
    Some(match (has_curves, spec.drive) {
        (false, _) => {
            return (!spec.ladder.is_empty())
                .then_some("only the task lossy has a `ladder`; remove it");
        }
        _ if spec.ladder.is_empty() => {
            "it needs settings to draw its curve; give it such as ladder = [30, 50, 70, 90], and {setting} in its command"
        }
        _ if spec.decode_command.iter().flatten().any(is_slot) => {
            "a decoder must find all that it needs in the output; take {setting} out of decode_command"
        }
        (_, Drive::Command) if !is_used => {
            "its ladder changes nothing; put {setting} in its command"
        }
        (_, Drive::Command | Drive::Serve) => return None,
        _ => "it cannot be told a setting; give it a command or a serve_command",
    })
}
