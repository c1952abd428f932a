//! Pipes to and from a job. None of them can block the launcher or fill its memory.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::mem;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::io::ioctl_fionbio;

use crate::tail::Tail;

/// Reads from one pipe in one turn. This empties the largest pipe, yet a flood cannot starve the rest.
const READS_PER_TURN: usize = 64;

/// A pipe from the job.
pub(super) struct Capture {
    pipe: PipeReader,
    /// Held so that the pipe never reports its end, which would be a wake-up in the timed span.
    _writer: PipeWriter,
    pub tail: Tail,
    /// What came since the last answer.
    pub recent: Tail,
}

impl Capture {
    pub(super) fn open() -> io::Result<(Self, PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        ioctl_fionbio(&pipe, true)?;
        let capture = Self {
            pipe,
            _writer: writer.try_clone()?,
            tail: Tail::default(),
            recent: Tail::default(),
        };
        Ok((capture, writer))
    }

    /// Reads what is there, and shows it to `also`.
    pub(super) fn drain(&mut self, mut also: impl FnMut(&[u8])) {
        let mut buffer = [0; 16 << 10];
        for _ in 0..READS_PER_TURN {
            let Ok(count) = self.pipe.read(&mut buffer) else {
                break;
            };
            let bytes = &buffer[..count];
            also(bytes);
            self.tail.push(bytes);
            self.recent.push(bytes);
            if count < buffer.len() {
                break;
            }
        }
    }
}

impl AsFd for Capture {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }
}

/// The requests to a served tool and its lines, with their times.
pub(super) struct Dialogue {
    input: Option<PipeWriter>,
    unsent: VecDeque<u8>,
    partial: Vec<u8>,
    lines: VecDeque<(Vec<u8>, Instant)>,
    /// When the last request was written, or the tool was spawned.
    pub asked: Instant,
    /// The length of the longest line so far, finished or not.
    pub longest: u64,
}

impl Dialogue {
    pub(super) fn open() -> io::Result<(Self, PipeReader)> {
        let (reader, input) = io::pipe()?;
        ioctl_fionbio(&input, true)?;
        let dialogue = Self {
            input: Some(input),
            unsent: VecDeque::new(),
            partial: Vec::new(),
            lines: VecDeque::new(),
            asked: Instant::now(),
            longest: 0,
        };
        Ok((dialogue, reader))
    }

    pub(super) fn write_line(&mut self, line: String) {
        self.unsent.extend(line.as_bytes());
        self.unsent.push_back(b'\n');
        self.asked = Instant::now();
        self.flush();
    }

    pub(super) fn flush(&mut self) {
        let Some(input) = self.input.as_mut().filter(|_| !self.unsent.is_empty()) else {
            return;
        };
        match input.write(self.unsent.make_contiguous()) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.input = None,
            Err(_) => {}
        }
    }

    /// The pipe, while there is something left to write to it.
    pub(super) fn pending_input(&self) -> Option<BorrowedFd<'_>> {
        self.input
            .as_ref()
            .filter(|_| !self.unsent.is_empty())
            .map(AsFd::as_fd)
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        let now = Instant::now();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let ended = piece.strip_suffix(b"\n");
            self.partial.extend_from_slice(ended.unwrap_or(piece));
            self.longest = self.longest.max(self.partial.len() as u64);
            if ended.is_some() {
                self.lines.push_back((mem::take(&mut self.partial), now));
            }
        }
    }

    /// Counts a last line that has no line end.
    pub(super) fn end_output(&mut self) {
        if !self.partial.is_empty() {
            self.push(b"\n");
        }
    }

    pub(super) fn has_line(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The next line and the time from the request to it. A line that came before the request
    /// is timed to now.
    pub(super) fn take_line(&mut self) -> Option<(Vec<u8>, Duration)> {
        let (line, at) = self.lines.pop_front()?;
        let wall = at.checked_duration_since(self.asked);
        Some((line, wall.unwrap_or_else(|| self.asked.elapsed())))
    }
}
