//! The keys that serde reads into a type, taken from its source, since most of the types are private.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use syn::{Attribute, Fields, Item, LitStr, Type};

use crate::support::repository;

/// Each key or variant, and whether it is required. A tagged variant's keys are `VARIANT.KEY`.
pub type Shape = BTreeMap<String, bool>;

/// In the shape of a type that refuses unknown keys.
pub const CLOSED: &str = "(no other key)";

/// The settings in `#[serde(...)]`, each with its text.
struct Serde(Vec<(String, String)>);

impl Serde {
    fn of(attributes: &[Attribute]) -> Self {
        let mut settings = Vec::new();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("serde")) {
            let read = attribute.parse_nested_meta(|meta| {
                let text = match meta.value() {
                    Ok(value) => value.parse::<LitStr>()?.value(),
                    Err(_) => String::new(),
                };
                settings.push((meta.path.require_ident()?.to_string(), text));
                Ok(())
            });
            read.unwrap();
        }
        Self(settings)
    }

    fn get(&self, name: &str) -> Option<&str> {
        let setting = self.0.iter().find(|(key, _)| key == name);
        setting.map(|(_, text)| text.as_str())
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Every name by which a field or variant that is otherwise called `own` is read.
    fn names(&self, own: &str) -> Vec<String> {
        let aliases = self.0.iter().filter(|(key, _)| key == "alias");
        let mut names = vec![self.get("rename").unwrap_or(own).to_owned()];
        names.extend(aliases.map(|(_, alias)| alias.clone()));
        names
    }
}

fn cased(variant: &str, rule: Option<&str>) -> String {
    match rule {
        None => variant.to_owned(),
        Some("lowercase") => variant.to_lowercase(),
        Some("snake_case") => {
            let each = variant.chars().map(|c| match c.is_uppercase() {
                true => format!("_{}", c.to_lowercase()),
                false => c.to_string(),
            });
            each.collect::<String>()[1..].to_owned()
        }
        Some(rule) => panic!("teach this test rename_all = {rule:?}"),
    }
}

fn last_name(ty: &Type) -> String {
    match ty {
        Type::Path(path) => path.path.segments.last().unwrap().ident.to_string(),
        _ => String::new(),
    }
}

fn derives_deserialize(attributes: &[Attribute]) -> bool {
    let derives = attributes.iter().filter(|a| a.path().is_ident("derive"));
    derives
        .filter_map(|derive| derive.meta.require_list().ok())
        .any(|list| list.tokens.to_string().contains("Deserialize"))
}

/// The types of one crate that derive `Deserialize`, by name.
pub struct Crate(Vec<(String, Item)>);

impl Crate {
    pub fn read(name: &str) -> Self {
        let mut found = Self(Vec::new());
        found.add(&repository(&format!("crates/{name}/src")));
        found
    }

    fn add(&mut self, path: &Path) {
        if path.is_dir() {
            let entries = fs::read_dir(path).unwrap();
            return entries.for_each(|entry| self.add(&entry.unwrap().path()));
        }
        if path.extension().is_none_or(|ending| ending != "rs") {
            return;
        }
        let source = fs::read_to_string(path).unwrap();
        for item in syn::parse_file(&source).unwrap().items {
            let (name, attributes) = match &item {
                Item::Struct(item) => (&item.ident, &item.attrs),
                Item::Enum(item) => (&item.ident, &item.attrs),
                _ => continue,
            };
            if derives_deserialize(attributes) {
                self.0.push((name.to_string(), item));
            }
        }
    }

    pub fn shape(&self, name: &str) -> Shape {
        let named: Vec<_> = self.0.iter().filter(|(own, _)| own == name).collect();
        let (serde, mut shape) = match named[..] {
            [(_, Item::Struct(item))] => {
                let serde = Serde::of(&item.attrs);
                assert!(!serde.has("rename_all"), "teach this test to rename fields");
                let shape = self.fields(&item.fields, serde.has("default"));
                (serde, shape)
            }
            [(_, Item::Enum(item))] => (Serde::of(&item.attrs), self.variants(item)),
            _ => panic!("{} types are called {name}", named.len()),
        };
        if serde.has("deny_unknown_fields") {
            shape.insert(CLOSED.into(), false);
        }
        shape
    }

    fn fields(&self, fields: &Fields, all_default: bool) -> Shape {
        let mut shape = Shape::new();
        for field in fields {
            let (serde, ty) = (Serde::of(&field.attrs), last_name(&field.ty));
            if serde.has("flatten") {
                shape.extend(self.shape(&ty));
            } else if let Some(name) = field.ident.as_ref().filter(|_| !serde.has("skip")) {
                let required = !(all_default || serde.has("default") || ty == "Option");
                let names = serde.names(&name.to_string());
                shape.extend(names.into_iter().map(|name| (name, required)));
            }
        }
        shape
    }

    fn variants(&self, item: &syn::ItemEnum) -> Shape {
        let serde = Serde::of(&item.attrs);
        let mut shape = Shape::new();
        for variant in &item.variants {
            let fields = self.fields(&variant.fields, false);
            if serde.has("untagged") {
                shape.extend(fields);
                continue;
            }
            let own = cased(&variant.ident.to_string(), serde.get("rename_all"));
            for name in Serde::of(&variant.attrs).names(&own) {
                for (key, required) in &fields {
                    shape.insert(format!("{name}.{key}"), *required);
                }
                shape.insert(name, false);
            }
        }
        shape
    }
}
