//! What a job's processes did to the world around them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

/// How closely a job is traced. Tracing slows it, so do not use the time of such a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tracing {
    /// It is not traced.
    #[default]
    Off,
    /// The programs that it starts are seen, and the files, devices and sockets that it opens or changes.
    Opens,
    /// The files of which it only asks whether they exist, or how old they are, are seen too.
    Probes,
}

/// What a whole process tree did. Paths are absolute, have no links, and are as the job saw them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// The programs that it started, in order. A script comes before its interpreter.
    pub starts: Vec<Start>,
    /// The regular files that it used, programs included.
    pub files: BTreeMap<PathBuf, Access>,
    /// The file that each path led to, where the path that it opened or ran was not the file's own.
    pub routes: BTreeMap<PathBuf, PathBuf>,
    /// The folders that it opened, as it must to list them.
    pub folders: BTreeSet<PathBuf>,
    /// The devices and named pipes that it opened.
    pub devices: BTreeSet<PathBuf>,
    /// The sockets that it reached and on which none of its own processes listened, as a path, an
    /// `@name`, or an address with its port.
    pub servers: BTreeSet<String>,
}

/// One program that a traced tree started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    /// The program or script.
    pub path: PathBuf,
    /// The last part of the name that it was started by, before links were followed.
    pub name: String,
    /// The time since the job's spawn.
    pub at: Nanos,
    /// Whether it took the place of the job's first process.
    pub is_first_process: bool,
}

/// What a traced tree did with one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// It ran the file or opened it for reading, while the file still held what it had before the job.
    pub read: bool,
    /// It created the file, opened it for writing, set its times, or renamed or linked another to it.
    pub written: bool,
    /// It emptied the file, or put another in its place, so that nothing of what it held before is left.
    pub replaced: bool,
    /// It found that the file existed, before any write. Only [`Tracing::Probes`] sees this.
    pub probed: bool,
    /// It deleted the file, and had not made or written it.
    pub removed: bool,
}

impl Access {
    /// Adds what was done with the same file `later`.
    pub(crate) fn extend(&mut self, later: Self) {
        self.read |= later.read && !self.replaced;
        self.probed |= later.probed && !self.written;
        self.removed |= later.removed && !self.written;
        self.written |= later.written;
        self.replaced |= later.replaced;
    }
}

impl Trace {
    /// Adds what a `later` job did, as if it were part of this one. Only its new programs join the starts.
    pub fn extend(&mut self, later: Self) {
        for (path, access) in later.files {
            self.files.entry(path).or_default().extend(access);
        }
        let is_first = self.starts.is_empty();
        for start in later.starts {
            if is_first || self.starts.iter().all(|own| own.path != start.path) {
                self.starts.push(start);
            }
        }
        self.routes.extend(later.routes);
        self.folders.extend(later.folders);
        self.devices.extend(later.devices);
        self.servers.extend(later.servers);
    }
}
