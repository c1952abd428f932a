//! The built-in methods.

use super::Type;
use super::fault::Fault;
use crate::problem::Problem;
use crate::syntax::{Symbols, Tag, Tree};

pub(crate) struct Method {
    pub(crate) name: &'static str,
    pub(crate) receiver: Type,
    pub(crate) arguments: &'static [Type],
    /// The result's type; none if it is the receiver's.
    pub(crate) result: Option<Type>,
}

const fn method(
    name: &'static str,
    receiver: Type,
    arguments: &'static [Type],
    result: Option<Type>,
) -> Method {
    Method {
        name,
        receiver,
        arguments,
        result,
    }
}

const KEYED: Type = Type::SET.or(Type::MAP);
const SEQUENCE: Type = Type::TEXT.or(Type::LIST).or(Type::BYTES);
const COLLECTION: Type = KEYED.or(Type::LIST);

pub(crate) const METHODS: [Method; 23] = [
    method("add", Type::SET, &[Type::ANY], None),
    method("bytesToHex", Type::BYTES, &[], Some(Type::TEXT)),
    method("contains", KEYED, &[Type::ANY], Some(Type::BOOL)),
    method("delete", KEYED, &[Type::ANY], None),
    method("diff", KEYED, &[KEYED], None),
    method("get", Type::MAP, &[Type::ANY], Some(Type::ANY)),
    method(
        "getOrElse",
        Type::MAP,
        &[Type::ANY, Type::ANY],
        Some(Type::ANY),
    ),
    method("hexToBytes", Type::TEXT, &[], Some(Type::BYTES)),
    method("keys", Type::MAP, &[], Some(Type::SET)),
    method("length", SEQUENCE, &[], Some(Type::INT)),
    method(
        "nth",
        Type::LIST.or(Type::TUPLE).or(Type::BYTES),
        &[Type::INT],
        Some(Type::ANY),
    ),
    method("set", Type::MAP, &[Type::ANY, Type::ANY], None),
    method("size", KEYED, &[], Some(Type::INT)),
    method("slice", SEQUENCE, &[Type::INT, Type::INT], None),
    method("take", Type::LIST, &[Type::INT], None),
    method(
        "toBigInt",
        Type::NUMBER.or(Type::TEXT),
        &[],
        Some(Type::BIG_INT),
    ),
    method("toByteArray", Type::ANY, &[], Some(Type::BYTES)),
    method("toInt", Type::NUMBER.or(Type::TEXT), &[], Some(Type::INT)),
    method("toList", COLLECTION.or(Type::TUPLE), &[], Some(Type::LIST)),
    method("toMap", COLLECTION, &[], Some(Type::MAP)),
    method("toSet", COLLECTION, &[], Some(Type::SET)),
    method("toUtf8Bytes", Type::TEXT, &[], Some(Type::BYTES)),
    method("union", KEYED, &[KEYED], None),
];

impl Method {
    pub(crate) fn named(name: &str) -> Option<&'static Method> {
        METHODS.iter().find(|method| method.name == name)
    }
}

pub(super) fn check_names(tree: &Tree, symbols: &Symbols, faults: &mut Vec<Fault>) {
    for node in (0..tree.len()).filter(|&node| tree.tag(node) == Tag::Method) {
        let token = tree.operator(node);
        if Method::named(symbols.text(tree.words[token])).is_none() {
            faults.push(Fault::new(Problem::UnknownMethod, node, token));
        }
    }
}
