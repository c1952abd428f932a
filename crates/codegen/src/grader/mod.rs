//! Runs an answer against a problem's tests.
//!
//! Expected values stay outside the sandbox: the program prints its results after a mark, and
//! they are compared here. A test with no mark did not run, whatever the exit status.

mod checker;
mod function;
mod program;

use std::path::{Path, PathBuf};

use benchclaim_exec::End;
use benchclaim_types::{Digest, Nanos};

use super::confine::{Ran, Toolchain, Unrunnable};
use super::grade::{Category, Grade, Passed};
use super::language::Language;
use super::problem::{Kind, Problem};

/// How a test went wrong, and the words for it.
type Failure = (Category, String);

type Outcome = Result<(), Failure>;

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
            let python = Language::find("python", &[])?;
            checkers = Some(Box::new(Self::new(python, project, &[], files)?));
        }
        Ok(Self {
            toolchain: Toolchain::find(language, project, files)?,
            checkers,
        })
    }

    pub(super) fn language(&self) -> &Language {
        &self.toolchain.language
    }

    /// An error is the fault of the machine or the problem, never of the code.
    pub(super) fn grade(&self, problem: &Problem, code: &str) -> Result<Grade, Unrunnable> {
        if let Some(why) = self.language().cannot_test(problem) {
            return Err(Unrunnable::Problem(problem.id.clone(), why));
        }
        let (visible, hidden) = problem.test_counts();
        let language = self.language();
        let has_check = !language.check.is_empty();
        let none_of = |total| Passed { passed: 0, total };
        let mut grade = Grade {
            parsed: false,
            type_checked: has_check.then_some(false),
            ran: false,
            visible: none_of(visible),
            hidden: none_of(hidden),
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

        if let Some(checked) = space.refusal(&language.check)? {
            grade.detail = checked.complaint();
            let says = |words: &String| checked.stderr.contains(words);
            let is_syntax = language.syntax_errors.iter().any(says);
            grade.parsed = !is_syntax && space.refusal(&language.parse)?.is_none();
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
            let mut space = self.toolchain.workspace(problem, code, None)?;
            if let Some(parsed) = space.refusal(&language.parse)? {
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
}

/// Counts the outcomes, and takes the category from the first failure.
fn conclude(grade: &mut Grade, outcomes: Vec<Outcome>) {
    let passed = |skip, take| outcomes.iter().skip(skip).take(take).flatten().count();
    grade.visible.passed = passed(0, grade.visible.total);
    grade.hidden.passed = passed(grade.visible.total, grade.hidden.total);
    grade.parsed = true;
    let mut failures = outcomes.into_iter().filter_map(Result::err).peekable();
    let first = failures.peek().cloned();
    (grade.category, grade.detail) = first.unwrap_or((Category::None, String::new()));
    grade.ran = failures.all(|(category, _)| category == Category::LogicError);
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
    (category, detail)
}
