//! Tests of the tasks through their public interfaces.
#![allow(clippy::unwrap_used)]

mod text;
