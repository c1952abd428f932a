//! A problem's own checker, for questions with more than one right answer.

use std::collections::BTreeMap;

use super::Grader;
use crate::confine::Unrunnable;
use crate::grade::Category;
use crate::problem::{About, Call, Kind, Problem, Signature, Tests};
use crate::types::Type;
use crate::value::{Comparison, Value};

impl Grader {
    /// Asks the problem's checker, which is graded as a function that must return true.
    pub(super) fn accepts(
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
