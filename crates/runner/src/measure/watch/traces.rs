//! The traces of all the processes of one pass.

use benchclaim_exec::{Observation, Trace};
use benchclaim_types::Nanos;

/// What the processes of a pass did.
#[derive(Default)]
pub(crate) struct Traces {
    /// All that were traced, together.
    pub(crate) whole: Option<Trace>,
    /// The programs that the first process started, and the time that it took.
    pub(super) first: Option<(Trace, Nanos)>,
    /// The checks of their outputs, together.
    checks: Option<Trace>,
    /// Why any of them could not be traced.
    pub(crate) hindrance: Option<String>,
}

impl Traces {
    /// Takes the trace of a process that was to be traced.
    pub(crate) fn add(&mut self, seen: &mut Observation) {
        match seen
            .trace
            .take()
            .unwrap_or_else(|| Err("tracing needs Linux".into()))
        {
            Ok(trace) => {
                let starts = || Trace {
                    starts: trace.starts.clone(),
                    ..Trace::default()
                };
                self.first.get_or_insert_with(|| (starts(), seen.wall));
                self.whole.get_or_insert_default().extend(trace);
            }
            Err(why) => drop(self.hindrance.get_or_insert(why)),
        }
    }

    /// Takes the trace of a `prepare` command, whose files count as those of the run that follows. So a
    /// file that it makes anew is no kept result, and one that it copies from an earlier pass is.
    pub(crate) fn add_prepared(&mut self, mut trace: Trace) {
        // Deleting is what it is for.
        (trace.files.values_mut()).for_each(|access| access.removed = false);
        self.whole.get_or_insert_default().extend(Trace {
            files: trace.files,
            starts: trace.starts,
            ..Trace::default()
        });
    }

    /// Takes the trace of a check.
    pub(crate) fn add_checked(&mut self, trace: Trace) {
        self.checks.get_or_insert_default().extend(trace);
    }

    /// Takes out the traces of the checks, as those of a pass of their own.
    pub(crate) fn take_checked(&mut self) -> Option<Self> {
        self.checks.take().map(|checks| Self {
            whole: Some(checks),
            ..Self::default()
        })
    }

    /// Adds those of a `later` pass.
    pub(crate) fn extend(&mut self, later: Self) {
        later
            .checks
            .into_iter()
            .for_each(|trace| self.add_checked(trace));
        later
            .whole
            .into_iter()
            .for_each(|trace| self.whole.get_or_insert_default().extend(trace));
        self.first = later.first.or(self.first.take());
        self.hindrance = self.hindrance.take().or(later.hindrance);
    }
}
