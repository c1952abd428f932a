//! What the checks can find.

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
pub(crate) type Finding = (Fault, usize);
