//! A job's standard streams and output files, and the limit on them.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{io, mem};

use benchclaim_types::Bytes;
use rustix::event::PollFlags;
use rustix::process::{Resource, getrlimit, setrlimit};

use super::pipes::{Capture, Dialogue};
use super::wire::Spec;
use crate::Answer;
use crate::executor::LONGEST_LINE;

pub(super) struct Streams {
    stdout_file: Option<File>,
    stdout: Option<Capture>,
    stderr: Capture,
    dialogue: Option<Dialogue>,
    outputs: Vec<OsString>,
    most: Bytes,
}

pub(super) fn named(path: &OsStr, error: io::Error) -> String {
    format!("{}: {error}", path.display())
}

impl Streams {
    /// Opens the streams and gives `command` its ends of them. The error says what could not be opened.
    pub(super) fn attach(command: &mut Command, spec: &Spec, served: bool) -> Result<Self, String> {
        let plain = |error: io::Error| error.to_string();
        let (mut dialogue, mut stdout, mut stdout_file) = (None, None, None);
        match &spec.stdin {
            _ if served => {
                let (opened, reader) = Dialogue::open().map_err(plain)?;
                dialogue = Some(opened);
                command.stdin(reader)
            }
            Some(path) => command.stdin(File::open(path).map_err(|error| named(path, error))?),
            // `Stdio::null` opens the device within the timed span.
            None => {
                command.stdin(File::open("/dev/null").map_or_else(|_| Stdio::null(), Stdio::from))
            }
        };
        if let Some(path) = spec.stdout.as_ref().filter(|_| !served) {
            let file = replace(Path::new(path)).map_err(|error| named(path, error))?;
            command.stdout(file.try_clone().map_err(plain)?);
            stdout_file = Some(file);
        } else {
            let (capture, writer) = Capture::open().map_err(plain)?;
            command.stdout(writer);
            stdout = Some(capture);
        }
        let (stderr, writer) = Capture::open().map_err(plain)?;
        command.stderr(writer);
        let most = limit_file_size(spec.max_output).map_err(plain)?;
        Ok(Self {
            stdout_file,
            stdout,
            stderr,
            dialogue,
            outputs: spec.outputs.clone(),
            most,
        })
    }

    pub(super) fn spawned_at(&mut self, when: Instant) {
        if let Some(dialogue) = &mut self.dialogue {
            dialogue.asked = when;
        }
    }

    /// Standard error, output and input, each if there is something to wait for on it.
    pub(super) fn sources(&self) -> [Option<(BorrowedFd<'_>, PollFlags)>; 3] {
        let dialogue = self.dialogue.as_ref();
        // While a line waits to be asked for, the pipe holds the tool back.
        let stdout = self
            .stdout
            .as_ref()
            .filter(|_| !dialogue.is_some_and(Dialogue::has_line));
        [
            Some((self.stderr.as_fd(), PollFlags::IN)),
            stdout.map(|stdout| (stdout.as_fd(), PollFlags::IN)),
            dialogue
                .and_then(Dialogue::pending_input)
                .map(|stdin| (stdin, PollFlags::OUT)),
        ]
    }

    /// Serves those of the [`sources`](Self::sources) that are ready.
    pub(super) fn tend(&mut self, [stderr, stdout, stdin]: [bool; 3]) {
        if stdout && let Some(stdout) = &mut self.stdout {
            stdout.drain(|bytes| {
                self.dialogue
                    .iter_mut()
                    .for_each(|dialogue| dialogue.push(bytes))
            });
        }
        if stderr {
            self.stderr.drain(|_| ());
        }
        if stdin && let Some(dialogue) = &mut self.dialogue {
            dialogue.flush();
        }
    }

    pub(super) fn write_line(&mut self, line: String) {
        if let Some(dialogue) = &mut self.dialogue {
            dialogue.write_line(line);
        }
    }

    pub(super) fn take_answer(&mut self) -> Option<Answer> {
        if self.line_flooded() {
            return None;
        }
        let (bytes, wall) = self.dialogue.as_mut()?.take_line()?;
        if let Some(stdout) = &mut self.stdout {
            mem::take(&mut stdout.recent);
        }
        let stderr_tail = mem::take(&mut self.stderr.recent).text();
        Some(Answer::Line {
            bytes,
            wall: wall.into(),
            stderr_tail,
        })
    }

    /// Takes in the last lines of a served tool that has exited.
    pub(super) fn end_output(&mut self) {
        self.tend([false, self.dialogue.is_some(), false]);
        self.dialogue.iter_mut().for_each(Dialogue::end_output);
    }

    /// Closes a served tool's input. What it prints from now on is no longer split into lines.
    pub(super) fn end_dialogue(&mut self) {
        self.dialogue = None;
    }

    /// The ends of standard output and standard error, once nothing can write to them.
    pub(super) fn tails(&mut self) -> [String; 2] {
        self.end_dialogue();
        self.tend([true, true, false]);
        [self.stdout.as_ref(), Some(&self.stderr)]
            .map(|pipe| pipe.map(|pipe| pipe.tail.text()).unwrap_or_default())
    }

    fn line_flooded(&self) -> bool {
        self.dialogue
            .as_ref()
            .is_some_and(|dialogue| dialogue.longest > self.most.0.min(LONGEST_LINE))
    }

    pub(super) fn pipes_flooded(&self) -> bool {
        let mut pipes = self.stdout.iter().chain([&self.stderr]);
        pipes.any(|pipe| pipe.recent.total() > self.most.0) || self.line_flooded()
    }

    pub(super) fn files_flooded(&self) -> bool {
        let outputs = self.outputs.iter().map(fs::metadata);
        let mut files = self
            .stdout_file
            .iter()
            .map(File::metadata)
            .chain(outputs)
            .flatten();
        files.any(|file| file.is_file() && file.len() > self.most.0)
    }
}

/// Makes a new file for standard output, and follows no link that an earlier job left in its place.
///
/// Truncating instead would make ext4 flush the file when the job closes it.
fn replace(path: &Path) -> io::Result<File> {
    match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            let kind = fs::symlink_metadata(path)?.file_type();
            if path.starts_with("/dev") && !kind.is_file() || !(kind.is_file() || kind.is_symlink())
            {
                return Err(io::Error::other("not a plain file"));
            }
            fs::remove_file(path)?;
            File::create_new(path)
        }
        other => other,
    }
}

/// Lets children write files of one byte more than `most`, so that a flood can be told from a
/// perfect fit. Returns `most`, or less if the hard limit demands it.
fn limit_file_size(most: Bytes) -> io::Result<Bytes> {
    let mut limit = getrlimit(Resource::Fsize);
    let allowed = most
        .0
        .saturating_add(1)
        .min(limit.maximum.unwrap_or(i64::MAX.cast_unsigned()));
    if limit.current.replace(allowed) != Some(allowed) {
        setrlimit(Resource::Fsize, limit)?;
    }
    Ok(Bytes(allowed.saturating_sub(1)))
}
