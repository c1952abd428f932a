//! Geno's YAML: a typed function, with visible and hidden examples.

use benchclaim_types::text;
use serde::Deserialize;
use serde_json::Value as Json;

use super::common::{Common, Keys, yaml};
use crate::problem::{About, Call, Kind, Problem, Signature, Tests};
use crate::types::Type;
use crate::value::{Author, Value};

#[derive(Deserialize)]
struct File<T> {
    problem: T,
}

#[derive(Deserialize)]
struct Spec {
    #[serde(default)]
    description: String,
    signature: WrittenSignature,
    #[serde(default)]
    examples: Tests<Example>,
    #[serde(default)]
    constraints: Vec<String>,
    #[serde(default)]
    metadata: Metadata,
    #[serde(flatten)]
    other: Keys,
}

#[derive(Deserialize)]
struct WrittenSignature {
    function_name: String,
    #[serde(default)]
    inputs: Vec<Slot>,
    output: Slot,
}

#[derive(Deserialize)]
struct Slot {
    #[serde(default)]
    name: String,
    r#type: String,
}

#[derive(Deserialize)]
struct Example {
    #[serde(default)]
    input: Json,
    output: Json,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(default)]
    constructs_tested: Vec<String>,
}

pub(super) fn read(text: &str) -> Result<Problem, String> {
    let common = yaml::<File<Common>>(text)?.problem;
    let spec = yaml::<File<Spec>>(text)?.problem;
    let signature = signature(spec.signature).map_err(|why| format!("problem.signature: {why}"))?;
    let mut misfits = Vec::new();
    let tests = Tests {
        visible: calls(&signature, "visible", &spec.examples.visible, &mut misfits),
        hidden: calls(&signature, "hidden", &spec.examples.hidden, &mut misfits),
    };
    let kind = Kind::Function {
        signature,
        constraints: spec.constraints,
        tests,
    };
    let about = About {
        constructs: spec.metadata.constructs_tested,
        misfits,
        ..About::default()
    };
    common.problem(spec.description, kind, about, &spec.other)
}

fn signature(written: WrittenSignature) -> Result<Signature, String> {
    let name = |name: String| {
        let plain = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if plain && name.starts_with(|c: char| !c.is_numeric()) {
            Ok(name)
        } else {
            Err(format!(
                "`{name}` is not a name; use letters, digits and `_`"
            ))
        }
    };
    let parameters = written
        .inputs
        .into_iter()
        .map(|slot| Ok((name(slot.name)?, slot.r#type.parse()?)));
    Ok(Signature {
        parameters: parameters.collect::<Result<_, String>>()?,
        function: name(written.function_name)?,
        result: written.output.r#type.parse()?,
    })
}

fn calls(
    signature: &Signature,
    group: &str,
    examples: &[Example],
    misfits: &mut Vec<String>,
) -> Vec<Call> {
    let mut calls = Vec::new();
    for (number, example) in (1..).zip(examples) {
        match call(signature, example) {
            Ok(call) => calls.push(call),
            Err(why) => misfits.push(format!("{group} test {number}: {why}")),
        }
    }
    calls
}

fn call(signature: &Signature, example: &Example) -> Result<Call, String> {
    let parameters = signature.parameters.as_slice();
    let arguments = match (parameters, &example.input) {
        ([], _) => Vec::new(),
        // A lone argument may be written with or without the list around it.
        ([(_, only)], input) => match input.as_array().map(Vec::as_slice) {
            Some([wrapped]) => {
                vec![fit(wrapped, only).or_else(|why| fit(input, only).or(Err(why)))?]
            }
            _ => vec![fit(input, only)?],
        },
        (_, Json::Array(inputs)) if inputs.len() == parameters.len() => {
            let fitted = inputs
                .iter()
                .zip(parameters)
                .map(|(json, (_, wanted))| fit(json, wanted));
            fitted.collect::<Result<_, _>>()?
        }
        _ => {
            return Err(format!(
                "`input` must be a list of {} arguments",
                parameters.len()
            ));
        }
    };
    Ok(Call {
        arguments,
        expected: fit(&example.output, &signature.result)?,
    })
}

fn fit(json: &Json, wanted: &Type) -> Result<Value, String> {
    Value::fit(json, wanted, Author::Problem).ok_or_else(|| {
        format!(
            "{} is not of type {wanted}",
            text::head(&json.to_string(), 60)
        )
    })
}
