//! A ledger as SQL.

use benchclaim_claim::{Entry, Run};
use benchclaim_types::text::printable;
use serde_json::{Value, json};

use super::columns::{FOUND, RUN, TOOL, tool_rows};
use crate::{Piece, Report, words};

const SCHEMA: &str = include_str!("schema.sql");

fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => format!("'{}'", printable(text).replace('\'', "''")),
        other => other.to_string(),
    }
}

fn insert(table: &str, rows: impl IntoIterator<Item = Vec<Value>>) -> String {
    let row = |row: Vec<Value>| {
        format!(
            "({})",
            row.iter().map(literal).collect::<Vec<_>>().join(", ")
        )
    };
    let rows: Vec<String> = rows.into_iter().map(row).collect();
    rows.chunks(500)
        .map(|rows| format!("INSERT INTO bench_{table} VALUES\n{};\n", rows.join(",\n")))
        .collect()
}

fn of_run(run: &Run) -> String {
    let (line, tools) = (json!(run.id), tool_rows(run));
    let gate = |gate: words::GateWords| {
        vec![
            line.clone(),
            json!(gate.scenario),
            json!(gate.name),
            json!(gate.outcome),
            json!(gate.findings.join(". ")),
        ]
    };
    let (mut metrics, mut rounds) = (Vec::new(), Vec::new());
    for row in &tools {
        let with = |rest: &[Value]| {
            [
                &[line.clone(), json!(row.scenario), json!(row.tool.name)],
                rest,
            ]
            .concat()
        };
        let classes = row
            .tool
            .classes
            .iter()
            .map(|(class, metrics)| (Some(class), metrics));
        for (class, figures) in [(None, &row.tool.metrics)].into_iter().chain(classes) {
            metrics.extend(
                figures
                    .iter()
                    .map(|(name, value)| with(&[json!(class), json!(name), json!(value)])),
            );
        }
        rounds.extend(
            (1_u64..)
                .zip(row.tool.round_times())
                .map(|(round, time)| with(&[json!(round), json!(time)])),
        );
    }
    [
        insert(
            "runs",
            [RUN.iter()
                .chain(&FOUND)
                .map(|column| column.1(run))
                .collect()],
        ),
        insert("gates", words::gates(run).into_iter().map(gate)),
        insert(
            "tools",
            tools.iter().map(|row| {
                [line.clone()]
                    .into_iter()
                    .chain(TOOL.map(|column| column.1(row)))
                    .collect()
            }),
        ),
        insert("metrics", metrics),
        insert("rounds", rounds),
    ]
    .concat()
}

impl Report<'_> {
    /// One transaction that makes and fills the tables, in pieces of whole statements.
    pub fn sql(&self) -> impl Iterator<Item = Piece> {
        let entry = |(ordinal, entry): (u64, &&Entry)| {
            let line = vec![
                json!(entry.id()),
                json!(ordinal),
                json!(entry.kind()),
                json!(entry.target()),
                json!(words::what(entry)),
            ];
            let run = entry.run().map(|run| self.history.load(run)).transpose()?;
            Ok(insert("lines", [line]) + &run.as_ref().map(of_run).unwrap_or_default())
        };
        let entries = (1..).zip(&self.entries).map(entry);
        [Ok(format!("BEGIN;\n{SCHEMA}\n"))]
            .into_iter()
            .chain(entries)
            .chain([Ok("COMMIT;\n".to_owned())])
    }
}
