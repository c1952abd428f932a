//! Layers 3 to 5: what is wrong with a program that parses.

mod analysis;
mod channels;
mod concurrency;
mod fault;
mod fingerprint;
mod meaning;
mod methods;
mod scope;
mod type_set;
mod types;
mod waits;

pub(crate) use analysis::Analysis;
pub(crate) use channels::{Channels, PRINTERS, Use};
pub(crate) use fault::Fault;
pub(crate) use methods::{METHODS, Method};
pub(crate) use scope::{BinderId, IMPLICIT, Scopes, Sort};
pub(crate) use type_set::Type;
pub(crate) use types::{Types, operands};

use crate::problem::{Layer, Problem};
use crate::stats::Clock;
use crate::syntax::{Symbols, Tag, Tree};

impl Analysis {
    /// Runs the layers up to `last`. Scopes are always resolved, since spelling needs them.
    pub(crate) fn of(tree: Tree, symbols: &Symbols, last: Layer, clock: &mut Clock) -> Self {
        let mut faults = Vec::new();
        clock.enter(if last < Layer::Types {
            Layer::Spelling
        } else {
            Layer::Types
        });
        let scopes = Scopes::of(&tree, symbols, &mut faults);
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
