//! Idioms built on contracts: functions, recursion, state cells and objects.

use super::steps::Goal;
use super::words;
use super::words::Shape;
use super::writer::{Service, Writer, capital};
use crate::dice::Dice;

/// One operation on a state cell: its name, its arguments, the state that it leaves (`$` is the
/// old one, and digits are the arguments), and what it answers.
type Operation = (
    &'static str,
    &'static [Shape],
    &'static str,
    &'static str,
    Shape,
);

fn operations(state: Shape) -> &'static [Operation] {
    use Shape::*;
    match state {
        Map => &[
            ("lookup", &[Text], "$", "$.getOrElse(#1, 0)", Int),
            ("store", &[Text, Int], "$.set(#1, #2)", "true", Bool),
            ("remove", &[Text], "$.delete(#1)", "$.contains(#1)", Bool),
            ("list", &[], "$", "$.keys()", Set),
        ],
        Set => &[
            ("has", &[Text], "$", "$.contains(#1)", Bool),
            ("register", &[Text], "$.add(#1)", "not $.contains(#1)", Bool),
            ("revoke", &[Text], "$.delete(#1)", "true", Bool),
            ("count", &[], "$", "$.size()", Int),
        ],
        List => &[
            ("read", &[], "$", "$", List),
            ("push", &[Int], "$ ++ [#1]", "$.length() + 1", Int),
            ("clear", &[], "[]", "$", List),
            ("first", &[], "$", "$.nth(0)", Int),
        ],
        _ => &[
            ("get", &[], "$", "$", Int),
            ("deposit", &[Int], "$ + #1", "$ + #1", Int),
            ("withdraw", &[Int], "$ - #1", "true", Bool),
            ("increment", &[], "$ + 1", "$", Int),
            ("covers", &[Int], "$", "#1 > 0 and #1 <= $", Bool),
        ],
    }
}

impl Writer {
    /// Declares a contract's parameters: the values, the reply channel, and the text of them all.
    fn formals(&mut self, service: &Service) -> (Vec<String>, String, String) {
        let values: Vec<_> = service
            .takes
            .iter()
            .map(|&shape| self.variable(shape))
            .collect();
        let reply = self.local(&words::replies(), None);
        let mut formals = Vec::from_iter(service.selector.map(|name| format!("@\"{name}\"")));
        formals.extend(values.iter().map(|value| format!("@{value}")));
        formals.push(reply.clone());
        (values, reply, formals.join(", "))
    }

    /// The definition, then a call of it. Later code may call it too.
    fn offer(&mut self, service: Service, definition: String, depth: usize) -> Vec<String> {
        let call = self.call(&service, Goal::Print, depth);
        self.services.push(service);
        vec![definition, call]
    }

    pub(super) fn function(&mut self, depth: usize) -> Vec<String> {
        let (verb, noun) = (self.rng.pick(&words::verbs()), self.noun());
        let name = self.global(format!("{verb}{}", capital(noun)));
        let takes: Vec<_> = (0..self.rng.pick(&[1, 1, 2, 2, 3]))
            .map(|_| self.shape())
            .collect();
        let result = self
            .rng
            .pick(&[takes[0], takes[0], Shape::Int, Shape::Bool]);
        let service = Service::new(name, takes, Some(result));
        let definition = self.scoped(|writer| {
            let (_, reply, formals) = writer.formals(&service);
            let body = writer.body(Goal::Reply(&reply, result), depth);
            writer.style.contract(&service.name, &formals, &body)
        });
        let definition = self.comment(
            &format!("{} the {noun} and reply", capital(verb)),
            definition,
        );
        self.offer(service, definition, depth / 2)
    }

    /// A contract that answers nobody.
    pub(super) fn procedure(&mut self, depth: usize) -> Vec<String> {
        let verb = self
            .rng
            .pick(&["show", "log", "greet", "announce", "report", "handle", "on"]);
        let (noun, shape) = (self.noun(), self.shape());
        let name = match self.rng.chance(15) {
            true => format!("@\"{verb}{}\"", capital(noun)),
            false => self.global(format!("{verb}{}", capital(noun))),
        };
        let mut parts = vec![self.scoped(|writer| {
            let formal = format!("@{}", writer.variable(shape));
            let body = writer.body(Goal::Print, depth);
            writer.style.contract(&name, &formal, &body)
        })];
        let calls = 0..self.rng.between(1, 2);
        parts.extend(calls.map(|_| format!("{name}!({})", self.literal(shape))));
        parts
    }

    pub(super) fn recursion(&mut self, depth: usize) -> Vec<String> {
        let (verb, operator) = self
            .rng
            .pick(&[("sum", "+"), ("multiply", "*"), ("total", "+")]);
        let (noun, over) = (self.noun(), self.rng.pick(&[Shape::List, Shape::Int]));
        let name = self.global(format!("{verb}{}s", capital(noun)));
        let service = Service::new(name, vec![over, Shape::Int], Some(Shape::Int));
        let definition = self.scoped(|writer| {
            let (values, reply, formals) = writer.formals(&service);
            let (input, so_far, name) = (&values[0], &values[1], &service.name);
            let stop = format!("{reply}!({so_far})");
            let again = |rest: &str, item: &str| {
                format!("{name}!({rest}, {so_far} {operator} {item}, *{reply})")
            };
            let body = if over == Shape::List {
                let (head, tail) = writer
                    .rng
                    .pick(&[("head", "tail"), ("h", "t"), ("hd", "tl")]);
                let more = (format!("[{head} ...{tail}]"), again(tail, head));
                writer.style.cases(input, &[("[]".into(), stop), more])
            } else {
                let more = again(&format!("{input} - 1"), input);
                writer.style.branch(&format!("{input} <= 0"), &stop, &more)
            };
            writer.style.contract(name, &formals, &body)
        });
        let definition = self.comment("Recurse until nothing is left", definition);
        self.offer(service, definition, depth / 2)
    }

    /// The contract of `service`, which does `operation` to the state in `cell`.
    fn operate(
        &mut self,
        service: &Service,
        operation: &Operation,
        cell: &str,
        state: Shape,
    ) -> String {
        self.scoped(|writer| {
            let (values, reply, formals) = writer.formals(service);
            let old = writer.variable(state);
            let fill = |form: &str| {
                let numbered = values.iter().zip(["#1", "#2"]);
                numbered.fold(form.replace('$', &old), |text, (value, mark)| {
                    text.replace(mark, value)
                })
            };
            let &(name, _, next, answer, _) = operation;
            let answer = format!("{reply}!({})", fill(answer));
            let style = &writer.style;
            let update = style.parallel(&[format!("{cell}!({})", fill(next)), answer.clone()]);
            let (arrow, body) = match name {
                _ if next == "$" && style.peeks => ("<<-", answer),
                "withdraw" => {
                    let refuse = [format!("{cell}!({old})"), format!("{reply}!(false)")];
                    (
                        "<-",
                        style.branch(&fill("#1 <= $"), &update, &style.parallel(&refuse)),
                    )
                }
                _ => ("<-", update),
            };
            let body = style.receive(&format!("@{old} {arrow} {cell}"), &body);
            style.contract(&service.name, &formals, &body)
        })
    }

    fn state(&mut self, depth: usize) -> (Shape, &'static [Operation]) {
        let state = self
            .rng
            .pick(&[Shape::Int, Shape::Int, Shape::Map, Shape::Set, Shape::List]);
        let all = operations(state);
        (
            state,
            &all[..self
                .rng
                .between(1 + depth.min(1), (1 + depth * 2).min(all.len()))],
        )
    }

    /// A cell, with a contract for each operation on it.
    pub(super) fn cell(&mut self, depth: usize) -> Vec<String> {
        let ((state, operations), noun) = (self.state(depth), self.noun());
        let suffix = self.rng.pick(&["Ch", "Cell", "Store", "State"]);
        let cell = self.global(format!("{noun}{suffix}"));
        let first = format!("{cell}!({})", self.literal(state));
        let mut parts = vec![self.comment(&format!("The current {noun} state"), first)];
        let mut services = Vec::new();
        for operation in operations {
            let name = self.global(format!("{}{}", operation.0, capital(noun)));
            let service = Service::new(name, operation.1.to_vec(), Some(operation.4));
            parts.push(self.operate(&service, operation, &cell, state));
            services.push(service);
        }
        if let Some(service) = self.rng.choose(&services).filter(|_| depth > 0) {
            parts.push(self.call(service, Goal::Print, depth - 1));
        }
        self.services.extend(services);
        parts
    }

    /// A factory of objects whose methods are chosen by a string, and a client of one.
    pub(super) fn object(&mut self, depth: usize) -> Vec<String> {
        let ((state, operations), noun) = (self.state(depth), self.noun());
        let prefix = self.rng.pick(&["Make", "New", "make", "create"]);
        let name = self.global(format!("{prefix}{}", capital(noun)));
        let factory = Service::new(name, vec![state], None);
        let method = |name: &str, operation: &Operation| Service {
            name: name.into(),
            selector: Some(operation.0),
            takes: operation.1.to_vec(),
            result: Some(operation.4),
        };
        let definition = self.scoped(|writer| {
            let (values, reply, formals) = writer.formals(&factory);
            let this = writer.local(&["this", "self", "instance", "api"], None);
            let cell = writer.local(&["stateCh", "valueStore", "cell", "storage"], None);
            let mut parts = vec![format!("{cell}!({})", values[0])];
            for operation in operations {
                parts.push(writer.operate(&method(&this, operation), operation, &cell, state));
            }
            let place = writer.rng.pick(&[1, parts.len()]);
            parts.insert(place, format!("{reply}!({})", writer.bundle('+', &this)));
            let body = writer
                .style
                .declare(&[this, cell], &writer.style.parallel(&parts));
            writer.style.contract(&factory.name, &formals, &body)
        });
        let client = self.scoped(|writer| {
            let made = writer.local(&[&format!("{noun}Ch"), "created"], None);
            let create = format!("{}!({}, *{made})", factory.name, writer.literal(state));
            let object = writer.local(&[noun, &format!("my{}", capital(noun))], None);
            let operation = writer.rng.pick(operations);
            let call = writer.call(&method(&object, &operation), Goal::Print, depth / 2);
            let wait = writer.style.receive(&format!("{object} <- {made}"), &call);
            writer
                .style
                .declare(&[made], &writer.style.parallel(&[create, wait]))
        });
        vec![
            self.comment(&format!("Each {noun} keeps its own state"), definition),
            client,
        ]
    }
}
