//! The bodies of receives and contracts: branches, calls and messages, nested to a given depth.

use super::words;
use super::words::Shape;
use super::writer::{Service, Writer};
use crate::dice::Dice;

/// What every path through a body must end with.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Print,
    Reply(&'a str, Shape),
}

impl Writer {
    pub(super) fn print(&mut self, what: &str) -> String {
        format!("{}!({what})", self.system("stdout", "rho:io:stdout"))
    }

    pub(super) fn print_phrase(&mut self) -> String {
        let phrase = self.phrase();
        self.print(&phrase)
    }

    pub(super) fn body(&mut self, goal: Goal, depth: usize) -> String {
        self.scoped(|writer| match writer.rng.below(10) {
            _ if depth == 0 => writer.finish(goal),
            0..3 => writer.decide(goal, depth - 1),
            3..5 => writer.inspect(goal, depth - 1),
            5..8 => match writer.rng.choose(&writer.services).cloned() {
                Some(service) => writer.call(&service, goal, depth - 1),
                None => writer.hand_over(goal, depth - 1),
            },
            8 => writer.log_then(goal, depth - 1),
            _ if writer.rng.chance(25) => writer.define(goal, depth - 1),
            _ => {
                let parts = [writer.finish(Goal::Print), writer.body(goal, depth - 1)];
                writer.style.parallel(&parts)
            }
        })
    }

    /// The depth of a side branch: usually none.
    fn shallow(&mut self, depth: usize) -> usize {
        if self.rng.chance(30) { depth.min(1) } else { 0 }
    }

    fn finish(&mut self, goal: Goal) -> String {
        match goal {
            Goal::Reply(channel, shape) if self.unused().is_some() => {
                format!("{channel}!({})", self.value(shape))
            }
            Goal::Reply(channel, shape) => format!("{channel}!({})", self.simple(shape)),
            Goal::Print if self.unused().is_none() && self.rng.chance(60) => self.print_phrase(),
            Goal::Print => {
                let what = self.anything();
                self.print(&what)
            }
        }
    }

    fn decide(&mut self, goal: Goal, depth: usize) -> String {
        let (test, then) = (self.value(Shape::Bool), self.body(goal, depth));
        if matches!(goal, Goal::Print) && self.rng.chance(25) {
            return self
                .style
                .block(&format!("if{}({test})", self.style.gap), &then);
        }
        let shallow = self.shallow(depth);
        let otherwise = self.body(goal, shallow);
        self.style.branch(&test, &then, &otherwise)
    }

    pub(super) fn inspect(&mut self, goal: Goal, depth: usize) -> String {
        let shape = self.unused().unwrap_or_else(|| self.shape());
        let (value, patterns): (_, &[&str]) = match shape {
            Shape::Int if self.rng.chance(40) => (self.fill("($I, $T)"), &["(0, _)", "($I, $T)"]),
            Shape::Int if self.rng.chance(30) => (self.simple(shape), &["0 \\/ 1", "$I"]),
            Shape::Int => (self.argument(shape), &["0", "1", "_"]),
            Shape::Text => (self.simple(shape), &["\"start\"", "\"stop\"", "_"]),
            Shape::Bool => (self.simple(shape), &["true", "false"]),
            Shape::List if self.rng.chance(30) => (self.simple(shape), &["[$I, $I]", "_"]),
            Shape::List => (self.simple(shape), &["[]", "[$I ...$L]"]),
            Shape::Set => (self.fill("$S.size()"), &["0", "$I"]),
            Shape::Map => (self.fill("$M.get($T)"), &["Nil", "$I"]),
        };
        let mut cases = Vec::new();
        for pattern in patterns {
            cases.push(self.scoped(|writer| {
                let mut pattern = pattern.to_string();
                for (mark, shape) in [("$I", Shape::Int), ("$T", Shape::Text), ("$L", Shape::List)]
                {
                    while pattern.contains(mark) {
                        pattern = pattern.replacen(mark, &writer.variable(shape), 1);
                    }
                }
                let depth = if cases.len() + 1 == patterns.len() {
                    depth
                } else {
                    0
                };
                (pattern, writer.body(goal, depth))
            }));
        }
        self.style.cases(&value, &cases)
    }

    /// Binds a value of `shape` from `channel`, and goes on.
    pub(super) fn take(&mut self, channel: &str, shape: Shape, goal: Goal, depth: usize) -> String {
        self.scoped(|writer| {
            let binds = format!("@{} <- {channel}", writer.variable(shape));
            let body = writer.body(goal, depth);
            writer.style.receive(&binds, &body)
        })
    }

    pub(super) fn call(&mut self, service: &Service, goal: Goal, depth: usize) -> String {
        self.scoped(|writer| {
            let pool = if service.result.is_some() {
                words::replies()
            } else {
                words::signals()
            };
            let reply = writer.local(&pool, None);
            let mut arguments = Vec::from_iter(service.selector.map(|name| format!("\"{name}\"")));
            arguments.extend(service.takes.iter().map(|&shape| writer.argument(shape)));
            arguments.push(format!("*{reply}"));
            let request = format!("{}!({})", service.name, arguments.join(", "));
            let wait = match service.result {
                Some(shape) => writer.take(&reply, shape, goal, depth),
                None => writer.wait(&reply, goal, depth),
            };
            writer
                .style
                .declare(&[reply], &writer.style.parallel(&[request, wait]))
        })
    }

    pub(super) fn wait(&mut self, signal: &str, goal: Goal, depth: usize) -> String {
        let body = self.body(goal, depth);
        self.style.receive(&format!("_ <- {signal}"), &body)
    }

    /// Prints, and goes on once that is acknowledged.
    pub(super) fn log_then(&mut self, goal: Goal, depth: usize) -> String {
        let name = self.system("stdoutAck", "rho:io:stdoutAck");
        let takes = vec![self.unused().unwrap_or(Shape::Text)];
        self.call(&Service::new(name, takes, None), goal, depth)
    }

    /// Passes a value through a channel of its own.
    pub(super) fn hand_over(&mut self, goal: Goal, depth: usize) -> String {
        let (channel, shape) = (self.local(&words::channels(), None), self.shape());
        let send = format!("{channel}!({})", self.argument(shape));
        let parts = [send, self.take(&channel, shape, goal, depth)];
        self.style.declare(&[channel], &self.style.parallel(&parts))
    }

    fn define(&mut self, goal: Goal, depth: usize) -> String {
        let shape = self.shape();
        let value = self.value(shape);
        let head = format!("let @{} <- {value} in", self.variable(shape));
        let body = self.body(goal, depth);
        self.style.block(&head, &body)
    }
}
