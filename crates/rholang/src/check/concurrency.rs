//! Finds waits that cannot end. Races are legal, so they are not faults.

use std::collections::BTreeSet;

use super::fault::{Fault, Finding};
use super::flow::Flow;
use super::scope::{Arrow, Model, Origin};
use crate::lang::tree::{Node, Rule};

pub(super) fn check(model: &Model, flow: &Flow) -> Vec<Finding> {
    let mut findings = Vec::new();
    let cells = cells(model, flow);
    let taken = |index: usize| {
        let receive = &model.receives[index];
        let sources = receive
            .sources
            .iter()
            .filter(|source| source.arrow == Arrow::Take);
        sources
            .filter_map(|source| model.variable(source.channel))
            .filter(|&name| cells[name])
    };
    let mut orders = BTreeSet::new();
    for (index, receive) in model.receives.iter().enumerate() {
        let at = receive.node.first;
        if flow.reached(receive.guard) && !flow.fires[index] && receive.node.rule != Rule::Branch {
            findings.push((Fault::Starved, at));
        }
        for cell in taken(index) {
            if wanted_again(model, index, cell) && !puts_back(model, receive.body, cell) {
                findings.push((Fault::CellLost, at));
            }
            let held = model.guards(receive.guard).flat_map(taken);
            for held in held.filter(|&held| held != cell && puts_back(model, receive.body, held)) {
                if orders.insert((held, cell)) && orders.contains(&(cell, held)) {
                    findings.push((Fault::CircularWait, at));
                }
            }
        }
    }
    findings
}

/// By binder: whether it is a state cell or a lock, that is, a private channel that is filled once
/// beside its declaration and otherwise only by those who have emptied it.
fn cells(model: &Model, flow: &Flow) -> Vec<bool> {
    let is_cell = |name: usize| {
        let empties = |guard: usize| {
            let sources = &model.receives[guard].sources;
            sources
                .iter()
                .any(|source| model.variable(source.channel) == Some(name))
        };
        let sends = flow.senders[name].iter().map(|&send| &model.sends[send]);
        let mut fills = sends.filter(|send| !model.guards(send.guard).any(empties));
        let (Some(fill), None) = (fills.next(), fills.next()) else {
            return false;
        };
        fill.guard == model.binders[name].guard
            && model.variable(fill.channel) == Some(name)
            && model.program.text(fill.node.operator()) == "!"
    };
    let private = |name: usize| model.binders[name].origin == Origin::Private;
    (0..model.binders.len())
        .map(|b| private(b) && !flow.escaped[b] && is_cell(b))
        .collect()
}

/// Whether receive number `index` is in a contract that may run many times over the same cell.
fn wanted_again(model: &Model, index: usize, cell: usize) -> bool {
    let declared = model.binders[cell].guard;
    let mut between = model
        .guards(Some(index))
        .take_while(|&guard| Some(guard) != declared);
    between.any(|guard| model.receives[guard].arrow == Arrow::Repeat)
}

/// Whether every path through `node` sends on `cell`, or hands it to another process.
fn puts_back(model: &Model, node: &Node, cell: usize) -> bool {
    let does = |kid: &Node| puts_back(model, kid, cell);
    match (node.rule, &node.kids[..]) {
        (Rule::Send, kids) => kids.iter().any(|kid| model.variable(kid) == Some(cell)),
        (Rule::If, [_, then, otherwise]) => does(then) && does(otherwise),
        (Rule::If, _) => false,
        (Rule::Match, [_, cases @ ..]) | (Rule::Select, cases) => cases.iter().all(does),
        (_, kids) => kids.iter().any(does),
    }
}
