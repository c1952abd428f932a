//! The syntax tree. A node holds its sub-phrases and a range of tokens, but not the tokens.

use std::sync::LazyLock;

use super::dialect::Dialect;
use super::lexer::Token;
use super::table::{self, Step, Tables};

/// Deeper trees are refused, since the checks recurse. RChain's deepest is well under half of it.
pub(crate) const MAX_DEPTH: usize = 400;

macro_rules! rules {
    ($($name:ident)*) => {
        /// The grammar's rules that make a node.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Rule { $($name),* }

        fn named(name: &str) -> Option<Rule> {
            match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
                $(stringify!($name) => Some(Rule::$name),)*
                _ => None,
            }
        }
    };
}

rules! {
    Program Par If New Declaration Call Contract For Select Branch Match Case Bundle Let Definition
    Receipt Bind Formals Rest Quote Send Binary Unary Method Group Eval Connective Reference Literal
    Type Variable List Set Tuple Map Entry Guard Agent Member PathMap
}

/// For each dialect, the node that each rule of its grammar makes.
static RULES: [LazyLock<Vec<Option<Rule>>>; 2] = [
    LazyLock::new(|| rules_of(Dialect::Rchain)),
    LazyLock::new(|| rules_of(Dialect::F1r3fly)),
];

fn rules_of(dialect: Dialect) -> Vec<Option<Rule>> {
    let rules = Tables::of(dialect).shape.rules;
    rules.iter().map(|rule| named(rule)).collect()
}

#[derive(Debug)]
pub(crate) struct Node {
    pub rule: Rule,
    pub kids: Vec<Node>,
    /// The number of its first token.
    pub first: usize,
    /// The number of the token after its last.
    pub end: usize,
    depth: usize,
}

impl Node {
    /// Calls `visit` on this node and all below it, parents first.
    pub(crate) fn each<'n>(&'n self, visit: &mut impl FnMut(&'n Node)) {
        visit(self);
        self.kids.iter().for_each(|kid| kid.each(visit));
    }

    /// This node without the braces or parentheses around it.
    pub(crate) fn bare(&self) -> &Node {
        match (self.rule, &self.kids[..]) {
            (Rule::Group, [inner]) => inner.bare(),
            _ => self,
        }
    }

    /// The token after the first child: an operator, an arrow, or a method's dot.
    pub(crate) fn operator(&self) -> usize {
        self.kids.first().map_or(self.first, |kid| kid.end)
    }

    pub(crate) fn holds(&self, token: usize) -> bool {
        (self.first..self.end).contains(&token)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unparsed {
    Syntax,
    TooDeep,
}

pub(crate) fn build(dialect: Dialect, tokens: &[Token]) -> Result<Node, Unparsed> {
    let mut nodes: Vec<Node> = Vec::new();
    // For each symbol on the parser's stack, where its nodes and its tokens begin.
    let mut marks: Vec<(usize, usize)> = Vec::new();
    let (mut end, mut too_deep) = (0, false);
    let rules = &*RULES[dialect as usize];
    let parsed = table::run(dialect, tokens, |step| match step {
        Step::Shift => {
            marks.push((nodes.len(), end));
            end += 1;
        }
        Step::Reduce { rule, length } => {
            let under = marks.len() - length;
            let (from, first) = marks.get(under).copied().unwrap_or((nodes.len(), end));
            marks.truncate(under);
            marks.push((from, first));
            if let Some(rule) = rules[usize::from(rule)] {
                let mut kids: Vec<Node> = nodes.drain(from..).collect();
                let mut depth = 1 + kids.iter().map(|kid| kid.depth).max().unwrap_or(0);
                if depth > MAX_DEPTH {
                    (too_deep, kids, depth) = (true, Vec::new(), 0);
                }
                nodes.push(Node {
                    rule,
                    kids,
                    first,
                    end,
                    depth,
                });
            }
        }
    });
    match (parsed, nodes.pop()) {
        (Ok(()), _) if too_deep => Err(Unparsed::TooDeep),
        (Ok(()), Some(root)) => Ok(root),
        _ => Err(Unparsed::Syntax),
    }
}
