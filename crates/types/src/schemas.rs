//! The JSON Schemas of the units, as lines and settings files write them.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::amount::Amount;
use crate::{Bytes, Digest, Nanos};

macro_rules! schemas {
    ($($unit:ty as $name:literal: $schema:tt)*) => {$(
        impl JsonSchema for $unit {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    Nanos as "Nanos": { "description": "A duration in nanoseconds.", "type": "integer", "minimum": 0 }
    Bytes as "Bytes": { "description": "A number of bytes.", "type": "integer", "minimum": 0 }
    Digest as "Digest": { "type": "string", "pattern": "^(sha256:)?[0-9A-Fa-f]{64}$" }
    Amount<Nanos> as "Duration": {
        "type": "string",
        "pattern": "^ *([0-9.]+ *(ns|[uµμm]?s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?) *)+$",
        "examples": ["250ms", "60s", "1h30m"],
    }
    Amount<Bytes> as "Size": {
        "type": "string",
        "pattern": "^ *([0-9.]+ *([Bb]|[KMGTkmgt]([Ii]?[Bb])?) *)+$",
        "examples": ["512KiB", "2GB"],
    }
}
