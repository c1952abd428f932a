//! What the tracer tells the harness. Paths are `OsString`, because serde wants a `PathBuf` to be UTF-8.

use std::ffi::OsString;
use std::net::SocketAddr;

use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

use crate::Access;

/// One thing that a traced thread did.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::platform) enum Fact {
    /// It ran a program or a script.
    Started {
        path: OsString,
        name: String,
        at: Nanos,
        is_first_process: bool,
    },
    /// It used a regular file in this way, whatever the job had done to that file before.
    Used(OsString, Access),
    /// It reached the file with the second path by way of the first.
    Reached(OsString, OsString),
    OpenedFolder(OsString),
    OpenedDevice(OsString),
    /// It renamed or linked something.
    Named {
        from: OsString,
        to: OsString,
        kind: Kind,
    },
    Bound(Endpoint),
    Connected(Endpoint),
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::platform) enum Kind {
    File,
    /// A regular file that never had a name, such as a memfd.
    Nameless,
    Folder,
    /// A device or a named pipe.
    Device,
    Socket,
    Other,
}

/// The address of a socket.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::platform) enum Endpoint {
    /// A Unix socket's path, or its abstract name after an `@`.
    Unix(OsString),
    Internet {
        address: SocketAddr,
        is_stream: bool,
        /// Whether the address is one of this machine's.
        is_local: bool,
    },
}
