//! Infers the types of ground values, and checks operators and methods against them.

use Gives::{Always, Element, Target};
use Ty::*;

use super::fault::{Fault, Finding};
use super::flow::Flow;
use super::scope::Model;
use crate::lang::Dialect;
use crate::lang::lexer::Kind;
use crate::lang::tree::{Node, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    Bool,
    Int,
    BigInt,
    Text,
    Bytes,
    List,
    Tuple,
    Set,
    Map,
    Paths,
    Zipper,
}

pub(crate) struct Method {
    pub name: &'static str,
    pub arity: usize,
    /// Empty if it applies to anything.
    targets: &'static [Ty],
    result: Gives,
}

#[derive(Clone, Copy)]
enum Gives {
    Always(Ty),
    Target,
    Element,
}

const fn method(name: &'static str, arity: usize, targets: &'static [Ty], result: Gives) -> Method {
    Method {
        name,
        arity,
        targets,
        result,
    }
}

/// How many of [`METHODS`], from the first, RChain has.
const RCHAIN_METHODS: usize = 23;

pub(crate) const METHODS: [Method; 53] = [
    method("nth", 1, &[List, Tuple, Bytes], Element),
    method("toByteArray", 0, &[], Always(Bytes)),
    method("toInt", 0, &[Int, BigInt, Text], Always(Int)),
    method("toBigInt", 0, &[Int, BigInt, Text], Always(BigInt)),
    method("hexToBytes", 0, &[Text], Always(Bytes)),
    method("bytesToHex", 0, &[Bytes], Always(Text)),
    method("toUtf8Bytes", 0, &[Text], Always(Bytes)),
    method("union", 1, &[Set, Map, Paths], Target),
    method("diff", 1, &[Set, Map, Paths], Target),
    method("add", 1, &[Set], Always(Set)),
    method("delete", 1, &[Set, Map], Target),
    method("contains", 1, &[Set, Map], Always(Bool)),
    method("get", 1, &[Map], Element),
    method("getOrElse", 2, &[Map], Element),
    method("set", 2, &[Map], Always(Map)),
    method("keys", 0, &[Map], Always(Set)),
    method("size", 0, &[Set, Map], Always(Int)),
    method("length", 0, &[Text, Bytes, List], Always(Int)),
    method("slice", 2, &[Text, Bytes, List], Target),
    method("take", 1, &[List], Always(List)),
    method("toList", 0, &[List, Tuple, Set, Map], Always(List)),
    method("toSet", 0, &[List, Set, Map], Always(Set)),
    method("toMap", 0, &[List, Set, Map], Always(Map)),
    method("toString", 0, &[], Always(Text)),
    method("intersection", 1, &[Paths], Target),
    method("restriction", 1, &[Paths], Target),
    method("dropHead", 1, &[Paths], Target),
    method("run", 1, &[Paths], Target),
    method("readZipper", 0, &[Paths], Always(Zipper)),
    method("readZipperAt", 1, &[Paths], Always(Zipper)),
    method("writeZipper", 0, &[Paths], Always(Zipper)),
    method("writeZipperAt", 1, &[Paths], Always(Zipper)),
    method("descendTo", 1, &[Zipper], Target),
    method("getLeaf", 0, &[Paths, Zipper], Element),
    method("getSubtrie", 0, &[Paths, Zipper], Always(Paths)),
    method("setLeaf", 1, &[Paths, Zipper], Element),
    method("setSubtrie", 1, &[Zipper], Element),
    method("removeLeaf", 0, &[Paths, Zipper], Element),
    method("removeBranches", 0, &[Paths, Zipper], Element),
    method("graft", 1, &[Paths, Zipper], Element),
    method("joinInto", 1, &[Paths, Zipper], Element),
    method("atPath", 1, &[Paths, Zipper], Element),
    method("pathExists", 0, &[Paths, Zipper], Always(Bool)),
    method("createPath", 1, &[Paths, Zipper], Element),
    method("prunePath", 0, &[Paths, Zipper], Element),
    method("reset", 0, &[Zipper], Target),
    method("ascendOne", 0, &[Zipper], Target),
    method("ascend", 1, &[Zipper], Target),
    method("toNextSibling", 0, &[Zipper], Target),
    method("toPrevSibling", 0, &[Zipper], Target),
    method("descendFirst", 0, &[Zipper], Target),
    method("descendIndexedBranch", 1, &[Zipper], Target),
    method("childCount", 0, &[Paths, Zipper], Always(Int)),
];

/// How many sends in a row a type is carried across.
const HOPS: usize = 3;

struct Typer<'m, 'p> {
    model: &'m Model<'p>,
    variables: Vec<Option<Ty>>,
    findings: Vec<Finding>,
}

pub(crate) fn check(model: &Model, flow: &Flow) -> Vec<Finding> {
    let mut typer = Typer {
        model,
        variables: vec![None; model.binders.len()],
        findings: vec![],
    };
    let sources = model.receives.iter().flat_map(|receive| &receive.sources);
    let private = sources.filter(|s| s.plain && !flow.public(&flow.value(model, s.channel)));
    let fed: Vec<_> = private
        .map(|source| (source, flow.feeders(model, source)))
        .collect();
    for (source, feeders) in std::iter::repeat_n(&fed, HOPS).flatten() {
        for (at, formal) in source.formals.kids.iter().enumerate() {
            let Some(binder) = model.variable(formal) else {
                continue;
            };
            let arguments = feeders.iter().filter_map(|send| send.arguments.get(at));
            let mut known: Vec<Ty> = arguments.filter_map(|node| typer.infer(node)).collect();
            known.dedup();
            typer.variables[binder] = known.pop().filter(|_| known.is_empty());
        }
    }
    typer.findings.clear();
    typer.infer(&model.program.root);
    typer.findings.dedup();
    typer.findings
}

impl Typer<'_, '_> {
    fn infer(&mut self, node: &Node) -> Option<Ty> {
        let program = self.model.program;
        let (mut first, mut second) = (None, None);
        for (at, kid) in node.kids.iter().enumerate() {
            match (at, self.infer(kid)) {
                (0, ty) => first = ty,
                (1, ty) => second = ty,
                _ => {}
            }
        }
        match node.rule {
            Rule::Literal => match program.kind(node.first) {
                Kind::Int => Some(Int),
                Kind::String => Some(Text),
                Kind::Fixed("true" | "false") => Some(Bool),
                Kind::Fixed("BigInt(") => Some(BigInt),
                _ => None,
            },
            Rule::Variable => self.variables[self.model.binder_at[node.first]?],
            Rule::Group => first,
            Rule::List => Some(List),
            Rule::Tuple => Some(Tuple),
            Rule::Set => Some(Set),
            Rule::Map => Some(Map),
            Rule::PathMap => Some(Paths),
            Rule::If | Rule::Guard => self.demand(node.first, first, &[Bool]).and(None),
            Rule::Unary if program.text(node.first) == "not" => {
                self.demand(node.first, first, &[Bool]).or(Some(Bool))
            }
            Rule::Unary => self.demand(node.first, first, &[Int, BigInt]),
            Rule::Binary => self.binary(node.operator(), first, second),
            Rule::Method => self.call(node, first),
            _ => None,
        }
    }

    /// Returns `found` if it is among `wanted`, and reports it at token `at` if it is not.
    fn demand(&mut self, at: usize, found: Option<Ty>, wanted: &[Ty]) -> Option<Ty> {
        if !wanted.is_empty() && !wanted.contains(&found?) {
            self.findings.push((Fault::Operand, at));
            return None;
        }
        found
    }

    fn binary(&mut self, at: usize, left: Option<Ty>, right: Option<Ty>) -> Option<Ty> {
        let operator = self.model.program.text(at);
        let (operands, result): (&[Ty], _) = match operator {
            "+" | "-" if left == Some(Set) => return left,
            "-" if left == Some(Map) => return left,
            "+" | "-" if left.is_none() => return None,
            "%%" => {
                self.demand(at, right, &[Map]);
                return self.demand(at, left, &[Text]);
            }
            "+" | "-" | "*" | "/" | "%" => (&[Int, BigInt], None),
            "++" => (&[Text, Bytes, List, Set, Map], None),
            "--" => (&[Set], None),
            "<" | "<=" | ">" | ">=" => (&[Bool, Int, BigInt, Text], Some(Bool)),
            "and" | "or" | "&&" | "||" => (&[Bool], Some(Bool)),
            _ => return Some(Bool),
        };
        let left = self.demand(at, left, operands);
        let right = self.demand(
            at,
            right,
            left.as_ref().map_or(operands, std::slice::from_ref),
        );
        result.or(left).or(right)
    }

    fn call(&mut self, node: &Node, target: Option<Ty>) -> Option<Ty> {
        let at = node.operator() + 1;
        let name = self.model.program.text(at);
        let known = match self.model.program.dialect {
            Dialect::Rchain => &METHODS[..RCHAIN_METHODS],
            Dialect::F1r3fly => &METHODS,
        };
        let Some(method) = known.iter().find(|method| method.name == name) else {
            self.findings.push((Fault::UnknownMethod, at));
            return None;
        };
        if node.kids.len() != method.arity + 1 {
            self.findings.push((Fault::Arity, at));
        }
        let target = self.demand(at, target, method.targets);
        match method.result {
            Always(ty) => Some(ty),
            Target => target,
            Element => None,
        }
    }
}
