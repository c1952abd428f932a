//! Idioms built on channels: messages, joins, bundles, locks and system names.

use super::steps::Goal;
use super::words;
use super::words::Shape;
use super::writer::{Service, Writer, capital};
use crate::dice::Dice;

impl Writer {
    pub(super) fn channel(&mut self) -> String {
        let name = match self.rng.below(3) {
            0 => self.rng.pick(&words::channels()).into(),
            1 => format!("{}Ch", self.noun()),
            _ => format!(
                "{}{}",
                self.noun(),
                capital(self.rng.pick(&words::channels()))
            ),
        };
        self.global(name)
    }

    pub(super) fn bundle(&self, direction: char, name: &str) -> String {
        format!("bundle{direction}{0}{{{0}*{name}{0}}}", self.style.pad)
    }

    /// Messages of one or two values, and their receiver.
    pub(super) fn message(&mut self, depth: usize) -> Vec<String> {
        let public = self.rng.chance(20);
        let channel = if public {
            format!("@\"{}\"", self.noun())
        } else {
            self.channel()
        };
        let shapes: Vec<_> = (0..self.rng.pick(&[1, 1, 2]))
            .map(|_| self.shape())
            .collect();
        let (count, send, arrow) = self.rng.weighted(&[
            (6, (1, "!", "<-")),
            (3, (2, "!", "<=")),
            (1, (1, "!!", "<-")),
        ]);
        let mut parts = Vec::new();
        for _ in 0..count {
            let values: Vec<_> = shapes.iter().map(|&shape| self.literal(shape)).collect();
            parts.push(format!("{channel}{send}({})", values.join(", ")));
        }
        let receiver = self.scoped(|writer| {
            let formals: Vec<_> = shapes.iter().map(|&shape| writer.formal(shape)).collect();
            let body = writer.body(Goal::Print, depth);
            writer
                .style
                .receive(&format!("{} {arrow} {channel}", formals.join(", ")), &body)
        });
        parts.insert(self.rng.pick(&[0, count, count]), receiver);
        parts
    }

    /// A pattern for a value of `shape`, now and then with its type.
    fn formal(&mut self, shape: Shape) -> String {
        let name = self.variable(shape);
        match shape {
            Shape::Int if self.rng.chance(12) => format!("@{{{name} /\\ Int}}"),
            Shape::Text if self.rng.chance(12) => format!("@{{{name} /\\ String}}"),
            _ => format!("@{name}"),
        }
    }

    /// Channels that each hold a value, and the sends that fill them.
    fn filled(&mut self, count: usize) -> (Vec<(String, Shape)>, Vec<String>) {
        let channels: Vec<_> = (0..count).map(|_| (self.channel(), self.shape())).collect();
        let send = |(name, shape): &(String, Shape)| format!("{name}!({})", self.literal(*shape));
        let sends = channels.iter().map(send).collect();
        (channels, sends)
    }

    pub(super) fn join(&mut self, depth: usize) -> Vec<String> {
        let count = self.rng.pick(&[2, 2, 2, 3]);
        let (channels, mut parts) = self.filled(count);
        let joiner = self.rng.pick(&[" & ", " & ", " & ", "; "]);
        let receiver = self.scoped(|writer| {
            let bind =
                |(name, shape): &(String, Shape)| format!("{} <- {name}", writer.formal(*shape));
            let binds: Vec<_> = channels.iter().map(bind).collect();
            let body = writer.body(Goal::Print, depth);
            writer.style.receive(&binds.join(joiner), &body)
        });
        parts.push(self.comment("Wait until every value has arrived", receiver));
        parts
    }

    pub(super) fn choice(&mut self, depth: usize) -> Vec<String> {
        let (channels, mut parts) = self.filled(2);
        let branch = |(name, shape): &(String, Shape)| {
            self.scoped(|writer| {
                let head = format!("@{} <- {name} =>", writer.variable(*shape));
                let body = writer.body(Goal::Print, depth / 2);
                writer.style.block(&head, &body)
            })
        };
        let branches: Vec<_> = channels.iter().map(branch).collect();
        parts.push(self.style.tall("select", &branches.join("\n")));
        parts
    }

    /// Hands out one end of a channel, and keeps the other.
    pub(super) fn capability(&mut self, depth: usize) -> Vec<String> {
        let (inner, shape, noun) = (self.channel(), self.shape(), self.noun());
        let gate = self.global(format!("{noun}Access"));
        let writes = self.rng.chance(55);
        let grant = format!(
            "{gate}!({})",
            self.bundle(if writes { '+' } else { '-' }, &inner)
        );
        let holder = self.local(&["cap", "handle", "endpoint", "granted", "link"], None);
        let (written, read) = if writes {
            (&holder, &inner)
        } else {
            (&inner, &holder)
        };
        let send = format!("{written}!({})", self.literal(shape));
        let take = self.take(read, shape, Goal::Print, depth);
        let (theirs, ours) = if writes { (send, take) } else { (take, send) };
        let grant = self.comment("Share one end of the channel only", grant);
        vec![
            grant,
            self.style.receive(&format!("{holder} <- {gate}"), &theirs),
            ours,
        ]
    }

    /// Workers that take two locks, always in the same order.
    pub(super) fn locks(&mut self, depth: usize) -> Vec<String> {
        let suffix = self.rng.pick(&["Lock", "Mutex", "Guard"]);
        let [outer, inner] = [self.noun(), self.noun()].map(|noun| format!("{noun}{suffix}"));
        let (outer, inner) = (self.global(outer), self.global(inner));
        let mut parts = vec![format!("{outer}!(Nil)"), format!("{inner}!(Nil)")];
        for _ in 0..self.rng.between(2, 3) {
            let work = [
                self.body(Goal::Print, depth / 2),
                parts[1].clone(),
                parts[0].clone(),
            ];
            let held = self
                .style
                .receive(&format!("_ <- {inner}"), &self.style.parallel(&work));
            let worker = self.style.receive(&format!("_ <- {outer}"), &held);
            parts.push(self.comment("Take both locks, work, and release them", worker));
        }
        parts
    }

    /// Stages that each wait for the one before.
    pub(super) fn stages(&mut self, depth: usize) -> Vec<String> {
        let mut from = self.channel();
        let shape = self
            .rng
            .pick(&[Shape::Int, Shape::Int, Shape::Text, Shape::List]);
        let mut parts = vec![format!("{from}!({})", self.literal(shape))];
        for _ in 0..self.rng.between(1, 1 + depth.min(2)) {
            let to = self.channel();
            parts.push(self.take(&from, shape, Goal::Reply(&to, shape), depth / 2));
            from = to;
        }
        parts.push(self.take(&from, shape, Goal::Print, 0));
        parts
    }

    pub(super) fn registry(&mut self, depth: usize) -> Vec<String> {
        let mut parts = self.procedure(depth / 2);
        let (noun, inbox) = (self.noun(), self.channel());
        let insert = self.system("insertArbitrary", "rho:registry:insertArbitrary");
        let reply = self.global(format!("{noun}UriCh"));
        let publish = format!("{insert}!({}, *{reply})", self.bundle('+', &inbox));
        parts.push(self.comment("Publish it in the registry", publish));
        let show = self.print(&format!("(\"{noun} registered at\", uri)"));
        parts.push(self.style.receive(&format!("@uri <- {reply}"), &show));
        parts.push(self.take(&inbox, Shape::Text, Goal::Print, 0));
        parts
    }

    /// Uses what is there already.
    pub(super) fn client(&mut self, depth: usize) -> Vec<String> {
        let service: Option<Service> = self.rng.choose(&self.services).cloned();
        vec![match (service, self.rng.below(3)) {
            (Some(service), _) => self.call(&service, Goal::Print, depth),
            (None, 0) => self.log_then(Goal::Print, depth),
            (None, 1) => self.inspect(Goal::Print, depth),
            (None, _) => self.body(Goal::Print, depth),
        }]
    }
}
