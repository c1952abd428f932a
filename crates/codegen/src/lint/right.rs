//! Are a problem's tests and solutions right?

use benchclaim_types::text;

use super::rules::{Rule, Said};
use crate::confine::Unrunnable;
use crate::grade::{Category, Grade};
use crate::grader::Grader;
use crate::language::Language;
use crate::problem::{Kind, Problem, Tests};
use crate::prompt;

/// How toolchains say that a package is missing. A sandbox holds none.
const MISSING_PACKAGE: [&str; 5] = [
    "no module named",
    "can't find crate",
    "unresolved import",
    "unknown module",
    "cannot find module",
];

/// The checks of the tests, which run nothing.
pub(super) fn tests(problem: &Problem) -> Said {
    let repeats = match &problem.kind {
        Kind::Function { tests, .. } => repeats(tests, |a, b| a.arguments == b.arguments),
        Kind::Program { tests, .. } => repeats(tests, |a, b| a.input() == b.input()),
        Kind::Script { tests, .. } => repeats(tests, |a, b| a.trim() == b.trim()),
    };
    let misfits = problem
        .about
        .misfits
        .iter()
        .map(|misfit| (Rule::Values, misfit.clone()));
    misfits.chain(repeats).collect()
}

fn repeats<T>(tests: &Tests<T>, same: impl Fn(&T, &T) -> bool) -> Said {
    let repeated = (1..)
        .zip(&tests.hidden)
        .filter_map(|(hidden, test): (usize, _)| {
            let visible = 1 + tests
                .visible
                .iter()
                .position(|visible| same(visible, test))?;
            Some(format!(
                "hidden test {hidden} repeats visible test {visible}; give it another input"
            ))
        });
    repeated
        .map(|message| (Rule::RepeatedTest, message))
        .collect()
}

/// Runs the solution in the grader's language twice, and reads its form.
pub(super) fn check(problem: &Problem, grader: &Grader, said: &mut Said) -> Result<(), Unrunnable> {
    let language = grader.language();
    let (Some(solution), None) = (problem.solution(&language.name), &problem.about.retired) else {
        return Ok(());
    };
    said.extend(form(problem, language, solution));
    let program = prompt::program(problem, language, solution);
    match twice(problem, grader, &program) {
        Ok(fault) => said.extend(fault),
        Err(Unrunnable::Problem(_, why)) => said.push((Rule::NotRun, why)),
        Err(error) => return Err(error),
    }
    Ok(())
}

fn twice(
    problem: &Problem,
    grader: &Grader,
    program: &str,
) -> Result<Option<(Rule, String)>, Unrunnable> {
    let first = grader.grade(problem, program)?;
    let second = if first.category == Category::Timeout {
        first.clone()
    } else {
        grader.grade(problem, program)?
    };
    let results = |grade: &Grade| (grade.category, grade.visible, grade.hidden);
    let lower = first.detail.to_lowercase();
    let (rule, fault) = match first.category {
        _ if results(&first) != results(&second) => {
            (Rule::Repeatable, "gave different results in two runs")
        }
        Category::None => return Ok(None),
        Category::Timeout => (Rule::TimeLimit, "is too slow"),
        _ if MISSING_PACKAGE.iter().any(|words| lower.contains(words)) => {
            (Rule::Packages, "needs an outside package")
        }
        Category::CompileError if first.parsed => (Rule::TypeChecks, "does not type-check"),
        Category::CompileError => (Rule::Parses, "does not parse"),
        _ => (Rule::Passes, "fails a test"),
    };
    let detail = if first.passed() {
        &second.detail
    } else {
        &first.detail
    };
    let detail = text::single_spaced(detail);
    Ok(Some((
        rule,
        format!(
            "the {} solution {fault}: {}",
            grader.language().name,
            text::tail(&detail, 300)
        ),
    )))
}

/// The specification block and type hints.
fn form(problem: &Problem, language: &Language, solution: &str) -> Said {
    let Kind::Function { signature, .. } = &problem.kind else {
        return Said::new();
    };
    let mut said = Said::new();
    let has = |clause: &str| {
        solution
            .lines()
            .any(|line| line.split_whitespace().next() == Some(clause))
    };
    let missing: Vec<&str> = language
        .solution_clauses
        .iter()
        .map(String::as_str)
        .filter(|clause| !has(clause))
        .collect();
    if !missing.is_empty() {
        said.push((
            Rule::Specification,
            format!(
                "add to the {} solution: {}",
                language.name,
                missing.join(", ")
            ),
        ));
    }
    if language.name == "python" {
        let compact = solution.replace(' ', "");
        let definition = compact
            .split_once(&format!("def{}(", signature.function))
            .map_or("", |(_, rest)| rest);
        let (parameters, result) = definition.split_once(')').unwrap_or_default();
        if parameters.matches(':').count() < signature.parameters.len() || !result.starts_with("->")
        {
            said.push((
                Rule::TypeHints,
                format!(
                    "give `{}` type hints for its parameters and its result",
                    signature.function
                ),
            ));
        }
    }
    said
}
