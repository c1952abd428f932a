//! Tests of the tasks through their public interfaces.
#![allow(clippy::unwrap_used)]

#[cfg(feature = "codegen")]
mod model;
#[cfg(feature = "speech")]
mod speech;
mod text;

#[cfg(feature = "repair")]
mod repair;
