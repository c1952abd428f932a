//! EvalPlus's HumanEval+ and MBPP+. Its own files give inputs, on which an answer must do as the
//! solution does. Its copies in the older forms give statements, which use NumPy.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::problem::{Kind, Problem};

/// Defines `_evalplus`, which the tests call.
pub(super) const HARNESS: &str = include_str!("evalplus.py");
/// What every suite in the older forms defines.
const SUITE_MARK: &str = "def assertion(";
const NUMPY_IMPORT: &str = "import numpy as np\n";
const NUMPY_STAND_IN: &str = include_str!("stand_in.py");

/// What the tests of one problem share.
pub(super) struct Reference<'a> {
    pub(super) id: &'a str,
    pub(super) function: &'a str,
    /// A program that defines the function.
    pub(super) program: String,
    pub(super) tolerance: f64,
}

impl Reference<'_> {
    /// The test of `inputs`, which is the JSON of the field `name`.
    pub(super) fn test(&self, name: &str, inputs: &str) -> String {
        let number = self
            .id
            .strip_prefix("Mbpp/")
            .and_then(|it| it.parse::<u32>().ok());
        // A string of JSON is also one of Python.
        let [quoted, program, inputs] = [self.function, &self.program, inputs].map(Json::from);
        let (function, number, tolerance) = (self.function, number.unwrap_or(0), self.tolerance);
        format!(
            "# {name}\n_evalplus({function}, {quoted}, {number}, {program}, {inputs}, {tolerance:?})\n"
        )
    }
}

/// `text` with Python's bare `Infinity` spelt as a number that JSON allows, and that Python reads as the same.
pub(super) fn with_finite_spelling(text: &str) -> Cow<'_, str> {
    if !(text.contains("\"plus_input\"") && text.contains("Infinity")) {
        return text.into();
    }
    let (mut spelt, mut in_string) = (String::with_capacity(text.len()), false);
    for part in text.split_inclusive('"') {
        match in_string {
            true => spelt.push_str(part),
            false => spelt.push_str(&part.replace("Infinity", "1e999")),
        }
        let backslashes = part
            .bytes()
            .rev()
            .skip(1)
            .take_while(|&byte| byte == b'\\')
            .count();
        in_string = !in_string || backslashes % 2 == 1;
    }
    spelt.into()
}

/// `test`, made to run where NumPy is not installed, if it uses that only as EvalPlus does.
pub(crate) fn without_numpy(test: &str) -> Cow<'_, str> {
    let lines = || test.split_inclusive('\n');
    if !(test.contains(SUITE_MARK) && lines().any(|line| line == NUMPY_IMPORT)) {
        return test.into();
    }
    let respelt = |line| {
        if line == NUMPY_IMPORT {
            NUMPY_STAND_IN
        } else {
            line
        }
    };
    lines().map(respelt).collect()
}

/// How many of its language's time limits `problem` gets. EvalPlus allows a minute for its hundreds of inputs.
pub(crate) fn time_limits(problem: &Problem) -> u64 {
    let Kind::Script { setup, tests, .. } = &problem.kind else {
        return 1;
    };
    match setup == HARNESS || tests.all().any(|test| test.contains(SUITE_MARK)) {
        true => 6,
        false => 1,
    }
}
