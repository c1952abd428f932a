//! The seccomp filter that stops a thread for the tracer.
//!
//! It is put together here because `seccompiler` kills a process that makes calls of another ABI.

use seccompiler::{BpfProgram, sock_filter};

use super::calls;
use crate::Tracing;
use crate::platform::sys::Call;

/// The kernel's `AUDIT_ARCH` value for this build's system calls.
const NATIVE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(target_arch = "aarch64") {
    Some(0xc000_00b7)
} else {
    None
};

/// The numbers of the x32 calls begin here.
const X32: u32 = 0x4000_0000;
/// A number from here on is negative, and names no call.
const NO_CALL: u32 = 0x8000_0000;

/// These are offsets in `struct seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;

pub(super) fn is_native(call: &Call) -> bool {
    Some(call.arch) == NATIVE && call.number() < X32.into()
}

/// The filter, if this processor's calls are known.
pub(super) fn program(tracing: Tracing) -> Option<BpfProgram> {
    let step = |code: u32, k, jt, jf| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let load = |offset| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, 0, 0);
    let give = |action| step(libc::BPF_RET, action, 0, 0);
    let give_if = |test, value, action| [step(libc::BPF_JMP | test, value, 0, 1), give(action)];
    let (stop, allow) = (libc::SECCOMP_RET_TRACE, libc::SECCOMP_RET_ALLOW);

    let mut program = vec![
        load(ARCH),
        step(libc::BPF_JMP | libc::BPF_JEQ, NATIVE?, 1, 0),
        give(stop),
        load(NUMBER),
    ];
    program.extend(give_if(libc::BPF_JGE, NO_CALL, allow));
    program.extend(give_if(libc::BPF_JGE, X32, stop));
    // A ring opens files with no system call. Programs do without one if the kernel seems to lack it.
    let missing = libc::SECCOMP_RET_ERRNO | libc::ENOSYS.unsigned_abs();
    let ring = libc::SYS_io_uring_setup as u32;
    program.extend(give_if(libc::BPF_JEQ, ring, missing));
    for call in calls::watched(tracing) {
        program.extend(give_if(libc::BPF_JEQ, call as u32, stop));
    }
    program.push(give(allow));
    Some(program)
}
