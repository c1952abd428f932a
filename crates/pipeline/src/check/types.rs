//! Type inference. A type is the set of kinds of value that a process may have, and only an
//! operand that can have none of those wanted is a fault.

use super::channels::core;
use super::{BinderId, Channels, Fault, Method, Scopes};
use crate::problem::Problem;
use crate::syntax::{Kind, NodeId, Symbols, Tag, Tree};

/// Only this many sends on a channel are followed to its receivers.
const MOST_SENDS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type(u16);

impl Type {
    pub(crate) const NONE: Type = Type(0);
    pub(crate) const BOOL: Type = Type(1);
    pub(crate) const INT: Type = Type(1 << 1);
    pub(crate) const BIG_INT: Type = Type(1 << 2);
    pub(crate) const TEXT: Type = Type(1 << 3);
    pub(crate) const URI: Type = Type(1 << 4);
    pub(crate) const BYTES: Type = Type(1 << 5);
    pub(crate) const LIST: Type = Type(1 << 6);
    pub(crate) const SET: Type = Type(1 << 7);
    pub(crate) const MAP: Type = Type(1 << 8);
    pub(crate) const TUPLE: Type = Type(1 << 9);
    /// An unforgeable name, or a bundle.
    pub(crate) const CHANNEL: Type = Type(1 << 10);
    pub(crate) const PROCESS: Type = Type(1 << 11);
    pub(crate) const ANY: Type = Type((1 << 12) - 1);
    pub(crate) const NUMBER: Type = Type::INT.or(Type::BIG_INT);

    pub(crate) const fn or(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }

    pub(crate) fn and(self, other: Type) -> Type {
        Type(self.0 & other.0)
    }

    pub(crate) fn meets(self, other: Type) -> bool {
        self.and(other) != Type::NONE
    }

    fn of_token(kind: Kind) -> Type {
        match kind {
            Kind::True | Kind::False | Kind::BoolType => Type::BOOL,
            Kind::Number | Kind::IntType => Type::INT,
            Kind::BigIntOpen | Kind::BigIntType => Type::BIG_INT,
            Kind::Text | Kind::StringType => Type::TEXT,
            Kind::Uri | Kind::UriType => Type::URI,
            Kind::BytesType => Type::BYTES,
            _ => Type::PROCESS,
        }
    }
}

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
    nodes: Vec<Type>,
    binders: Vec<Type>,
    /// The values that each binder may take, in order of binder, and whether they are all of them.
    flows: Vec<(BinderId, NodeId, bool)>,
}

impl Types {
    pub(super) fn of(
        tree: &Tree,
        scopes: &Scopes,
        channels: &Channels,
        symbols: &Symbols,
        faults: &mut Vec<Fault>,
    ) -> Self {
        let declared = |node| {
            if tree.tag(node) == Tag::Declaration {
                Type::CHANNEL
            } else {
                declared_type(tree, node)
            }
        };
        let binders = scopes
            .binders
            .iter()
            .map(|binder| declared(binder.node))
            .collect();
        let mut types = Types {
            nodes: vec![Type::ANY; tree.len()],
            binders,
            flows: flows(tree, scopes, channels),
        };
        let before = faults.len();
        for round in 0..3 {
            faults.truncate(before);
            for node in 0..tree.len() {
                types.nodes[node] =
                    types
                        .infer(tree, scopes, symbols, node)
                        .unwrap_or_else(|fault| {
                            faults.extend((!scopes.in_pattern(node)).then_some(fault));
                            Type::ANY
                        });
            }
            if round == 2 || !types.narrow() {
                break;
            }
        }
        types
    }

    pub(crate) fn node(&self, node: NodeId) -> Type {
        self.nodes.get(node).copied().unwrap_or(Type::ANY)
    }

    /// Values that the program gives to `binder`, each with whether the list is complete.
    pub(crate) fn values(&self, binder: BinderId) -> impl Iterator<Item = (NodeId, bool)> {
        let from = &self.flows[self.flows.partition_point(|flow| flow.0 < binder)..];
        from.iter()
            .take_while(move |flow| flow.0 == binder)
            .map(|flow| (flow.1, flow.2))
    }

    /// Narrows each binder to the values that reach it, and says whether any changed.
    fn narrow(&mut self) -> bool {
        let mut changed = false;
        for flows in self
            .flows
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|flows| flows[0].2)
        {
            let given = flows
                .iter()
                .fold(Type::NONE, |all, flow| all.or(self.nodes[flow.1]));
            let known = &mut self.binders[flows[0].0];
            if given.meets(*known) && given.and(*known) != *known {
                (*known, changed) = (given.and(*known), true);
            }
        }
        changed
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
            Tag::Literal | Tag::Type => Type::of_token(operator()),
            Tag::ProcessVar | Tag::NameVar | Tag::Reference => {
                scopes.binder(node).map_or(Type::ANY, |id| self.binders[id])
            }
            Tag::Block | Tag::Eval | Tag::Quote => child(0),
            Tag::List => Type::LIST,
            Tag::Set => Type::SET,
            Tag::Map => Type::MAP,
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
            Tag::Send | Tag::For | Tag::New | Tag::Contract => Type::PROCESS,
            _ => Type::ANY,
        };
        if found == Type::NONE {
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

/// The type that a pattern such as `x /\ Int` or `[a ...rest]` gives its variable.
fn declared_type(tree: &Tree, variable: NodeId) -> Type {
    let Some(parent) = tree.parent(variable) else {
        return Type::ANY;
    };
    match (tree.tag(parent), tree.children(parent)) {
        (Tag::Connective, &[left, right]) if tree.kind(tree.end(left)) == Kind::Conjunction => {
            let other = if left == variable { right } else { left };
            if tree.tag(other) == Tag::Type {
                Type::of_token(tree.kind(tree.first(other)))
            } else {
                Type::ANY
            }
        }
        (Tag::Rest, _) => Type::LIST.or(Type::SET).or(Type::MAP),
        _ => Type::ANY,
    }
}

fn flows(tree: &Tree, scopes: &Scopes, channels: &Channels) -> Vec<(BinderId, NodeId, bool)> {
    let mut flows = Vec::new();
    let mut flow = |patterns: &[NodeId], values: &[NodeId], complete: bool| {
        for (&pattern, &value) in patterns
            .iter()
            .zip(values)
            .filter(|_| patterns.len() == values.len())
        {
            let variable =
                Some(core(tree, pattern)).filter(|&node| tree.tag(node) != Tag::Reference);
            flows.extend(
                variable
                    .and_then(|node| scopes.binder(node))
                    .map(|binder| (binder, value, complete)),
            );
        }
    };
    for receive in channels
        .uses
        .iter()
        .filter(|used| !used.sends && !used.replies)
    {
        let sends = channels.on(receive.binder).1;
        let complete = sends.len() <= MOST_SENDS
            && !sends.iter().any(|send| send.replies)
            && channels.is_private(tree, scopes, receive.binder);
        for send in sends.iter().take(MOST_SENDS).filter(|send| !send.replies) {
            flow(
                tree.children(receive.list),
                tree.children(send.list),
                complete,
            );
        }
    }
    for node in (0..tree.len()).filter(|&node| !scopes.in_pattern(node)) {
        match (tree.tag(node), tree.children(node)) {
            (Tag::Definition, [formals, values @ ..]) => {
                flow(tree.children(*formals), values, true)
            }
            (Tag::Match, [subject, cases @ ..]) => {
                // A later case sees only what the earlier ones let through, so its list is not exact.
                for (index, &case) in cases.iter().enumerate() {
                    flow(&[tree.child(case, 0)], &[*subject], index == 0);
                }
            }
            _ => {}
        }
    }
    flows.sort_unstable();
    flows
}
