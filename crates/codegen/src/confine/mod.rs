//! Runs generated code, confined.

mod toolchain;
mod workspace;

pub(super) use toolchain::{Toolchain, Unrunnable};
pub(super) use workspace::{Ran, Workspace};
