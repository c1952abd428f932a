//! A job where nothing is known of trees: only its first process is waited for and ended.

use std::io;
use std::process::{Child, Command, ExitStatus};

use crate::Observation;

pub(super) struct Family {
    pub first: Child,
}

impl Family {
    pub(super) fn spawn(command: &mut Command, _watch_memory: bool) -> io::Result<Self> {
        command.spawn().map(|first| Self { first })
    }

    /// How the first process ended, if it has.
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        self.first.try_wait().ok().flatten()
    }

    pub(super) fn sample_if_due(&mut self) {}

    pub(super) fn sample(&mut self) {}

    pub(super) fn end(&mut self) {
        // Either fails only if the process is gone already.
        let _ = self.first.kill();
        let _ = self.first.wait();
    }

    pub(super) fn describe(&self, _: &mut Observation) {}
}
