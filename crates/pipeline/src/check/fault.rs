//! What a check finds.

use crate::problem::Problem;
use crate::syntax::NodeId;

/// A problem at a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub(crate) problem: Problem,
    pub(crate) node: NodeId,
    /// The token to point at.
    pub(crate) token: usize,
    /// Another node that has a part in it.
    pub(crate) other: Option<NodeId>,
}

impl Fault {
    pub(super) fn new(problem: Problem, node: NodeId, token: usize) -> Self {
        Fault {
            problem,
            node,
            token,
            other: None,
        }
    }

    pub(super) fn with(self, other: NodeId) -> Self {
        Fault {
            other: Some(other),
            ..self
        }
    }
}
