//! Outputs that are vectors, such as embeddings, and the cosine between two of them.

use benchclaim_scoring::Flaw;
use benchclaim_types::text::{counted, number};

/// What a file of NumPy's own format begins with.
const NPY: &[u8] = b"\x93NUMPY";

/// The most numbers in one output.
const MOST_NUMBERS: usize = 50_000_000;
const TOO_MANY: &str = "has more than the limit of 50,000,000 numbers; split it into several clips";

/// Vectors of finite numbers. There is at least one, and none is empty.
#[derive(Debug, PartialEq)]
pub(super) struct Vectors(Vec<Vec<f64>>);

pub(super) fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(NPY)
}

/// The innermost lists of `text`, or its lines if it has no brackets.
fn of_text(text: &str) -> Result<Vec<Vec<f64>>, &'static str> {
    let is_bracketed = text.trim_start().starts_with('[');
    let ends = |c: char| match is_bracketed {
        true => matches!(c, '[' | ']'),
        false => matches!(c, '\n' | '\r'),
    };
    if text.matches('[').count() != text.matches(']').count() {
        return Err("has a bracket that is not closed");
    }
    let (mut rows, mut count) = (Vec::new(), 0);
    for row in text.split(ends) {
        let words = row.split(|c: char| c == ',' || c.is_whitespace());
        let words = words
            .filter(|word| !word.is_empty())
            .take(MOST_NUMBERS + 1 - count);
        let numbers: Result<Vec<f64>, _> = words.map(str::parse).collect();
        let numbers = numbers.map_err(|_| "holds more than numbers, commas and square brackets")?;
        count += numbers.len();
        if count > MOST_NUMBERS {
            return Err(TOO_MANY);
        }
        rows.extend((!numbers.is_empty()).then_some(numbers));
    }
    Ok(rows)
}

/// A number of half precision.
fn half(bits: u16) -> f64 {
    let (power, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
    let size = match power {
        0 => fraction * 2f64.powi(-14),
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(power - 15),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// The rows along the last axis of an array in NumPy's format, unless it is no such array.
fn of_npy(bytes: &[u8]) -> Option<Result<Vec<Vec<f64>>, &'static str>> {
    let (length, rest) = match bytes.strip_prefix(NPY)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    let header = str::from_utf8(header).ok()?.replace(' ', "");
    let field = |start: &str, end: char| Some(header.split_once(start)?.1.split_once(end)?.0);
    let shape = field("'shape':(", ')')?.split_terminator(',');
    let shape: Vec<usize> = shape.map(|it| it.parse().ok()).collect::<Option<_>>()?;
    type Read = fn(&[u8]) -> Option<f64>;
    let (size, read): (usize, Read) = match field("'descr':'", '\'')? {
        "<f2" => (2, |it| Some(half(u16::from_le_bytes(it.try_into().ok()?)))),
        "<f4" => (4, |it| Some(f32::from_le_bytes(it.try_into().ok()?).into())),
        "<f8" => (8, |it| Some(f64::from_le_bytes(it.try_into().ok()?))),
        "|i1" => (1, |it| Some(i8::from_le_bytes(it.try_into().ok()?).into())),
        "|u1" => (1, |it| Some((*it.first()?).into())),
        _ => return None,
    };
    let whole = (shape.iter()).try_fold(size, |whole, side| whole.checked_mul(*side))?;
    if whole != data.len() || whole == 0 || !header.contains("'fortran_order':False") {
        return None;
    }
    let rows = data.chunks(size * shape.last().unwrap_or(&1));
    if whole / size > MOST_NUMBERS {
        return Some(Err(TOO_MANY));
    }
    let rows = rows.map(|row| row.chunks(size).map(read).collect());
    rows.collect::<Option<_>>().map(Ok)
}

impl Vectors {
    /// Reads `bytes`, or says what is wrong with them. A column of single numbers is one vector.
    pub(super) fn read(bytes: &[u8]) -> Result<Self, &'static str> {
        let rows = match is_npy(bytes) {
            true => of_npy(bytes).ok_or(
                "is no whole .npy array of float16, float32, float64, int8 or uint8 in C order",
            )??,
            false => {
                let text = str::from_utf8(bytes).map_err(|_| "is neither text nor a .npy file")?;
                of_text(text.trim_start_matches('\u{feff}'))?
            }
        };
        if rows.is_empty() {
            return Err("is empty");
        }
        if !rows.iter().flatten().all(|number| number.is_finite()) {
            return Err("holds a number that is not finite");
        }
        let is_column = rows.iter().all(|row| row.len() == 1);
        Ok(Self(if is_column { vec![rows.concat()] } else { rows }))
    }

    /// The vectors as lines of numbers.
    pub(super) fn text(&self) -> String {
        let line =
            |row: &Vec<f64>| Vec::from_iter(row.iter().map(|it| format!("{it:?}"))).join(" ");
        Vec::from_iter(self.0.iter().map(line)).join("\n")
    }
}

/// The cosine of the angle between two vectors of one length, unless either is zero.
fn cosine(a: &[f64], b: &[f64]) -> Option<f64> {
    // Each is divided by its largest member, so that no square overflows or vanishes.
    let largest = |row: &[f64]| row.iter().fold(0.0, |most, it| it.abs().max(most));
    let (top_a, top_b) = (largest(a), largest(b));
    let (mut ab, mut aa, mut bb) = (0.0, 0.0, 0.0);
    for (x, y) in a.iter().zip(b).map(|(x, y)| (x / top_a, y / top_b)) {
        (ab, aa, bb) = (ab + x * y, aa + x * x, bb + y * y);
    }
    (top_a > 0.0 && top_b > 0.0).then(|| (ab / (aa * bb).sqrt()).clamp(-1.0, 1.0))
}

/// The cosine between each vector of `got` and the one in its place in `expected`.
pub(super) fn cosines(expected: &[u8], got: &[u8]) -> Result<Vec<f64>, Flaw> {
    let Vectors(got) =
        Vectors::read(got).map_err(|why| Flaw::malformed(format!("the output {why}")))?;
    let Vectors(expected) = Vectors::read(expected)
        .map_err(|why| Flaw::unchecked(format!("what was expected {why}")))?;
    if got.len() != expected.len() {
        let (has, wanted) = (counted(got.len(), "vector"), expected.len());
        return Err(Flaw::mismatch(format!(
            "the output has {has}, and not {wanted}"
        )));
    }
    let of_pair = |(place, (wanted, own)): (usize, (&Vec<f64>, &Vec<f64>))| {
        let problem = match cosine(wanted, own) {
            _ if own.len() != wanted.len() => {
                let has = counted(own.len(), "number");
                format!("has {has}, and not {}", wanted.len())
            }
            _ if own.len() == 1 => "is a single number, of which a cosine says nothing".into(),
            Some(cosine) => return Ok(cosine),
            None => "or the one expected is all zeros, and so has no direction".into(),
        };
        Err(Flaw::mismatch(format!("vector {place} {problem}")))
    };
    (1..).zip(expected.iter().zip(&got)).map(of_pair).collect()
}

/// The flaw of `cosines`, if any of them is more than `tolerance` below 1.
pub(super) fn flaw_of(cosines: &[f64], tolerance: f64) -> Option<Flaw> {
    // Vectors that differ only in their length may miss 1 in the last digits.
    let is_far = |(_, cosine): &(usize, &f64)| 1.0 - **cosine > tolerance + 1e-15;
    let (place, cosine) = (1..).zip(cosines).find(is_far)?;
    Some(Flaw::mismatch(format!(
        "the cosine of vector {place} is {} below 1, and the tolerance is {tolerance}",
        number(1.0 - cosine)
    )))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn npy(kind: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n");
        [NPY, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat()
    }

    #[test]
    fn vectors_read_the_same_however_they_are_written() {
        let singles = [1.0f32, -2.0, 0.5, 4.0].map(f32::to_le_bytes).concat();
        let halves = [0x3c00u16, 0xc000, 0x3800, 0x4400].map(u16::to_le_bytes);
        for output in [
            b"[[1, -2], [0.5, 4e0]]".to_vec(),
            b"[1,-2]\n[0.5,4]\n".to_vec(),
            b"[[ 1.\n  -2. ]\n [ 0.5  4. ]]".to_vec(),
            b"\xef\xbb\xbf1,-2\r\n0.5\t4\r\n".to_vec(),
            npy("<f4", "(2, 2)", &singles),
            npy("<f2", "(1, 2, 2)", &halves.concat()),
        ] {
            let wanted = Vectors(vec![vec![1.0, -2.0], vec![0.5, 4.0]]);
            assert_eq!(Vectors::read(&output), Ok(wanted));
        }
        assert_eq!(Vectors::read(b"1\n2\n"), Vectors::read(b"[1, 2]"));
    }

    #[test]
    fn a_cosine_ignores_length_and_is_taken_vector_by_vector() {
        let found = cosines(b"3 4\n1 0\n1e200 1e200", b"6 8\n3 4\n-1e-200 -1e-200").unwrap();
        assert_eq!(found, [1.0, 0.6, -1.0]);
        assert!(flaw_of(&found[..2], 0.41).is_none());
        let flaw = flaw_of(&found, 0.39).unwrap();
        assert!(flaw.detail.contains("vector 2 is 0.4000 below 1"));
    }

    #[test]
    fn what_has_no_direction_does_not_agree_even_with_itself() {
        for same in ["", "[]", "0 0", "nan 1", "5", "error", "[1 ... 2]", "[1, 2"] {
            assert!(cosines(same.as_bytes(), same.as_bytes()).is_err(), "{same}");
        }
        assert!(cosines(b"1 2 3", b"1 2").is_err() && cosines(b"1 2\n1 2", b"1 2").is_err());
    }

    #[test]
    fn an_array_past_the_limit_is_refused_unread() {
        let count = MOST_NUMBERS + 1;
        let array = npy("|u1", &format!("({count}, 1)"), &vec![0; count]);
        let refusal = Vectors::read(&array).unwrap_err().replace(',', "");
        assert!(refusal.contains(&format!("limit of {MOST_NUMBERS} numbers")));
    }

    proptest! {
        #[test]
        fn any_array_is_read_whole_or_refused(
            kind in "<f2|<f4|<f8|\\|i1|>f4",
            shape in "\\(([0-4],|99999999999999999999,|4294967296,){0,3}\\)",
            data in prop::collection::vec(any::<u8>(), 0..17),
        ) {
            if let Ok(vectors) = Vectors::read(&npy(&kind, &shape, &data)) {
                let size: usize = kind[2..].parse().unwrap();
                prop_assert_eq!(vectors.0.concat().len() * size, data.len());
                prop_assert_eq!(Vectors::read(vectors.text().as_bytes()), Ok(vectors));
            }
        }

        #[test]
        fn any_two_texts_give_true_cosines_or_a_flaw(a in "[-0-9e.,\\[\\] \n]{0,12}", b in "[-0-9, \n]{0,12}") {
            let found = cosines(a.as_bytes(), b.as_bytes()).unwrap_or_default();
            prop_assert!(found.iter().all(|cosine| (-1.0..=1.0).contains(cosine)));
        }
    }
}
