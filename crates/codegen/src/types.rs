//! The types of a signature, in a notation that belongs to no language.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

/// How deep types and values may nest.
pub(super) const MAX_DEPTH: usize = 32;

/// The type of a parameter or a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(super) enum Type {
    Unit,
    Bool,
    Int,
    Float,
    String,
    List(Box<Type>),
    Option(Box<Type>),
    Result(Box<Type>, Box<Type>),
    Map(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
}

impl Type {
    /// Every name that [`Self::head`] gives.
    pub(super) const HEADS: [&str; 10] = [
        "Unit", "Bool", "Int", "Float", "String", "List", "Option", "Result", "Map", "Tuple",
    ];

    /// The name before the brackets.
    pub(super) fn head(&self) -> &'static str {
        match self {
            Self::Unit => "Unit",
            Self::Bool => "Bool",
            Self::Int => "Int",
            Self::Float => "Float",
            Self::String => "String",
            Self::List(_) => "List",
            Self::Option(_) => "Option",
            Self::Result(..) => "Result",
            Self::Map(..) => "Map",
            Self::Tuple(_) => "Tuple",
        }
    }

    /// The types between the brackets.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(item) | Self::Option(item) => vec![item],
            Self::Result(first, second) | Self::Map(first, second) => vec![first, second],
            Self::Tuple(items) => items.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether `wanted` holds of this type or of one inside it.
    pub(super) fn holds(&self, wanted: fn(&Self) -> bool) -> bool {
        wanted(self) || self.parts().iter().any(|part| part.holds(wanted))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self.parts().iter().map(ToString::to_string).collect();
        if parts.is_empty() {
            f.write_str(self.head())
        } else {
            write!(f, "{}[{}]", self.head(), parts.join(", "))
        }
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let compact: String = text.split_whitespace().collect();
        match take(&compact, 0) {
            Some((parsed, "")) => Ok(parsed),
            _ => Err(format!(
                "`{}` is not a type; write Int, Float, Bool, String, Unit, List[T], Option[T], \
                 Result[T, E], Map[K, V] or (A, B)",
                benchclaim_types::text::head(text, 80)
            )),
        }
    }
}

fn take(text: &str, depth: usize) -> Option<(Type, &str)> {
    if depth > MAX_DEPTH {
        return None;
    }
    let end = text.find(|c: char| !c.is_ascii_alphabetic());
    let (head, mut rest) = text.split_at(end.unwrap_or(text.len()));
    let (open, close) = if head.is_empty() {
        ('(', ')')
    } else {
        ('[', ']')
    };
    let mut parts = Vec::new();
    if let Some(inside) = rest.strip_prefix(open) {
        rest = inside;
        while !rest.starts_with(close) {
            let (part, after) = take(rest, depth + 1)?;
            parts.push(part);
            rest = after.strip_prefix(',').unwrap_or(after);
        }
        rest = rest.strip_prefix(close)?;
    } else if head.is_empty() {
        return None;
    }
    let boxed = |part: &Type| Box::new(part.clone());
    let parsed = match (head, parts.as_slice()) {
        ("Unit" | "", []) => Type::Unit,
        ("Bool", []) => Type::Bool,
        ("Int", []) => Type::Int,
        ("Float", []) => Type::Float,
        ("String", []) => Type::String,
        ("List", [item]) => Type::List(boxed(item)),
        ("Option", [item]) => Type::Option(boxed(item)),
        ("Result", [ok, error]) => Type::Result(boxed(ok), boxed(error)),
        ("Map", [key, value]) => Type::Map(boxed(key), boxed(value)),
        ("Tuple" | "", [_, _, ..]) => Type::Tuple(parts),
        _ => return None,
    };
    Some((parsed, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_types_read_back_as_they_print() {
        let parsed: Type = "Result[List[(Int,String)], Map[String, Option[Float]]]"
            .parse()
            .unwrap();
        assert_eq!(
            parsed.to_string(),
            "Result[List[Tuple[Int, String]], Map[String, Option[Float]]]"
        );
        assert_eq!(parsed.to_string().parse(), Ok(parsed));
    }

    #[test]
    fn what_is_no_type_is_refused() {
        let deep = "List[".repeat(100_000);
        for text in [
            "",
            "int",
            "List",
            "List[Int",
            "List[Int]]",
            "Map[Int]",
            "(Int)",
            &deep,
        ] {
            assert!(text.parse::<Type>().is_err());
        }
    }
}
