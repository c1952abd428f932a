//! The parameters of a race, and the cases that they make.

use std::collections::{BTreeMap, HashSet};

use benchclaim_types::{Bytes, saved, slots};

use crate::base::RunError;

/// More cases than this would be a mistake in a range.
const MOST_CASES: usize = 10_000;
/// The most that the values of all cases may hold together. Each case has its own copy of them.
const MOST_IN_CASES: Bytes = Bytes::mib(16);

/// The placeholders that mean something else.
const TAKEN: [&str; 8] = [
    "bench", "cache", "filelist", "home", "input", "outdir", "output", "project",
];

/// One value of each parameter.
pub(crate) type Values = BTreeMap<String, String>;

/// Every combination of the values of some parameters. With no parameter there is one case.
pub struct Cases(Vec<Values>);

impl Default for Cases {
    fn default() -> Self {
        Self(vec![Values::new()])
    }
}

/// The values of a list, which commas part. A backslash keeps a comma or a backslash.
fn split(list: &str) -> Vec<String> {
    let (mut values, mut value, mut chars) = (Vec::new(), String::new(), list.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            ',' => values.push(std::mem::take(&mut value)),
            '\\' => value.push(
                chars
                    .next_if(|next| matches!(next, ',' | '\\'))
                    .unwrap_or(c),
            ),
            _ => value.push(c),
        }
    }
    values.push(value);
    values
}

/// The numbers from the first of `range` to the second in steps of the third, worked out in decimals.
fn scan(range: [&str; 3]) -> Option<Vec<String>> {
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, rest)| rest.len());
    let places = range
        .into_iter()
        .map(decimals)
        .max()
        .filter(|it| *it <= 18)?;
    let [low, high, step] = range.map(|text| {
        let digits = text.replacen('.', "", 1) + &"0".repeat(places - decimals(text));
        digits.parse::<i64>().ok()
    });
    let step = usize::try_from(step?).ok().filter(|step| *step > 0)?;
    let spell = |value: i64| {
        let digits = format!("{:0width$}", value.unsigned_abs(), width = places + 1);
        let (whole, rest) = digits.split_at(digits.len() - places);
        let (sign, point) = (
            if value < 0 { "-" } else { "" },
            if places > 0 { "." } else { "" },
        );
        format!("{sign}{whole}{point}{rest}")
    };
    let values = (low?..=high?).step_by(step).take(MOST_CASES + 1);
    Some(Vec::from_iter(values.map(spell))).filter(|values| !values.is_empty())
}

impl Cases {
    /// Adds the parameter `name`, with the values of `list`.
    pub fn add_list(&mut self, name: &str, list: &str) -> Result<(), RunError> {
        self.add(name, &split(list))
            .map_err(|why| RunError::config("--parameter-list", why))
    }

    /// Adds the parameter `name`, with the numbers from `low` to `high`.
    pub fn add_scan(&mut self, name: &str, [low, high, step]: [&str; 3]) -> Result<(), RunError> {
        let bad = || {
            format!(
                "{low:?} to {high:?} in steps of {step:?} is no range; give the least number first, and a step above 0"
            )
        };
        let added = scan([low, high, step])
            .ok_or_else(bad)
            .and_then(|values| self.add(name, &values));
        added.map_err(|why| RunError::config("--parameter-scan", why))
    }

    fn add(&mut self, name: &str, values: &[String]) -> Result<(), String> {
        let is_word = !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c));
        if !is_word || TAKEN.contains(&name) || self.names().any(|other| other == name) {
            return Err(format!(
                "{name:?} is no word, or already stands for something; choose another name"
            ));
        }
        let mut seen = HashSet::new();
        if let Some(value) = values
            .iter()
            .find(|value| !seen.insert(saved::composed(value)))
        {
            return Err(format!(
                "{name} has the value {value:?} twice; give each once"
            ));
        }
        if self.0.len().saturating_mul(values.len()) > MOST_CASES {
            return Err(format!(
                "a race has at most {MOST_CASES} cases; give fewer values"
            ));
        }
        let earlier: usize = self
            .0
            .iter()
            .flatten()
            .map(|(name, it)| name.len() + it.len())
            .sum();
        let own: usize = values.iter().map(|it| name.len() + it.len()).sum();
        if earlier as u64 * values.len() as u64 + own as u64 * self.0.len() as u64 > MOST_IN_CASES.0
        {
            return Err(format!(
                "the values of all cases may hold {MOST_IN_CASES} together; give fewer, or put long ones in files"
            ));
        }
        let with = |case: &Values, value: &String| {
            let mut case = case.clone();
            case.insert(name.to_owned(), value.clone());
            case
        };
        let each = self
            .0
            .iter()
            .flat_map(|case| values.iter().map(|value| with(case, value)));
        self.0 = each.collect();
        Ok(())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter().take(1).flat_map(Values::keys)
    }

    /// A parameter whose placeholder `text` has.
    pub(crate) fn named_in(&self, text: &str) -> Option<&String> {
        (self.names()).find(|name| text.contains(&format!("{{{name}}}")))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Values> {
        self.0.iter()
    }
}

/// `text` with the `values` of one case in place of their names.
pub(crate) fn filled(text: &str, values: &Values) -> String {
    slots::filled(text, |name| values.get(name).map(String::as_str)).collect()
}

/// The id of the clip with `values`: the value alone if there is one, or else each with its name.
pub(crate) fn id_of(values: &Values) -> Option<String> {
    let id = match Vec::from_iter(values)[..] {
        [] => return None,
        [(_, value)] if !value.is_empty() => value.clone(),
        ref all => {
            Vec::from_iter(all.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
        }
    };
    Some(saved::composed(&id).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_parted_at_commas_with_no_backslash() {
        assert_eq!(split(r"a\,b,\w,,\\,c\"), ["a,b", r"\w", "", r"\", r"c\"]);
    }

    #[test]
    fn a_scan_counts_in_exact_decimals() {
        assert_eq!(scan(["1", "3", "1"]).unwrap(), ["1", "2", "3"]);
        assert_eq!(
            scan(["-0.1", "0.35", "0.2"]).unwrap(),
            ["-0.10", "0.10", "0.30"]
        );
        for range in [
            ["3", "1", "1"],
            ["1", "3", "0"],
            ["1", "3", "-1"],
            ["a", "3", "1"],
        ] {
            assert_eq!(scan(range), None, "{range:?}");
        }
    }

    #[test]
    fn parameters_combine_and_a_bad_one_is_refused() {
        let mut cases = Cases::default();
        cases.add_list("b", "x,y").unwrap();
        cases.add_scan("a", ["1", "2", "1"]).unwrap();
        let ids: Vec<_> = cases.iter().filter_map(id_of).collect();
        assert_eq!(ids, ["a=1 b=x", "a=2 b=x", "a=1 b=y", "a=2 b=y"]);
        for (name, list) in [("a", "1"), ("input", "1"), ("c d", "1"), ("c", "1,1")] {
            assert!(cases.add_list(name, list).is_err(), "{name}");
        }
        assert!(cases.add_scan("c", ["1", "999999999999", "1"]).is_err());
    }
}
