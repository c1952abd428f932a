//! Runs an answer against a problem's tests.
//!
//! Expected values stay outside the sandbox: the program prints its results after a mark, and
//! they are compared here. A test with no mark did not run, whatever the exit status.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use benchclaim_exec::End;
use benchclaim_types::{Digest, Nanos, text};

use super::confine::{Ran, Step, Toolchain, Unrunnable, Workspace};
use super::grade::{Category, Grade, Passed};
use super::language::{Functions, Language, quote};
use super::printed;
use super::problem::{About, Call, Kind, Problem, Run, Signature, Tests};
use super::types::Type;
use super::value::{Author, Comparison, Value};
use crate::model::template::fill;

struct Failure {
    category: Category,
    detail: String,
}

type Outcome = Result<(), Failure>;

fn failure(category: Category, detail: impl Into<String>) -> Outcome {
    Err(Failure {
        category,
        detail: detail.into(),
    })
}

/// Grades answers in one language.
pub(super) struct Grader {
    pub toolchain: Toolchain,
    /// Runs problems' checkers, if any has one.
    checkers: Option<Box<Grader>>,
}

impl Grader {
    /// A grader for `problems`, whose `files` the code cannot read.
    pub(super) fn new(
        language: Language,
        project: &Path,
        problems: &[&Problem],
        files: &[PathBuf],
    ) -> Result<Self, Unrunnable> {
        let mut checkers = None;
        if problems
            .iter()
            .any(|problem| problem.comparison.checker.is_some())
        {
            let python = Language::find("python", &[])
                .map_err(|bad| Unrunnable::Toolchain(bad.name, bad.why))?;
            checkers = Some(Box::new(Self::new(python, project, &[], files)?));
        }
        Ok(Self {
            toolchain: Toolchain::find(language, project, files)?,
            checkers,
        })
    }

    pub(super) fn language(&self) -> &Language {
        self.toolchain.language()
    }

    /// An error is the fault of the machine or the problem, never of the code.
    pub(super) fn grade(&self, problem: &Problem, code: &str) -> Result<Grade, Unrunnable> {
        if let Some(why) = self.language().cannot_test(problem) {
            return Err(Unrunnable::Problem(problem.id.clone(), why));
        }
        let (visible, hidden) = problem.test_counts();
        let has_check = !self.language().check.is_empty();
        let mut grade = Grade {
            parsed: false,
            type_checked: has_check.then_some(false),
            ran: false,
            visible: Passed {
                passed: 0,
                total: visible,
            },
            hidden: Passed {
                passed: 0,
                total: hidden,
            },
            category: Category::CompileError,
            run_ns: Nanos(0),
            detail: "The reply holds no code.".into(),
            is_public: true,
        };
        if code.trim().is_empty() {
            return Ok(grade);
        }
        // No code can hold its own digest, so none prints the mark by chance or by design.
        let mark = format!("test-{}-", Digest::of(code).short());
        let mut space =
            self.toolchain
                .workspace(problem, code, self.driver(problem, code, &mark))?;
        grade.is_public = hidden == 0 || matches!(problem.kind, Kind::Program { .. });

        if let Some(checked) = space.step(Step::Check)?.filter(|ran| !ran.end.is_success()) {
            grade.detail = checked.complaint();
            let is_syntax = self
                .language()
                .syntax_errors
                .iter()
                .any(|words| checked.stderr.contains(words));
            grade.parsed = !is_syntax
                && space
                    .step(Step::Parse)?
                    .is_none_or(|ran| ran.end.is_success());
            return Ok(grade);
        }
        grade.type_checked = has_check.then_some(true);
        let outcomes = match &problem.kind {
            Kind::Program { tests, .. } => self.run_each(problem, tests, &mut space, &mut grade)?,
            _ => self.run_driver(problem, &mark, &mut space, &mut grade)?,
        };
        conclude(&mut grade, outcomes);

        // Code that ran has parsed, so the usual case is spared a process.
        if !has_check && (!grade.ran || visible + hidden == 0) {
            // The run may have changed its folder.
            drop(space);
            let parsed = self
                .toolchain
                .workspace(problem, code, None)?
                .step(Step::Parse)?;
            if let Some(parsed) = parsed.filter(|ran| !ran.end.is_success()) {
                (grade.parsed, grade.ran) = (false, false);
                (grade.category, grade.detail) = (Category::CompileError, parsed.complaint());
            }
        }
        Ok(grade)
    }

    /// What a model may be told of `grade`: nothing that a hidden test took part in.
    pub(super) fn feedback(
        &self,
        problem: &Problem,
        code: &str,
        grade: &Grade,
    ) -> Result<String, Unrunnable> {
        if grade.is_public {
            return Ok(grade.detail.clone());
        }
        let visible_passed = grade.visible.total > 0 && grade.visible.passed == grade.visible.total;
        if !visible_passed && (grade.visible.total > 0 || !grade.ran) {
            let public = self.grade(&problem.public(), code)?;
            if !public.passed() {
                return Ok(public.detail);
            }
        }
        Ok(format!(
            "A hidden test failed: {}.",
            grade.category.name().replace('_', " ")
        ))
    }

    /// The program that runs the tests of a function.
    fn driver(&self, problem: &Problem, code: &str, mark: &str) -> Option<String> {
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
                    fill(
                        template,
                        &[
                            ("mark", &mark),
                            ("source", &quote(&format!("{setup}\n{test}"))),
                        ],
                    )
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

    fn run_driver(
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
            Some(error) => Err(Failure {
                category: Category::RuntimeError,
                detail: text::head(error, 2000),
            }),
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
                outcomes.extend(tests.all().enumerate().map(|(index, test)| {
                    match result(index)? {
                        "[true]" | "[True]" => Ok(()),
                        _ => failure(
                            Category::LogicError,
                            format!("This test failed: {}", text::head(test.trim(), 300)),
                        ),
                    }
                }));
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
        let listed = printed::read(printed);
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
        Ok(failure(
            Category::LogicError,
            format!("{call} returned {shown}, and should return {expected}."),
        ))
    }

    fn run_each(
        &self,
        problem: &Problem,
        tests: &Tests<Run>,
        space: &mut Workspace<'_>,
        grade: &mut Grade,
    ) -> Result<Vec<Outcome>, Unrunnable> {
        let mut outcomes: Vec<Outcome> = Vec::new();
        for (index, test) in tests.all().enumerate() {
            let ran = space.run(Some(test))?;
            grade.run_ns += ran.wall;
            let outcome = if ran.end.is_success() {
                self.judge_output(problem, test, &ran.stdout)?
            } else {
                Err(broke(&ran))
            };
            if outcome.is_err() && outcomes.iter().all(Result::is_ok) {
                // A crash with no input shows nothing of the test.
                grade.is_public =
                    index < tests.visible.len() || !(test.has_input() || ran.end.is_success());
            }
            outcomes.push(outcome);
            if ran.end == End::TimedOut {
                break;
            }
        }
        Ok(outcomes)
    }

    fn judge_output(
        &self,
        problem: &Problem,
        test: &Run,
        printed: &str,
    ) -> Result<Outcome, Unrunnable> {
        let right = if problem.comparison.checker.is_some() {
            let texts = Type::List(Box::new(Type::String));
            let parameters = vec![("stdin".into(), Type::String), ("args".into(), texts)];
            let signature = Signature {
                function: String::new(),
                parameters,
                result: Type::String,
            };
            let args = test.args.iter().cloned().map(Value::String).collect();
            let arguments = vec![Value::String(test.stdin.clone()), Value::List(args)];
            self.accepts(
                problem,
                signature,
                arguments,
                Value::String(printed.trim().to_owned()),
            )?
        } else {
            problem
                .comparison
                .same_output(printed, &test.expected_stdout)
        };
        let [printed, expected] =
            [printed, &test.expected_stdout].map(|part| text::head(part.trim(), 500));
        let wrong = || {
            failure(
                Category::LogicError,
                format!("The program printed:\n{printed}\nIt should print:\n{expected}"),
            )
        };
        Ok(if right { Ok(()) } else { wrong() })
    }

    /// Asks the problem's checker, which is graded as a function that must return true.
    fn accepts(
        &self,
        problem: &Problem,
        mut signature: Signature,
        mut arguments: Vec<Value>,
        got: Value,
    ) -> Result<bool, Unrunnable> {
        let broken = |why: &str| {
            Unrunnable::Problem(problem.id.clone(), format!("its checker failed: {why}"))
        };
        let (Some(grader), Some(checker)) = (&self.checkers, &problem.comparison.checker) else {
            return Err(broken("there is no Python to run it"));
        };
        signature.function = "accept".into();
        let result = std::mem::replace(&mut signature.result, Type::Bool);
        signature.parameters.push(("result".into(), result));
        arguments.push(got);
        let visible = vec![Call {
            arguments,
            expected: Value::Bool(true),
        }];
        let question = Problem {
            id: problem.id.clone(),
            statement: String::new(),
            kind: Kind::Function {
                signature,
                constraints: Vec::new(),
                tests: Tests {
                    visible,
                    hidden: Vec::new(),
                },
            },
            comparison: Comparison::default(),
            languages: Vec::new(),
            solutions: BTreeMap::new(),
            about: About::default(),
        };
        let grade = grader.grade(&question, checker)?;
        // A wrong answer may well make a checker raise, by an index that is out of range.
        match grade.category {
            Category::CompileError => Err(broken(&grade.detail)),
            _ => Ok(grade.passed()),
        }
    }
}

/// Counts the outcomes, and takes the category from the first failure.
fn conclude(grade: &mut Grade, outcomes: Vec<Outcome>) {
    let passed = |skip, take| {
        outcomes
            .iter()
            .skip(skip)
            .take(take)
            .filter(|outcome| outcome.is_ok())
            .count()
    };
    grade.visible.passed = passed(0, grade.visible.total);
    grade.hidden.passed = passed(grade.visible.total, grade.hidden.total);
    grade.parsed = true;
    let mut failures = outcomes.into_iter().filter_map(Result::err).peekable();
    (grade.category, grade.detail) = match failures.peek() {
        Some(first) => (first.category, first.detail.clone()),
        None => (Category::None, String::new()),
    };
    grade.ran = failures.all(|failure| failure.category == Category::LogicError);
}

/// What follows each test's mark. A mark that is printed twice has no result.
fn results<'a>(stdout: &'a str, mark: &str) -> BTreeMap<usize, &'a str> {
    let mut results = BTreeMap::new();
    for line in stdout.lines() {
        let marked = line
            .split_once(mark)
            .and_then(|(_, rest)| rest.split_once(' '));
        if let Some((index, result)) =
            marked.and_then(|(index, result)| Some((index.parse().ok()?, result)))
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

fn broke(ran: &Ran) -> Failure {
    let category = if ran.end == End::TimedOut {
        Category::Timeout
    } else {
        Category::RuntimeError
    };
    let detail = match (&ran.end, ran.stderr.trim()) {
        (End::Exited(0), "") => "The program exited before its tests had run.".to_owned(),
        (End::Exited(_), said) if !said.is_empty() => said.to_owned(),
        (end, said) => format!("The program {end}.\n{said}").trim_end().to_owned(),
    };
    Failure { category, detail }
}
