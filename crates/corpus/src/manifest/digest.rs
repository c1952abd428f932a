//! The corpus digest. Ledgers record it, so this encoding never changes.

use benchclaim_types::{Digest, Hasher};
use serde_json::Value;

use super::Manifest;
use crate::{Clip, Map};

impl Manifest {
    /// A hash of all that can change a result, and of nothing else.
    pub fn digest(&self) -> Digest {
        let mut clips: Vec<&Clip> = self.clips.iter().collect();
        clips.sort_by_key(|clip| &clip.id);
        let mut hasher = Hasher::default();
        let mut out = Encoder::default();
        out.text("bench corpus 1");
        out.text(&self.task);
        out.map(&self.options);
        for clip in clips {
            out.clip(clip);
            hasher.update(&out.0);
            out.0.clear();
        }
        hasher.update(out.0);
        hasher.finish()
    }
}

/// Writes each value as a tag, a 64-bit big-endian count, and its content.
#[derive(Default)]
struct Encoder(Vec<u8>);

impl Encoder {
    fn clip(&mut self, clip: &Clip) {
        self.text(&clip.id);
        self.bytes(b'h', &clip.input.sha256.0);
        self.optional(b'h', clip.truth.as_ref().map(|truth| &truth.sha256.0[..]));
        self.optional(b's', clip.part.as_deref().map(str::as_bytes));
        self.text(clip.split.as_str());
        self.text(&clip.group);
        self.optional(b's', clip.class.as_deref().map(str::as_bytes));
        self.map(&clip.meta);
    }

    fn head(&mut self, tag: u8, count: usize) {
        self.0.push(tag);
        self.0.extend((count as u64).to_be_bytes());
    }

    fn bytes(&mut self, tag: u8, bytes: &[u8]) {
        self.head(tag, bytes.len());
        self.0.extend_from_slice(bytes);
    }

    fn text(&mut self, text: &str) {
        self.bytes(b's', text.as_bytes());
    }

    fn optional(&mut self, tag: u8, bytes: Option<&[u8]>) {
        match bytes {
            Some(bytes) => self.bytes(tag, bytes),
            None => self.head(b'0', 0),
        }
    }

    fn map(&mut self, map: &Map) {
        let mut entries: Vec<_> = map.iter().filter(|(_, value)| !value.is_null()).collect();
        entries.sort_by_key(|(key, _)| *key);
        self.head(b'm', entries.len());
        for (key, value) in entries {
            self.text(key);
            self.value(value);
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.head(b'0', 0),
            Value::Bool(flag) => self.bytes(b'b', &[u8::from(*flag)]),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => self.bytes(b'i', &whole.to_be_bytes()),
                None => self.bytes(b'f', &number.as_f64().unwrap_or_default().to_be_bytes()),
            },
            Value::String(text) => self.text(text),
            Value::Array(items) => {
                self.head(b'a', items.len());
                items.iter().for_each(|item| self.value(item));
            }
            Value::Object(map) => self.map(map),
        }
    }
}
