//! Errors that leave a process waiting for ever.

use benchclaim_types::Rng;

use super::subject::{Edit, Slip, Subject};
use crate::check::scope::{Arrow, Origin, Receive, Send};
use crate::lang::tree::{Node, Rule};

pub(super) const SLIPS: &[(usize, Slip)] = &[
    (30, put_back_missing),
    (18, |subject, _| subject.swaps(&[("<<-", "<-")])),
    (22, locks_swapped),
    (15, request_inside_its_wait),
    (15, sent_back_where_it_came_from),
];

/// A reader forgets to return the unchanged value to its cell.
fn put_back_missing(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let model = &subject.analysis.model;
    let unchanged = |node| {
        let send = subject.sends().find(|send| std::ptr::eq(send.node, node))?;
        let ([source], [value]) = (&model.receives[send.guard?].sources[..], send.arguments) else {
            return None;
        };
        let same_cell = model.variable(source.channel)? == model.variable(send.channel)?;
        let held = model.variable(source.formals.kids.first()?)?;
        (same_cell && model.variable(value)? == held).then_some(())
    };
    let mut edits = Vec::new();
    for par in subject.all(Rule::Par) {
        let places = par
            .kids
            .iter()
            .enumerate()
            .filter(|(_, kid)| unchanged(*kid).is_some());
        edits.extend(places.filter_map(|(index, _)| subject.omit_item(&par.kids, index)));
    }
    edits
}

/// Two nested receives change places.
fn locks_swapped(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let receives = &subject.analysis.model.receives;
    let swap = |inner: &Receive| {
        let outer = &receives[inner.guard?];
        let adjacent = std::ptr::eq(outer.body, inner.node) || std::ptr::eq(outer.node, inner.node);
        let ([first], [second], true) = (&outer.sources[..], &inner.sources[..], adjacent) else {
            return None;
        };
        if outer.arrow != Arrow::Take || inner.arrow != Arrow::Take {
            return None;
        }
        let [a, b] = [first, second].map(|s| subject.program.span(s.formals.first, s.channel.end));
        let source = subject.program.source;
        let text = [
            &source[b.clone()],
            &source[a.end..b.start],
            &source[a.clone()],
        ]
        .concat();
        Some(Edit::new(a.start..b.end, text))
    };
    receives.iter().filter_map(swap).collect()
}

/// `request | for (reply) { rest }` becomes `for (reply) { request | rest }`.
fn request_inside_its_wait(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let source = subject.program.source;
    let moved = |par: &Node| {
        let [request, wait] = &par.kids[..] else {
            return None;
        };
        let body = wait
            .kids
            .last()
            .filter(|_| (request.rule, wait.rule) == (Rule::Send, Rule::For))?;
        let head = &source[subject.start(wait)..subject.start(body)];
        let gap = &head[head.trim_end().len()..];
        let text = format!("{head}{} |{gap}", subject.program.source_of(request));
        Some(Edit::new(subject.start(request)..subject.start(body), text))
    };
    subject.all(Rule::Par).filter_map(moved).collect()
}

/// A stage sends its result on the channel that it read, so the next stage gets nothing.
fn sent_back_where_it_came_from(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let model = &subject.analysis.model;
    let misdirect = |send: &Send| {
        let target = &model.binders[model.variable(send.channel)?];
        let receive = &model.receives[send.guard?];
        let [source] = &receive.sources[..] else {
            return None;
        };
        let only_send = target.origin == Origin::Private && target.uses.len() == 2;
        (only_send && receive.arrow == Arrow::Take && !receive.node.holds(target.token))
            .then(|| subject.rewrite(send.channel, subject.program.source_of(source.channel)))
    };
    subject.sends().filter_map(misdirect).collect()
}
