//! The project's files as they are now, which the caller reads.

use crate::{Pins, Record, Source, Spec};

/// A file that a tool was seen to use, and that is no longer as it was.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// Its path, as the line gives it.
    pub path: String,
    /// Whether it lies in the project's repository and git does not track it.
    pub is_built: bool,
    /// Whether it is not here at all.
    pub is_missing: bool,
}

/// Compares what a line recorded with what is here now.
pub trait Present: Sync {
    /// Those of the traced and tracked files in `pins`, which are those of `spec` in `record`, that differ.
    fn changed_files(&self, record: &Record, spec: &Spec, pins: &Pins) -> Vec<ChangedFile>;

    /// The files in which the source tree differs from `source`, unless it is the same. The list is
    /// empty if they cannot be named.
    fn changed_source(&self, source: &Source) -> Option<Vec<String>>;
}
