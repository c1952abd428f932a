//! The system calls that have no safe wrapper. This is the workspace's only `unsafe` code.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use benchclaim_types::{Bytes, Nanos};

/// A child that has ended, with what it and the children that it waited for used.
pub(super) struct Reaped {
    pub pid: i32,
    pub status: ExitStatus,
    pub cpu: Nanos,
    pub max_rss: Bytes,
}

/// Collects one ended child without waiting. An error means that there are no children at all.
pub(super) fn reap() -> io::Result<Option<Reaped>> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the right types.
    let pid = unsafe { libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage) };
    let nanos =
        |time: libc::timeval| Nanos::secs(time.tv_sec as u64) + Nanos(time.tv_usec as u64 * 1000);
    match pid {
        ..0 => Err(io::Error::last_os_error()),
        0 => Ok(None),
        _ => Ok(Some(Reaped {
            pid,
            status: ExitStatus::from_raw(status),
            cpu: nanos(usage.ru_utime) + nanos(usage.ru_stime),
            max_rss: Bytes(usage.ru_maxrss as u64 * 1024),
        })),
    }
}

/// Makes `command` start by a real `fork` of a trimmed heap.
///
/// `exec` carries the old image's peak into `ru_maxrss`. After `vfork` that is all that this
/// process ever had resident; after `fork` it is only the pages that it has written.
pub(super) fn start_small(command: &mut Command) {
    // SAFETY: `malloc_trim` has no preconditions, and the closure does nothing.
    unsafe {
        #[cfg(target_env = "gnu")]
        libc::malloc_trim(0);
        command.pre_exec(|| Ok(()));
    }
}

/// Keeps descriptors that this process inherited from reaching its children.
pub(super) fn seal_descriptors() -> io::Result<()> {
    // SAFETY: with this flag nothing is closed now, so no owner of a descriptor is affected.
    check(unsafe {
        libc::syscall(
            libc::SYS_close_range,
            3,
            u32::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        )
    })
}

fn check(result: impl Into<i64>) -> io::Result<()> {
    match result.into() {
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
