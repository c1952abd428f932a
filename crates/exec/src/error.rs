//! Failures of an executor itself.

use std::io;
use std::path::PathBuf;

use crate::{ContainerError, Unavailable};

/// The executor could not do its job. A tool's own failures are observations, not errors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExecError {
    /// The launcher's program could not be run.
    #[error("cannot start {}: {cause}", program.display())]
    Start {
        /// The program.
        program: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The launcher went away or spoke nonsense.
    #[error("lost the process that launches the tools ({0}); run the command again")]
    Lost(String),
    /// The launcher could not arrange the conditions that were asked for.
    #[error("{0}")]
    Refused(String),
    /// A job has a sandbox, and there is no way to give it one.
    #[error(transparent)]
    Unconfined(#[from] Unavailable),
    /// A container cannot be had.
    #[error(transparent)]
    Container(#[from] ContainerError),
    /// This executor lacks a feature.
    #[error("{0} is not supported here")]
    Unsupported(&'static str),
}
