//! HumanEval and MBPP, and EvalPlus's versions of them: Python functions, tested by Python statements.

use std::collections::BTreeMap;

use benchclaim_scoring::json_records;
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::evalplus::{self, Reference};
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
    #[serde(default)]
    challenge_test_list: Vec<String>,
    base_input: Option<Box<RawValue>>,
    plus_input: Option<Box<RawValue>>,
    atol: Option<f64>,
}

/// The fields that hold tests and are read. HumanEvalPack's `example_test` only repeats the prompt's examples.
const TEST_FIELDS: [&str; 6] = [
    "test",
    "test_list",
    "test_imports",
    "test_setup_code",
    "challenge_test_list",
    "example_test",
];

type Fields = BTreeMap<String, Box<RawValue>>;

pub(super) fn read(text: &str) -> Result<Vec<Problem>, String> {
    let text = evalplus::with_finite_spelling(text);
    let records = json_records(&text)?.into_iter().zip(json_records(&text)?);
    let read = |(record, fields)| {
        refuse_unread_tests(&fields)?;
        Ok(problem(record)?)
    };
    (records.map(read).zip(1..))
        .map(|(read, number): (Result<_, String>, u64)| {
            read.map_err(|why| format!("problem {number}: {why}"))
        })
        .collect()
}

fn refuse_unread_tests(fields: &Fields) -> Result<(), String> {
    let is_unread = |name: &str, value: &RawValue| {
        name.split('_')
            .any(|word| word == "test" || word == "tests")
            && !TEST_FIELDS.contains(&name)
            && value.get().starts_with(['[', '{', '"'])
            && value.get().len() > 2
    };
    fields.iter().find(|it| is_unread(it.0, it.1)).map_or(Ok(()), |(name, _)| {
        Err(format!("{name:?} may hold tests, which would not be run; move them to `test` or `test_list`, or remove the field"))
    })
}

impl Record {
    /// The tests of EvalPlus's inputs, if it has them.
    fn input_tests(&self, id: &str) -> Result<Vec<String>, &'static str> {
        let inputs = [
            ("base_input", &self.base_input),
            ("plus_input", &self.plus_input),
        ];
        let test = |(name, inputs): (&str, &RawValue)| {
            let needs = "its inputs need `entry_point` and `canonical_solution`; add them";
            let reference = Reference {
                id,
                function: self.entry_point.as_deref().ok_or(needs)?,
                program: self.prompt.clone() + self.canonical_solution.as_deref().ok_or(needs)?,
                tolerance: self.atol.unwrap_or_default(),
            };
            Ok(reference.test(name, inputs.get()))
        };
        let given = inputs
            .iter()
            .filter_map(|(name, it)| Some((*name, it.as_deref()?)));
        given.filter(|it| it.1.get().len() > 2).map(test).collect()
    }
}

fn problem(record: Record) -> Result<Problem, &'static str> {
    let id = match &record.task_id {
        Json::String(id) => id.clone(),
        Json::Number(id) => id.to_string(),
        _ => return Err("`task_id` must be text or a number"),
    };
    let input_tests = record.input_tests(&id)?;
    let mut listed = [&record.test_list[..], &record.challenge_test_list].concat();
    let setup = [
        record.test_imports.join("\n"),
        record.test_setup_code.unwrap_or_default(),
    ];
    let hidden = |hidden| Tests {
        visible: Vec::new(),
        hidden,
    };
    let stub = Some(record.prompt.clone());
    let kind = match (record.entry_point, record.test) {
        // EvalPlus's inputs replace the old `test`, some of whose answers it has corrected.
        (Some(function), _) if !input_tests.is_empty() => Kind::Script {
            function,
            stub,
            setup: evalplus::HARNESS.into(),
            tests: hidden(input_tests),
        },
        (Some(function), Some(test)) if listed.is_empty() || test.contains("def check(") => {
            let has_setup = !listed.is_empty();
            listed.insert(0, format!("{test}\ncheck({function})\n"));
            Kind::Script {
                function,
                stub,
                setup: if has_setup {
                    setup.join("\n")
                } else {
                    String::new()
                },
                tests: hidden(listed),
            }
        }
        // The statement names no function, so a prompt has to show one test.
        (_, suite) if !listed.is_empty() => {
            let first = listed.remove(0);
            let function = tested(
                record.canonical_solution.as_deref().unwrap_or_default(),
                &first,
            );
            listed.extend(suite.filter(|it| !it.trim().is_empty()).map(|suite| {
                match suite.contains("def check(") && !suite.contains("\ncheck(") {
                    true => format!("{suite}\ncheck({function})\n"),
                    false => suite,
                }
            }));
            Kind::Script {
                function,
                stub: None,
                setup: setup.join("\n"),
                tests: Tests {
                    visible: vec![first],
                    hidden: listed,
                },
            }
        }
        _ => {
            return Err(
                "it needs `entry_point` and `test` (HumanEval), `test_list` (MBPP), or `plus_input` (EvalPlus)",
            );
        }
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
