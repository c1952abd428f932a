//! The syntax tree, as an array in which children come before their parents.

use std::ops::Range;

use super::{Kind, Stack, Tag, Word};

pub(crate) type NodeId = usize;

struct Node {
    tag: Tag,
    parent: u32,
    tokens: Range<u32>,
    children: Range<u32>,
}

pub(crate) struct Tree {
    pub(crate) words: Vec<Word>,
    nodes: Vec<Node>,
    children: Vec<NodeId>,
}

impl Tree {
    /// Parses `words`, which end with [`Kind::End`].
    pub(crate) fn parse(words: Vec<Word>) -> Option<Tree> {
        let mut nodes: Vec<Node> = Vec::with_capacity(words.len());
        let mut children = Vec::with_capacity(words.len());
        let mut stack = Stack::new();
        let mut orphans: Vec<NodeId> = Vec::with_capacity(64);
        // For each symbol on the stack: its first token, and the number of orphans before it.
        let mut marks: Vec<(u32, usize)> = Vec::with_capacity(64);
        for (at, word) in (0..).zip(&words) {
            let accepted = stack.push_with(word.kind, |rule| {
                let kept = marks.len() - usize::from(rule.len);
                let (first, older) = marks.get(kept).copied().unwrap_or((at, orphans.len()));
                marks.truncate(kept);
                marks.push((first, older));
                let Some(tag) = rule.tag else { return };
                let (id, start) = (nodes.len(), children.len() as u32);
                for child in orphans.drain(older..) {
                    nodes[child].parent = id as u32;
                    children.push(child);
                }
                let children = start..children.len() as u32;
                nodes.push(Node {
                    tag,
                    parent: u32::MAX,
                    tokens: first..at,
                    children,
                });
                orphans.push(id);
            });
            if !accepted {
                return None;
            }
            marks.push((at, orphans.len()));
        }
        Some(Tree {
            words,
            nodes,
            children,
        })
    }

    /// The number of nodes. The last is the root.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn tag(&self, node: NodeId) -> Tag {
        self.nodes[node].tag
    }

    pub(crate) fn parent(&self, node: NodeId) -> Option<NodeId> {
        let parent = self.nodes[node].parent;
        (parent != u32::MAX).then_some(parent as usize)
    }

    pub(crate) fn children(&self, node: NodeId) -> &[NodeId] {
        let range = &self.nodes[node].children;
        &self.children[range.start as usize..range.end as usize]
    }

    pub(crate) fn child(&self, node: NodeId, index: usize) -> NodeId {
        self.children(node)[index]
    }

    /// The last child, which is the body of whatever has one.
    pub(crate) fn body(&self, node: NodeId) -> NodeId {
        self.children[self.nodes[node].children.end as usize - 1]
    }

    pub(crate) fn tokens(&self, node: NodeId) -> Range<usize> {
        self.first(node)..self.end(node)
    }

    pub(crate) fn first(&self, node: NodeId) -> usize {
        self.nodes[node].tokens.start as usize
    }

    pub(crate) fn end(&self, node: NodeId) -> usize {
        self.nodes[node].tokens.end as usize
    }

    pub(crate) fn kind(&self, token: usize) -> Kind {
        self.words.get(token).map_or(Kind::End, |word| word.kind)
    }

    pub(crate) fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        self.first(outer) <= self.first(inner) && self.end(inner) <= self.end(outer)
    }

    /// The token that says what a node does: its operator, arrow, method name or first keyword.
    pub(crate) fn operator(&self, node: NodeId) -> usize {
        match (self.tag(node), self.children(node)) {
            (Tag::Method, &[receiver, _]) => self.end(receiver) + 1,
            (Tag::Binary | Tag::Connective | Tag::Send | Tag::Bind, &[left, _, ..]) => {
                self.end(left)
            }
            _ => self.first(node),
        }
    }

    /// The constructor among the members of an agent.
    pub(crate) fn constructor(&self, agent: NodeId) -> Option<NodeId> {
        let mut members = self.children(agent).iter().copied();
        members.find(|&member| self.kind(self.first(member)) == Kind::Constructor)
    }

    /// `node` without the braces or parentheses around it.
    pub(crate) fn bare(&self, mut node: NodeId) -> NodeId {
        while self.tag(node) == Tag::Block {
            node = self.child(node, 0);
        }
        node
    }
}
