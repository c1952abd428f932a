//! Resolves each variable to its binder, and lists the program's sends and receives.

use super::fault::{Fault, Finding};
use crate::lang::Program;
use crate::lang::tree::{Node, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Name,
    Process,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Declared by `new`.
    Private,
    /// Declared by `new` with a URI.
    System,
    Pattern,
}

pub(crate) struct Binder {
    pub token: usize,
    pub sort: Sort,
    pub origin: Origin,
    /// The receive that it is declared under.
    pub guard: Option<usize>,
    /// How many variables were bound around it, which does not depend on their names.
    pub level: usize,
    pub uses: Vec<usize>,
}

pub(crate) struct Send<'p> {
    pub node: &'p Node,
    pub channel: &'p Node,
    pub arguments: &'p [Node],
    pub guard: Option<usize>,
}

/// One channel of a receive, with its patterns.
pub(crate) struct Source<'p> {
    pub channel: &'p Node,
    pub formals: &'p Node,
    /// False for calls and agents, whose messages carry more than the text shows.
    pub plain: bool,
    pub arrow: Arrow,
}

/// What a receive does. A join does the last, in this order, that any of its binds does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Arrow {
    Peek,
    Take,
    Repeat,
}

/// A contract, a member of an agent, a branch of a `select`, or one receipt of a `for`.
pub(crate) struct Receive<'p> {
    pub node: &'p Node,
    pub sources: Vec<Source<'p>>,
    pub arrow: Arrow,
    pub body: &'p Node,
    pub guard: Option<usize>,
}

pub(crate) struct Model<'p> {
    pub program: &'p Program<'p>,
    pub binders: Vec<Binder>,
    /// By token: the binder that a variable is, or refers to.
    pub binder_at: Vec<Option<usize>>,
    pub sends: Vec<Send<'p>>,
    pub receives: Vec<Receive<'p>>,
}

impl Model<'_> {
    /// The binder of `x`, `*x`, `@x` or `@{*x}`.
    pub(crate) fn variable(&self, node: &Node) -> Option<usize> {
        match (node.rule, &node.kids[..]) {
            (Rule::Variable, _) => self.binder_at[node.first],
            (Rule::Quote | Rule::Eval | Rule::Group, [inner]) => self.variable(inner),
            _ => None,
        }
    }

    /// Receive number `guard` and those around it, innermost first.
    pub(crate) fn guards(&self, guard: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(guard, |&inner| self.receives[inner].guard)
    }
}

/// A pattern that is being read.
struct Frame {
    /// The binders in scope from here on were bound inside the pattern.
    base: usize,
    free: Vec<usize>,
}

struct Resolver<'p> {
    model: Model<'p>,
    scope: Vec<usize>,
    patterns: Vec<Frame>,
    guard: Option<usize>,
    /// Whether the walk is inside an agent.
    in_agent: bool,
    findings: Vec<Finding>,
}

pub(crate) fn resolve<'p>(program: &'p Program<'p>) -> (Model<'p>, Vec<Finding>) {
    let model = Model {
        program,
        binders: Vec::new(),
        binder_at: vec![None; program.tokens.len()],
        sends: Vec::new(),
        receives: Vec::new(),
    };
    let (scope, patterns, findings) = Default::default();
    let mut resolver = Resolver {
        model,
        scope,
        patterns,
        guard: None,
        in_agent: false,
        findings,
    };
    resolver.walk(&program.root, Sort::Process);
    (resolver.model, resolver.findings)
}

impl<'p> Resolver<'p> {
    fn text(&self, at: usize) -> &'p str {
        self.model.program.text(at)
    }

    fn walk_all(&mut self, nodes: &'p [Node], sort: Sort) {
        nodes.iter().for_each(|node| self.walk(node, sort));
    }

    /// Reads `node`, where the grammar expects a phrase of `sort`.
    fn walk(&mut self, node: &'p Node, sort: Sort) {
        let (depth, guard) = (self.scope.len(), self.guard);
        let pattern_only = matches!(node.rule, Rule::Connective | Rule::Rest | Rule::Reference);
        if pattern_only && self.patterns.is_empty() {
            self.findings.push((Fault::OutsidePattern, node.first));
        }
        match (node.rule, &node.kids[..]) {
            (Rule::Variable, _) => self.variable(node.first, sort),
            (Rule::Reference, _) => {
                let sort = if node.end - node.first == 3 {
                    Sort::Name
                } else {
                    Sort::Process
                };
                self.refer(node.end - 1, sort);
            }
            (Rule::Eval | Rule::Formals, kids) => self.walk_all(kids, Sort::Name),
            (Rule::Send | Rule::Call, [channel, arguments @ ..]) => {
                self.walk(channel, Sort::Name);
                self.walk_all(arguments, Sort::Process);
                if node.rule == Rule::Send && self.patterns.is_empty() {
                    self.model.sends.push(Send {
                        node,
                        channel,
                        arguments,
                        guard,
                    });
                }
            }
            (Rule::Binary, [value, pattern]) if self.text(node.operator()) == "matches" => {
                self.walk(value, Sort::Process);
                self.patterns([pattern]);
            }
            (Rule::Case, [pattern, guard_and_body @ ..]) => {
                self.patterns([pattern]);
                self.walk_all(guard_and_body, Sort::Process);
            }
            (Rule::Agent, [channel, members @ ..]) => self.agent(channel, members),
            (Rule::Contract, [channel, formals, body]) => {
                let sources = vec![Source {
                    channel,
                    formals,
                    plain: true,
                    arrow: Arrow::Repeat,
                }];
                self.receive(Receive {
                    node,
                    sources,
                    arrow: Arrow::Repeat,
                    body,
                    guard,
                });
                self.walk(body, Sort::Process);
            }
            (Rule::New | Rule::For | Rule::Branch | Rule::Let, [heads @ .., body]) => {
                heads
                    .iter()
                    .for_each(|head| self.head(node, head, body, depth));
                self.walk(body, Sort::Process);
            }
            (_, kids) => self.walk_all(kids, Sort::Process),
        }
        self.scope.truncate(depth);
        self.guard = guard;
    }

    /// Reads an agent. Its constructor is a contract on `channel`, and the other members are served
    /// behind that, to callers that cannot be seen.
    fn agent(&mut self, channel: &'p Node, members: &'p [Node]) {
        let (constructors, others): (Vec<_>, Vec<_>) =
            (members.iter()).partition(|member| self.text(member.first) == "constructor");
        if constructors.is_empty() {
            self.walk(channel, Sort::Name);
        }
        let was_in_agent = std::mem::replace(&mut self.in_agent, true);
        for member in constructors.iter().chain(&others) {
            let [formals, body] = &member.kids[..] else {
                continue;
            };
            let (depth, guard, arrow) = (self.scope.len(), self.guard, Arrow::Repeat);
            let constructs = self.text(member.first) == "constructor";
            let source = Source {
                channel,
                formals,
                plain: false,
                arrow,
            };
            let sources = Vec::from_iter(constructs.then_some(source));
            self.receive(Receive {
                node: member,
                sources,
                arrow,
                body,
                guard,
            });
            if constructs {
                self.walk(body, Sort::Process);
                continue;
            }
            self.patterns([formals]);
            self.walk(body, Sort::Process);
            self.scope.truncate(depth);
            self.guard = guard;
        }
        self.in_agent = was_in_agent;
    }

    /// Brings into scope what one declaration, receipt or definition of `node` binds.
    fn head(&mut self, node: &'p Node, head: &'p Node, body: &'p Node, depth: usize) {
        match (head.rule, &head.kids[..]) {
            (Rule::Declaration, _) => {
                if self.find(&self.scope[depth..], head.first).is_some() {
                    self.findings.push((Fault::Repeated, head.first));
                }
                let plain = head.end == head.first + 1;
                let origin = if plain {
                    Origin::Private
                } else {
                    Origin::System
                };
                let binder = self.bind(head.first, Sort::Name, origin);
                self.scope.push(binder);
            }
            (Rule::Definition, [formals, values @ ..]) => {
                self.walk_all(values, Sort::Process);
                self.patterns([formals]);
            }
            (Rule::Guard, _) => self.walk(head, Sort::Process),
            (_, binds) => {
                let mut sources = Vec::new();
                for bind in binds {
                    let [formals, channel, arguments @ ..] = &bind.kids[..] else {
                        continue;
                    };
                    self.walk_all(arguments, Sort::Process);
                    sources.push(Source {
                        channel,
                        formals,
                        plain: channel.end == bind.end,
                        arrow: match self.text(formals.end) {
                            "<=" => Arrow::Repeat,
                            "<<-" => Arrow::Peek,
                            _ => Arrow::Take,
                        },
                    });
                }
                let arrows = sources.iter().map(|source| source.arrow);
                let arrow = arrows.max().unwrap_or(Arrow::Take);
                self.receive(Receive {
                    node,
                    sources,
                    arrow,
                    body,
                    guard: self.guard,
                });
            }
        }
    }

    fn receive(&mut self, receive: Receive<'p>) {
        let program = self.model.program;
        let words = |node: &Node| (node.first..node.end).map(|at| program.text(at));
        for (index, source) in receive.sources.iter().enumerate() {
            self.walk(source.channel, Sort::Name);
            let earlier = &receive.sources[..index];
            if earlier
                .iter()
                .any(|other| words(other.channel).eq(words(source.channel)))
            {
                self.findings
                    .push((Fault::JoinedTwice, source.channel.first));
            }
        }
        self.patterns(receive.sources.iter().map(|source| source.formals));
        if self.patterns.is_empty() {
            self.guard = Some(self.model.receives.len());
            self.model.receives.push(receive);
        }
    }

    /// Reads patterns that bind together, and brings their variables into scope.
    fn patterns(&mut self, patterns: impl IntoIterator<Item = &'p Node>) {
        self.patterns.push(Frame {
            base: self.scope.len(),
            free: Vec::new(),
        });
        for pattern in patterns {
            self.walk(pattern, Sort::Process);
        }
        self.scope
            .extend(self.patterns.pop().into_iter().flat_map(|frame| frame.free));
    }

    fn variable(&mut self, at: usize, sort: Sort) {
        let wildcard = self.text(at) == "_";
        match self.patterns.last() {
            None if wildcard => self.findings.push((Fault::OutsidePattern, at)),
            Some(_) if wildcard => {}
            Some(frame) if self.find(&self.scope[frame.base..], at).is_none() => {
                if self.find(&frame.free, at).is_some() {
                    self.findings.push((Fault::Repeated, at));
                }
                let binder = self.bind(at, sort, Origin::Pattern);
                if let Some(frame) = self.patterns.last_mut() {
                    frame.free.push(binder);
                }
            }
            _ => self.refer(at, sort),
        }
    }

    fn refer(&mut self, at: usize, sort: Sort) {
        let Some(binder) = self.find(&self.scope, at) else {
            let given = match self.text(at) {
                "this" | "private" | "return" if self.in_agent => Sort::Name,
                "args" if self.in_agent => Sort::Process,
                _ => return self.findings.push((Fault::Unbound, at)),
            };
            return self
                .findings
                .extend((given != sort).then_some((Fault::WrongSort, at)));
        };
        self.model.binder_at[at] = Some(binder);
        self.model.binders[binder].uses.push(at);
        if self.model.binders[binder].sort != sort {
            self.findings.push((Fault::WrongSort, at));
        }
    }

    fn find(&self, among: &[usize], at: usize) -> Option<usize> {
        let name = self.text(at);
        among
            .iter()
            .rev()
            .copied()
            .find(|&b| self.text(self.model.binders[b].token) == name)
    }

    fn bind(&mut self, token: usize, sort: Sort, origin: Origin) -> usize {
        let binder = self.model.binders.len();
        self.model.binder_at[token] = Some(binder);
        let (guard, uses) = (self.guard, Vec::new());
        let level = self.scope.len() + self.patterns.last().map_or(0, |frame| frame.free.len());
        self.model.binders.push(Binder {
            token,
            sort,
            origin,
            guard,
            level,
            uses,
        });
        binder
    }
}
