//! Typed test values, and when two of them are the same answer.

use serde::Serialize;
use serde_json::Value as Json;

use super::types::Type;

/// An argument or a result that fits its [`Type`].
#[derive(Debug, Clone, PartialEq, PartialOrd, Serialize)]
pub(super) enum Value {
    Unit,
    Bool(bool),
    Int(i128),
    Float(f64),
    String(String),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Map(Vec<(Value, Value)>),
    None,
    Some(Box<Value>),
    Ok(Box<Value>),
    Err(Box<Value>),
}

/// Who wrote an untyped value, which settles how an option is spelled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    /// A problem file: `"None"` or `{Some: x}`.
    Problem,
    /// A program, whose language may have no wrapper for a present value.
    Program,
}

impl Value {
    /// Reads `json` as a value of type `wanted`.
    pub(super) fn fit(json: &Json, wanted: &Type, author: Author) -> Option<Self> {
        let fit = |json: &Json, wanted: &Type| Self::fit(json, wanted, author);
        let boxed = |json: &Json, wanted: &Type| fit(json, wanted).map(Box::new);
        Some(match (wanted, json) {
            (Type::Unit, Json::Null) => Self::Unit,
            (Type::Unit, Json::Array(items)) if items.is_empty() => Self::Unit,
            (Type::Bool, Json::Bool(truth)) => Self::Bool(*truth),
            (Type::Int, Json::Number(number)) => Self::Int(whole(number, author)?),
            (Type::Float, Json::Number(number)) => Self::Float(number.as_f64()?),
            (Type::String, Json::String(text)) => Self::String(text.clone()),
            (Type::List(item), Json::Array(items)) => Self::List(
                items
                    .iter()
                    .map(|json| fit(json, item))
                    .collect::<Option<_>>()?,
            ),
            (Type::Tuple(types), Json::Array(items)) if types.len() == items.len() => {
                let fitted = items.iter().zip(types).map(|(json, item)| fit(json, item));
                Self::Tuple(fitted.collect::<Option<_>>()?)
            }
            (Type::Map(key, value), Json::Object(entries)) => {
                let fitted = entries
                    .iter()
                    .map(|(name, json)| Some((fit(&key_of(name, key)?, key)?, fit(json, value)?)));
                Self::Map(fitted.collect::<Option<_>>()?)
            }
            (Type::Option(_), Json::Null) => Self::None,
            (Type::Option(item), _) => match (variant(json), author) {
                (Some(("Some", inner)), _) => Self::Some(boxed(inner, item)?),
                (Some(("None", Json::Null)), _) => Self::None,
                (_, Author::Problem) if json == "None" => Self::None,
                (_, Author::Problem) => return None,
                (_, Author::Program) => Self::Some(boxed(json, item)?),
            },
            (Type::Result(ok, error), _) => match variant(json)? {
                ("Ok", inner) => Self::Ok(boxed(inner, ok)?),
                ("Err", inner) => Self::Err(boxed(inner, error)?),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The values directly inside this one.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(items) | Self::Tuple(items) => items.iter().collect(),
            Self::Map(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .collect(),
            Self::Some(inner) | Self::Ok(inner) | Self::Err(inner) => vec![inner],
            _ => Vec::new(),
        }
    }

    /// Whether `wanted` holds of this value or of one inside it.
    pub(super) fn holds(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self) || self.parts().iter().any(|part| part.holds(wanted))
    }
}

fn whole(number: &serde_json::Number, author: Author) -> Option<i128> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    number.as_i128().or_else(|| {
        let float = number.as_f64()?;
        (author == Author::Program && float.fract() == 0.0 && float.abs() <= EXACT)
            .then_some(float as i128)
    })
}

fn key_of(name: &str, key: &Type) -> Option<Json> {
    match key {
        Type::String => Some(name.into()),
        _ => serde_json::from_str(name).ok(),
    }
}

fn variant(json: &Json) -> Option<(&str, &Json)> {
    let entries = json.as_object().filter(|entries| entries.len() == 1)?;
    entries
        .iter()
        .next()
        .map(|(name, inner)| (name.as_str(), inner))
}

/// How a problem compares an answer with the expected one.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(super) struct Comparison {
    /// How far floats may differ, absolutely or relatively. Printed output has none by default.
    pub tolerance: Option<f64>,
    /// Whether the outermost list, or the lines of output, may come in any order.
    pub unordered: bool,
    /// Python that defines `accept(INPUTS, result)`, for problems with several right answers.
    pub checker: Option<String>,
}

impl Comparison {
    const DEFAULT_TOLERANCE: f64 = 1e-6;

    /// Whether a function's result is the expected one.
    pub(super) fn same_value(&self, got: &Value, expected: &Value) -> bool {
        match (got, expected) {
            (Value::List(got), Value::List(expected)) if self.unordered => {
                self.in_order(&sorted(got), &sorted(expected))
            }
            (Value::Some(got), Value::Some(expected)) | (Value::Ok(got), Value::Ok(expected)) => {
                self.same_value(got, expected)
            }
            _ => self.equal(got, expected),
        }
    }

    /// Whether a program's output is the expected one, after trimming.
    pub(super) fn same_output(&self, got: &str, expected: &str) -> bool {
        let lines = |text| {
            let mut lines: Vec<Value> = str::trim(text)
                .lines()
                .map(|line| self.words(line))
                .collect();
            if self.unordered {
                lines.sort_by(order);
            }
            Value::List(lines)
        };
        self.equal(&lines(got), &lines(expected))
    }

    /// A line as it is, or as words and numbers if numbers may differ.
    fn words(&self, line: &str) -> Value {
        if self.tolerance.is_none() {
            return Value::String(line.to_owned());
        }
        let word = |word: &str| match word.parse::<f64>() {
            Ok(number) if number.is_finite() => Value::Float(number),
            _ => Value::String(word.to_owned()),
        };
        Value::List(line.split_whitespace().map(word).collect())
    }

    fn equal(&self, got: &Value, expected: &Value) -> bool {
        if let (Value::Float(got), Value::Float(expected)) = (got, expected) {
            let tolerance = self.tolerance.unwrap_or(Self::DEFAULT_TOLERANCE);
            return (got - expected).abs() <= tolerance * expected.abs().max(1.0);
        }
        let parts = expected.parts();
        if parts.is_empty() {
            return got == expected;
        }
        std::mem::discriminant(got) == std::mem::discriminant(expected)
            && self.in_order(&got.parts(), &parts)
    }

    fn in_order(&self, got: &[&Value], expected: &[&Value]) -> bool {
        got.len() == expected.len() && got.iter().zip(expected).all(|(a, b)| self.equal(a, b))
    }
}

fn order(a: &Value, b: &Value) -> std::cmp::Ordering {
    // Floats come from JSON numbers and finite words, so none is NaN.
    a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal)
}

fn sorted(items: &[Value]) -> Vec<&Value> {
    let mut items: Vec<&Value> = items.iter().collect();
    items.sort_by(|a, b| order(a, b));
    items
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn same(comparison: &Comparison, of: &str, got: Json, expected: Json) -> bool {
        let of = of.parse().unwrap();
        let expected = Value::fit(&expected, &of, Author::Problem).unwrap();
        Value::fit(&got, &of, Author::Program)
            .is_some_and(|got| comparison.same_value(&got, &expected))
    }

    #[test]
    fn floats_compare_within_a_tolerance_at_any_depth() {
        let plain = Comparison::default();
        assert!(same(
            &plain,
            "List[Float]",
            json!([0.1 + 0.2]),
            json!([0.3])
        ));
        assert!(same(&plain, "Float", json!(1e12 + 1.0), json!(1e12)));
        assert!(!same(&plain, "Float", json!(0.3001), json!(0.3)));
    }

    #[test]
    fn unordered_results_keep_their_repeats_and_their_inner_order() {
        let any = Comparison {
            unordered: true,
            ..Comparison::default()
        };
        assert!(same(&any, "List[Int]", json!([2, 1, 2]), json!([1, 2, 2])));
        assert!(!same(&any, "List[Int]", json!([2, 1, 1]), json!([1, 2, 2])));
        assert!(!same(
            &any,
            "List[List[Int]]",
            json!([[2, 1]]),
            json!([[1, 2]])
        ));
        assert!(!same(
            &Comparison::default(),
            "List[Int]",
            json!([2, 1]),
            json!([1, 2])
        ));
    }

    #[test]
    fn a_bare_value_is_a_present_option_even_if_it_spells_none() {
        let plain = Comparison::default();
        assert!(same(&plain, "Option[Int]", json!(0), json!({"Some": 0})));
        assert!(same(&plain, "Option[Int]", json!(null), json!("None")));
        assert!(!same(
            &plain,
            "Option[String]",
            json!("None"),
            json!("None")
        ));
    }

    #[test]
    fn true_is_not_one_and_an_error_is_not_a_success() {
        let plain = Comparison::default();
        assert!(!same(&plain, "Int", json!(true), json!(1)));
        assert!(!same(
            &plain,
            "Result[Int, Int]",
            json!({"Err": 1}),
            json!({"Ok": 1})
        ));
    }

    #[test]
    fn output_is_trimmed_and_otherwise_exact() {
        let plain = Comparison::default();
        assert!(plain.same_output("\n1\r\n2  \n", "1\n2"));
        assert!(!plain.same_output("1 \n2", "1\n2"));
        assert!(!plain.same_output("1.0", "1"));
        let loose = Comparison {
            tolerance: Some(0.01),
            unordered: true,
            checker: None,
        };
        assert!(loose.same_output("b 2\na 0.333", "a 0.3333333\nb 2.0"));
        assert!(!loose.same_output("a 0.5", "a 0.3333333"));
    }
}
