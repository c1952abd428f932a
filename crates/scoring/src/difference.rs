//! Reads JSON with no digit lost, and finds the first place at which two values differ.

use serde_json::Value;

/// `json` with each integer of more than 18 digits made a string, which a parser will not round.
pub fn with_long_integers_quoted(json: &str) -> String {
    let in_number = |c: char| c.is_ascii_digit() || "+-.eE".contains(c);
    let (mut quoted, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(first) = rest.chars().next() {
        let mut escaped = false;
        let ends_string = |c: char| {
            let ends = !escaped && c == '"';
            escaped = !escaped && c == '\\';
            ends
        };
        let length = match first {
            '"' => rest[1..].find(ends_string).map(|end| end + 2),
            _ if in_number(first) => rest.find(|c| !in_number(c)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        let digits = token.strip_prefix('-').unwrap_or(token);
        if digits.len() > 18 && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            quoted.extend(["\"the integer ", token, "\""]);
        } else {
            quoted.push_str(token);
        }
        rest = after;
    }
    quoted
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A place, and what each value has there.
pub struct Difference<'a> {
    path: Vec<Step<'a>>,
    /// The two values there, of which one may be absent.
    pub sides: [Option<&'a Value>; 2],
}

/// One step of a JSON pointer.
pub fn pointer_step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

impl<'a> Difference<'a> {
    /// The first difference that `counts`.
    pub fn first(a: &'a Value, b: &'a Value, counts: impl Fn(&Self) -> bool) -> Option<Self> {
        let mut place = Self {
            path: Vec::new(),
            sides: [Some(a), Some(b)],
        };
        place.seek(&counts).then_some(place)
    }

    /// Moves to the first difference at or below this place, if there is one.
    fn seek(&mut self, counts: &dyn Fn(&Self) -> bool) -> bool {
        match self.sides {
            [Some(Value::Object(a)), Some(Value::Object(b))] => {
                let added = b.keys().filter(|key| !a.contains_key(*key));
                let mut keys = a.keys().chain(added);
                keys.any(|key| self.seek_below(Step::Key(key), [a.get(key), b.get(key)], counts))
            }
            [Some(Value::Array(a)), Some(Value::Array(b))] => (0..a.len().max(b.len()))
                .any(|at| self.seek_below(Step::Index(at), [a.get(at), b.get(at)], counts)),
            [a, b] => a != b && counts(self),
        }
    }

    fn seek_below(
        &mut self,
        step: Step<'a>,
        sides: [Option<&'a Value>; 2],
        counts: &dyn Fn(&Self) -> bool,
    ) -> bool {
        self.path.push(step);
        self.sides = sides;
        let found = self.seek(counts);
        if !found {
            self.path.pop();
        }
        found
    }

    /// Whether the place is a member of an object.
    pub fn is_member(&self) -> bool {
        matches!(self.path.last(), Some(Step::Key(_)))
    }

    /// The place, written as in `.tools[0].name`.
    pub fn dotted(&self) -> String {
        let step = |step: &Step<'_>| match step {
            Step::Key(key) => format!(".{key}"),
            Step::Index(at) => format!("[{at}]"),
        };
        self.path.iter().map(step).collect()
    }

    /// The place as a JSON pointer.
    pub fn pointer(&self) -> String {
        let step = |step: &Step<'_>| match step {
            Step::Key(key) => pointer_step(key),
            Step::Index(at) => format!("/{at}"),
        };
        self.path.iter().map(step).collect()
    }

    /// Both sides, to be shown.
    pub fn texts(&self) -> [String; 2] {
        (self.sides).map(|side| side.map_or("(nothing)".into(), Value::to_string))
    }
}
