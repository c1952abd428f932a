//! Follows private names from sends to receives, to learn who can talk to whom.
//!
//! Every possible delivery is assumed to happen. A name that reaches code which cannot be followed
//! has escaped, and from then on anything may be sent or received on it.

use std::collections::BTreeSet;

use super::fault::{Fault, Finding};
use super::scope::{Arrow, Model, Origin, Send, Source};
use crate::lang::tree::{Node, Rule};

/// A private name, and what its holder may do with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handle {
    pub name: usize,
    read: bool,
    write: bool,
}

/// What a variable may hold.
#[derive(Clone, Default)]
pub(crate) struct Value {
    pub handles: BTreeSet<Handle>,
    /// It may also be something else.
    pub open: bool,
}

/// A value of which nothing is known.
const UNKNOWN: Value = Value {
    handles: BTreeSet::new(),
    open: true,
};

pub(crate) struct Flow {
    /// By binder.
    pub values: Vec<Value>,
    /// By binder.
    pub escaped: Vec<bool>,
    /// By receive: whether it can ever get its messages.
    pub fires: Vec<bool>,
    /// By private name: the reachable sends that may use it.
    pub senders: Vec<Vec<usize>>,
    changed: bool,
}

impl Flow {
    pub(crate) fn of(model: &Model) -> Self {
        let count = model.binders.len();
        let mut flow = Self {
            values: vec![Value::default(); count],
            escaped: vec![false; count],
            fires: vec![false; model.receives.len()],
            senders: vec![Vec::new(); count],
            changed: true,
        };
        let hidden = flow.seed(model);
        // A contract that nobody calls is still checked, with arguments that could be anything.
        for uncalled in [false, true] {
            flow.changed = true;
            while std::mem::take(&mut flow.changed) {
                hidden
                    .iter()
                    .for_each(|&binder| flow.escape(&flow.values[binder].clone()));
                (0..model.sends.len()).for_each(|send| flow.offer(model, send));
                (0..model.receives.len()).for_each(|index| flow.deliver(model, index, uncalled));
            }
        }
        flow
    }

    /// Sets first values, and returns the binders with a use that is not followed.
    fn seed(&mut self, model: &Model) -> Vec<usize> {
        let mut followed = vec![false; model.binder_at.len()];
        let mut follow = |node: &Node| {
            if let Some(at) = carried(node) {
                followed[at] = true;
            }
        };
        for send in &model.sends {
            follow(send.channel);
            send.arguments.iter().for_each(&mut follow);
        }
        let sources = model.receives.iter().flat_map(|receive| &receive.sources);
        for source in sources.filter(|source| source.plain) {
            follow(source.channel);
            source.formals.kids.iter().for_each(&mut follow);
        }
        // A process that is sent as a value runs wherever it is taken.
        let arguments = model.sends.iter().flat_map(|send| send.arguments);
        for quoted in arguments.filter(|argument| carried(argument).is_none()) {
            followed[quoted.first..quoted.end].fill(false);
        }
        for (name, (binder, value)) in model.binders.iter().zip(&mut self.values).enumerate() {
            if binder.origin == Origin::Private {
                value.handles.insert(Handle {
                    name,
                    read: true,
                    write: true,
                });
            } else {
                value.open = !followed[binder.token];
            }
        }
        let hidden = |&binder: &usize| model.binders[binder].uses.iter().any(|&at| !followed[at]);
        (0..model.binders.len()).filter(hidden).collect()
    }

    pub(crate) fn value(&self, model: &Model, node: &Node) -> Value {
        match (node.rule, &node.kids[..], model.binder_at[node.first]) {
            (Rule::Variable, _, Some(binder)) => self.values[binder].clone(),
            (Rule::Quote | Rule::Eval | Rule::Group, [inner], _) => self.value(model, inner),
            (Rule::Bundle, [inner], _) => {
                let access = model.program.text(node.first);
                let limit = |handle: Handle| Handle {
                    read: handle.read && matches!(access, "bundle" | "bundle-"),
                    write: handle.write && matches!(access, "bundle" | "bundle+"),
                    ..handle
                };
                let Value { handles, open } = self.value(model, inner);
                Value {
                    handles: handles.into_iter().map(limit).collect(),
                    open,
                }
            }
            _ => UNKNOWN,
        }
    }

    /// Whether code that cannot be seen may use this channel.
    pub(crate) fn public(&self, channel: &Value) -> bool {
        channel.open
            || channel
                .handles
                .iter()
                .any(|handle| self.escaped[handle.name])
    }

    pub(crate) fn reached(&self, guard: Option<usize>) -> bool {
        guard.is_none_or(|guard| self.fires[guard])
    }

    /// The reachable sends that `source` could take.
    pub(crate) fn feeders<'m, 'p>(
        &self,
        model: &'m Model<'p>,
        source: &Source,
    ) -> Vec<&'m Send<'p>> {
        let names = self.value(model, source.channel).handles;
        let sends = names.iter().flat_map(|handle| &self.senders[handle.name]);
        sends
            .map(|&send| &model.sends[send])
            .filter(|send| fits(model, send, source))
            .collect()
    }

    fn escape(&mut self, value: &Value) {
        for handle in &value.handles {
            self.changed |= !std::mem::replace(&mut self.escaped[handle.name], true);
        }
    }

    fn widen(&mut self, model: &Model, formal: &Node, value: Value) {
        match model.variable(formal) {
            Some(binder) => {
                let held = &mut self.values[binder];
                let before = (held.handles.len(), held.open);
                held.handles.extend(value.handles);
                held.open |= value.open;
                self.changed |= before != (held.handles.len(), held.open);
            }
            None if model.program.source_of(formal).trim_start_matches('@') == "_" => {}
            None => self.escape(&value),
        }
    }

    fn offer(&mut self, model: &Model, index: usize) {
        let send = &model.sends[index];
        if !self.reached(send.guard) {
            return;
        }
        let channel = self.value(model, send.channel);
        for handle in &channel.handles {
            if let Err(place) = self.senders[handle.name].binary_search(&index) {
                self.senders[handle.name].insert(place, index);
                self.changed = true;
            }
        }
        if self.public(&channel) {
            send.arguments
                .iter()
                .for_each(|argument| self.escape(&self.value(model, argument)));
        }
    }

    fn deliver(&mut self, model: &Model, index: usize, uncalled: bool) {
        let receive = &model.receives[index];
        if !self.reached(receive.guard) {
            return;
        }
        let mut fed = true;
        for source in &receive.sources {
            let feeders = self.feeders(model, source);
            let unseen = !source.plain
                || self.public(&self.value(model, source.channel))
                || (uncalled && receive.arrow == Arrow::Repeat && feeders.is_empty());
            fed &= unseen || !feeders.is_empty();
            let formals = &source.formals.kids;
            for formal in formals.iter().filter(|_| unseen) {
                self.widen(model, formal, UNKNOWN);
            }
            for (at, argument) in feeders.iter().flat_map(|s| s.arguments.iter().enumerate()) {
                if let Some(formal) = formals.get(at).or(formals.last()) {
                    self.widen(model, formal, self.value(model, argument));
                }
            }
        }
        self.changed |= fed && !self.fires[index];
        self.fires[index] |= fed;
    }

    /// Bundles used against their direction, and messages that no receiver takes.
    pub(crate) fn misuses(&self, model: &Model) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut listeners = vec![Vec::new(); model.binders.len()];
        let denied = |value: &Value, allowed: fn(&Handle) -> bool| {
            !value.handles.is_empty() && !value.handles.iter().any(allowed)
        };
        for source in model.receives.iter().flat_map(|receive| &receive.sources) {
            let channel = self.value(model, source.channel);
            channel
                .handles
                .iter()
                .for_each(|handle| listeners[handle.name].push(source));
            if denied(&channel, |handle| handle.read) {
                findings.push((Fault::Bundle, source.channel.first));
            }
        }
        for send in &model.sends {
            let channel = self.value(model, send.channel);
            let heard = || {
                channel
                    .handles
                    .iter()
                    .flat_map(|handle| &listeners[handle.name])
            };
            if denied(&channel, |handle| handle.write) {
                findings.push((Fault::Bundle, send.channel.first));
            } else if !self.public(&channel)
                && heard().next().is_some()
                && !heard().any(|source| fits(model, send, source))
            {
                findings.push((Fault::Unfit, send.channel.first));
            }
        }
        findings
    }
}

/// The token of the variable that `node` is, under any quotes, braces and bundles.
fn carried(node: &Node) -> Option<usize> {
    match (node.rule, &node.kids[..]) {
        (Rule::Variable, _) => Some(node.first),
        (Rule::Quote | Rule::Eval | Rule::Group | Rule::Bundle, [inner]) => carried(inner),
        _ => None,
    }
}

/// Whether the message could match, going by its length and its literals.
fn fits(model: &Model, send: &Send, source: &Source) -> bool {
    let formals = &source.formals.kids;
    let length_fits = match formals.last() {
        Some(last) if last.rule == Rule::Rest => send.arguments.len() + 1 >= formals.len(),
        _ => send.arguments.len() == formals.len(),
    };
    let literal = |node: &Node| {
        (node.bare().rule == Rule::Literal).then(|| model.program.source_of(node.bare()))
    };
    let agree = |(formal, argument): (&Node, &Node)| {
        let both = formal.kids.first().and_then(literal).zip(literal(argument));
        both.is_none_or(|(wanted, given)| wanted == given)
    };
    !source.plain || (length_fits && formals.iter().zip(send.arguments).all(agree))
}
