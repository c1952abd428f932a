//! What the checks know of a program.

use super::fault::Fault;
use super::{Channels, Scopes, Types};
use crate::cost::Cost;
use crate::syntax::Tree;

/// All that is known of a program.
pub(crate) struct Analysis {
    pub(crate) tree: Tree,
    pub(crate) scopes: Scopes,
    pub(crate) channels: Channels,
    pub(crate) types: Types,
    pub(crate) faults: Vec<Fault>,
    /// The cost of what is legal but unusual, such as a variable that is never used.
    pub(crate) oddness: Cost,
}
