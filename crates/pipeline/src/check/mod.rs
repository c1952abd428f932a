//! Layers 3 to 5: what is wrong with a program that parses.

mod channels;
mod concurrency;
mod meaning;
mod methods;
mod scope;
mod types;
mod waits;

pub(crate) use channels::{Channels, PRINTERS, Use};
pub(crate) use methods::{METHODS, Method};
pub(crate) use scope::{BinderId, Scopes, Sort};
pub(crate) use types::{Type, Types, operands};

use crate::cost::Cost;
use crate::problem::{Layer, Problem};
use crate::stats::Clock;
use crate::syntax::{NodeId, Symbols, Tag, Tree};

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
    fn new(problem: Problem, node: NodeId, token: usize) -> Self {
        Fault {
            problem,
            node,
            token,
            other: None,
        }
    }

    fn with(self, other: NodeId) -> Self {
        Fault {
            other: Some(other),
            ..self
        }
    }
}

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

impl Analysis {
    /// Runs the layers up to `last`. Scopes are always resolved, since spelling needs them.
    pub(crate) fn of(tree: Tree, symbols: &Symbols, last: Layer, clock: &mut Clock) -> Self {
        let mut faults = Vec::new();
        clock.enter(if last < Layer::Types {
            Layer::Spelling
        } else {
            Layer::Types
        });
        let scopes = Scopes::of(&tree, symbols.len(), &mut faults);
        methods::check_names(&tree, symbols, &mut faults);
        let unused = scopes.binders.iter().filter(|binder| binder.uses == 0);
        let oddness = unused
            .map(|binder| {
                if tree.tag(binder.node) == Tag::Declaration {
                    3.5
                } else {
                    2.5
                }
            })
            .sum();
        let mut analysis = Analysis {
            tree,
            scopes,
            channels: Channels::default(),
            types: Types::default(),
            faults,
            oddness,
        };
        if last >= Layer::Types {
            analysis.channels = Channels::of(&analysis.tree, &analysis.scopes, symbols);
            analysis.types = Types::of(
                &analysis.tree,
                &analysis.scopes,
                &analysis.channels,
                symbols,
                &mut analysis.faults,
            );
        } else {
            analysis
                .faults
                .retain(|fault| matches!(fault.problem, Problem::Unbound | Problem::UnknownMethod));
        }
        if last >= Layer::Meaning {
            clock.enter(Layer::Meaning);
            let found = meaning::check(&analysis);
            analysis.faults.extend(found);
        }
        if last >= Layer::Concurrency {
            clock.enter(Layer::Concurrency);
            let (found, oddness) = concurrency::check(&analysis);
            analysis.faults.extend(found);
            analysis.oddness += oddness;
        }
        analysis
    }
}
