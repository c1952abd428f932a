//! What a model is asked, and how its reply becomes a program.

use benchclaim_models::Chat;
use benchclaim_models::code::{Wanted, complete, extract, is_body};
use benchclaim_types::slots::fill;

use super::language::Language;
use super::problem::{Kind, Problem, Run};

const CLOSING: &str = "Reply with the complete code in one code block.";

/// The opening of the conversation.
pub(super) fn opening(problem: &Problem, language: &Language) -> Chat {
    let system = language.primer().map(Into::into);
    Chat::new(system, problem.question(language))
}

/// The question that follows a failed attempt.
pub(super) fn correction(feedback: &str) -> String {
    format!("{feedback}\n\nCorrect the mistake. {CLOSING}")
}

impl Problem {
    /// What a model is asked, after the language's primer. It holds no hidden test.
    pub fn question(&self, language: &Language) -> String {
        // The question is made from a copy of the problem that has no hidden tests.
        let problem = self.public();
        let title = language.title();
        let statement = problem.statement.trim().replace("<LANG>", title);
        let block = |code: &str| format!("```{}\n{}\n```", language.name, code.trim());
        let mut parts = Vec::new();
        match &problem.kind {
            Kind::Script {
                stub: Some(stub), ..
            } => {
                parts.push(format!("Complete this {title} function."));
                parts.push(block(stub));
            }
            Kind::Script { tests, .. } => {
                parts.extend([statement, "It must pass this test:".into()]);
                parts.push(block(&tests.visible.join("\n")));
            }
            Kind::Function {
                signature,
                constraints,
                tests,
            } => {
                parts.push(statement);
                if let Some(functions) = &language.functions {
                    parts.push(constraints.iter().map(|it| format!("- {it}\n")).collect());
                    parts.push(format!("Write it in {title}, with this signature:"));
                    parts.push(block(&functions.spell_signature(signature)));
                    let examples = tests.visible.iter().map(|test| {
                        let call = functions.spell_call(signature, &test.arguments);
                        format!("{call} returns {}\n", functions.spell_value(&test.expected))
                    });
                    parts.push(examples.collect());
                }
            }
            Kind::Program { tests, .. } => {
                parts.push(statement);
                if !problem.statement.contains("<LANG>") {
                    parts.push(format!("Write it in {title}."));
                }
                parts.extend(tests.visible.iter().map(example));
            }
        }
        parts.push(CLOSING.to_owned());
        let parts: Vec<&str> = parts
            .iter()
            .map(|part| part.trim())
            .filter(|part| !part.is_empty())
            .collect();
        parts.join("\n\n")
    }
}

fn example(run: &Run) -> String {
    let section = |label: &str, text: &str| format!("{label}:\n```\n{}\n```\n", text.trim_end());
    let mut shown = "Example\n".to_owned();
    if !run.args.is_empty() {
        shown += &format!("Arguments: {:?}\n", run.args);
    }
    for (name, text) in &run.files {
        shown += &section(&format!("The file {name}"), text);
    }
    if !run.stdin.is_empty() {
        shown += &section("Standard input", &run.stdin);
    }
    shown + &section("Output", &run.expected_stdout)
}

/// The code in `reply`.
pub(super) fn code_in(problem: &Problem, language: &Language, reply: &str) -> String {
    let lower = [&language.name, language.title(), &language.extension].map(str::to_lowercase);
    let tags = lower.each_ref().map(String::as_str);
    extract(
        reply,
        Wanted {
            tags: &tags,
            definition: definition(problem, language).as_deref(),
            function: problem.function(),
        },
    )
}

/// The whole program that `code` makes: itself, after any stub that it completes.
pub(super) fn program(problem: &Problem, language: &Language, code: &str) -> String {
    let definition = definition(problem, language);
    let wanted = Wanted {
        tags: &[],
        definition: definition.as_deref(),
        function: problem.function(),
    };
    let opening = match (&problem.kind, &language.functions) {
        _ if code.trim().is_empty() => None,
        (Kind::Script { stub, .. }, _) => stub.clone(),
        // Only a signature that ends in a colon needs nothing to close it.
        (Kind::Function { signature, .. }, Some(functions)) if is_body(code, wanted) => {
            Some(functions.spell_signature(signature)).filter(|line| line.ends_with(':'))
        }
        _ => None,
    };
    opening.map_or_else(
        || code.to_owned(),
        |opening| complete(&opening, code, wanted),
    )
}

/// How the definition of the problem's function begins.
fn definition(problem: &Problem, language: &Language) -> Option<String> {
    let name = problem.function().filter(|name| !name.is_empty())?;
    Some(fill(
        &language.functions.as_ref()?.definition,
        &[("function", name)],
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALF: &str = "
problem:
  id: half
  description: Return half.
  signature:
    function_name: half
    inputs: [{ name: n, type: Int }]
    output: { type: Int }
  examples:
    visible: [{ input: [2], output: 1 }]
";

    fn program_in(language: &str, code: &str) -> String {
        let problems = Problem::parse(HALF.as_bytes()).unwrap();
        program(&problems[0], &Language::find(language, &[]).unwrap(), code)
    }

    #[test]
    fn a_python_body_is_given_the_signature_of_a_typed_problem() {
        for body in ["    return n // 2\n", "return n // 2\n"] {
            let whole = "def half(n: int) -> int:\n    return n // 2\n";
            assert_eq!(program_in("python", body), whole);
        }
    }

    #[test]
    fn all_other_answers_to_a_typed_problem_stand_as_they_are() {
        for (language, code) in [
            ("python", "def half(n):\n    return n // 2\n"),
            ("python", "def halve(n):\n    return n // 2\n"),
            ("python", "half = lambda n: n // 2\n"),
            ("rust", "    return n / 2;\n"),
        ] {
            assert_eq!(program_in(language, code), code);
        }
    }
}
