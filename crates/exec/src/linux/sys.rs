//! The system calls that have no safe wrapper. This is the workspace's only `unsafe` code.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use benchclaim_types::{Bytes, Nanos};

/// A child that has ended, with what it and the children that it waited for used.
pub(super) struct Reaped {
    pub pid: i32,
    pub status: ExitStatus,
    pub cpu: Nanos,
    pub max_rss: Bytes,
}

/// The id of a child that has ended, which stays in `/proc` until it is [reaped](reap). This does
/// not wait. An error means that there are no children at all.
pub(super) fn ended_child() -> io::Result<Option<i32>> {
    // SAFETY: `siginfo_t` is plain data, for which zero is valid.
    let mut info: libc::siginfo_t = unsafe { std::mem::zeroed() };
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: the pointer is to a live local of the right type.
    check(unsafe { libc::waitid(libc::P_ALL, 0, &mut info, flags) })?;
    // SAFETY: `waitid` has set this field, to zero if no child has ended.
    Ok(Some(unsafe { info.si_pid() }).filter(|&pid| pid != 0))
}

/// Collects the child `pid` if it has ended, without waiting.
pub(super) fn reap(pid: i32) -> io::Result<Option<Reaped>> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the right types.
    let pid = unsafe { libc::wait4(pid, &mut status, libc::WNOHANG | libc::__WALL, &mut usage) };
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

/// Moves this process into new namespaces, and its later children into a new process namespace.
pub(super) fn unshare_all() -> io::Result<()> {
    let kinds = libc::CLONE_NEWUSER
        | libc::CLONE_NEWNS
        | libc::CLONE_NEWPID
        | libc::CLONE_NEWNET
        | libc::CLONE_NEWIPC
        | libc::CLONE_NEWUTS;
    // SAFETY: none of these flags touches memory or the descriptor table.
    check(unsafe { libc::unshare(kinds) })
}

/// The child's id in the parent, and 0 in the child. Call it only after [`unshare_all`].
pub(super) fn fork() -> io::Result<i32> {
    // SAFETY: the kernel refuses `unshare_all` to a process with threads and lets it start none
    // afterwards, so the child inherits no held lock.
    let pid = unsafe { libc::fork() };
    check(pid).map(|()| pid)
}

/// Makes the mount at `path` read-only, and if `deep` every mount under it.
pub(super) fn make_read_only(path: &Path, deep: bool) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    let flags = if deep { libc::AT_RECURSIVE } else { 0 };
    // SAFETY: the path and the structure outlive the call, and the size is the structure's.
    check(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &raw const change,
            size_of_val(&change),
        )
    })
}

/// Brings up this network namespace's own loopback interface.
pub(super) fn raise_loopback() -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    // SAFETY: `ifreq` is plain data, for which zero is valid.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    // SAFETY: this request reads one `ifreq`, whose name is terminated.
    check(unsafe {
        libc::ioctl(
            socket.as_raw_fd(),
            libc::SIOCSIFFLAGS as _,
            &raw const request,
        )
    })
}

fn check(result: impl Into<i64>) -> io::Result<()> {
    match result.into() {
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
