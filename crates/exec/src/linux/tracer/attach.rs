//! Starts a job with the launcher as its tracer.

use std::fs;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process};

use super::tracee::Tracee;
use super::{Tracer, filter};
use crate::Tracing;
use crate::platform::sys;

const OPTIONS: i32 = libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_EXITKILL;

impl Tracer {
    /// Starts `command`. After an error, which says why there can be no trace, nothing of it has run.
    pub(in crate::platform) fn spawn(
        command: &mut Command,
        tracing: Tracing,
        began: Instant,
    ) -> Result<Self, String> {
        let program = filter::program(tracing).ok_or("this processor is not supported")?;
        let plain = |error: io::Error| error.to_string();
        let (child, mut gate) = sys::spawn_held(command, program).map_err(plain)?;
        // A child that was killed for calling ptrace has no descriptors, even before it can be reaped.
        let seized = fs::symlink_metadata(Tracee(child).descriptor(0))
            .and_then(|_| sys::seize(child, OPTIONS))
            .and_then(|()| gate.write_all(&[0]));
        drop(gate);
        let mut status = sys::await_change(child).map_err(plain)?;
        if status.into_raw() >> 16 == libc::PTRACE_EVENT_EXEC {
            let mut tracer = Self::new(child, began);
            tracer.note(child, status.into_raw());
            tracer.resume_all();
            return Ok(tracer);
        }
        let reason = match (seized, status.code(), status.signal()) {
            (Err(_), ..) => "ptrace is not allowed here",
            (_, Some(sys::NOT_FILTERED), _) | (.., Some(libc::SIGSYS)) => {
                "seccomp filters are not allowed here"
            }
            _ => "the program could not be started under ptrace",
        };
        while status.stopped_signal().is_some() {
            let _ = Pid::from_raw(child).map(|child| kill_process(child, Signal::KILL));
            status = sys::await_change(child).map_err(plain)?;
        }
        Err(reason.to_owned())
    }
}
