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
const MERGEABLE: Type = KEYED.or(Type::PATH_MAP);
const TRIE: Type = Type::PATH_MAP.or(Type::ZIPPER);
const SEQUENCE: Type = Type::TEXT.or(Type::LIST).or(Type::BYTES);
const COLLECTION: Type = KEYED.or(Type::LIST);

pub(crate) const METHODS: [Method; 53] = [
    // These are RChain's.
    method("add", Type::SET, &[Type::ANY], None),
    method("bytesToHex", Type::BYTES, &[], Some(Type::TEXT)),
    method("contains", KEYED, &[Type::ANY], Some(Type::BOOL)),
    method("delete", KEYED, &[Type::ANY], None),
    method("diff", MERGEABLE, &[MERGEABLE], None),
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
    method("union", MERGEABLE, &[MERGEABLE], None),
    // Today's node adds these.
    method("ascend", Type::ZIPPER, &[Type::INT], None),
    method("ascendOne", Type::ZIPPER, &[], None),
    method("atPath", TRIE, &[Type::ANY], Some(Type::ANY)),
    method("childCount", TRIE, &[], Some(Type::INT)),
    method("createPath", TRIE, &[Type::ANY], Some(TRIE)),
    method("descendFirst", Type::ZIPPER, &[], None),
    method("descendIndexedBranch", Type::ZIPPER, &[Type::INT], None),
    method("descendTo", Type::ZIPPER, &[Type::ANY], None),
    method("dropHead", Type::PATH_MAP, &[Type::INT], None),
    method("getLeaf", TRIE, &[], Some(Type::ANY)),
    method("getSubtrie", TRIE, &[], Some(Type::PATH_MAP)),
    method("graft", TRIE, &[TRIE], Some(TRIE)),
    method("intersection", Type::PATH_MAP, &[Type::PATH_MAP], None),
    method("joinInto", TRIE, &[TRIE], Some(TRIE)),
    method("pathExists", TRIE, &[], Some(Type::BOOL)),
    method("prunePath", TRIE, &[], Some(TRIE)),
    method("readZipper", Type::PATH_MAP, &[], Some(Type::ZIPPER)),
    method(
        "readZipperAt",
        Type::PATH_MAP,
        &[Type::ANY],
        Some(Type::ZIPPER),
    ),
    method("removeBranches", TRIE, &[], Some(TRIE)),
    method("removeLeaf", TRIE, &[], Some(TRIE)),
    method("reset", Type::ZIPPER, &[], None),
    method("restriction", Type::PATH_MAP, &[Type::PATH_MAP], None),
    method("run", Type::PATH_MAP, &[Type::ANY], None),
    method("setLeaf", TRIE, &[Type::ANY], Some(TRIE)),
    method("setSubtrie", Type::ZIPPER, &[Type::ANY], Some(TRIE)),
    method("toNextSibling", Type::ZIPPER, &[], None),
    method("toPrevSibling", Type::ZIPPER, &[], None),
    method("toString", Type::ANY, &[], Some(Type::TEXT)),
    method("writeZipper", Type::PATH_MAP, &[], Some(Type::ZIPPER)),
    method(
        "writeZipperAt",
        Type::PATH_MAP,
        &[Type::ANY],
        Some(Type::ZIPPER),
    ),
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
