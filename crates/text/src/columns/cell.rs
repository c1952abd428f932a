//! One value of a table, whatever the table's format.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Null,
    Text(String),
    Bytes(Vec<u8>),
    /// The name of a file, where the table says that it is one.
    File(String),
    /// A number, a boolean, a list or an object.
    Json(Value),
}

impl Cell {
    /// A JSON value. Hugging Face keeps a picture or a sound as an object of `bytes` and `path`.
    pub(super) fn of_json(value: Value) -> Result<Self, &'static str> {
        Ok(match value {
            Value::Null => Self::Null,
            Value::String(text) => Self::Text(text),
            Value::Object(parts) if is_media(parts.keys().map(String::as_str)) => {
                let part = |name| parts.get(name).and_then(Value::as_str);
                let bytes = part("bytes").map(|text| STANDARD.decode(text)).transpose();
                let bytes = bytes.map_err(|_| "has `bytes` that are not Base64; write them so")?;
                Self::of_media(bytes, part("path").map(String::from))
            }
            other => Self::Json(other),
        })
    }

    pub(super) fn of_media(bytes: Option<Vec<u8>>, path: Option<String>) -> Self {
        (bytes.map(Self::Bytes).or(path.map(Self::File))).unwrap_or(Self::Null)
    }

    /// The cell as text, which is empty for a null.
    pub(super) fn into_text(self) -> Result<String, &'static str> {
        match self {
            Self::Null => Ok(String::new()),
            Self::Text(text) | Self::File(text) => Ok(text),
            Self::Json(value) => Ok(value.to_string()),
            Self::Bytes(bytes) => {
                String::from_utf8(bytes).map_err(|_| "holds bytes, not text; name another column")
            }
        }
    }

    pub(super) fn into_json(self) -> Result<Value, &'static str> {
        match self {
            Self::Null => Ok(Value::Null),
            Self::Json(value) => Ok(value),
            other => other.into_text().map(Value::String),
        }
    }
}

/// Whether an object with these `parts` stands for one file.
pub(super) fn is_media<'a>(mut parts: impl Iterator<Item = &'a str> + Clone) -> bool {
    parts.clone().any(|name| name == "bytes") && parts.all(|name| matches!(name, "bytes" | "path"))
}
