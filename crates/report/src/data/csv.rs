//! CSV, after RFC 4180.

use benchclaim_types::text::printable;
use serde_json::Value;

use super::columns::{RUN, TOOL, tool_rows};
use crate::{Report, words};

/// Text that is quoted, and never a formula.
pub(crate) fn cell(text: &str) -> String {
    let text = printable(text);
    let guard = if text
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        "'"
    } else {
        ""
    };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

fn field(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => cell(&text),
        other => other.to_string(),
    }
}

impl Report<'_> {
    /// A row for each tool of each run, oldest first.
    pub fn csv(&self) -> String {
        let gates = ["correctness", "quality", "speed", "footprint"]
            .map(|gate| format!("{gate}_gate"))
            .join(",");
        let mut text = format!(
            "{},{gates},{}\n",
            RUN.map(|column| column.0).join(","),
            TOOL.map(|column| column.0).join(",")
        );
        for run in &self.runs {
            let gates = run.record.verdict.gates.each().map(|(_, gate)| {
                if words::has_gates(run) {
                    gate.outcome.to_string()
                } else {
                    String::new()
                }
            });
            let lead = format!(
                "{},{}",
                RUN.map(|column| field(column.1(run))).join(","),
                gates.join(",")
            );
            let rows = tool_rows(run);
            text.extend(rows.iter().map(|row| {
                format!(
                    "{lead},{}\n",
                    TOOL.map(|column| field(column.1(row))).join(",")
                )
            }));
            text.extend(
                rows.is_empty()
                    .then(|| format!("{lead}{}\n", ",".repeat(TOOL.len()))),
            );
        }
        text
    }
}
