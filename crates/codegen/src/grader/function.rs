//! Tests of a function. One run of a driver prints each result after a mark.

use std::collections::BTreeMap;

use benchclaim_types::slots::fill;
use benchclaim_types::text;

use super::{Grader, Outcome, broke};
use crate::confine::{Unrunnable, Workspace};
use crate::formats::without_numpy;
use crate::functions::{Functions, quote};
use crate::grade::{Category, Grade};
use crate::printed_value;
use crate::problem::{Call, Kind, Problem, Signature};
use crate::value::{Author, Value};

impl Grader {
    /// The program that runs the tests of a function.
    pub(super) fn driver(&self, problem: &Problem, code: &str, mark: &str) -> Option<String> {
        let functions = self.language().functions.as_ref()?;
        let marks = (0..).map(|index| format!("{mark}{index}"));
        let tests: Vec<String> = match &problem.kind {
            Kind::Program { .. } => return None,
            Kind::Function {
                signature, tests, ..
            } => {
                let result = functions.spell_type(&signature.result);
                let spell = |(test, mark): (&Call, String)| {
                    let call = functions.spell_call(signature, &test.arguments);
                    fill(
                        &functions.test,
                        &[("mark", &mark), ("call", &call), ("result", &result)],
                    )
                };
                tests.all().zip(marks).map(spell).collect()
            }
            Kind::Script { setup, tests, .. } => {
                let template = functions.statements.as_ref()?;
                let spell = |(test, mark): (&String, String)| {
                    let source = quote(&format!("{setup}\n{}", without_numpy(test)));
                    fill(template, &[("mark", &mark), ("source", &source)])
                };
                tests.all().zip(marks).map(spell).collect()
            }
        };
        let code = functions
            .replace
            .iter()
            .fold(code.to_owned(), |code, (from, to)| code.replace(from, to));
        Some(fill(
            &functions.driver,
            &[("code", &code), ("tests", &tests.join("\n"))],
        ))
    }

    pub(super) fn run_driver(
        &self,
        problem: &Problem,
        mark: &str,
        space: &mut Workspace<'_>,
        grade: &mut Grade,
    ) -> Result<Vec<Outcome>, Unrunnable> {
        let ran = space.run(None)?;
        grade.run_ns = ran.wall;
        let results = results(&ran.stdout, mark);
        let result = |index: usize| match results.get(&index) {
            Some(printed) if printed.starts_with('[') => Ok(*printed),
            Some(error) => Err((Category::RuntimeError, text::head(error, 2000))),
            None => Err(broke(&ran)),
        };
        let mut outcomes = Vec::new();
        match (&problem.kind, &self.language().functions) {
            (
                Kind::Function {
                    signature, tests, ..
                },
                Some(functions),
            ) => {
                for (index, test) in tests.all().enumerate() {
                    outcomes.push(match result(index) {
                        Ok(printed) => {
                            self.judge_call(problem, functions, signature, test, printed)?
                        }
                        Err(failure) => Err(failure),
                    });
                }
            }
            (Kind::Script { tests, .. }, _) => {
                for (index, test) in tests.all().enumerate() {
                    let detail = format!("This test failed: {}", text::head(test.trim(), 300));
                    outcomes.push(result(index).and_then(|printed| match printed {
                        "[true]" | "[True]" => Ok(()),
                        _ => Err((Category::LogicError, detail)),
                    }));
                }
            }
            _ => outcomes.push(Err(broke(&ran))),
        }
        if !ran.end.is_success() {
            outcomes.push(Err(broke(&ran)));
        }
        Ok(outcomes)
    }

    fn judge_call(
        &self,
        problem: &Problem,
        functions: &Functions,
        signature: &Signature,
        test: &Call,
        printed: &str,
    ) -> Result<Outcome, Unrunnable> {
        let listed = printed_value::read(printed);
        let got =
            listed.and_then(|list| Value::fit(list.get(0)?, &signature.result, Author::Program));
        let right = match got {
            Some(got) if problem.comparison.checker.is_some() => {
                self.accepts(problem, signature.clone(), test.arguments.clone(), got)?
            }
            Some(got) => problem.comparison.same_value(&got, &test.expected),
            None => false,
        };
        if right {
            return Ok(Ok(()));
        }
        let shown = printed
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .unwrap_or(printed);
        let [call, shown, expected] = [
            &functions.spell_call(signature, &test.arguments),
            shown,
            &functions.spell_value(&test.expected),
        ]
        .map(|part| text::head(part, 300));
        let detail = format!("{call} returned {shown}, and should return {expected}.");
        Ok(Err((Category::LogicError, detail)))
    }
}

/// What follows each test's mark. A mark that is printed twice has no result.
fn results<'a>(stdout: &'a str, mark: &str) -> BTreeMap<usize, &'a str> {
    let mut results = BTreeMap::new();
    for line in stdout.lines() {
        if let Some((_, marked)) = line.split_once(mark)
            && let Some((index, result)) = marked.split_once(' ')
            && let Ok(index) = index.parse()
        {
            let twice = |seen: &mut &str| *seen = "The test reported two results.";
            results
                .entry(index)
                .and_modify(twice)
                .or_insert(result.trim());
        }
    }
    results
}
