//! The few system calls that reach past namespaces.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, SeccompRule};
use seccompiler::{SeccompCmpArgLen, SeccompCmpOp, SeccompCondition};

/// The bits of a socket's type that are not flags.
const SOCKET_TYPE: u64 = 0xf;

/// On x86-64, the same calls can be made with this bit set.
const X32: i64 = 0x4000_0000;

const ALWAYS_REFUSED: &[libc::c_long] = &[
    // The user's keyrings are in no namespace.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // A ring makes sockets and links without their system calls.
    libc::SYS_io_uring_setup,
];

/// An output that is a link to a truth would be followed by the harness, which is not confined.
const LINKS: &[libc::c_long] = &[
    libc::SYS_symlinkat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_symlink,
];

/// Makes these calls fail with EPERM, for this process and all that it starts.
pub(super) fn apply(may_link: bool, gpu: bool) -> Result<(), seccompiler::Error> {
    let argument = |index, comparison, value: libc::c_int| {
        SeccompCondition::new(
            index,
            SeccompCmpArgLen::Dword,
            comparison,
            value.unsigned_abs().into(),
        )
    };
    // A socket file can be connected to through a read-only mount, and vsock has no namespace.
    let contained = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    // CUDA does not start unless it can listen on a Unix socket of sequenced packets.
    let allowed = contained.into_iter().chain(gpu.then_some(libc::AF_UNIX));
    let other_family = allowed.map(|family| argument(0, SeccompCmpOp::Ne, family));
    let mut sockets = vec![SeccompRule::new(other_family.collect::<Result<_, _>>()?)?];
    for kind in [libc::SOCK_STREAM, libc::SOCK_DGRAM, libc::SOCK_RAW] {
        sockets.push(SeccompRule::new(vec![
            argument(0, SeccompCmpOp::Eq, libc::AF_UNIX)?,
            argument(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE), kind)?,
        ])?);
    }
    // One of a datagram pair can still send to any socket file.
    let of_type = |kind| {
        SeccompRule::new(vec![argument(
            1,
            SeccompCmpOp::MaskedEq(SOCKET_TYPE),
            kind,
        )?])
    };
    let datagram = vec![of_type(libc::SOCK_DGRAM)?, of_type(libc::SOCK_RAW)?];

    let links = LINKS.iter().filter(|_| !may_link);
    let refused = ALWAYS_REFUSED
        .iter()
        .chain(links)
        .map(|&call| (call, Vec::new()));
    let refused = refused.chain([
        (libc::SYS_socket, sockets),
        (libc::SYS_socketpair, datagram),
    ]);
    let mut rules = BTreeMap::<i64, _>::new();
    for (call, when) in refused {
        #[allow(
            clippy::useless_conversion,
            reason = "a C long is narrower on some targets"
        )]
        let call = i64::from(call);
        if cfg!(target_arch = "x86_64") {
            rules.insert(call | X32, when.clone());
        }
        rules.insert(call, when);
    }
    let refuse = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
