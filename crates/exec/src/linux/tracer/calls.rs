//! The system calls that are watched, and the facts that follow from each.

use std::io;
use std::path::{Path, PathBuf};

use libc::{AT_FDCWD, c_long};

use super::fact::{Endpoint, Fact, Kind};
use super::sockets::{self, Socket};
use super::tracee::{Found, Tracee, place};
use crate::platform::sys::Call;
use crate::{Access, Tracing};

use self::Flags::{Argument, Behind, Fixed};
use self::Name::{At, Plain};
use self::Shape::{Bind, Change, Connect, Link, Listen, Open, OpenHandle, Probe, Remove, Rename};

/// Where a call has a path.
#[derive(Clone, Copy)]
enum Name {
    /// The path is this argument.
    Plain(usize),
    /// A folder's descriptor is this argument, and the path is the next.
    At(usize),
}

/// Where a call has its flags.
#[derive(Clone, Copy)]
enum Flags {
    Fixed(i32),
    Argument(usize),
    /// This argument points to a structure that begins with the flags.
    Behind(usize),
}

/// What a call does, and where its arguments are.
#[derive(Clone, Copy)]
enum Shape {
    Open(Name, Flags),
    OpenHandle(Flags),
    Change(Name, Flags),
    Probe(Name, Flags),
    Remove(Name),
    Rename(Name, Name, Flags),
    Link(Name, Name, Flags),
    Bind,
    Listen,
    Connect,
}

const NONE: Flags = Fixed(0);
const NO_FOLLOW: Flags = Fixed(libc::AT_SYMLINK_NOFOLLOW);

const CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_openat, Open(At(0), Argument(2))),
    (libc::SYS_openat2, Open(At(0), Behind(2))),
    (libc::SYS_open_by_handle_at, OpenHandle(Argument(2))),
    (libc::SYS_truncate, Change(Plain(0), NONE)),
    (libc::SYS_utimensat, Change(At(0), Argument(3))),
    (libc::SYS_renameat2, Rename(At(0), At(2), Argument(4))),
    (libc::SYS_linkat, Link(At(0), At(2), Argument(4))),
    (libc::SYS_unlinkat, Remove(At(0))),
    (libc::SYS_statx, Probe(At(0), Argument(2))),
    (libc::SYS_faccessat, Probe(At(0), NONE)),
    (libc::SYS_faccessat2, Probe(At(0), Argument(3))),
    (libc::SYS_bind, Bind),
    (libc::SYS_listen, Listen),
    (libc::SYS_connect, Connect),
];

#[cfg(target_arch = "x86_64")]
const OWN_CALLS: &[(c_long, Shape)] = {
    const CREATE: Flags = Fixed(libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC);
    &[
        (libc::SYS_open, Open(Plain(0), Argument(1))),
        (libc::SYS_creat, Open(Plain(0), CREATE)),
        (libc::SYS_utime, Change(Plain(0), NONE)),
        (libc::SYS_utimes, Change(Plain(0), NONE)),
        (libc::SYS_futimesat, Change(At(0), NONE)),
        (libc::SYS_rename, Rename(Plain(0), Plain(1), NONE)),
        (libc::SYS_renameat, Rename(At(0), At(2), NONE)),
        (libc::SYS_link, Link(Plain(0), Plain(1), NONE)),
        (libc::SYS_unlink, Remove(Plain(0))),
        (libc::SYS_stat, Probe(Plain(0), NONE)),
        (libc::SYS_lstat, Probe(Plain(0), NO_FOLLOW)),
        (libc::SYS_newfstatat, Probe(At(0), Argument(3))),
        (libc::SYS_access, Probe(Plain(0), NONE)),
    ]
};

/// These are `renameat` and `newfstatat`, which `libc` does not name for every C library.
#[cfg(target_arch = "aarch64")]
const OWN_CALLS: &[(c_long, Shape)] = &[
    (38, Rename(At(0), At(2), NONE)),
    (79, Probe(At(0), Argument(3))),
];

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const OWN_CALLS: &[(c_long, Shape)] = &[];

const UNUSED: Access = Access {
    read: false,
    written: false,
    replaced: false,
    probed: false,
    removed: false,
};
const WRITTEN: Access = Access {
    written: true,
    ..UNUSED
};
const PROBED: Access = Access {
    probed: true,
    ..UNUSED
};
const REMOVED: Access = Access {
    removed: true,
    ..UNUSED
};

/// The numbers of the calls at which a thread is to stop.
pub(super) fn watched(tracing: Tracing) -> impl Iterator<Item = c_long> {
    (CALLS.iter().chain(OWN_CALLS))
        .filter(move |(_, shape)| tracing == Tracing::Probes || !matches!(shape, Probe(..)))
        .map(|&(number, _)| number)
}

/// Whether `path` is one of the C library's tables for a locale. These are most of what a small
/// program opens, and are no part of it.
fn is_locale(path: &Path) -> bool {
    path.starts_with("/usr/lib/locale") && !path.iter().any(|part| part == "..")
}

/// A call that has begun, and what follows if it succeeds.
pub(super) enum Pending {
    /// The result is a descriptor, whose file is used in this way.
    /// The descriptor of a folder and the address of a path say how it was named, if it was.
    Open(Access, Option<(i32, u64)>),
    /// These facts hold.
    Facts(Vec<Fact>),
    /// The socket has an address, which the kernel may have chosen.
    Bind(Socket),
    Connect(Socket, Endpoint),
}

impl Pending {
    /// Reads a call before the kernel runs it. There is nothing to give if its result cannot matter.
    pub(super) fn begin(tracee: Tracee, call: &Call) -> io::Result<Option<Self>> {
        let mut known = CALLS.iter().chain(OWN_CALLS);
        let Some(&(_, shape)) = known.find(|(number, _)| *number as u64 == call.number()) else {
            return Ok(None);
        };
        let values = call.arguments();
        let arguments = Arguments { tracee, values };
        let fd = values[0] as i32;
        match shape {
            Open(name, flags) => arguments.open(Some(name), flags),
            OpenHandle(flags) => arguments.open(None, flags),
            Change(name, flags) => arguments.touch(name, flags, WRITTEN),
            Probe(name, flags) => arguments.touch(name, flags, PROBED),
            Remove(name) => arguments.touch(name, NO_FOLLOW, REMOVED),
            Rename(from, to, flags) => {
                let mut facts = Vec::from_iter(arguments.naming(from, to, false)?);
                if arguments.flags(flags)?.cast_unsigned() & libc::RENAME_EXCHANGE != 0 {
                    facts.extend(arguments.naming(to, from, false)?);
                }
                Ok(Some(Self::Facts(facts)))
            }
            Link(from, to, flags) => {
                let follows = libc::AT_SYMLINK_FOLLOW | libc::AT_EMPTY_PATH;
                let fact = arguments.naming(from, to, arguments.flags(flags)? & follows != 0)?;
                Ok(fact.map(|fact| Self::Facts(vec![fact])))
            }
            Listen => Ok(Some(Self::Bind(Socket::of(tracee, fd)))),
            Bind | Connect => {
                let socket = Socket::of(tracee, fd);
                let endpoint = sockets::endpoint(tracee, &socket, values[1], values[2])?;
                Ok(endpoint.and_then(|endpoint| match (shape, endpoint) {
                    (Connect, endpoint) => Some(Self::Connect(socket, endpoint)),
                    (_, unix @ Endpoint::Unix(_)) => Some(Self::Facts(vec![Fact::Bound(unix)])),
                    // A stream's address is read when it listens.
                    _ => (!socket.is_stream()).then_some(Self::Bind(socket)),
                }))
            }
        }
    }

    /// Whether the call may make or change a file.
    pub(super) fn writes(&self) -> bool {
        match self {
            Self::Open(access, _) => access.written,
            Self::Facts(facts) => matches!(facts.first(), Some(Fact::Named { .. })),
            Self::Bind(_) | Self::Connect(..) => false,
        }
    }

    /// Adds what follows from the call's `result`, which is a negated `errno` if it failed.
    pub(super) fn end(self, tracee: Tracee, result: i64, facts: &mut Vec<Fact>) -> io::Result<()> {
        match self {
            Self::Connect(socket, endpoint) => {
                if socket.has_reached(&endpoint, result) {
                    facts.push(Fact::Connected(endpoint));
                }
            }
            _ if result < 0 => {}
            Self::Open(access, name) => {
                let found = Found::behind(&tracee.descriptor(result as i32))?;
                match found.kind {
                    Kind::File => {
                        // Most files are the system's, and are spared the reading of their names.
                        let is_ours = !found.path.starts_with("/usr/lib");
                        if let Some((folder, address)) = name.filter(|_| access.read && is_ours) {
                            let path = tracee.text(address)?;
                            facts.extend(tracee.reached(folder, &path, &found.path));
                        }
                        facts.push(Fact::Used(found.path.into(), access));
                    }
                    Kind::Folder => facts.push(Fact::OpenedFolder(found.path.into())),
                    Kind::Device => facts.push(Fact::OpenedDevice(found.path.into())),
                    _ => {}
                }
            }
            Self::Facts(known) => facts.extend(known),
            Self::Bind(socket) => facts.extend(socket.own_endpoint().map(Fact::Bound)),
        }
        Ok(())
    }
}

/// The arguments of a call that a thread is about to make.
struct Arguments {
    tracee: Tracee,
    values: [u64; 6],
}

impl Arguments {
    fn flags(&self, flags: Flags) -> io::Result<i32> {
        Ok(match flags {
            Fixed(flags) => flags,
            Argument(index) => self.values[index] as i32,
            Behind(index) => {
                let mut word = [0; 8];
                self.tracee.memory(self.values[index], &mut word)?;
                u64::from_ne_bytes(word) as i32
            }
        })
    }

    /// The descriptor that a path is relative to, and the path's address.
    fn place_of(&self, name: Name) -> (i32, u64) {
        match name {
            Plain(index) => (AT_FDCWD, self.values[index]),
            At(index) => (self.values[index] as i32, self.values[index + 1]),
        }
    }

    /// The same descriptor, and the path.
    fn path(&self, name: Name) -> io::Result<(i32, PathBuf)> {
        let (folder, address) = self.place_of(name);
        Ok((folder, self.tracee.text(address)?))
    }

    fn route(&self, name: Name) -> io::Result<PathBuf> {
        let (folder, path) = self.path(name)?;
        Ok(self.tracee.route(folder, &path))
    }

    fn open(&self, name: Option<Name>, flags: Flags) -> io::Result<Option<Pending>> {
        let flags = self.flags(flags)?;
        let has = |flag| flags & flag != 0;
        // A descriptor of a mere path gives no content, and nor does a new file that has no name.
        if has(libc::O_PATH) || flags & libc::O_TMPFILE == libc::O_TMPFILE {
            return Ok(None);
        }
        let mode = flags & (libc::O_WRONLY | libc::O_RDWR);
        if let Some(name) = name.filter(|_| mode == libc::O_RDONLY && !has(libc::O_CREAT))
            && self.path(name).is_ok_and(|(_, path)| is_locale(&path))
        {
            return Ok(None);
        }
        let is_fresh = match name {
            _ if has(libc::O_TRUNC) => true,
            Some(name) if has(libc::O_CREAT) => has(libc::O_EXCL) || !self.route(name)?.exists(),
            _ => false,
        };
        let access = Access {
            read: mode != libc::O_WRONLY && !is_fresh,
            written: mode != libc::O_RDONLY || is_fresh,
            replaced: is_fresh,
            ..UNUSED
        };
        Ok(Some(Pending::Open(
            access,
            name.map(|it| self.place_of(it)),
        )))
    }

    /// A call that uses a file and does not open it. An empty path stands for the descriptor itself.
    fn touch(&self, name: Name, flags: Flags, access: Access) -> io::Result<Option<Pending>> {
        let (folder, path) = self.path(name)?;
        let is_descriptor = path.as_os_str().is_empty();
        if is_descriptor && access.probed {
            return Ok(None);
        }
        let follows_link = is_descriptor || self.flags(flags)? & libc::AT_SYMLINK_NOFOLLOW == 0;
        let found = Found::at(&self.tracee.route(folder, &path), follows_link)?;
        let file = found.filter(|found| found.kind == Kind::File);
        Ok(file.map(|file| Pending::Facts(vec![Fact::Used(file.path.into(), access)])))
    }

    fn naming(&self, from: Name, to: Name, follows_link: bool) -> io::Result<Option<Fact>> {
        let from = Found::at(&self.route(from)?, follows_link)?;
        let to = place(&self.route(to)?)?;
        Ok(from.zip(to).map(|(from, to)| Fact::Named {
            from: from.path.into(),
            to: to.into(),
            kind: from.kind,
        }))
    }
}
