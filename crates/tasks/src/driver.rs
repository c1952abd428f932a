//! Tools that are not programs, which a task drives itself.

use std::path::{Path, PathBuf};

use benchclaim_corpus::Clip;
use benchclaim_types::Nanos;

use crate::{Options, ScoreError, TaskError};

/// What a task needs to make a [`Driver`].
pub struct DriverRequest<'a> {
    /// The tool, in the task's own terms.
    pub settings: &'a Options,
    /// The folder of `bench.toml`.
    pub project: &'a Path,
    /// Where its answers come from.
    pub answers: Answers<'a>,
}

/// Where a driven tool's answers come from.
#[derive(Clone, Copy)]
pub enum Answers<'a> {
    /// The tool is asked. Until the run is finished, what it has answered is kept in this file,
    /// and the next run goes on from there.
    Asked(&'a Path),
    /// Nothing is asked: these outputs of an earlier run are checked again.
    Kept(&'a [Vec<u8>]),
}

/// A tool whose every answer is paid for, such as a model behind an API.
pub trait Driver: Sync {
    /// How many clips it may be given at once.
    fn width(&self) -> usize;

    /// Its output for `clip` in `round`, counted from 0, and the time that this took.
    fn answer(&self, clip: &Clip, round: u32) -> Result<(Vec<u8>, Nanos), ScoreError>;

    /// What it is made of.
    fn parts(&self) -> Parts;

    /// Says that every clip was answered and recorded, so that nothing is left to resume.
    fn finish(&self) -> Result<(), TaskError>;
}

/// What a driven tool is made of.
pub struct Parts {
    /// Its version.
    pub version: Option<String>,
    /// The programs that it starts, each with the name that it is declared by.
    pub programs: Vec<(String, PathBuf)>,
    /// How many answers an unfinished run has left for this one.
    pub resumed: usize,
}
