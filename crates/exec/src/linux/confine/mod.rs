//! Confinement by namespaces.
//!
//! A confined launcher moves itself into new user, mount, process, network, IPC and host-name
//! namespaces once, and is process 1 there. Its jobs then start exactly as unconfined ones do, so
//! no set-up falls in a timed span.

mod filter;
pub(super) mod layout;
mod mounts;

use std::path::{Path, PathBuf};
use std::{fs, io, process};

use rustix::process::{self as proc, Pid, Resource, Rlimit, WaitOptions};
use rustix::thread::{self, CapabilitiesSecureBits};
use serde::{Deserialize, Serialize};

use self::layout::{Kind, Layout};
use super::sys;
use super::tree::Tree;
use crate::{End, Limits};

/// The name under which this confinement is recorded.
pub(super) const METHOD: &str = "namespaces+seccomp";

/// From here on `RLIMIT_NPROC` counts the processes of one user namespace.
const OLDEST_KERNEL: (u32, u32) = (5, 14);
/// From here on `pid_max` belongs to one process namespace. Before, it is the whole machine's.
const OWN_PID_MAX: (u32, u32) = (6, 14);
/// The kernel hands out ids below this only once.
const RESERVED_PIDS: u64 = 300;

/// A sandbox, worked out for this machine.
#[derive(Serialize, Deserialize)]
pub(super) struct Blueprint {
    pub layout: Layout,
    pub limits: Limits,
    /// Whether jobs keep the network, and may make links.
    pub builds: bool,
    /// Whether jobs may make links even if they build nothing.
    pub links: bool,
    /// Whether jobs may use the GPUs.
    pub gpu: bool,
}

/// The launcher's knowledge of the sandbox that it is in.
pub(super) struct Cell {
    limits: Limits,
    /// Each private temporary folder, and the entries that the layout put in it.
    temporary: Vec<(PathBuf, Vec<PathBuf>)>,
}

impl Cell {
    /// Confines this process, which must have one thread. Only a forked child returns.
    pub(super) fn enter(blueprint: &Blueprint) -> io::Result<Self> {
        if kernel() < OLDEST_KERNEL {
            return Err(io::Error::other("it needs Linux 5.14 or later"));
        }
        enter_namespaces(blueprint.builds).map_err(|error| {
            io::Error::other(format!(
                "user namespaces are not allowed ({error}); see the sysctls \
                 kernel.apparmor_restrict_unprivileged_userns and user.max_user_namespaces, or \
                 the seccomp profile of the container that this runs in"
            ))
        })?;
        become_init()?;
        let limits = blueprint.limits;
        mounts::build(&blueprint.layout, limits.memory, |proc| {
            set_sysctls(proc, &limits)
        })?;
        if !blueprint.builds {
            sys::raise_loopback()?;
        }
        rustix::system::sethostname(b"localhost")?;
        set_rlimits(&limits)?;
        withhold_privileges(blueprint.builds || blueprint.links, blueprint.gpu)?;
        let folders = blueprint
            .layout
            .iter()
            .filter(|(_, kind)| **kind == Kind::Temporary);
        let temporary = folders
            .map(|(folder, _)| (folder.to_owned(), entries(folder).collect()))
            .collect();
        Ok(Self { limits, temporary })
    }

    /// The limit that the tree is over, if any. Counting here binds root, which rlimits do not.
    pub(super) fn broken_limit(&self, tree: &mut Tree) -> Option<End> {
        if (self.limits.memory, self.limits.processes) == (None, None) {
            return None;
        }
        let members = tree.members();
        let threads: u64 = members.iter().map(|member| member.threads).sum();
        if self
            .limits
            .processes
            .is_some_and(|most| threads > most.into())
        {
            return Some(End::TooManyProcesses);
        }
        // RSS is cheap to read and never below PSS, so a tool within its limit is not slowed.
        let over = self.is_over_memory(members.iter().map(|member| member.rss).sum())
            && self.is_over_memory(members.iter().map(|member| member.pss()).sum());
        over.then_some(End::OutOfMemory)
    }

    pub(super) fn is_over_memory(&self, held: benchclaim_types::Bytes) -> bool {
        self.limits.memory.is_some_and(|most| held > most)
    }

    /// Removes what a job left in the temporary folders.
    pub(super) fn sweep(&self) -> io::Result<()> {
        for (folder, own) in &self.temporary {
            for left in entries(folder).filter(|entry| !own.contains(entry)) {
                fs::remove_file(&left).or_else(|_| fs::remove_dir_all(&left))?;
            }
        }
        Ok(())
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

fn kernel() -> (u32, u32) {
    let release = rustix::system::uname()
        .release()
        .to_string_lossy()
        .into_owned();
    let mut numbers = release
        .split(['.', '-'])
        .map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

fn enter_namespaces(keep_network: bool) -> io::Result<()> {
    let (user, group) = (proc::geteuid().as_raw(), proc::getegid().as_raw());
    sys::unshare_all(keep_network)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    // Some systems allow the namespace, and then nothing in it.
    mounts::make_private()
}

/// Only children enter a new process namespace, so the work goes on in one.
fn become_init() -> io::Result<()> {
    match Pid::from_raw(sys::fork()?) {
        Some(child) => {
            let waited =
                rustix::io::retry_on_intr(|| proc::waitpid(Some(child), WaitOptions::empty()))?;
            process::exit(
                waited
                    .and_then(|(_, status)| status.exit_status())
                    .unwrap_or(1),
            )
        }
        None => Ok(proc::setsid().map(drop)?),
    }
}

/// The kernel's own limit on processes. It is loose, so that the launcher's count can name the
/// fault, and is there to hold a fork loop between two counts.
fn backstop(limits: &Limits) -> Option<u64> {
    limits.processes.map(|most| 2 * u64::from(most) + 2)
}

fn set_sysctls(proc: &Path, limits: &Limits) -> io::Result<()> {
    fs::write(proc.join("sys/user/max_user_namespaces"), "0")?;
    if let Some(most) = backstop(limits).filter(|_| kernel() >= OWN_PID_MAX) {
        // Refused only if it is beyond the kernel's own maximum, which then holds.
        let _ = fs::write(
            proc.join("sys/kernel/pid_max"),
            (RESERVED_PIDS + most).to_string(),
        );
    }
    Ok(())
}

fn set_rlimits(limits: &Limits) -> io::Result<()> {
    let file_size = limits.file_size.map(|most| most.0.saturating_add(1));
    for (resource, most) in [
        (Resource::Nproc, backstop(limits)),
        (Resource::Fsize, file_size),
    ] {
        let most = most
            .into_iter()
            .chain(proc::getrlimit(resource).maximum)
            .min();
        proc::setrlimit(
            resource,
            Rlimit {
                current: most,
                maximum: most,
            },
        )?;
    }
    Ok(())
}

/// The launcher keeps its capabilities in the namespace. No program that it runs gets any, even
/// as root.
fn withhold_privileges(may_link: bool, gpu: bool) -> io::Result<()> {
    thread::set_capabilities_secure_bits(
        CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED,
    )?;
    thread::set_no_new_privs(true)?;

    filter::apply(may_link, gpu).map_err(io::Error::other)
}
