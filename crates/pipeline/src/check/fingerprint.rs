//! A hash of what a program means, by which two repairs are found to differ only in form.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::analysis::Analysis;
use crate::syntax::{Kind, Tag};

impl Analysis {
    /// The hash ignores the spelling of bound variables, `@` and `*`, redundant brackets, how far a
    /// `new` reaches, the order of parallel processes, and `&&` for `and`.
    pub(crate) fn fingerprint(&self) -> u64 {
        let tree = &self.tree;
        let mut hashes: Vec<u64> = Vec::with_capacity(tree.len());
        for node in 0..tree.len() {
            let children = tree.children(node).iter().map(|&child| hashes[child]);
            let operator = match tree.words[tree.operator(node)] {
                word if word.kind == Kind::AndAnd => Kind::And.into(),
                word if word.kind == Kind::OrOr => Kind::Or.into(),
                word => word,
            };
            let hash = match (tree.tag(node), self.scopes.binder(node)) {
                (Tag::Par | Tag::New | Tag::Block | Tag::Quote | Tag::Eval, _) => {
                    children.fold(0, u64::wrapping_add)
                }
                (Tag::Declaration, _) => 0,
                (Tag::Literal, _) if operator.kind == Kind::Nil => 0,
                (tag, Some(binder)) => FxBuildHasher.hash_one((tag == Tag::Reference, binder + 1)),
                (tag, None) => {
                    let begins_with_child = (tree.children(node).first())
                        .is_some_and(|&child| tree.first(child) == tree.operator(node));
                    let own = (tag as u8, (!begins_with_child).then_some(operator));
                    // The rotation keeps a sum of hashes from being the hash of a sum.
                    children.fold(FxBuildHasher.hash_one(own), |hash, child| {
                        FxBuildHasher.hash_one((hash.rotate_left(23), child))
                    })
                }
            };
            hashes.push(hash);
        }
        hashes.pop().unwrap_or_default()
    }
}
