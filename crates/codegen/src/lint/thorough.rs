//! Do a problem's tests reach the corners, and does its statement keep the method to itself?

use benchclaim_types::text::single_spaced;

use super::rules::{Rule, Said};
use crate::problem::{Edge, Kind, Problem, Run};
use crate::types::Type;
use crate::value::Value;

/// The least length, and the least magnitude, of a large input.
const LARGE: (usize, f64) = (50, 1000.0);

const MANY_ANSWERS: [&str; 7] = [
    "any valid",
    "any one of",
    "any such",
    "return any",
    "print any",
    "any of them",
    "multiple valid",
];
const ANY_ORDER: [&str; 3] = ["any order", "order does not matter", "order doesn't matter"];
const METHODS: [&str; 20] = [
    "hint",
    "dynamic programming",
    "memoiz",
    "memois",
    "binary search",
    "two pointer",
    "two-pointer",
    "sliding window",
    "recursively",
    "use recursion",
    "using recursion",
    "backtrack",
    "greedy",
    "breadth-first",
    "depth-first",
    "hash map",
    "use a stack",
    "using a stack",
    "use fold",
    "sieve",
];

pub(super) fn check(problem: &Problem) -> Said {
    let mut said = Said::new();
    let missing = untested(problem);
    if !missing.is_empty() {
        let message = format!(
            "no test has these inputs: {}; add them, or list them under not_applicable",
            missing.join(", ")
        );
        said.push((Rule::Inputs, message));
    }
    if compares_floats_exactly(problem) {
        said.push((
            Rule::Floats,
            "floats are compared exactly; set a `tolerance` above 0".into(),
        ));
    }
    let mut statement = problem.statement.clone();
    if let Kind::Function { constraints, .. } = &problem.kind {
        statement.extend(constraints.iter().flat_map(|rule| ["\n", rule]));
    }
    let statement = single_spaced(&statement.to_lowercase());
    let says = |phrases: &[&'static str]| {
        phrases
            .iter()
            .copied()
            .find(|phrase| statement.contains(phrase))
    };
    let comparison = &problem.comparison;
    if comparison.checker.is_none() {
        if let Some(phrase) = says(&MANY_ANSWERS) {
            said.push((
                Rule::Checker,
                format!("it says \"{phrase}\", but one answer alone passes; add a `checker`"),
            ));
        } else if let Some(phrase) = says(&ANY_ORDER).filter(|_| !comparison.unordered) {
            said.push((
                Rule::Checker,
                format!("it says \"{phrase}\", but one order alone passes; set `unordered: true`"),
            ));
        }
    }
    if let Some(method) = says(&METHODS) {
        said.push((
            Rule::Hint,
            format!("\"{method}\" hints at the method; say what is wanted, not how"),
        ));
    }
    said
}

/// The kinds of input that the types allow and no test has.
fn untested(problem: &Problem) -> Vec<String> {
    let is_number = |value: &Value| number(value).is_some();
    let (inputs, sized, numeric): (Vec<Value>, bool, bool) = match &problem.kind {
        Kind::Function {
            signature, tests, ..
        } => {
            let takes = |wanted| signature.parameters.iter().any(|(_, of)| of.holds(wanted));
            (
                tests
                    .all()
                    .flat_map(|test| test.arguments.clone())
                    .collect(),
                takes(|of| matches!(of, Type::List(_) | Type::Map(..) | Type::String)),
                takes(|of| matches!(of, Type::Int | Type::Float)),
            )
        }
        Kind::Program { tests, .. } => {
            let reads = tests
                .all()
                .any(|run| !run.stdin.is_empty() || !run.files.is_empty());
            let inputs: Vec<Value> = tests.all().flat_map(|run| inputs_of(run, reads)).collect();
            let numeric = inputs.iter().any(|input| input.holds(&is_number));
            (inputs, reads, numeric)
        }
        Kind::Script { .. } => return Vec::new(),
    };
    let of_length = |wanted: fn(usize) -> bool| inputs.iter().filter_map(length).any(wanted);
    let of_value = |wanted: fn(f64) -> bool| {
        inputs
            .iter()
            .any(|input| input.holds(&|value| number(value).is_some_and(wanted)))
    };
    let is_large =
        of_length(|length| length >= LARGE.0) || of_value(|value| value.abs() >= LARGE.1);
    let edges = [
        (Edge::Empty, sized, of_length(|length| length == 0)),
        (Edge::Single, sized, of_length(|length| length == 1)),
        (
            Edge::Boundary,
            numeric,
            of_value(|value| value == 0.0 || value.abs() >= i32::MAX.into()),
        ),
        (Edge::Negative, numeric, of_value(|value| value < 0.0)),
        (Edge::Large, sized || numeric, is_large),
    ];
    let missing = edges.into_iter().filter(|(edge, allowed, tested)| {
        *allowed && !tested && !problem.about.not_applicable.contains(edge)
    });
    missing
        .map(|(edge, ..)| format!("{edge:?}").to_lowercase())
        .collect()
}

/// A program's input as values: a list of its lines, and the numbers in it and in the arguments.
fn inputs_of(run: &Run, reads: bool) -> Vec<Value> {
    let text: String = run
        .files
        .values()
        .chain([&run.stdin])
        .map(String::as_str)
        .collect();
    let lines = text
        .lines()
        .filter(|line| !matches!(line.trim(), "" | "[]" | "{}"))
        .map(|_| Value::Unit);
    let words = text.split(|c: char| c.is_whitespace() || ",:[]{}".contains(c));
    let numbers = words
        .chain(run.args.iter().map(String::as_str))
        .filter_map(|word| word.parse().ok());
    numbers
        .map(Value::Float)
        .chain(reads.then(|| Value::List(lines.collect())))
        .collect()
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.chars().count()),
        Value::List(items) => Some(items.len()),
        Value::Map(entries) => Some(entries.len()),
        Value::Some(inner) | Value::Ok(inner) => length(inner),
        Value::Tuple(items) => items.iter().find_map(length),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        _ => None,
    }
}

fn compares_floats_exactly(problem: &Problem) -> bool {
    let is_float =
        |word: &str| word.contains('.') && word.parse::<f64>().is_ok() && !word.ends_with('.');
    let tolerance = problem.comparison.tolerance;
    problem.comparison.checker.is_none()
        && match &problem.kind {
            Kind::Function { signature, .. } => {
                tolerance == Some(0.0) && signature.result.holds(|of| *of == Type::Float)
            }
            Kind::Program { tests, .. } => {
                tolerance.unwrap_or(0.0) == 0.0
                    && tests
                        .all()
                        .flat_map(|run| run.expected_stdout.split_whitespace())
                        .any(is_float)
            }
            Kind::Script { tests, .. } => {
                let mut compared = tests.all().flat_map(|test| test.split("==").skip(1));
                compared.any(|right| right.split_whitespace().next().is_some_and(is_float))
            }
        }
}
