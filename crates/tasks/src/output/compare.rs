//! The senses in which two outputs can be equal, and the first place at which they are not.

use std::collections::BTreeMap;

use benchclaim_corpus::tree::HEADER;
use benchclaim_gate::Fault;
use benchclaim_scoring::Flaw;
use benchclaim_scoring::difference::{self, with_long_integers_quoted};
use benchclaim_types::{Bytes, Digest, text};
use serde::Deserialize;
use serde_json::Value;

use super::numbers::{are_close, lines_are_close};
use super::vectors::{self, Vectors, is_npy};

/// How much of each side of a difference is kept.
const SHOWN: usize = 200;
/// How many characters of a long line are kept before the one that differs.
const LEAD: usize = 30;
/// How far below 1 a cosine may be, unless a tolerance is given.
const COSINE_TOLERANCE: f64 = 0.01;
/// The most lines that are sorted, each of which takes 16 bytes however short it is.
const MOST_LINES: usize = 20_000_000;
/// The most that is parsed as JSON, which can take a hundred times its size.
const LARGEST_JSON: Bytes = Bytes::mib(64);
/// The most that is parsed as JSON only to suggest that mode.
const LARGEST_TRIED_JSON: Bytes = Bytes::mib(4);

/// A sense in which two outputs can be equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compare {
    /// Line ends and outer space are ignored, where the truth is text at all.
    #[default]
    Text,
    /// Every byte counts.
    Bytes,
    /// The lines may come in any order.
    Lines,
    /// The JSON values are equal, however they are spelt.
    Json,
    /// The words are equal, and the numbers are close.
    Numbers,
    /// The outputs are vectors, which point nearly the same way.
    Cosine,
    /// Only the final answer to a question counts. It needs truths, so a race has no such mode.
    Answer,
    /// Two folders have the same names, contents, links and executable files.
    Tree,
    /// Outputs are thrown away.
    None,
}

impl Compare {
    /// Every mode of a race with its name.
    pub const NAMED: [(&str, Self); 8] = [
        ("text", Self::Text),
        ("bytes", Self::Bytes),
        ("lines", Self::Lines),
        ("json", Self::Json),
        ("numbers", Self::Numbers),
        ("cosine", Self::Cosine),
        ("tree", Self::Tree),
        ("none", Self::None),
    ];

    /// Its name in options and flags.
    pub fn name(self) -> &'static str {
        let mut named = Self::NAMED.into_iter();
        named.find(|(_, own)| *own == self).map_or("", |it| it.0)
    }
}

/// Where an output first departs from what was expected.
#[derive(Debug)]
pub struct Difference {
    /// What a line may say of it, which quotes neither side.
    pub flaw: Flaw,
    /// The place and the two sides, the expected one first, if they can be shown.
    pub shown: Option<(String, [String; 2])>,
    /// The hashes of the two sides, if they are files of two trees.
    pub files: Option<[Digest; 2]>,
}

impl From<Flaw> for Difference {
    fn from(flaw: Flaw) -> Self {
        Self {
            flaw,
            shown: None,
            files: None,
        }
    }
}

impl Difference {
    fn at(detail: &str, place: String, sides: [String; 2]) -> Self {
        let same = sides[0]
            .chars()
            .zip(sides[1].chars())
            .take_while(|(a, b)| a == b)
            .count();
        let excerpt = |side: String| match side.char_indices().nth(same.saturating_sub(LEAD)) {
            Some((from @ 1.., _)) => format!("…{}", text::head(&side[from..], SHOWN)),
            _ => text::head(&side, SHOWN),
        };
        Self {
            shown: Some((text::head(&place, SHOWN), sides.map(excerpt))),
            ..Flaw::mismatch(detail).into()
        }
    }
}

/// A mode, and the tolerance for the numbers that it reads.
#[derive(Clone, Copy, Default)]
pub struct Comparer {
    /// The mode.
    pub mode: Compare,
    /// The most by which two numbers may differ, or a cosine fall short of 1.
    pub tolerance: Option<f64>,
}

impl Comparer {
    /// Checks that `tolerance` suits `mode`.
    pub fn new(mode: Compare, tolerance: Option<f64>) -> Result<Self, &'static str> {
        match tolerance {
            Some(_) if !matches!(mode, Compare::Numbers | Compare::Json | Compare::Cosine) => {
                Err("a tolerance applies only where the comparison is numbers, json or cosine")
            }
            Some(share) if !(0.0..1.0).contains(&share) => {
                Err("a tolerance is from 0 to below 1, such as 0.001")
            }
            _ => Ok(Self { mode, tolerance }),
        }
    }

    /// The first difference between what was `expected` and what a tool gave, if there is one.
    pub fn difference(self, expected: &[u8], got: &[u8]) -> Option<Difference> {
        let is_tree = |bytes: &[u8]| bytes.starts_with(HEADER.as_bytes());
        match (self.mode, text::decode(expected)) {
            (Compare::Cosine, _) => {
                let cosines = vectors::cosines(expected, got);
                let flaw = cosines.map_or_else(Some, |cosines| self.flaw_of_cosines(&cosines));
                flaw.map(Into::into)
            }
            _ if expected == got => None,
            (Compare::Numbers, _) if is_npy(expected) || is_npy(got) => {
                self.in_arrays(expected, got)
            }
            _ if is_tree(expected) || is_tree(got) => past_limit(expected, got, too_many_lines)
                .or_else(|| in_trees(expected, got))
                .or_else(|| Some(in_bytes(expected, got))),
            (Compare::Lines, _) => {
                past_limit(expected, got, too_many_lines).or_else(|| in_any_order(expected, got))
            }
            (Compare::Text | Compare::Json | Compare::Numbers, Ok(expected)) => {
                let Ok(got) = str::from_utf8(got) else {
                    return Some(Flaw::malformed("the output is not valid UTF-8").into());
                };
                let got = got.trim_start_matches('\u{feff}');
                match self.mode {
                    Compare::Json => past_limit(expected.as_bytes(), got.as_bytes(), too_much_json)
                        .or_else(|| in_json(&expected, got, self.tolerance)),
                    Compare::Numbers => {
                        in_order(&expected, got, |a, b| lines_are_close(a, b, self.tolerance))
                    }
                    _ => in_order(&expected, got, |a, b| a == b),
                }
            }
            _ => Some(in_bytes(expected, got)),
        }
    }

    /// The flaw of an output whose vectors have these `cosines`, if any is too low.
    pub(super) fn flaw_of_cosines(self, cosines: &[f64]) -> Option<Flaw> {
        vectors::flaw_of(cosines, self.tolerance.unwrap_or(COSINE_TOLERANCE))
    }

    /// The first row in which two arrays of numbers are not close.
    fn in_arrays(self, expected: &[u8], got: &[u8]) -> Option<Difference> {
        let flaw = match (Vectors::read(expected), Vectors::read(got)) {
            (Ok(expected), Ok(got)) => {
                let is_same = |a: &str, b: &str| lines_are_close(a, b, self.tolerance);
                return in_order(&expected.text(), &got.text(), is_same);
            }
            (_, Err(why)) => Flaw::malformed(format!("the output {why}")),
            (Err(why), _) => Flaw::mismatch(format!("what was expected {why}")),
        };
        Some(flaw.into())
    }

    /// The first other mode by which two outputs that differ by this one are equal.
    pub fn remedy(self, expected: &[u8], got: &[u8]) -> Option<Compare> {
        let others = [
            Compare::Text,
            Compare::Lines,
            Compare::Json,
            Compare::Numbers,
        ];
        // Equal outputs that are refused hold no vectors, and another mode would only hide that.
        (expected != got).then_some(())?;
        let is_small = expected.len().max(got.len()) as u64 <= LARGEST_TRIED_JSON.0;
        let mut others = others
            .into_iter()
            .filter(|&mode| is_small || mode != Compare::Json);
        others.find(|&mode| {
            let other = Self {
                mode,
                tolerance: None,
            };
            mode != self.mode && other.difference(expected, got).is_none()
        })
    }
}

/// Why the lines of `output` cannot be sorted, if there are too many.
pub(super) fn too_many_lines(output: &[u8]) -> Option<String> {
    let count = || output.iter().filter(|&&byte| byte == b'\n').count();
    (output.len() > MOST_LINES && count() > MOST_LINES).then(|| {
        format!("has more than the limit of {MOST_LINES} lines; sort them with a check, and compare as text")
    })
}

fn too_much_json(output: &[u8]) -> Option<String> {
    (output.len() as u64 > LARGEST_JSON.0).then(|| {
        format!("is over the limit of {LARGEST_JSON} for JSON; put it in one form with a check such as `jq -S .`, and compare as text")
    })
}

/// The flaw of two outputs of which one is too large to be compared, for the reason that `why` gives.
fn past_limit(expected: &[u8], got: &[u8], why: fn(&[u8]) -> Option<String>) -> Option<Difference> {
    let flaw = match why(got) {
        Some(why) => Flaw {
            fault: Fault::Flooded,
            detail: format!("the output {why}"),
        },
        None => Flaw::mismatch(format!("what was expected {}", why(expected)?)),
    };
    Some(flaw.into())
}

fn in_bytes(expected: &[u8], got: &[u8]) -> Difference {
    let offset = expected.iter().zip(got).take_while(|(a, b)| a == b).count();
    let detail = match (expected.len(), got.len()) {
        (_, 0) => "the output is empty".to_owned(),
        (expected, got) => format!(
            "the output differs at byte {offset}, and has {got} bytes where {expected} were expected"
        ),
    };
    Flaw::mismatch(detail).into()
}

fn in_order(expected: &str, got: &str, is_same: impl Fn(&str, &str) -> bool) -> Option<Difference> {
    fn lines(text: &str) -> impl Iterator<Item = &str> {
        text.trim().lines().flat_map(|line| line.split('\r'))
    }
    let (mut expected, mut got) = (lines(expected), lines(got));
    let (number, expected, got) = (1..)
        .map(|number| (number, expected.next(), got.next()))
        .take_while(|(_, expected, got)| expected.is_some() || got.is_some())
        .find(|(_, expected, got)| !expected.zip(*got).is_some_and(|(a, b)| is_same(a, b)))?;
    let detail = match (number, got) {
        (1, None) => "the output is empty".to_owned(),
        _ => format!("the output differs at line {number}"),
    };
    let sides = [expected, got].map(|line| line.unwrap_or("(the end)").to_owned());
    Some(Difference::at(&detail, format!("line {number}"), sides))
}

/// The lines of `output` in order of their bytes, less their ends and the empty lines at its end.
pub(super) fn sorted_lines(output: &[u8]) -> Vec<&[u8]> {
    let output = output.strip_prefix("\u{feff}".as_bytes()).unwrap_or(output);
    let lines = output.split(|&byte| byte == b'\n');
    let mut lines: Vec<_> = lines
        .map(|it| it.strip_suffix(b"\r").unwrap_or(it))
        .collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines.sort_unstable();
    lines
}

fn in_any_order(expected: &[u8], got: &[u8]) -> Option<Difference> {
    let (expected, got) = (sorted_lines(expected), sorted_lines(got));
    let at = expected
        .iter()
        .zip(&got)
        .take_while(|(a, b)| a == b)
        .count();
    let line = *[expected.get(at), got.get(at)]
        .into_iter()
        .flatten()
        .min()?;
    let side = |lines: &[&[u8]]| match lines.iter().filter(|own| **own == line).count() {
        0 => "(no such line)".to_owned(),
        1 => String::from_utf8_lossy(line).into_owned(),
        count => format!("({count} times) {}", String::from_utf8_lossy(line)),
    };
    let detail = format!(
        "the output has other lines: {} where {} were expected",
        got.len(),
        expected.len()
    );
    let place = format!("line {} of the sorted lines", at + 1);
    Some(Difference::at(
        &detail,
        place,
        [side(&expected), side(&got)],
    ))
}

/// The one value of `text`, or an array of them if it has any other number, as JSON Lines may.
fn values(text: &str) -> serde_json::Result<(Value, usize)> {
    let text = with_long_integers_quoted(text);
    let values = serde_json::Deserializer::from_str(&text).into_iter();
    let mut values = values.collect::<Result<Vec<Value>, _>>()?;
    Ok(match values.len() {
        1 => (values.swap_remove(0), 1),
        count => (values.into(), count),
    })
}

fn in_json(expected: &str, got: &str, tolerance: Option<f64>) -> Option<Difference> {
    let ((expected, wanted), (got, count)) = match (values(expected), values(got)) {
        (Ok(expected), Ok(got)) => (expected, got),
        (_, Err(error)) => {
            let detail = format!("line {} of the output is not JSON", error.line());
            return Some(Flaw::malformed(detail).into());
        }
        (Err(error), _) => {
            let detail = format!("line {} of what was expected is not JSON", error.line());
            return Some(Flaw::mismatch(detail).into());
        }
    };
    if count != wanted {
        let has = text::counted(count, "JSON value");
        return Some(Flaw::mismatch(format!("the output has {has}, and not {wanted}")).into());
    }
    let found = difference::Difference::first(&expected, &got, |place| match place.sides {
        [Some(Value::Number(a)), Some(Value::Number(b))] => {
            !are_close(&a.to_string(), &b.to_string(), tolerance.or(Some(0.0)))
        }
        _ => true,
    })?;
    let place = Some(found.dotted()).filter(|place| !place.is_empty());
    let place = place.unwrap_or("the whole value".into());
    Some(Difference::at(
        "the output is other JSON",
        place,
        found.texts(),
    ))
}

/// The kind and the hash of each member of a listing, by its name.
fn members(listing: &str) -> BTreeMap<&str, (&str, &str)> {
    let rows = listing.strip_prefix(HEADER).unwrap_or_default().lines();
    rows.filter_map(|row| {
        let (kind, rest) = row.split_once(' ')?;
        let (hash, name) = rest.split_once(' ')?;
        Some((name, (kind, hash)))
    })
    .collect()
}

fn in_trees(expected: &[u8], got: &[u8]) -> Option<Difference> {
    let listings = [expected, got].map(String::from_utf8_lossy);
    let [expected, got] = [members(&listings[0]), members(&listings[1])];
    let names = expected.keys().chain(got.keys());
    let name = names.filter(|it| expected.get(*it) != got.get(*it)).min()?;
    let sides = [expected.get(name), got.get(name)];
    let words = sides.map(|side| match side {
        None => "(nothing)".to_owned(),
        Some(("d", _)) => "a folder".to_owned(),
        Some(("l", hash)) => format!("a link whose target has the hash {hash:.12}"),
        Some(("x", hash)) => format!("an executable file with the hash {hash:.12}"),
        Some((_, hash)) => format!("a file with the hash {hash:.12}"),
    });
    let [a, b] = sides.map(|side| side.filter(|it| matches!(it.0, "f" | "x"))?.1.parse().ok());
    Some(Difference {
        shown: Some((text::head(name, SHOWN), words)),
        files: a.zip(b).filter(|(a, b)| a != b).map(Into::into),
        ..Flaw::mismatch("the output is another tree").into()
    })
}

/// Panics unless the modes are consistent on two outputs: each is symmetric, a looser one takes what a
/// stricter one takes, and the order of lines does not matter to `lines`.
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_comparison(a: &[u8], b: &[u8]) {
    let agree = |mode, a: &[u8], b: &[u8]| {
        let tolerance = None;
        Comparer { mode, tolerance }.difference(a, b).is_none()
    };
    // Only what was expected may be in another encoding, or have a mark of one.
    let is_plain = |it: &[u8]| {
        let text = str::from_utf8(it);
        text.is_ok_and(|it| !it.contains(['\0', '\u{feff}']) && !it.starts_with(HEADER))
    };
    let are_plain = is_plain(a) && is_plain(b);
    for (name, mode) in Compare::NAMED {
        let (there, back) = (agree(mode, a, b), agree(mode, b, a));
        assert!(there == back || !are_plain, "{name}");
    }
    assert_eq!(agree(Compare::Bytes, a, b), a == b);
    assert!(!agree(Compare::Text, a, b) || agree(Compare::Numbers, a, b) || !are_plain);
    if is_plain(a) {
        let [there, back] = [[a, b"\nz\n"].concat(), [b"z\n", a, b"\n"].concat()];
        assert!(agree(
            Compare::Lines,
            &[&there[..], b"."].concat(),
            &[&back[..], b"."].concat()
        ));
        assert!(!agree(Compare::Lines, a, &there) && !agree(Compare::Numbers, a, &there));
    }
    if let Ok(vectors) = Vectors::read(a) {
        assert_eq!(Vectors::read(vectors.text().as_bytes()), Ok(vectors));
    }
}

#[cfg(test)]
mod tests {
    use super::Compare::*;
    use super::{Compare, Comparer};

    fn detail(mode: Compare, expected: &[u8], got: &[u8]) -> Option<String> {
        let found = Comparer::new(mode, Option::None)
            .unwrap()
            .difference(expected, got);
        found.map(|difference| difference.flaw.detail)
    }

    fn agree(mode: Compare, tolerance: Option<f64>, a: &str, b: &str) -> bool {
        let comparer = Comparer { mode, tolerance };
        let [there, back] = [(a, b), (b, a)]
            .map(|(a, b)| comparer.difference(a.as_bytes(), b.as_bytes()).is_none());
        assert_eq!(there, back, "{a:?} and {b:?}");
        there
    }

    #[test]
    fn an_output_past_a_limit_is_not_parsed() {
        let (lines, json) = (
            vec![b'\n'; super::MOST_LINES + 1],
            " ".repeat((64 << 20) + 1),
        );
        assert!(
            detail(Lines, b"a", &lines)
                .unwrap()
                .contains("limit of 20000000 lines")
        );
        assert!(
            detail(Json, b"1", json.as_bytes())
                .unwrap()
                .contains("limit of 64")
        );
    }

    proptest::proptest! {
        #[test]
        fn the_modes_are_consistent(
            a in r#"([-+0-9e.,: \r\né\[\]{}]|"a"|99999999999999999999){0,8}"#,
            slip in r"[0 \r\n.]?",
            place in 0..9_usize,
        ) {
            let (start, end) = a.split_at(a.char_indices().nth(place).map_or(a.len(), |it| it.0));
            super::check_comparison(a.as_bytes(), [start, &slip, end].concat().as_bytes());
        }
    }

    #[test]
    fn text_ignores_line_ends_and_outer_space_only() {
        assert!(detail(Text, b"\xef\xbb\xbfa\r\nb\r\n", b"\n a\nb").is_none());
        assert!(detail(Text, b"\xff\xfea\0\n\0", b"a").is_none());
        assert_eq!(
            detail(Text, b"a\nb", b"a\n b").unwrap(),
            "the output differs at line 2"
        );
        assert_eq!(detail(Text, b"a", b"").unwrap(), "the output is empty");
        assert!(detail(Text, b"a", b"a\xff").unwrap().contains("UTF-8"));
    }

    #[test]
    fn bytes_and_binary_truths_must_be_equal() {
        assert!(detail(Bytes, b"a\n", b"a").unwrap().contains("byte 1"));
        assert!(detail(Text, b"\xff\n", b"\xff").is_some());
        assert!(detail(Text, b"a\0", b"a").is_some());
    }

    #[test]
    fn each_mode_lets_pass_what_it_says_and_no_more() {
        for (mode, a, b, is_equal) in [
            (Lines, "b\r\na\n", "a\nb", true),
            (Lines, "a\na\nb", "a\nb\nb", false),
            (Lines, "a\n\nb", "a\nb", false),
            (Lines, "a", " a", false),
            (
                Json,
                r#"{"a":1,"b":[2.0]}"#,
                "{\"b\": [2e0],\n\"a\": 1}",
                true,
            ),
            (Json, "1\n2\n", "1 2", true),
            (Json, "1\n2\n", "[1,2]", false),
            (Json, "[1,2]", "[2,1]", false),
            (Json, r#"{"a":null}"#, "{}", false),
            (Json, "1", "\"1\"", false),
            (Json, "0.3", "0.30000000000000004", false),
            (Json, "9007199254740993", "9007199254740992", false),
            (Json, "18446744073709551617", "18446744073709551618", false),
            (
                Numbers,
                "x=0.3,  1e3",
                "x = 0.30000000000000004, 1000",
                true,
            ),
            (Numbers, "-0 .5", "0 0.50", true),
            (Numbers, "1000000000000", "1000000000001", false),
            (Numbers, "1e-12", "2e-12", false),
            (Numbers, "1 cat", "1 dog", false),
            (Numbers, "1", "-1", false),
            (Numbers, "1 2", "1", false),
            (Numbers, "a01", "a1", false),
            (Numbers, "1e999", "2e999", false),
            (Numbers, "nan", "0", false),
        ] {
            assert_eq!(agree(mode, Option::None, a, b), is_equal, "{a:?} and {b:?}");
        }
    }

    #[test]
    fn a_tolerance_is_a_share_of_large_numbers_and_absolute_for_small_ones() {
        for mode in [Numbers, Json] {
            assert!(agree(mode, Some(0.01), "[1000, 0]", "[1009, 0.009]"));
            assert!(!agree(mode, Some(0.01), "[1000]", "[1011]"));
            assert!(!agree(mode, Some(0.01), "[0]", "[0.011]"));
        }
        assert!(Comparer::new(Text, Some(0.1)).is_err() && Comparer::new(Json, Some(1.0)).is_err());
    }

    #[test]
    fn an_array_in_numpy_s_format_is_compared_number_by_number() {
        let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }\n";
        let data = [0.1f32, 2.0].map(f32::to_le_bytes).concat();
        let start = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..]].concat();
        let array = [&start, header.as_bytes(), &data].concat();
        let comparer = Comparer::new(Numbers, Some(0.001)).unwrap();
        assert!(comparer.difference(b"[0.1005, 2]", &array).is_none());
        assert!(comparer.difference(b"[0.102, 2]", &array).is_some());
    }

    #[test]
    fn the_remedy_is_the_first_mode_that_would_do() {
        let remedy = |a: &str, b: &str| Comparer::default().remedy(a.as_bytes(), b.as_bytes());
        assert_eq!(remedy("a\nb", "b\na"), Some(Lines));
        assert_eq!(remedy("[1, 2]", "[1,2]"), Some(Json));
        assert_eq!(remedy("pi 3.140", "pi 3.14"), Some(Numbers));
        assert!(remedy("a", "b").is_none());
    }

    #[test]
    fn a_long_line_is_shown_from_near_its_difference() {
        let [a, b] = ["a", "b"].map(|end| "é".repeat(300) + end);
        let found = Comparer::default().difference(a.as_bytes(), b.as_bytes());
        assert_eq!(
            found.unwrap().shown.unwrap().1[1],
            format!("…{}b", "é".repeat(30))
        );
    }
}
