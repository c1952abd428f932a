//! Type inference. A type is the set of kinds of value that a process may have, and only an
//! operand that can have none of those wanted is a fault.

use super::channels::core;
use super::fault::Fault;
use super::type_set::Type;
use super::{BinderId, Channels, Method, Scopes};
use crate::problem::Problem;
use crate::syntax::{Kind, NodeId, Symbols, Tag, Tree};

/// If inference takes more rounds than this, variables may have any type.
const ROUNDS: usize = 10;

/// The type of `left operator right`, which is [`Type::NONE`] if they do not go together.
pub(crate) fn operands(operator: Kind, left: Type, right: Type) -> Type {
    let shared = left.and(right);
    let given = |holds: bool, result: Type| if holds { result } else { Type::NONE };
    match operator {
        Kind::Plus => shared.and(Type::NUMBER).or(left.and(Type::SET)),
        Kind::Minus => shared
            .and(Type::NUMBER)
            .or(left.and(Type::SET.or(Type::MAP))),
        Kind::Star | Kind::Slash | Kind::Percent => shared.and(Type::NUMBER),
        Kind::PlusPlus => shared.and(
            Type::TEXT
                .or(Type::BYTES)
                .or(Type::LIST)
                .or(Type::SET)
                .or(Type::MAP),
        ),
        Kind::MinusMinus => shared.and(Type::SET),
        Kind::PercentPercent => given(right.meets(Type::MAP), left.and(Type::TEXT)),
        Kind::And | Kind::Or | Kind::AndAnd | Kind::OrOr => shared.and(Type::BOOL),
        Kind::Equal | Kind::NotEqual => Type::BOOL,
        _ => given(
            shared.meets(Type::NUMBER.or(Type::TEXT).or(Type::BOOL)),
            Type::BOOL,
        ),
    }
}

#[derive(Default)]
pub(crate) struct Types {
    /// [`Type::NONE`] stands for a process that no value is known to reach.
    nodes: Vec<Type>,
    binders: Vec<Type>,
    /// The values that each binder may take, in order of binder.
    flows: Vec<(BinderId, NodeId)>,
    /// For each binder, whether those are all of its values.
    exact: Vec<bool>,
}

impl Types {
    pub(super) fn of(
        tree: &Tree,
        scopes: &Scopes,
        channels: &Channels,
        symbols: &Symbols,
        faults: &mut Vec<Fault>,
    ) -> Self {
        let declared: Vec<_> = scopes
            .binders
            .iter()
            .map(|binder| declared_type(tree, binder.node))
            .collect();
        let mut types = Types {
            nodes: vec![Type::ANY; tree.len()],
            binders: declared.clone(),
            ..Types::default()
        };
        types.find_flows(tree, scopes, channels);
        let mut feeds: Vec<_> = types
            .flows
            .iter()
            .filter(|flow| types.exact[flow.0])
            .map(|&(binder, value)| (value, binder))
            .collect();
        feeds.sort_unstable();
        feeds
            .iter()
            .for_each(|feed| types.binders[feed.1] = Type::NONE);
        let before = faults.len();
        for round in 1.. {
            faults.truncate(before);
            if round == ROUNDS {
                types.binders.clone_from(&declared);
            }
            let (mut feeds, mut grew) = (feeds.iter().peekable(), false);
            for node in 0..tree.len() {
                types.nodes[node] =
                    types
                        .infer(tree, scopes, symbols, node)
                        .unwrap_or_else(|fault| {
                            let reached = tree
                                .children(node)
                                .iter()
                                .chain(&fault.other)
                                .all(|&child| types.nodes[child] != Type::NONE);
                            faults.extend(
                                ((reached || fault.problem == Problem::WrongArity)
                                    && !scopes.in_pattern(node))
                                .then_some(fault),
                            );
                            Type::NONE
                        });
                while let Some(&(_, binder)) = feeds.next_if(|feed| feed.0 == node) {
                    let wider = types.binders[binder].or(types.nodes[node].and(declared[binder]));
                    grew |= std::mem::replace(&mut types.binders[binder], wider) != wider;
                }
            }
            if !grew {
                break;
            }
        }
        types
    }

    pub(crate) fn node(&self, node: NodeId) -> Type {
        self.nodes
            .get(node)
            .copied()
            .filter(|&known| known != Type::NONE)
            .unwrap_or(Type::ANY)
    }

    /// Values that the program gives to `binder`.
    pub(crate) fn values(&self, binder: BinderId) -> impl Iterator<Item = NodeId> {
        let from = &self.flows[self.flows.partition_point(|flow| flow.0 < binder)..];
        from.iter()
            .take_while(move |flow| flow.0 == binder)
            .map(|flow| flow.1)
    }

    /// Whether [`Types::values`] lists every value of `binder`.
    pub(crate) fn is_exact(&self, binder: BinderId) -> bool {
        self.exact[binder]
    }

    /// Adds what `let` and `match` bind to what messages do.
    fn find_flows(&mut self, tree: &Tree, scopes: &Scopes, channels: &Channels) {
        self.flows.clone_from(&channels.flows);
        self.exact = channels.facts.iter().map(|facts| !facts.partial).collect();
        let mut flow = |pattern: NodeId, value: NodeId| {
            let node = core(tree, pattern);
            if let Some(binder) = scopes
                .binder(node)
                .filter(|&id| scopes.binders[id].node == node)
            {
                self.flows.push((binder, value));
                self.exact[binder] = true;
            }
        };
        for node in (0..tree.len()).filter(|&node| !scopes.in_pattern(node)) {
            match (tree.tag(node), tree.children(node)) {
                (Tag::Definition, [formals, values @ ..]) => tree
                    .children(*formals)
                    .iter()
                    .zip(values)
                    .for_each(|(&formal, &value)| flow(formal, value)),
                (Tag::Match, [subject, cases @ ..]) => cases
                    .iter()
                    .for_each(|&case| flow(tree.child(case, 0), *subject)),
                _ => {}
            }
        }
        self.flows.sort_unstable();
        self.flows.dedup();
    }

    fn infer(
        &self,
        tree: &Tree,
        scopes: &Scopes,
        symbols: &Symbols,
        node: NodeId,
    ) -> Result<Type, Fault> {
        let child = |index| self.nodes[tree.child(node, index)];
        let operator = || tree.kind(tree.operator(node));
        let found = match tree.tag(node) {
            // Nodes differ in which of the suffixed numbers they mix, so each goes with any number.
            Tag::Literal if is_suffixed(tree, symbols, node) => Type::NUMBER,
            Tag::Literal | Tag::Type => Type::of_token(operator()),
            Tag::ProcessVar | Tag::NameVar | Tag::Reference => {
                scopes.binder(node).map_or(Type::ANY, |id| self.binders[id])
            }
            Tag::Block | Tag::Eval | Tag::Quote => child(0),
            Tag::List => Type::LIST,
            Tag::Set => Type::SET,
            Tag::Map => Type::MAP,
            Tag::PathMap => Type::PATH_MAP,
            Tag::Tuple => Type::TUPLE,
            Tag::Bundle => Type::CHANNEL,
            Tag::Matches => Type::BOOL,
            Tag::Binary => operands(operator(), child(0), child(1)),
            Tag::Unary => child(0).and(if operator() == Kind::Not {
                Type::BOOL
            } else {
                Type::NUMBER
            }),
            Tag::Method => return self.call(tree, symbols, node),
            Tag::If if !child(0).meets(Type::BOOL) => Type::NONE,
            Tag::Connective if operator() == Kind::Conjunction && child(0).meets(child(1)) => {
                child(0).and(child(1))
            }
            Tag::Send | Tag::For | Tag::New | Tag::Contract | Tag::Agent => Type::PROCESS,
            _ => Type::ANY,
        };
        if found == Type::NONE && matches!(tree.tag(node), Tag::Binary | Tag::Unary | Tag::If) {
            Err(Fault::new(Problem::WrongOperand, node, tree.operator(node)))
        } else {
            Ok(found)
        }
    }

    fn call(&self, tree: &Tree, symbols: &Symbols, node: NodeId) -> Result<Type, Fault> {
        let token = tree.operator(node);
        let Some(method) = Method::named(symbols.text(tree.words[token])) else {
            return Ok(Type::ANY);
        };
        let receiver = self.nodes[tree.child(node, 0)].and(method.receiver);
        let arguments = tree.children(tree.body(node));
        let wrong = arguments
            .iter()
            .zip(method.arguments)
            .find(|(given, wanted)| !self.nodes[**given].meets(**wanted));
        match wrong {
            _ if arguments.len() != method.arguments.len() => {
                Err(Fault::new(Problem::WrongArity, node, token))
            }
            _ if receiver == Type::NONE => Err(Fault::new(Problem::WrongReceiver, node, token)),
            Some((&argument, _)) => {
                Err(Fault::new(Problem::WrongOperand, node, token).with(argument))
            }
            None => Ok(method.result.unwrap_or(receiver)),
        }
    }
}

/// Whether a literal is a number that ends with its type.
fn is_suffixed(tree: &Tree, symbols: &Symbols, literal: NodeId) -> bool {
    let word = tree.words[tree.first(literal)];
    word.kind == Kind::Number && symbols.text(word).contains(char::is_alphabetic)
}

/// The type that a pattern such as `x /\ Int` or `[a ...rest]` gives its variable.
fn declared_type(tree: &Tree, variable: NodeId) -> Type {
    let Some(parent) = tree.parent(variable) else {
        return Type::ANY;
    };
    match (tree.tag(parent), tree.children(parent)) {
        _ if tree.tag(variable) == Tag::Declaration => Type::CHANNEL,
        (Tag::Connective, &[left, right]) if tree.kind(tree.end(left)) == Kind::Conjunction => {
            let other = if left == variable { right } else { left };
            if tree.tag(other) == Tag::Type {
                Type::of_token(tree.kind(tree.first(other)))
            } else {
                Type::ANY
            }
        }
        (Tag::Rest, _) => Type::LIST.or(Type::SET).or(Type::MAP).or(Type::PATH_MAP),
        _ => Type::ANY,
    }
}
