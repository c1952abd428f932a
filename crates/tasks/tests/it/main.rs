//! Tests of the tasks through their public interfaces.
#![allow(clippy::unwrap_used)]

#[cfg(feature = "vision")]
mod detect;
#[cfg(feature = "codegen")]
mod model;
#[cfg(feature = "vision")]
mod ocr;
mod outside;
#[cfg(feature = "speech")]
mod speech;
mod text;
#[cfg_attr(not(feature = "vision"), allow(dead_code))]
mod vision;
#[cfg(feature = "vision")]
mod vlm;

#[cfg(feature = "repair")]
mod repair;
