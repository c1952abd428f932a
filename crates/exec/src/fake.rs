//! An executor that starts nothing.

use crate::{ExecError, Executor, Host, Job, Observation, Session};

/// An executor for tests, whose observations come from a closure.
pub struct Fake(Box<dyn FnMut(&Job) -> Observation + Send>);

impl Fake {
    /// `observe` stands in for each run, and may write the job's output files.
    pub fn new(observe: impl FnMut(&Job) -> Observation + Send + 'static) -> Self {
        Self(Box::new(observe))
    }
}

impl Executor for Fake {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        Ok((self.0)(job))
    }

    fn serve(&mut self, _: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        Err(ExecError::Unsupported("serving from a fake executor"))
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        Ok(Host::portable())
    }
}
