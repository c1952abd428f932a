//! Linux's system calls that have no safe wrapper. This and `usage` are the workspace's only `unsafe` code.
#![allow(unsafe_code)]

pub(super) mod nvml;

use std::ffi::CString;
use std::io::{self, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use seccompiler::BpfProgram;

pub(super) use crate::usage::children_cpu;
use crate::usage::{self, Reaped};

/// The id of a child or traced thread that has ended or has stopped for the tracer, and whether it
/// has ended. It stays in `/proc` until it is [reaped](reap).
///
/// This does not wait. An error means that there are no children at all.
pub(super) fn changed_child() -> io::Result<Option<(i32, bool)>> {
    // SAFETY: `siginfo_t` is plain data, for which zero is valid.
    let mut info: libc::siginfo_t = unsafe { std::mem::zeroed() };
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: the pointer is to a live local of the right type.
    check(unsafe { libc::waitid(libc::P_ALL, 0, &mut info, flags) })?;
    // SAFETY: `waitid` has set this field, to zero if no child has changed.
    let pid = unsafe { info.si_pid() };
    Ok((pid != 0).then_some((pid, info.si_code != libc::CLD_TRAPPED)))
}

/// Collects the child `pid` if it has ended, or its stop if it is traced, without waiting.
pub(super) fn reap(pid: i32) -> io::Result<Option<Reaped>> {
    usage::reap(pid, libc::WNOHANG | libc::__WALL)
}

/// Waits until the child `pid` ends or stops for the tracer, and collects that.
pub(super) fn await_change(pid: i32) -> io::Result<ExitStatus> {
    let mut status = 0;
    loop {
        // SAFETY: the pointer is to a live local of the right type.
        match check(unsafe { libc::waitpid(pid, &mut status, libc::__WALL) }) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            waited => return waited.map(|()| ExitStatus::from_raw(status)),
        }
    }
}

/// Gives the free parts of the heap back to the kernel.
pub(super) fn trim_heap() {
    // SAFETY: `malloc_trim` has no preconditions.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}

/// Makes `command` start by a real `fork` of a trimmed heap.
///
/// `exec` carries the old image's peak into `ru_maxrss`. After `vfork` that is all that this
/// process ever had resident; after `fork` it is only the pages that it has written.
pub(super) fn start_small(command: &mut Command) {
    trim_heap();
    // SAFETY: the closure does nothing.
    unsafe { command.pre_exec(|| Ok(())) };
}

/// A child of [`spawn_held`] exits with this status if it could not put itself under its filter.
pub(super) const NOT_FILTERED: i32 = 2;

/// The address of the filter while [`spawn_held`] forks, and otherwise zero. Reading it calls no function.
static mut HELD_FILTER: usize = 0;

/// Forks for `command`, and gives the id of the child, which is held before its `exec`. It goes on
/// under `filter` when a byte is written to the pipe, and exits if the pipe is closed instead.
///
/// If the `exec` fails, the child aborts. A later spawn of `command` is an ordinary one. The child
/// makes only bare system calls, since each page of code that it touches counts in its `ru_maxrss`.
pub(super) fn spawn_held(
    command: &mut Command,
    filter: BpfProgram,
) -> io::Result<(i32, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    let gate = reader.as_raw_fd();
    let program = libc::sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_ptr().cast_mut().cast(),
    };
    let hold = move || {
        // SAFETY: the child has one thread.
        let program = unsafe { HELD_FILTER };
        if program == 0 {
            return Ok(());
        }
        let (on, none) = (1_usize, 0_usize);
        // SAFETY: the pointers are to live locals. The descriptors that are closed belong to a
        // copy of the launcher that opens no more, and ends in `exec`, `_exit` or `abort`.
        unsafe {
            // A launcher that is process 1 cannot be inspected, and its child inherits that.
            libc::syscall(libc::SYS_prctl, libc::PR_SET_DUMPABLE, on, none, none, none);
            // Some profiles kill a process that calls ptrace, which must not befall the launcher.
            libc::syscall(libc::SYS_ptrace, libc::PTRACE_CONT, none, none, none);
            // The parent's `spawn` returns once the pipe for the result of `exec` is closed.
            if gate > 3 && libc::syscall(libc::SYS_close_range, 3, gate - 1, 0) != 0
                || libc::syscall(libc::SYS_close_range, gate + 1, u32::MAX, 0) != 0
                || libc::syscall(libc::SYS_read, gate, &mut 0_u8, on) != 1
            {
                libc::_exit(1);
            }
            libc::syscall(
                libc::SYS_prctl,
                libc::PR_SET_NO_NEW_PRIVS,
                on,
                none,
                none,
                none,
            );
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            if libc::syscall(libc::SYS_seccomp, mode, 0, program) != 0 {
                libc::_exit(NOT_FILTERED);
            }
        }
        Ok(())
    };
    // SAFETY: the closure neither allocates nor locks, and the launcher has one thread.
    let child = unsafe {
        HELD_FILTER = (&raw const program).expose_provenance();
        let child = command.pre_exec(hold).spawn();
        HELD_FILTER = 0;
        child
    };
    Ok((child?.id().cast_signed(), writer))
}

/// Becomes the tracer of `pid`, which does not stop.
pub(super) fn seize(pid: i32, options: i32) -> io::Result<()> {
    // SAFETY: this request takes no pointer.
    check(unsafe { libc::ptrace(libc::PTRACE_SEIZE, pid, 0_usize, options as usize) })
}

/// How a thread is to go on from a stop for its tracer.
pub(super) enum Resume {
    /// It runs, and gets this signal unless that is zero.
    Run(i32),
    /// It stops again at the end of its system call.
    UntilCallEnds,
    /// It stays stopped until its process gets SIGCONT.
    StayStopped,
}

pub(super) fn resume(thread: i32, how: Resume) -> io::Result<()> {
    let (request, signal) = match how {
        Resume::Run(signal) => (libc::PTRACE_CONT, signal),
        Resume::UntilCallEnds => (libc::PTRACE_SYSCALL, 0),
        Resume::StayStopped => (libc::PTRACE_LISTEN, 0),
    };
    // SAFETY: these requests take no pointer.
    check(unsafe { libc::ptrace(request, thread, 0_usize, signal as usize) })
}

/// The system call at which a thread has stopped, laid out as the kernel's `ptrace_syscall_info`.
#[derive(Default)]
#[repr(C)]
pub(super) struct Call {
    _kind: u32,
    pub arch: u32,
    _pointers: [u64; 2],
    number_or_result: u64,
    arguments: [u64; 6],
}

impl Call {
    /// The call's number, if it is about to begin.
    pub(super) fn number(&self) -> u64 {
        self.number_or_result
    }

    /// The call's arguments, if it is about to begin.
    pub(super) fn arguments(&self) -> [u64; 6] {
        self.arguments
    }

    /// The call's result, if it has ended.
    pub(super) fn result(&self) -> i64 {
        self.number_or_result.cast_signed()
    }
}

/// This needs Linux 5.3 or later.
pub(super) fn stopped_call(thread: i32) -> io::Result<Call> {
    let mut call = Call::default();
    let (request, size) = (libc::PTRACE_GET_SYSCALL_INFO, size_of_val(&call));
    // SAFETY: the kernel writes at most `size` bytes, and any bytes are valid for a `Call`.
    check(unsafe { libc::ptrace(request, thread, size, &raw mut call) }).map(|()| call)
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
pub(super) fn unshare_all(keep_network: bool) -> io::Result<()> {
    let kinds = libc::CLONE_NEWUSER
        | libc::CLONE_NEWNS
        | libc::CLONE_NEWPID
        | if keep_network { 0 } else { libc::CLONE_NEWNET }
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
