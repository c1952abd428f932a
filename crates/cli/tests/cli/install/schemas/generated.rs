//! Generates the files in `schemas/` from the types that read what they describe.
//!
//! With `BENCH_UPDATE_SCHEMAS` set, the test writes the files; otherwise it holds them to the types.

use benchclaim_gate::Policy;
use benchclaim_types::schemars::generate::SchemaSettings;
use benchclaim_types::schemars::transform::RecursiveTransform;
use benchclaim_types::schemars::{JsonSchema, Schema, SchemaGenerator};
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::support::repository;

/// What the schemas call the types whose own names say how they are read.
const NAMES: [(&str, &str); 10] = [
    ("Arguments", "Command"),
    ("CorpusTable", "Corpus"),
    ("Fault2", "AuditFault"),
    ("FileEntry", "File"),
    ("GateTable", "Gate"),
    ("Pinning", "Conditions"),
    ("RawClip", "Clip"),
    ("RawSource", "Source"),
    ("ScenarioTable", "Scenario"),
    ("ToolTable", "Tool"),
];

#[derive(Clone, Copy, PartialEq)]
enum Medium {
    /// It has no null.
    Toml,
    /// It may have unknown members anywhere.
    Line,
}

/// The schema of `T`, with the definitions that `more` adds.
fn derived<T: JsonSchema>(medium: Medium, more: fn(&mut SchemaGenerator)) -> Value {
    let link = Regex::new(r"\[(`[^`]+`)\](\([^)]+\))?").unwrap();
    let mut settings = SchemaSettings::draft07();
    let tidy = move |schema: &mut Schema| {
        let Some(members) = schema.as_object_mut() else {
            return;
        };
        members.retain(|key, value| match key.as_str() {
            "format" => value == "date-time",
            "default" => ![json!(null), json!(""), json!([]), json!({})].contains(value),
            "additionalProperties" => *value != true && (medium == Medium::Toml || *value != false),
            _ => true,
        });
        if let Some(Value::String(text)) = members.get_mut("description") {
            *text = link
                .replace_all(text, "$1")
                .replace("\n\n", " ")
                .replace('\n', " ");
        }
        if medium == Medium::Toml {
            without_null(members);
        }
    };
    settings
        .transforms
        .insert(0, Box::new(RecursiveTransform(tidy)));
    let mut generator = settings.into_generator();
    T::json_schema(&mut generator);
    more(&mut generator);
    let mut text = generator.into_root_schema_for::<T>().to_value().to_string();
    for (own, shown) in NAMES {
        text = text.replace(&format!("/{own}\""), &format!("/{shown}\""));
        text = text.replace(&format!("\"{own}\":"), &format!("\"{shown}\":"));
    }
    text.parse().unwrap()
}

fn without_null(schema: &mut serde_json::Map<String, Value>) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            schema["type"] = only.clone();
        }
    }
    if let Some([Value::Object(some), none]) = schema
        .get("anyOf")
        .and_then(Value::as_array)
        .map(Vec::as_slice)
        && none["type"] == "null"
    {
        schema.extend(some.clone());
        schema.remove("anyOf");
    }
}

fn of(definition: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

/// The part of `schema` at `pointer`, which must be there.
fn part<'a>(schema: &'a mut Value, pointer: &str) -> &'a mut Value {
    schema.pointer_mut(pointer).expect(pointer)
}

fn tasks() -> Vec<&'static str> {
    let tasks = benchclaim_tasks::TASKS.iter();
    tasks.map(|task| task.name).collect()
}

/// The runner hands models and languages on to their own crates, and takes its defaults from the gates.
fn config() -> Value {
    let mut schema = derived::<benchclaim_runner::ConfigFile>(Medium::Toml, |more| {
        more.subschema_for::<benchclaim_tasks::model::Model>();
        more.subschema_for::<benchclaim_tasks::codegen::Language>();
    });
    schema["title"] = json!("bench.toml");
    let with_task = json!({ "allOf": [of("Tool"), { "required": ["task"] }] });
    schema["definitions"]["TaskTool"] = with_task;
    for (key, table) in [
        ("engine", "TaskTool"),
        ("reference", "TaskTool"),
        ("model", "Model"),
        ("language", "Language"),
    ] {
        *part(&mut schema, &format!("/properties/{key}/items")) = of(table);
    }
    part(&mut schema, "/definitions/Tool/properties/task")["enum"] =
        [tasks(), vec!["tts-judge"]].concat().into();

    let policy = Policy::default();
    let mut defaults = json!(policy);
    defaults["speed"]["budget"] = json!(policy.speed.budget.to_string());
    defaults["footprint"]["slack"] = json!(policy.footprint.slack.to_string());
    for table in ["Quality", "Speed", "Footprint"] {
        let keys = part(&mut schema, &format!("/definitions/{table}/properties"));
        for (key, about) in keys.as_object_mut().unwrap() {
            if let Some(default) = defaults[table.to_lowercase()].get(key) {
                about["default"] = default.clone();
            }
        }
    }
    schema
}

/// A manifest only carries its `[gate]`, which is read as that of `bench.toml` is.
fn manifest() -> Value {
    let (mut schema, config) = (
        derived::<benchclaim_corpus::Document>(Medium::Toml, |_| ()),
        config(),
    );
    schema["title"] = json!("A bench corpus manifest");
    part(&mut schema, "/properties/task")["enum"] = tasks().into();
    *part(&mut schema, "/properties/gate") = of("Gate");
    for table in [
        "Gate",
        "Quality",
        "Further",
        "Speed",
        "Footprint",
        "Clock",
        "Duration",
        "Size",
    ] {
        schema["definitions"][table] = config["definitions"][table].clone();
    }
    schema
}

/// A line's envelope, and the lines that hold no record, are read member by member and have no type.
fn line() -> Value {
    let mut record = derived::<benchclaim_claim::Record>(Medium::Line, |more| {
        more.subschema_for::<benchclaim_ledger::Kind>();
        more.subschema_for::<benchclaim_claim::Audit>();
    });
    let members = record.as_object_mut().unwrap();
    let [dialect, _, mut definitions] =
        ["$schema", "title", "definitions"].map(|key| members.remove(key).unwrap());
    definitions["Record"] = record;
    *part(&mut definitions, "/Digest/pattern") = json!("^[0-9a-f]{64}$");
    let id = |description: &str| json!({ "description": description, "allOf": [of("Id")] });
    let time = json!({ "description": "When it was written, by its writer's word.", "type": "string", "format": "date-time" });
    let when = |kinds: &[&str], then: Value| json!({ "if": { "properties": { "kind": { "enum": kinds } }, "required": ["kind"] }, "then": then });
    definitions["Body"] = json!({
        "description": "All that the line says.",
        "type": "object",
        "properties": {
            "v": { "description": "The format.", "const": benchclaim_ledger::FORMAT },
            "kind": of("Kind"),
            "parents": { "description": "The heads that the writer saw.", "type": "array", "items": of("Id") },
        },
        "required": ["v", "kind", "parents"],
        "allOf": [
            when(&["claim", "replay", "challenge"], of("Record")),
            when(&["challenge"], json!({ "required": ["challenge"] })),
            when(&["replay"], json!({ "required": ["replay"] })),
            when(&["retract"], of("Retract")),
            when(&["attest"], of("Attest")),
            when(&["import"], of("Import")),
        ],
    });
    definitions["Retract"] = json!({
        "type": "object",
        "properties": {
            "target": id("The line that is withdrawn."),
            "why": { "description": "The reason.", "type": "string" },
            "time": time,
        },
        "required": ["target", "why"],
    });
    definitions["Attest"] = json!({
        "type": "object",
        "properties": { "target": id("The line that the signers vouch for."), "time": time },
        "required": ["target"],
    });
    definitions["Import"] = json!({
        "type": "object",
        "properties": {
            "from": { "description": "The tool that wrote it.", "enum": ["bench", "ffai"] },
            "line": { "description": "The whole line from another ledger.", "allOf": [{ "$ref": "#" }] },
            "record": { "description": "The other tool's record.", "type": "object" },
            "audit": of("Audit"),
            "digest": { "description": "The SHA-256 of the canonical `line` or `record`.", "type": "string" },
            "time": time,
        },
        "required": ["from"],
        "anyOf": [{ "required": ["line"] }, { "required": ["record"] }],
    });
    json!({
        "$schema": dialect,
        "title": "A line of a bench ledger, in format 1",
        "description": "Unknown members are allowed anywhere. Times that end in _ns are nanoseconds, and sizes are bytes. Only `bench verify` checks the id and the verdict.",
        "type": "object",
        "properties": {
            "body": of("Body"),
            "id": id("The SHA-256 of `body` in RFC 8785 form."),
            "sigs": { "description": "Armoured SSH signatures of the id.", "type": "array", "items": { "type": "string" } },
        },
        "required": ["body", "id"],
        "definitions": definitions,
    })
}

#[test]
fn the_schemas_are_those_of_the_types() {
    for (name, schema) in [
        ("config", config()),
        ("manifest", manifest()),
        ("line", line()),
    ] {
        let path = repository(&format!("crates/cli/schemas/{name}.json"));
        if std::env::var_os("BENCH_UPDATE_SCHEMAS").is_some() {
            std::fs::write(path, format!("{schema:#}\n")).unwrap();
        } else {
            let remedy = "run this test with BENCH_UPDATE_SCHEMAS=1";
            assert!(
                super::schema(name) == schema,
                "{name}.json is out of date; {remedy}"
            );
        }
    }
}
