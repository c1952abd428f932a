//! Which files of one crate name items that another of its files defines.
//!
//! A name is followed through re-exports to its definition. Declaring a module or re-exporting an
//! item is no import, and test code is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// The segments of a Rust path.
type Name = Vec<String>;

/// For each file, the files that it imports from, each with one of the items.
pub type Imports = BTreeMap<PathBuf, BTreeMap<PathBuf, String>>;

#[derive(Default)]
struct Module {
    file: PathBuf,
    defined: BTreeSet<String>,
    used: BTreeMap<String, Name>,
    globs: Vec<Name>,
    named: Vec<Name>,
}

/// A crate's modules, by their paths from its root.
#[derive(Default)]
struct Crate(BTreeMap<Name, Module>);

fn leaves(tree: &UseTree, above: &[String], found: &mut Vec<(Option<String>, Name)>) {
    let below = |ident: &syn::Ident| match ident == "self" && !above.is_empty() {
        true => above.to_vec(),
        false => [above, &[ident.to_string()]].concat(),
    };
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &below(&path.ident), found),
        UseTree::Name(name) => found.push((below(&name.ident).pop(), below(&name.ident))),
        UseTree::Rename(name) => found.push((Some(name.rename.to_string()), below(&name.ident))),
        UseTree::Glob(_) => found.push((None, above.to_vec())),
        UseTree::Group(group) => group.items.iter().for_each(|it| leaves(it, above, found)),
    }
}

/// Collects every path in `tokens`, those in macros too. What follows a dot is a field or a method.
fn paths(tokens: TokenStream, found: &mut Vec<Name>) {
    let mut before = String::new();
    for token in tokens {
        match token {
            TokenTree::Punct(mark) => {
                before.push(mark.as_char());
                continue;
            }
            TokenTree::Group(group) => paths(group.stream(), found),
            TokenTree::Ident(ident) => match (&*before, found.last_mut()) {
                ("::", Some(path)) => path.push(ident.to_string()),
                (".", _) => found.push(Vec::new()),
                _ => found.push(vec![ident.to_string()]),
            },
            TokenTree::Literal(_) => {}
        }
        before.clear();
    }
}

fn defined_by(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(it) => Some(&it.ident),
        Item::Enum(it) => Some(&it.ident),
        Item::Fn(it) => Some(&it.sig.ident),
        Item::Macro(it) => it.ident.as_ref(),
        Item::Static(it) => Some(&it.ident),
        Item::Struct(it) => Some(&it.ident),
        Item::Trait(it) => Some(&it.ident),
        Item::Type(it) => Some(&it.ident),
        _ => None,
    }
}

impl Crate {
    fn read_file(&mut self, at: Name, file: &Path) {
        let items = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
        let folder = match file.file_stem().unwrap().to_str() {
            Some("lib" | "main" | "mod") => file.parent().unwrap().to_owned(),
            _ => file.with_extension(""),
        };
        self.read(at, file, &folder, &items.items);
    }

    fn read(&mut self, at: Name, file: &Path, folder: &Path, items: &[Item]) {
        let mut module = Module {
            file: file.to_owned(),
            ..Module::default()
        };
        for item in items {
            let tokens = item.to_token_stream();
            let text = tokens.to_string();
            let head = text.split(['{', ';']).next().unwrap();
            if ["# [test]", "cfg (test)", "cfg (any (test"].map(|it| head.contains(it))
                != [false; 3]
            {
                continue;
            }
            match item {
                Item::Mod(child) => {
                    let name = child.ident.to_string();
                    let (at, folder) = (
                        [&at[..], std::slice::from_ref(&name)].concat(),
                        folder.join(&name),
                    );
                    let given = (head.split_once("path = \""))
                        .map(|(_, rest)| file.with_file_name(rest.split('"').next().unwrap()));
                    let usual = [folder.with_extension("rs"), folder.join("mod.rs")];
                    match &child.content {
                        Some((_, items)) => self.read(at, file, &folder, items),
                        None => {
                            let mut files = given.iter().chain(&usual);
                            self.read_file(at, files.find(|file| file.exists()).unwrap());
                        }
                    }
                }
                Item::Use(item) => {
                    let mut found = Vec::new();
                    leaves(&item.tree, &[], &mut found);
                    for (name, path) in found {
                        if matches!(item.vis, Visibility::Inherited) {
                            module.named.push(path.clone());
                        }
                        match name {
                            Some(name) => drop(module.used.insert(name, path)),
                            None => module.globs.push(path),
                        }
                    }
                }
                _ => {
                    module
                        .defined
                        .extend(defined_by(item).map(|it| it.to_string()));
                    paths(tokens, &mut module.named);
                }
            }
        }
        self.0.insert(at, module);
    }

    /// The module and the name of the item that `path` means in the module `at`.
    fn resolve(&self, at: &[String], path: &[String], steps: u32) -> Option<(&Module, String)> {
        let ((first, rest), steps) = (path.split_first()?, steps.checked_sub(1)?);
        let (module, child) = (&self.0[at], [at, std::slice::from_ref(first)].concat());
        match first.as_str() {
            "crate" => self.resolve(&[], rest, steps),
            "self" => self.resolve(at, rest, steps),
            "super" => self.resolve(at.split_last()?.1, rest, steps),
            _ if self.0.contains_key(&child) && !rest.is_empty() => {
                self.resolve(&child, rest, steps)
            }
            _ if module.defined.contains(first) => Some((module, first.clone())),
            _ => match module.used.get(first) {
                Some(used) => self.resolve(at, &[used, rest].concat(), steps),
                None => (module.globs.iter().filter(|glob| glob[0] != *first))
                    .find_map(|glob| self.resolve(at, &[glob, path].concat(), steps)),
            },
        }
    }
}

/// The imports among the files of the crate whose root file is `root`.
pub fn of_crate(root: &Path) -> Imports {
    let (mut modules, mut imports) = (Crate::default(), Imports::new());
    modules.read_file(Vec::new(), root);
    for (at, module) in &modules.0 {
        let own = imports.entry(module.file.clone()).or_default();
        let names: BTreeSet<_> = module.named.iter().collect();
        let items = names
            .iter()
            .filter_map(|name| modules.resolve(at, name, 16));
        for (other, item) in items.filter(|(other, _)| other.file != module.file) {
            own.insert(other.file.clone(), item);
        }
    }
    imports
}

/// Each import that is part of a circle, in words.
pub fn in_circles(imports: &Imports) -> Vec<String> {
    let reaches = |from: &PathBuf, to: &PathBuf| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
        while let Some(file) = open.pop() {
            open.extend(imports[file].keys().filter(|next| seen.insert(*next)));
        }
        seen.contains(to)
    };
    let mut found = Vec::new();
    for (file, others) in imports {
        for (other, item) in others.iter().filter(|(other, _)| reaches(other, file)) {
            found.push(format!(
                "{} -> {} ({item})",
                file.display(),
                other.display()
            ));
        }
    }
    found
}
