//! Tests of a whole program, which runs once for each.

use benchclaim_exec::End;
use benchclaim_types::text;

use super::{Grader, Outcome, broke};
use crate::confine::{Unrunnable, Workspace};
use crate::grade::{Category, Grade};
use crate::problem::{Problem, Run, Signature, Tests};
use crate::types::Type;
use crate::value::Value;

impl Grader {
    pub(super) fn run_each(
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
            let got = Value::String(printed.trim().to_owned());
            self.accepts(problem, signature, arguments, got)?
        } else {
            problem
                .comparison
                .same_output(printed, &test.expected_stdout)
        };
        let [printed, expected] =
            [printed, &test.expected_stdout].map(|part| text::head(part.trim(), 500));
        let detail = format!("The program printed:\n{printed}\nIt should print:\n{expected}");
        Ok(right.then_some(()).ok_or((Category::LogicError, detail)))
    }
}
