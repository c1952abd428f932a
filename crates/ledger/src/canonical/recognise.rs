//! Recognises text that is in canonical form already, which is several times quicker than writing it.
//!
//! It never accepts what the writer would change or refuse. It gives up on rare forms, such as keys
//! outside ASCII and huge numbers, and the caller then asks the writer.

use super::{MAX_DEPTH, MAX_INTEGER};

/// The most digits that an integer can have and be below [`MAX_INTEGER`] for certain.
const SAFE_DIGITS: usize = 15;

/// The length of the canonical object that `text` starts with.
///
/// `member` is shown the key and the text of each of the object's own members.
pub(crate) fn object<'a>(text: &'a str, member: impl FnMut(&'a str, &'a str)) -> Option<usize> {
    // Folded without a branch, so that it is vectorised.
    let has_control = text
        .bytes()
        .fold(false, |found, byte| found | (byte < b' '));
    if has_control {
        return None;
    }
    Reader(text).object(0, 1, member)
}

/// Each method takes the place where something starts, and gives the place after it.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn byte(self, at: usize) -> Option<u8> {
        self.0.as_bytes().get(at).copied()
    }

    fn word(self, at: usize, word: &str) -> Option<usize> {
        let rest = self.0.as_bytes().get(at..)?;
        rest.starts_with(word.as_bytes()).then(|| at + word.len())
    }

    /// `depth` counts the arrays and objects around the value.
    fn value(self, at: usize, depth: usize) -> Option<usize> {
        match self.byte(at)? {
            b'"' => self.string(at),
            b'{' | b'[' if depth == MAX_DEPTH => None,
            b'{' => self.inner_object(at, depth + 1),
            b'[' => self.array(at, depth + 1),
            b't' => self.word(at, "true"),
            b'f' => self.word(at, "false"),
            b'n' => self.word(at, "null"),
            _ => self.number(at),
        }
    }

    fn inner_object(self, at: usize, depth: usize) -> Option<usize> {
        self.object(at, depth, |_, _| ())
    }

    fn object(
        self,
        at: usize,
        depth: usize,
        mut member: impl FnMut(&'a str, &'a str),
    ) -> Option<usize> {
        let mut at = self.word(at, "{")?;
        if let Some(end) = self.word(at, "}") {
            return Some(end);
        }
        let mut last = None;
        loop {
            let from = self.word(at, "\"")?;
            let to = self.quote_or_escape(from)?;
            let key = self.0.get(from..to)?;
            if !key.is_ascii() || last >= Some(key) {
                return None;
            }
            last = Some(key);
            let start = self.word(to, "\":")?;
            at = self.value(start, depth)?;
            member(key, self.0.get(start..at)?);
            match self.byte(at)? {
                b',' => at += 1,
                b'}' => return Some(at + 1),
                _ => return None,
            }
        }
    }

    fn array(self, mut at: usize, depth: usize) -> Option<usize> {
        if let Some(end) = self.word(at, "[]") {
            return Some(end);
        }
        loop {
            at = self.value(at + 1, depth)?;
            match self.byte(at)? {
                b',' => {}
                b']' => return Some(at + 1),
                _ => return None,
            }
        }
    }

    fn quote_or_escape(self, from: usize) -> Option<usize> {
        let rest = self.0.as_bytes().get(from..)?;
        Some(from + memchr::memchr2(b'"', b'\\', rest)?)
    }

    fn string(self, at: usize) -> Option<usize> {
        let mut at = at + 1;
        loop {
            at = self.quote_or_escape(at)?;
            match self.0.as_bytes()[at..] {
                [b'"', ..] => return Some(at + 1),
                [_, b'"' | b'\\' | b'b' | b't' | b'n' | b'f' | b'r', ..] => at += 2,
                _ => return None,
            }
        }
    }

    fn number(self, at: usize) -> Option<usize> {
        let rest = self.0.as_bytes().get(at..)?;
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let others = rest[digits..]
            .iter()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e'));
        let end = at + digits + others.count();
        let text = self.0.get(at..end)?;
        let is_canonical = if text.len() == digits && (1..=SAFE_DIGITS).contains(&digits) {
            digits == 1 || !text.starts_with('0')
        } else {
            let value: f64 = text.parse().ok()?;
            value.abs() <= MAX_INTEGER as f64 && ryu_js::Buffer::new().format(value) == text
        };
        is_canonical.then_some(end)
    }
}

#[cfg(test)]
mod tests {
    use benchclaim_types::Rng;

    use super::super::rewrite;
    use super::*;

    const SAMPLE: &str = r#"{"":0,"a":[1,-20,0.5,1e-7,9007199254740992,true,false,null,[],{}],"a0":{"b":"é\"\\\n","c":[[10.25]]},"b":"/"}"#;

    fn is_recognised(text: &str) -> bool {
        object(text, |_, _| ()) == Some(text.len())
    }

    #[test]
    fn the_members_of_a_canonical_object_are_shown_and_what_follows_is_left() {
        let (text, mut keys) = (format!("{SAMPLE},1"), Vec::new());
        let length = object(&text, |key, value| keys.push((key, value.len())));
        assert_eq!(length, Some(SAMPLE.len()));
        assert_eq!(keys, [("", 1), ("a", 55), ("a0", 30), ("b", 3)]);
    }

    #[test]
    fn nesting_is_limited_as_in_the_writer() {
        for depth in [MAX_DEPTH - 1, MAX_DEPTH] {
            let text = format!(r#"{{"a":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
            assert_eq!(is_recognised(&text), depth < MAX_DEPTH);
            assert_eq!(rewrite(&text).is_ok(), depth < MAX_DEPTH);
        }
    }

    #[test]
    fn whatever_is_recognised_the_writer_leaves_as_it_is() {
        let alphabet: Vec<char> = "{}[]\",:\\/-+.eE0123789abtnu \t\u{7f}é".chars().collect();
        let (mut rng, mut recognised) = (Rng::new(8785), 0);
        for _ in 0..50_000 {
            let mut text: Vec<char> = SAMPLE.chars().collect();
            for _ in 0..=rng.below(2) {
                let (at, new) = (rng.below(text.len()), alphabet[rng.below(alphabet.len())]);
                match rng.below(3) {
                    0 => text[at] = new,
                    1 => text.insert(at, new),
                    _ => drop(text.remove(at)),
                }
            }
            let text = String::from_iter(text);
            if is_recognised(&text) {
                assert_eq!(rewrite(&text).ok().as_ref(), Some(&text));
                recognised += 1;
            }
        }
        assert!(recognised > 1000, "only {recognised} were recognised");
    }
}
