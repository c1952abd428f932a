//! CSV, after RFC 4180.

use benchclaim_claim::Run;

use serde_json::Value;

use super::columns::{FOUND, RUN, TOOL, tool_rows};
use crate::{Piece, Report, escape, words};

fn field(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => escape::csv(&text),
        other => other.to_string(),
    }
}

fn rows(run: &Run) -> String {
    let gates = run.gates.map(|gate| match words::has_gates(run) {
        true => gate.to_string(),
        false => String::new(),
    });
    let lead = format!(
        "{},{}",
        RUN.map(|column| field(column.1(run))).join(","),
        gates.join(",")
    );
    let (rows, found) = (
        tool_rows(run),
        FOUND.map(|column| field(column.1(run))).join(","),
    );
    if rows.is_empty() {
        return format!("{lead}{},{found}\n", ",".repeat(TOOL.len()));
    }
    let cells = |row| TOOL.map(|column| field(column.1(row))).join(",");
    rows.iter()
        .map(|row| format!("{lead},{},{found}\n", cells(row)))
        .collect()
}

impl Report<'_> {
    /// A row for each tool of each run, oldest first.
    pub fn csv(&self) -> impl Iterator<Item = Piece> {
        let gates = ["correctness", "quality", "speed", "footprint"]
            .map(|gate| format!("{gate}_gate"))
            .join(",");
        let header = format!(
            "{},{gates},{},{}\n",
            RUN.map(|column| column.0).join(","),
            TOOL.map(|column| column.0).join(","),
            FOUND.map(|column| column.0).join(",")
        );
        let runs = self
            .runs
            .iter()
            .map(|run| Ok(rows(&self.history.load(run)?)));
        [Ok(header)].into_iter().chain(runs)
    }
}
