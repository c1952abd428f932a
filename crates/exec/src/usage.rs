//! The calls of every Unix by which a child is collected with what it used. They have no safe wrapper.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use benchclaim_types::{Bytes, Nanos};

/// A child that has ended, with what it and the children that it waited for used.
pub(crate) struct Reaped {
    pub status: ExitStatus,
    pub cpu: Nanos,
    /// The part of that which was spent in the kernel.
    pub system: Nanos,
    pub max_rss: Bytes,
}

/// Collects the child `pid`, as `wait4` does with `flags`.
pub(crate) fn reap(pid: i32, flags: libc::c_int) -> io::Result<Option<Reaped>> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the right types.
    match unsafe { libc::wait4(pid, &mut status, flags, &mut usage) } {
        ..0 => Err(io::Error::last_os_error()),
        0 => Ok(None),
        _ => Ok(Some(Reaped {
            status: ExitStatus::from_raw(status),
            cpu: cpu_of(&usage),
            system: nanos(usage.ru_stime),
            max_rss: max_rss_of(&usage),
        })),
    }
}

/// Sends `signal` to a process, or to a group by its negated id, and says whether there was one.
pub(crate) fn signal(target: i32, signal: libc::c_int) -> bool {
    // SAFETY: `kill` takes no pointer.
    unsafe { libc::kill(target, signal) == 0 }
}

/// What macOS charges to the process `pid`. Unlike its resident set, that covers its compressed
/// pages and its buffers on the GPU.
#[cfg(target_os = "macos")]
pub(crate) fn charged_to(pid: i32) -> Option<Bytes> {
    // SAFETY: the structure is plain integers, for which zero is valid.
    let mut info: libc::rusage_info_v2 = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a live local of the version that is asked for.
    let status =
        unsafe { libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V2, (&raw mut info).cast()) };
    (status == 0).then_some(Bytes(info.ri_phys_footprint))
}

/// Other systems have no such figure.
#[cfg(not(target_os = "macos"))]
pub(crate) fn charged_to(_pid: i32) -> Option<Bytes> {
    None
}

/// The largest that this process has been.
pub(crate) fn own_max_rss() -> Bytes {
    max_rss_of(&usage_of(libc::RUSAGE_SELF))
}

/// The CPU time of all the children that this process has ever reaped.
#[cfg(target_os = "linux")]
pub(crate) fn children_cpu() -> Nanos {
    cpu_of(&usage_of(libc::RUSAGE_CHILDREN))
}

fn usage_of(who: libc::c_int) -> libc::rusage {
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a live local of the right type.
    unsafe { libc::getrusage(who, &mut usage) };
    usage
}

fn max_rss_of(usage: &libc::rusage) -> Bytes {
    let unit = if cfg!(target_vendor = "apple") {
        1
    } else {
        1024
    };
    Bytes(usage.ru_maxrss as u64 * unit)
}

fn nanos(time: libc::timeval) -> Nanos {
    Nanos::secs(time.tv_sec as u64) + Nanos(time.tv_usec as u64 * 1000)
}

fn cpu_of(usage: &libc::rusage) -> Nanos {
    nanos(usage.ru_utime) + nanos(usage.ru_stime)
}
