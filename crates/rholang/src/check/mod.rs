//! The suite's own checks of scope, types, meaning and concurrency.
//!
//! They score repairs, and they confirm that an injected error is a fault. Where the text does not
//! settle a question, such as what is sent on a public channel, they report nothing.

mod concurrency;
mod flow;
pub(super) mod scope;
pub(super) mod types;

use benchclaim_types::text;

use super::lang::{Program, tree::Unparsed};
use flow::Flow;
use scope::Model;

/// The layer of a repair engine that ought to find a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// Types and scope.
    Types,
    /// Patterns, bundles, joins and messages.
    Meaning,
    /// Waits that cannot end.
    Concurrency,
}

/// What is wrong with a program that parses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// A variable that nothing binds.
    Unbound,
    /// A variable bound twice in one pattern or one `new`.
    Repeated,
    /// A name used as a process, or the reverse.
    WrongSort,
    /// An operator or a method on a value that it is not defined for.
    Operand,
    /// A method that does not exist.
    UnknownMethod,
    /// A method with the wrong number of arguments.
    Arity,
    /// A wildcard, connective or remainder outside a pattern.
    OutsidePattern,
    /// A read of a write-only bundle, or a write to a read-only one.
    Bundle,
    /// One channel twice in a join.
    JoinedTwice,
    /// A message that fits none of its private channel's receivers.
    Unfit,
    /// A receive on a private channel whose message never comes.
    Starved,
    /// Two cells that are taken in both orders.
    CircularWait,
    /// A state cell that is taken and not put back.
    CellLost,
}

impl Fault {
    /// The layer that it belongs to.
    pub fn layer(self) -> Layer {
        use Fault::*;
        match self {
            Unbound | Repeated | WrongSort | Operand | UnknownMethod | Arity => Layer::Types,
            OutsidePattern | Bundle | JoinedTwice | Unfit => Layer::Meaning,
            Starved | CircularWait | CellLost => Layer::Concurrency,
        }
    }
}

/// A fault and the number of the token where it shows.
pub(super) type Finding = (Fault, usize);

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

pub(super) fn examine(source: &str) -> Result<Vec<Fault>, Unparsed> {
    Program::parse(source).map(|program| Analysis::of(&program).faults())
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
