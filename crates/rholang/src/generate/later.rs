//! Idioms that only today's dialect can write: agents, guards, path maps and typed numbers.

use super::steps::Goal;
use super::words::{self, Shape};
use super::writer::{Writer, capital};
use crate::dice::Dice;

/// Pairs of numbers of one type.
const NUMBERS: [[&str; 2]; 7] = [
    ["1.50p2", "0.25p2"],
    ["19.99p2", "-5.00p2"],
    ["2.5f64", "1e3f64"],
    ["0.5f32", "3.f32"],
    ["255u8", "1u8"],
    ["-7i32", "12i32"],
    ["10n", "4096n"],
];

/// What may be asked of a path map. A `#` stands for a path in it.
const QUERIES: [&str; 8] = [
    ".readZipperAt(#).getSubtrie()",
    ".readZipper().descendTo(#).getLeaf()",
    ".readZipperAt(#).childCount()",
    ".readZipperAt(#).ascendOne().pathExists()",
    ".writeZipperAt(#).removeBranches()",
    ".restriction({| # |})",
    ".union({| # |})",
    ".dropHead(1)",
];

impl Writer {
    /// An agent with a method or two, and a client that makes one and calls it.
    pub(super) fn agent(&mut self, depth: usize) -> Vec<String> {
        let noun = self.noun();
        let (name, shape) = (self.global(capital(noun)), self.shape());
        let verb = self.rng.pick(&words::verbs());
        let members = self.scoped(|writer| {
            let start = writer.variable(Shape::Int);
            let keep = format!("@[*this, \"{noun}\"]!({start})");
            let mut members = vec![writer.style.block(&format!("constructor(@{start})"), &keep)];
            members.push(writer.member(&format!("method {verb}"), shape, depth));
            if writer.rng.chance(40) {
                members.push(writer.member("private method audit", shape, 0));
                members.push(writer.style.block("private default(...@args)", "Nil"));
            }
            members.push(writer.style.block("default(...@args)", "return!(Nil)"));
            members
        });
        let agent = self
            .style
            .tall(&format!("agent {name}"), &self.style.parallel(&members));
        let made = format!("{name}!?({})", self.literal(Shape::Int));
        let instance = self.local(&words::people(), None);
        let call = format!("{instance}!{verb}({})", self.literal(Shape::Int));
        let body = match self.rng.below(3) {
            0 => format!("{call}."),
            1 => format!("{call}; {}", self.print_phrase()),
            _ => self.take(&call, shape, Goal::Print, 0),
        };
        vec![
            agent,
            self.style.receive(&format!("{instance} <- {made}"), &body),
        ]
    }

    fn member(&mut self, head: &str, result: Shape, depth: usize) -> String {
        self.scoped(|writer| {
            let head = format!("{head}(@{})", writer.variable(Shape::Int));
            let body = writer.body(Goal::Reply("return", result), depth);
            writer.style.block(&head, &body)
        })
    }

    /// A receive or a case that takes only some values.
    pub(super) fn guarded(&mut self, depth: usize) -> Vec<String> {
        let (channel, value) = (self.channel(), self.literal(Shape::Int));
        let send = format!("{channel}!({value})");
        let variable = self.variable(Shape::Int);
        let test = self.rng.pick(&["> 0", "!= -1", "% 2 == 0", "<= 100"]);
        let body = self.body(Goal::Print, depth);
        if self.rng.chance(60) {
            let binds = format!("@{variable} <- {channel} where {variable} {test}");
            return vec![send, self.style.receive(&binds, &body)];
        }
        let cases = [
            (format!("_ where {variable} {test}"), body),
            ("-1".into(), self.print_phrase()),
            ("_".into(), "Nil".into()),
        ];
        let body = self.style.cases(&variable, &cases);
        vec![
            send,
            self.style
                .receive(&format!("@{variable} <- {channel}"), &body),
        ]
    }

    /// A path map, and a question about it.
    pub(super) fn paths(&mut self, _: usize) -> Vec<String> {
        let (channel, root) = (self.channel(), self.noun());
        let paths: Vec<_> = (0..self.rng.between(1, 3))
            .map(|_| format!("[\"{root}\", \"{}\"]", self.noun()))
            .collect();
        let send = format!("{channel}!({{| {} |}})", paths.join(", "));
        let variable = self.local(&["tree", "paths", "trie", "catalog"], None);
        let query = self
            .rng
            .pick(&QUERIES)
            .replace('#', &format!("[\"{root}\"]"));
        let body = self.print(&format!("{variable}{query}"));
        vec![
            send,
            self.style
                .receive(&format!("@{variable} <- {channel}"), &body),
        ]
    }

    /// Arithmetic on numbers that have a type, which `let` names.
    pub(super) fn typed_numbers(&mut self, _: usize) -> Vec<String> {
        let [first, second] = self.rng.pick(&NUMBERS);
        let [left, right] = [(); 2].map(|()| self.local(&words::variables(Shape::Int), None));
        let (joiner, operator) = (
            self.rng.pick(&["; ", " & "]),
            self.rng.pick(&['+', '-', '*']),
        );
        let head = format!("let {left} = {first}{joiner}{right} = {second} in");
        let body = self.print(&format!("{left} {operator} {right}"));
        vec![self.style.block(&head, &body)]
    }
}
