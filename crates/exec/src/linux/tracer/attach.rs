//! Starts a job with the launcher as its tracer.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::time::Instant;

use rustix::process::{DumpableBehavior, set_dumpable_behavior};

use super::{Tracer, filter};
use crate::Tracing;
use crate::platform::sys::{self, Resume};

const OPTIONS: i32 = libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_EXITKILL;

/// The child exits with this status if it got as far as `exec`, and that failed.
const NOT_EXECUTED: i32 = 127;

impl Tracer {
    /// Starts `command` by a real `fork`, so that it starts small.
    ///
    /// After an error, which says why there can be no trace, nothing of the command has run.
    pub(in crate::platform) fn spawn(
        command: &mut Command,
        tracing: Tracing,
        began: Instant,
    ) -> Result<Self, String> {
        let program = filter::program(tracing).ok_or("this processor is not supported")?;
        let plain = |error: io::Error| error.to_string();
        let (ours, theirs) = UnixStream::pair().map_err(plain)?;
        let mut ours = Some(ours);
        let child = sys::fork_into(|| {
            drop(ours.take());
            if await_tracer(theirs).is_err() || seccompiler::apply_filter(&program).is_err() {
                return 1;
            }
            let _ = command.exec();
            NOT_EXECUTED
        })
        .map_err(plain)?;
        let seized = ours.map_or(Ok(()), |line| seize(child, line));
        loop {
            let status = sys::await_change(child).map_err(plain)?;
            let raw = status.into_raw();
            match status.stopped_signal() {
                Some(_) if raw >> 16 == libc::PTRACE_EVENT_EXEC => {
                    let mut tracer = Self::new(child, began);
                    tracer.note(child, raw);
                    tracer.resume_all();
                    return Ok(tracer);
                }
                Some(signal) => {
                    let passed_on = if raw >> 16 == 0 { signal } else { 0 };
                    let _ = sys::resume(child, Resume::Run(passed_on));
                }
                None => {
                    return Err(match (seized, status.code()) {
                        (Err(_), _) => "ptrace is not allowed here",
                        (_, Some(NOT_EXECUTED)) => "the program could not be started under ptrace",
                        _ => "seccomp filters are not allowed here",
                    }
                    .to_owned());
                }
            }
        }
    }
}

/// Tells the launcher that this child can be seized, and waits until it has been.
fn await_tracer(mut line: UnixStream) -> io::Result<()> {
    // A launcher that is process 1 cannot be inspected, and its child inherits that.
    set_dumpable_behavior(DumpableBehavior::Dumpable)?;
    // Some profiles kill a process that calls ptrace, which must not befall the launcher.
    let _ = sys::resume(0, Resume::Run(0));
    line.write_all(&[0])?;
    line.read_exact(&mut [0])
}

/// If this fails, the line closes and the child exits.
fn seize(child: i32, mut line: UnixStream) -> io::Result<()> {
    line.read_exact(&mut [0])?;
    sys::seize(child, OPTIONS)?;
    line.write_all(&[0])
}
