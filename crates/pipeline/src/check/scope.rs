//! Which binder each variable refers to, and which nodes are patterns.

use std::ops::Range;

use super::fault::Fault;
use crate::problem::Problem;
use crate::syntax::{Kind, NodeId, Symbols, Tag, Tree, Word};

pub(crate) type BinderId = usize;

/// A pattern or list of declarations, numbered from 1; or 0, outside any pattern.
type Group = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Name,
    Process,
}

/// The variables that an agent's members have without declaring them.
pub(crate) const IMPLICIT: [(&str, Sort); 4] = [
    ("this", Sort::Name),
    ("private", Sort::Name),
    ("return", Sort::Name),
    ("args", Sort::Process),
];

pub(crate) struct Binder {
    pub(crate) word: Word,
    pub(crate) node: NodeId,
    pub(crate) sort: Sort,
    pub(crate) uses: usize,
    /// The tokens in which it is bound.
    pub(crate) reach: Range<usize>,
    group: Group,
    /// The pattern in which its uses stand, for a binder of a `for` or `new` inside a pattern.
    within: Group,
    /// The binder before it in its group.
    sibling: Option<BinderId>,
    hides: Option<BinderId>,
}

pub(crate) struct Scopes {
    pub(crate) binders: Vec<Binder>,
    refers: Vec<u32>,
    patterns: Vec<bool>,
}

impl Scopes {
    pub(crate) fn of(tree: &Tree, symbols: &Symbols, faults: &mut Vec<Fault>) -> Self {
        let scopes = Scopes {
            binders: Vec::new(),
            refers: vec![u32::MAX; tree.len()],
            patterns: vec![false; tree.len()],
        };
        let (visible, latest) = (vec![None; symbols.len()], vec![None; symbols.len()]);
        let tasks = vec![Task::Visit(tree.len() - 1, 0)];
        let mut walk = Walk {
            tree,
            symbols,
            agent: 0..0,
            scopes,
            faults,
            visible,
            latest,
            groups: vec![(None, 0)],
            tasks,
        };
        while let Some(task) = walk.tasks.pop() {
            match task {
                Task::Visit(node, pattern) => walk.visit(node, pattern),
                Task::Open(group, reach) => walk.open(group, reach),
                Task::Close(group) => walk.close(group),
            }
        }
        walk.scopes
    }

    /// The binder that a variable refers to, or that it is.
    pub(crate) fn binder(&self, node: NodeId) -> Option<BinderId> {
        (self.refers[node] != u32::MAX).then_some(self.refers[node] as usize)
    }

    pub(crate) fn in_pattern(&self, node: NodeId) -> bool {
        self.patterns[node]
    }

    /// The binders whose reach includes `token`, innermost first.
    pub(crate) fn visible(&self, token: usize) -> impl Iterator<Item = (BinderId, &Binder)> {
        self.binders
            .iter()
            .enumerate()
            .rev()
            .filter(move |(_, binder)| binder.reach.contains(&token))
    }
}

enum Task {
    Visit(NodeId, Group),
    Open(Group, Range<usize>),
    Close(Group),
}

struct Walk<'a> {
    tree: &'a Tree,
    symbols: &'a Symbols<'a>,
    /// The tokens of the members of the latest agent that is in no other.
    agent: Range<usize>,
    scopes: Scopes,
    faults: &'a mut Vec<Fault>,
    /// For each spelling, its innermost binder in scope, and the last one made.
    visible: Vec<Option<BinderId>>,
    latest: Vec<Option<BinderId>>,
    /// For each group, its last binder and the pattern around it.
    groups: Vec<(Option<BinderId>, Group)>,
    tasks: Vec<Task>,
}

impl Walk<'_> {
    fn visit(&mut self, node: NodeId, pattern: Group) {
        self.scopes.patterns[node] = pattern != 0;
        let start = self.tasks.len();
        let (tree, first_group) = (self.tree, self.groups.len());
        let children = tree.children(node);
        match tree.tag(node) {
            Tag::ProcessVar => self.variable(node, Sort::Process, pattern),
            Tag::NameVar => self.variable(node, Sort::Name, pattern),
            Tag::Reference => {
                let starred = tree.kind(tree.first(node) + 1) == Kind::Star;
                self.refer(node, if starred { Sort::Name } else { Sort::Process });
            }
            Tag::Matches => {
                let group = self.group(pattern);
                self.tasks.extend([
                    Task::Visit(children[0], pattern),
                    Task::Visit(children[1], group),
                ]);
            }
            Tag::Agent => self.plan_agent(node, pattern),
            Tag::New | Tag::Contract | Tag::Member | Tag::Case | Tag::For | Tag::Let => {
                self.plan_binders(node, pattern);
                self.tasks.push(Task::Visit(tree.body(node), pattern));
                self.tasks
                    .extend((first_group..self.groups.len()).rev().map(Task::Close));
            }
            _ => self
                .tasks
                .extend(children.iter().map(|&child| Task::Visit(child, pattern))),
        }
        self.tasks[start..].reverse();
    }

    /// Plans an agent, whose members all see the parameters of its constructor.
    fn plan_agent(&mut self, node: NodeId, pattern: Group) {
        let (tree, group) = (self.tree, self.group(pattern));
        let (channel, constructor) = (tree.child(node, 0), tree.constructor(node));
        let members = tree.end(channel)..tree.end(node);
        if !self.agent.contains(&members.start) {
            self.agent = members.clone();
        }
        self.tasks.push(Task::Visit(channel, pattern));
        self.tasks
            .extend(constructor.map(|member| Task::Visit(tree.child(member, 0), group)));
        self.tasks.push(Task::Open(group, members));
        for &member in &tree.children(node)[1..] {
            let rest = if Some(member) == constructor {
                tree.body(member)
            } else {
                member
            };
            self.tasks.push(Task::Visit(rest, pattern));
        }
        self.tasks.push(Task::Close(group));
    }

    /// Plans all of a binding form but its body.
    fn plan_binders(&mut self, node: NodeId, pattern: Group) {
        let tree = self.tree;
        let heads = &tree.children(node)[..tree.children(node).len() - 1];
        let mut group = self.group(pattern);
        for (index, &head) in heads.iter().enumerate() {
            let guarded = tree.kind(tree.end(head)) == Kind::Where;
            match tree.tag(head) {
                Tag::Guard => self.tasks.push(Task::Visit(head, pattern)),
                Tag::Declaration => self.bind(head, Sort::Name, group),
                Tag::Receipt => tree
                    .children(head)
                    .iter()
                    .for_each(|&bind| self.plan_bind(bind, pattern, group)),
                Tag::Definition => self.plan_bind(head, pattern, group),
                _ if index + 1 < heads.len() && !guarded => {
                    self.tasks.push(Task::Visit(head, pattern))
                }
                _ => self.tasks.push(Task::Visit(head, group)),
            }
            let sequential = tree.kind(tree.end(head)) == Kind::Semicolon;
            if tree.tag(head) != Tag::Guard && (sequential || guarded || index + 1 == heads.len()) {
                self.tasks
                    .push(Task::Open(group, tree.end(head)..tree.end(node)));
            }
            if sequential {
                group = self.group(pattern);
            }
        }
    }

    fn plan_bind(&mut self, bind: NodeId, pattern: Group, group: Group) {
        let children = self.tree.children(bind);
        self.scopes.patterns[bind] = pattern != 0;
        self.tasks.extend(
            children[1..]
                .iter()
                .map(|&source| Task::Visit(source, pattern)),
        );
        self.tasks.push(Task::Visit(children[0], group));
    }

    fn group(&mut self, within: Group) -> Group {
        self.groups.push((None, within));
        self.groups.len() - 1
    }

    fn open(&mut self, group: Group, reach: Range<usize>) {
        let mut next = self.groups[group].0;
        while let Some(id) = next {
            let binder = &mut self.scopes.binders[id];
            binder.reach = reach.clone();
            let slot = &mut self.visible[binder.word.id as usize];
            let repeated = slot.is_some_and(|known| known > id);
            binder.hides = if repeated { Some(id) } else { slot.replace(id) };
            next = binder.sibling;
        }
    }

    fn close(&mut self, group: Group) {
        let mut next = self.groups[group].0;
        while let Some(id) = next {
            let binder = &self.scopes.binders[id];
            if binder.hides != Some(id) {
                self.visible[binder.word.id as usize] = binder.hides;
            }
            next = binder.sibling;
        }
    }

    fn variable(&mut self, node: NodeId, sort: Sort, pattern: Group) {
        let known = self.visible[self.tree.words[self.tree.first(node)].id as usize];
        if pattern == 0 || known.is_some_and(|id| self.scopes.binders[id].within == pattern) {
            self.refer(node, sort);
        } else {
            self.bind(node, sort, pattern);
        }
    }

    fn bind(&mut self, node: NodeId, sort: Sort, group: Group) {
        let token = self.tree.first(node);
        let (word, id) = (self.tree.words[token], self.scopes.binders.len());
        if let Some(twin) = self.latest[word.id as usize].replace(id)
            && self.scopes.binders[twin].group == group
        {
            let twin = self.scopes.binders[twin].node;
            let spelling = |node| &self.tree.words[self.tree.tokens(node)];
            // Two declarations with one URI are one channel.
            if spelling(node).len() == 1 || spelling(node) != spelling(twin) {
                self.faults
                    .push(Fault::new(Problem::Repeated, node, token).with(twin));
            }
        } else if word == Word::HOLE {
            self.faults.push(Fault::new(Problem::Repeated, node, token));
        }
        let (sibling, within) = (self.groups[group].0.replace(id), self.groups[group].1);
        self.scopes.binders.push(Binder {
            word,
            node,
            sort,
            uses: 0,
            reach: 0..0,
            group,
            within,
            sibling,
            hides: None,
        });
        self.scopes.refers[node] = id as u32;
    }

    fn refer(&mut self, node: NodeId, sort: Sort) {
        let token = self.tree.end(node) - 1;
        let word = self.tree.words[token];
        let known = self.visible[word.id as usize].filter(|_| word != Word::HOLE);
        let wrong_sort = if sort == Sort::Name {
            Problem::ProcessAsName
        } else {
            Problem::NameAsProcess
        };
        if let Some(implicit) = self.implicit(token, known) {
            self.faults
                .extend((implicit != sort).then(|| Fault::new(wrong_sort, node, token)));
            return;
        }
        let Some(id) = known else {
            self.faults.push(Fault::new(Problem::Unbound, node, token));
            return;
        };
        self.scopes.refers[node] = id as u32;
        let binder = &mut self.scopes.binders[id];
        binder.uses += 1;
        if binder.sort != sort {
            self.faults
                .push(Fault::new(wrong_sort, node, token).with(binder.node));
        }
    }

    /// The sort of the variable at `token` if an agent gives it, and no binder in that agent hides it.
    fn implicit(&self, token: usize, known: Option<BinderId>) -> Option<Sort> {
        let inside = |id: BinderId| {
            self.agent
                .contains(&self.tree.first(self.scopes.binders[id].node))
        };
        if !self.agent.contains(&token) || known.is_some_and(inside) {
            return None;
        }
        let text = self.symbols.text(self.tree.words[token]);
        IMPLICIT
            .iter()
            .find(|implicit| implicit.0 == text)
            .map(|implicit| implicit.1)
    }
}
