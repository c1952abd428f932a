//! The JSON Schemas, held to the code and to real files.

#[cfg(all(
    feature = "codegen",
    feature = "repair",
    feature = "speech",
    feature = "vision"
))]
mod generated;
mod untyped;
mod validation;

use serde_json::Value;

use crate::support::Project;

fn schema(name: &str) -> Value {
    Project::new().bench(&["schema", name]).exits(0).json()
}

/// `value` and all that is in it, at any depth.
fn parts(value: &Value) -> Vec<&Value> {
    let inner: Vec<&Value> = match value {
        Value::Object(members) => members.values().collect(),
        Value::Array(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    let below = inner.into_iter().flat_map(parts);
    std::iter::once(value).chain(below).collect()
}

/// The keys of `value`, if it is an object.
fn keys_of(value: &Value) -> impl Iterator<Item = &str> {
    let members = value.as_object().into_iter().flatten();
    members.map(|(key, _)| key.as_str())
}
