//! An LR parser whose whole state is a short list of numbers, cheap to copy and to compare.

use super::Kind;

/// What a node is. Its children are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Par,
    /// (condition, then, else?)
    If,
    /// (declarations.., body)
    New,
    Declaration,
    /// (channel, arguments)
    Send,
    /// A synchronous send, perhaps to a method: (channel, arguments, continuation?)
    Call,
    Arguments,
    /// (channel, formals, body)
    Contract,
    /// (channel, members..)
    Agent,
    /// A constructor, method or default of an agent: (formals, body)
    Member,
    /// A `for` or a branch of a `select`: (receipts and their guards.., body)
    For,
    /// The binds of one join.
    Receipt,
    /// (formals, channel, arguments?)
    Bind,
    Formals,
    /// The condition after `where`.
    Guard,
    Select,
    /// (subject, cases..)
    Match,
    /// (pattern, guard?, body)
    Case,
    Bundle,
    /// (definitions.., body)
    Let,
    /// (formals, values..)
    Definition,
    /// One process in braces or parentheses.
    Block,
    Binary,
    Unary,
    /// (subject, pattern)
    Matches,
    /// (receiver, arguments)
    Method,
    Eval,
    Quote,
    Connective,
    Reference,
    Literal,
    Type,
    List,
    Set,
    Map,
    PathMap,
    Tuple,
    Rest,
    ProcessVar,
    NameVar,
    Wildcard,
}

pub(super) struct Rule {
    left: u8,
    pub(super) len: u8,
    pub(super) tag: Option<Tag>,
}

include!(concat!(env!("OUT_DIR"), "/parser.rs"));

/// Actions below this rename the top symbol to their low byte.
const RENAMES: i16 = i16::MIN + 256;

impl Kind {
    /// False if no program has `next` straight after this token.
    pub(crate) fn may_precede(self, next: Kind) -> bool {
        FOLLOWERS[self as usize] >> next as u32 & 1 == 1
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stack(Vec<i16>);

impl Stack {
    pub(crate) fn new() -> Self {
        Stack(vec![0])
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    pub(crate) fn depth(&self) -> usize {
        self.0.len()
    }

    /// Reads one token. After `false` the stack is of no further use.
    pub(crate) fn push(&mut self, kind: Kind) -> bool {
        self.push_with(kind, |_| {})
    }

    /// As [`Stack::push`], showing `reduced` each rule that changes the tree.
    #[inline]
    pub(super) fn push_with(&mut self, kind: Kind, mut reduced: impl FnMut(&Rule)) -> bool {
        let states = &mut self.0;
        let mut action = ACTIONS[states[states.len() - 1] as usize][kind as usize];
        while action < 0 {
            let (left, len) = match RULES.get(usize::from(action.unsigned_abs())) {
                Some(rule) => {
                    reduced(rule);
                    (rule.left, usize::from(rule.len))
                }
                None => (action as u8, 1),
            };
            states.truncate(states.len() - len);
            let below = &ACTIONS[states[states.len() - 1] as usize];
            let mut top = below[usize::from(left)];
            action = ACTIONS[top as usize][kind as usize];
            // An operand climbs a dozen levels of precedence, each of which only renames it.
            while action < RENAMES {
                top = below[usize::from(action as u8)];
                action = ACTIONS[top as usize][kind as usize];
            }
            states.push(top);
        }
        states.push(action);
        action > 0
    }

    /// The index of the first token that no program can have there.
    pub(crate) fn first_error(kinds: impl IntoIterator<Item = Kind>) -> Option<usize> {
        let mut stack = Stack::new();
        kinds.into_iter().position(|kind| !stack.push(kind))
    }
}
