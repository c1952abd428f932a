//! Reads a value as a program prints it.
//!
//! JSON and the debug notations of most languages differ in small ways, so one reader takes them
//! all and a language needs no serialiser: `[1, 2]`, `(1, "a")`, `{"k": true}`, `None`, `Some(3)`
//! and `Some(value: 3)`. A constructor becomes an object with one key.

use serde_json::{Map, Value as Json};

use super::types::MAX_DEPTH;

/// The value that `text` spells, if it spells exactly one.
pub(super) fn read(text: &str) -> Option<Json> {
    let mut reader = Reader { rest: text };
    let value = reader.value(0)?;
    reader.rest.trim().is_empty().then_some(value)
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Option<Json> {
        if depth > MAX_DEPTH {
            return None;
        }
        for (open, close) in [('[', ']'), ('(', ')')] {
            if self.eat(open) {
                return self
                    .items(close, |reader| reader.value(depth + 1))
                    .map(Json::Array);
            }
        }
        if self.eat('{') {
            let entries = self.items('}', |reader| reader.entry(depth + 1))?;
            return Some(Json::Object(entries.into_iter().collect()));
        }
        if let Some(quote) = ['"', '\''].into_iter().find(|&quote| self.eat(quote)) {
            return self.string(quote).map(Json::String);
        }
        match self.word() {
            "true" | "True" => Some(true.into()),
            "false" | "False" => Some(false.into()),
            "null" | "None" => Some(Json::Null),
            name @ ("Some" | "Ok" | "Err") => self.constructor(name, depth + 1),
            number => serde_json::from_str(number).ok().map(Json::Number),
        }
    }

    fn constructor(&mut self, name: &str, depth: usize) -> Option<Json> {
        self.eat('(').then_some(())?;
        let start = self.rest;
        self.word();
        if !self.eat(':') {
            self.rest = start;
        }
        let inner = self.value(depth)?;
        self.eat(')')
            .then(|| Json::Object(Map::from_iter([(name.to_owned(), inner)])))
    }

    fn entry(&mut self, depth: usize) -> Option<(String, Json)> {
        let key = match self.value(depth)? {
            Json::String(text) => text,
            // Spelling a nested key again would double its escapes at each level.
            Json::Object(_) | Json::Array(_) => return None,
            other => other.to_string(),
        };
        self.eat(':').then_some(())?;
        Some((key, self.value(depth)?))
    }

    fn items<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') {
                return self.eat(close).then_some(items);
            }
        }
        Some(items)
    }

    fn string(&mut self, quote: char) -> Option<String> {
        let mut units: Vec<u16> = Vec::new();
        loop {
            let c = match self.next()? {
                c if c == quote => return String::from_utf16(&units).ok(),
                '\\' => match self.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'b' => '\u{8}',
                    'f' => '\u{c}',
                    '0' => '\0',
                    'x' => char::from_u32(self.hex(2)?)?,
                    'u' if self.rest.starts_with('{') => self.braced()?,
                    'u' => {
                        units.push(u16::try_from(self.hex(4)?).ok()?);
                        continue;
                    }
                    other => other,
                },
                c => c,
            };
            units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
        }
    }

    fn braced(&mut self) -> Option<char> {
        let (digits, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        self.rest = rest;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    }

    fn hex(&mut self, count: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"+-._".contains(c));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let c = chars.next()?;
        self.rest = chars.as_str();
        Some(c)
    }

    fn eat(&mut self, wanted: char) -> bool {
        let rest = self.rest.trim_start().strip_prefix(wanted);
        rest.inspect(|rest| self.rest = rest).is_some()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_language_prints_the_same_value() {
        let expected = json!([{"Some": [-1, "é\n😀"]}, null, true, {"2": 1.5}]);
        for text in [
            r#"[{"Some": [-1, "\u00e9\n\ud83d\ude00"]}, null, true, {"2": 1.5}]"#,
            r#"[Some((-1, "\u{e9}\n😀")), None, true, {2: 1.5}]"#,
            r#"[Some(value: (-1, "é\n😀")), None, true, {2: 1.5}]"#,
            r"[{'Some': (-1, '\xe9\n😀',)}, None, True, {2: 15e-1}]",
        ] {
            assert_eq!(read(text).as_ref(), Some(&expected), "{text}");
        }
    }

    #[test]
    fn what_is_not_one_value_is_refused() {
        for text in [
            "",
            "[1",
            "[1 2]",
            "1 2",
            "NaN",
            "Some(1",
            "\"a",
            &"[".repeat(100_000),
        ] {
            assert_eq!(read(text), None);
        }
    }

    proptest! {
        #[test]
        fn any_string_survives_json_and_debug_printing(text in any::<String>()) {
            prop_assert_eq!(read(&json!(text).to_string()), Some(json!(text)));
            prop_assert_eq!(read(&format!("{text:?}")), Some(json!(text)));
        }

        #[test]
        fn what_is_read_reads_the_same_as_json(text in r#"([\[\](){},:"'\\ux1é ]|Some|None){0,12}"#) {
            if let Some(value) = read(&text) {
                prop_assert_eq!(read(&value.to_string()), Some(value));
            }
        }
    }
}
