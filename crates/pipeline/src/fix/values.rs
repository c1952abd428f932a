//! Fixes for operators, literals and method calls.

use super::Fixer;
use crate::check::{Fault, METHODS, Method, Sort, Type, operands};
use crate::cost::{self, Cost};
use crate::patch::Change;
use crate::problem::Problem;
use crate::spelling::{Lexicon, is_mistyped};
use crate::syntax::{Kind, NodeId, Tag, Word, scan};

/// Operators that are mistaken for one another.
const SIBLINGS: [(Kind, Kind); 10] = [
    (Kind::AndAnd, Kind::Conjunction),
    (Kind::OrOr, Kind::Disjunction),
    (Kind::Plus, Kind::PlusPlus),
    (Kind::Minus, Kind::MinusMinus),
    (Kind::Percent, Kind::PercentPercent),
    (Kind::And, Kind::Conjunction),
    (Kind::Or, Kind::Disjunction),
    (Kind::Not, Kind::Tilde),
    (Kind::Not, Kind::Minus),
    (Kind::Bar, Kind::OrOr),
];

const OPERATORS: [Kind; 10] = [
    Kind::Plus,
    Kind::Minus,
    Kind::Star,
    Kind::PlusPlus,
    Kind::PercentPercent,
    Kind::Equal,
    Kind::Less,
    Kind::Greater,
    Kind::And,
    Kind::Or,
];

/// Methods, and what other languages or other collections call them.
const SYNONYMS: [(&str, &[&str]); 12] = [
    ("slice", &["substring", "substr", "sublist"]),
    ("union", &["merge", "concat"]),
    ("keys", &["keySet"]),
    ("getOrElse", &["get", "getOrDefault"]),
    ("length", &["size", "len", "count"]),
    ("size", &["length", "len", "count"]),
    ("nth", &["get", "at", "index"]),
    ("get", &["nth", "getOrElse", "lookup"]),
    ("set", &["put", "insert", "add"]),
    ("add", &["insert", "push", "append"]),
    ("delete", &["remove", "erase"]),
    ("contains", &["has", "includes", "containsKey"]),
];

/// Methods of other languages that look like a slip for one of Rholang's, and do something else.
const FOREIGN_METHODS: [&str; 7] = ["and", "key", "rest", "splice", "toSeq", "toUInt", "toUint"];

impl Fixer<'_, '_> {
    pub(super) fn respell_method(&mut self, fault: &Fault) {
        let word = self.tree().words[fault.token];
        if word == Word::HOLE {
            return self.other_method(fault, 0.0);
        }
        let methods = Lexicon::new(METHODS.iter().map(|method| method.name));
        let written = self.symbols.text(word).to_owned();
        // The method may be one that the engine does not know, so most of the word must be right,
        // and the fingers must explain the rest.
        let limit = written.len().div_ceil(4).min(self.distance);
        for (name, cost) in methods.slips(&written, self.distance) {
            let meant = self.symbols.intern(Kind::Var, name);
            let fits = Method::named(name).is_some_and(|method| self.suits(method, fault.node));
            let is_slip = !FOREIGN_METHODS.contains(&&*written)
                && (is_mistyped(name, &written, limit)
                    || self.style.occurrences(meant) > 0 && self.style.occurrences(word) <= 1);
            self.guess_unless(fits && is_slip, |this| {
                this.replace(fault.token, meant, cost + if fits { 0.0 } else { 3.0 });
            });
        }
    }

    fn suits(&self, method: &Method, call: NodeId) -> bool {
        let (tree, types) = (self.tree(), &self.analysis.types);
        let arguments = tree.children(tree.body(call));
        types.node(tree.child(call, 0)).meets(method.receiver)
            && arguments.len() == method.arguments.len()
    }

    fn other_method(&mut self, fault: &Fault, base: Cost) {
        let written = self.symbols.text(self.tree().words[fault.token]).to_owned();
        for method in &METHODS {
            let synonym = SYNONYMS
                .iter()
                .any(|(name, others)| *name == method.name && others.contains(&&*written));
            let word = self.symbols.intern(Kind::Var, method.name);
            let familiar = self.style.occurrences(word) > 0;
            if self.suits(method, fault.node) && (synonym || familiar || base == 0.0) {
                let cost = if synonym {
                    cost::SLIP
                } else {
                    base + if familiar { 0.0 } else { 2.0 }
                };
                self.guess_unless(synonym, |this| this.replace(fault.token, word, cost));
            }
        }
    }

    pub(super) fn wrong_call(&mut self, fault: &Fault) {
        let tree = self.tree();
        self.other_method(fault, cost::REPLACED + 3.0);
        if fault.problem == Problem::WrongReceiver {
            self.respell_method(fault);
            self.retype(tree.child(fault.node, 0));
        }
        if let Some(method) = Method::named(self.symbols.text(tree.words[fault.token])) {
            self.fit_list(tree.body(fault.node), method.arguments.len());
        }
    }

    /// Proposes ways for a list of arguments to have `wanted` items.
    pub(super) fn fit_list(&mut self, list: NodeId, wanted: usize) {
        let tree = self.tree();
        let items = tree.children(list);
        if items.len() == wanted + 1 {
            for (index, &item) in items.iter().enumerate().take(8) {
                let last = index + 1 == items.len();
                let doubled = index > 0 && self.words(items[index - 1]) == self.words(item);
                let size = if doubled {
                    0.0
                } else {
                    2.5 * tree.tokens(item).len() as Cost
                };
                let says_nothing = last && self.words(item) == [Kind::Nil.into()];
                self.guess_unless(doubled || says_nothing, |this| {
                    this.remove_item(item, cost::CONFUSED + size + if last { 0.0 } else { 3.0 });
                });
            }
        } else if items.len() + 1 == wanted {
            for &item in items.iter().filter(|&&item| tree.tag(item) == Tag::Binary) {
                let operator = tree.operator(item);
                self.guess_unless(self.clings_right(operator), |this| {
                    this.insert(operator, Kind::Comma, cost::SLIP)
                });
                self.guess(|this| this.replace(operator, Kind::Comma, cost::REPLACED));
            }
            let close = tree.end(list) - 1;
            let comma = !items.is_empty() && tree.kind(close - 1) != Kind::Comma;
            let add = |this: &mut Self, words: &[Word], cost| {
                let comma = comma.then_some(Word::from(Kind::Comma));
                this.put(
                    close..close,
                    &comma
                        .into_iter()
                        .chain(words.iter().copied())
                        .collect::<Vec<_>>(),
                    cost::SLIP + 2.0 + cost,
                );
            };
            for (_, word, cost) in self.candidates(close, Sort::Process).into_iter().take(3) {
                self.guess(|this| add(this, &[word], cost));
            }
            for (id, word, cost) in self.candidates(close, Sort::Name).into_iter().take(3) {
                self.guess_unless(self.is_awaited(id), |this| {
                    add(this, &[Kind::Star.into(), word], cost)
                });
            }
            self.guess(|this| add(this, &[Kind::Number.into()], 2.0));
        }
    }

    /// Proposes the same literal in another type, or another variable.
    pub(super) fn retype(&mut self, node: NodeId) {
        let (tree, node) = (self.tree(), self.tree().bare(node));
        let token = tree.first(node);
        let text = self.symbols.text(tree.words[token]).to_owned();
        match (tree.tag(node), tree.kind(token)) {
            (Tag::ProcessVar, _) => self.other_variable(node, cost::SLIP + 9.0),
            (Tag::Literal, Kind::Number | Kind::True | Kind::False) => {
                let quoted = self.symbols.intern(Kind::Text, format!("\"{text}\""));
                let is_joined = [token.wrapping_sub(1), token + 1]
                    .iter()
                    .any(|&at| tree.kind(at) == Kind::PlusPlus);
                self.guess_unless(is_joined, |this| {
                    this.replace(token, quoted, cost::CONFUSED + 4.0)
                });
            }
            (Tag::Literal, Kind::Text) => {
                let inner = &text[1..text.len() - 1];
                let word = match scan(inner) {
                    (_, len) if len < inner.len() => None,
                    (Kind::Number, _) => Some(self.symbols.intern(Kind::Number, inner.to_owned())),
                    (kind @ (Kind::True | Kind::False), _) => Some(kind.into()),
                    _ => self.symbols.variable(inner),
                };
                if let Some(word) = word {
                    self.guess_unless(word.kind != Kind::Var, |this| {
                        this.replace(token, word, cost::SLIP)
                    });
                }
            }
            _ => {}
        }
    }

    fn is_in_pattern(&self, node: NodeId) -> bool {
        let tree = self.tree();
        let mut above = std::iter::successors(Some(node), |&node| tree.parent(node));
        above.any(|node| {
            tree.parent(node)
                .is_some_and(|parent| match tree.tag(parent) {
                    Tag::Formals => true,
                    Tag::Case => tree.child(parent, 0) == node,
                    Tag::Matches => tree.child(parent, 0) != node,
                    _ => false,
                })
        })
    }

    fn sibling_operators(&mut self, fault: &Fault) {
        let token = fault.token;
        let written = self.tree().kind(token);
        for (a, b) in SIBLINGS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            // Outside a pattern a connective is another error, which not every mode looks for.
            let is_connective = matches!(b, Kind::Conjunction | Kind::Disjunction | Kind::Tilde);
            if a == written && (!is_connective || self.is_in_pattern(fault.node)) {
                // A program that writes `&&` elsewhere is unlikely to have meant `or` here.
                let style = match b {
                    Kind::And | Kind::Or => &[Kind::And, Kind::Or][..],
                    Kind::AndAnd | Kind::OrOr => &[Kind::AndAnd, Kind::OrOr],
                    _ => &[],
                };
                let familiar = self
                    .tree()
                    .words
                    .iter()
                    .any(|word| style.contains(&word.kind));
                let usual = !matches!(b, Kind::AndAnd | Kind::OrOr);
                let cost = cost::SLIP + 1.0 - f32::from(familiar) - 0.5 * f32::from(usual);
                let is_sign = [a, b].contains(&Kind::Not) && [a, b].contains(&Kind::Minus);
                self.guess_unless(!is_sign, |this| {
                    this.put_plain(token..token + 1, &[b.into()], cost)
                });
            }
        }
    }

    /// Proposes what else may stand between values of two types. `==`, `|` and a comma go between
    /// any two, so each needs a reason of its own, or it would only hide the fault.
    fn other_operator(&mut self, fault: &Fault, [left, right]: [Type; 2]) {
        for operator in OPERATORS {
            if operands(operator, left, right) != Type::NONE
                && (operator != Kind::Equal || left.meets(right))
            {
                self.guess(|this| this.replace(fault.token, operator, cost::REPLACED + 1.0));
            }
        }
        let wanted = self.has_room(fault.node) == Some(true);
        let list = self
            .list_around(fault.node)
            .map(|list| self.tree().tag(list));
        if wanted || matches!(list, Some(Tag::List | Tag::Set | Tag::PathMap | Tag::Tuple)) {
            self.guess_unless(self.clings_right(fault.token), |this| {
                this.insert(fault.token, Kind::Comma, cost::SLIP)
            });
        }
        if wanted {
            self.guess(|this| this.replace(fault.token, Kind::Comma, cost::REPLACED));
        }
        if [left, right].contains(&Type::PROCESS) {
            self.guess(|this| this.replace(fault.token, Kind::Bar, cost::REPLACED));
        }
    }

    /// `"a" + 1`, as other languages join a string and a number, is `"a" ++ "1"`.
    fn concatenate(&mut self, operator: usize, [left, right]: [NodeId; 2]) {
        for (text, number) in [(left, right), (right, left)] {
            if let &[digits] = self.words(number)
                && digits.kind == Kind::Number
                && self.analysis.types.node(text) == Type::TEXT
                && self.tree().kind(operator) == Kind::Plus
            {
                let quoted = format!("\"{}\"", self.symbols.text(digits));
                let quoted = self.symbols.intern(Kind::Text, quoted);
                let changes = [
                    (operator, Kind::PlusPlus.into()),
                    (self.tree().first(number), quoted),
                ];
                let put = |(at, word)| Change::plain(at..at + 1, &[word], cost::REPLACED / 2.0);
                self.fixes.push(changes.into_iter().map(put).collect());
            }
        }
    }

    pub(super) fn wrong_operand(&mut self, fault: &Fault) {
        let (tree, types) = (self.tree(), &self.analysis.types);
        self.sibling_operators(fault);
        match (tree.tag(fault.node), tree.children(fault.node)) {
            (Tag::Binary, &[left, right]) => {
                self.other_operator(fault, [left, right].map(|side| types.node(side)));
                self.concatenate(fault.token, [left, right]);
                self.retype(left);
                self.retype(right);
            }
            (Tag::Unary, &[operand]) => {
                self.guess(|this| this.put_plain(fault.token..fault.token + 1, &[], cost::STRAY));
                self.retype(operand);
            }
            (Tag::If, &[condition, ..]) if tree.tag(condition) == Tag::Binary => {
                for operator in [Kind::Equal, Kind::Less, Kind::Greater] {
                    self.guess(|this| {
                        this.replace(tree.operator(condition), operator, cost::REPLACED)
                    });
                }
            }
            (_, children) => self.retype(fault.other.unwrap_or(children[0])),
        }
    }

    pub(super) fn stray_connective(&mut self, fault: &Fault) {
        self.sibling_operators(fault);
        self.guess(|this| this.remove_connective(fault));
    }

    fn remove_connective(&mut self, fault: &Fault) {
        let (tree, token) = (self.tree(), fault.token);
        match (tree.tag(fault.node), tree.children(fault.node)) {
            (Tag::Connective, &[left, right]) => {
                self.put_plain(
                    token..tree.end(right),
                    &[],
                    cost::STRAY + 2.0 + tree.tokens(right).len() as Cost,
                );
                self.put_plain(
                    tree.first(left)..token + 1,
                    &[],
                    cost::STRAY + 3.0 + tree.tokens(left).len() as Cost,
                );
                for operator in OPERATORS.into_iter().chain([Kind::Bar]) {
                    self.replace(token, operator, cost::REPLACED + 1.0);
                }
            }
            (Tag::Type, _) => self.other_variable(fault.node, cost::SLIP + 8.0),
            (Tag::Rest, _) => self.replace(token, Kind::Comma, cost::REPLACED),
            _ => self.put_plain(token..token + 1, &[], cost::STRAY),
        }
    }
}
