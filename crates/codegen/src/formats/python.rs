//! HumanEval and MBPP: Python functions, tested by Python statements.

use std::collections::BTreeMap;

use benchclaim_scoring::json_records;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::problem::{About, Kind, Problem, Tests};
use crate::value::Comparison;

#[derive(Deserialize)]
struct Record {
    task_id: Json,
    #[serde(alias = "text")]
    prompt: String,
    #[serde(alias = "code")]
    canonical_solution: Option<String>,
    entry_point: Option<String>,
    test: Option<String>,
    #[serde(default)]
    test_list: Vec<String>,
    #[serde(default)]
    test_imports: Vec<String>,
    test_setup_code: Option<String>,
}

pub(super) fn read(text: &str) -> Result<Vec<Problem>, String> {
    let numbered = (1..).zip(json_records(text)?);
    numbered
        .map(|(number, record)| problem(record).map_err(|why| format!("problem {number}: {why}")))
        .collect()
}

fn problem(record: Record) -> Result<Problem, &'static str> {
    let id = match &record.task_id {
        Json::String(id) => id.clone(),
        Json::Number(id) => id.to_string(),
        _ => return Err("`task_id` must be text or a number"),
    };
    let kind = match (
        &record.entry_point,
        &record.test,
        record.test_list.split_first(),
    ) {
        (Some(function), Some(test), _) => Kind::Script {
            function: function.clone(),
            stub: Some(record.prompt.clone()),
            setup: String::new(),
            tests: Tests {
                visible: Vec::new(),
                hidden: vec![format!("{test}\ncheck({function})\n")],
            },
        },
        // The statement names no function, so a prompt has to show one test.
        (_, _, Some((first, rest))) => Kind::Script {
            function: tested(
                record.canonical_solution.as_deref().unwrap_or_default(),
                first,
            ),
            stub: None,
            setup: [
                record.test_imports.join("\n"),
                record.test_setup_code.unwrap_or_default(),
            ]
            .join("\n"),
            tests: Tests {
                visible: vec![first.clone()],
                hidden: rest.to_vec(),
            },
        },
        _ => return Err("it needs `entry_point` and `test` (HumanEval), or `test_list` (MBPP)"),
    };
    let solutions = record
        .canonical_solution
        .map(|code| ("python".to_owned(), code));
    Ok(Problem {
        id,
        statement: record.prompt,
        kind,
        comparison: Comparison::default(),
        languages: vec!["python".into()],
        solutions: BTreeMap::from_iter(solutions),
        about: About::default(),
    })
}

/// The function of `solution` that `test` calls; empty if there is none.
fn tested(solution: &str, test: &str) -> String {
    let words: Vec<&str> = test
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .collect();
    let defined = solution
        .lines()
        .filter_map(|line| line.strip_prefix("def ")?.split('(').next());
    defined
        .map(str::trim)
        .find(|name| words.contains(name))
        .unwrap_or_default()
        .to_owned()
}
