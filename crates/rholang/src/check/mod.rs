//! The suite's own checks of scope, types, meaning and concurrency.
//!
//! They score repairs, and they confirm that an injected error is a fault. Where the text does not
//! settle a question, such as what is sent on a public channel, they report nothing.

mod concurrency;
mod fault;
mod flow;
pub(super) mod scope;
pub(super) mod types;

use benchclaim_types::text;

use self::fault::Finding;
use self::flow::Flow;
use self::scope::Model;
use super::lang::tree::Unparsed;
use super::lang::{Dialect, Program};

pub use self::fault::{Fault, Layer};

/// All that the checks know of one program.
pub(super) struct Analysis<'p> {
    pub model: Model<'p>,
    pub findings: Vec<Finding>,
}

impl<'p> Analysis<'p> {
    pub(super) fn of(program: &'p Program<'p>) -> Self {
        let (model, mut findings) = scope::resolve(program);
        let flow = Flow::of(&model);
        findings.extend(types::check(&model, &flow));
        findings.extend(flow.misuses(&model));
        findings.extend(concurrency::check(&model, &flow));
        Self { model, findings }
    }

    pub(super) fn faults(&self) -> Vec<Fault> {
        self.findings.iter().map(|finding| finding.0).collect()
    }
}

pub(super) fn examine(dialect: Dialect, source: &str) -> Result<Vec<Fault>, Unparsed> {
    Program::parse_in(dialect, source).map(|program| Analysis::of(&program).faults())
}

/// The faults of `source`, each with its line, or `None` if it does not parse or nests too deeply.
pub fn faults(source: &str) -> Option<Vec<(Fault, usize)>> {
    let program = Program::parse(source).ok()?;
    let line = |token| text::line_at(source.as_bytes(), program.span(token, token).start);
    let findings = Analysis::of(&program).findings.into_iter();
    Some(
        findings
            .map(|(fault, token)| (fault, line(token)))
            .collect(),
    )
}
