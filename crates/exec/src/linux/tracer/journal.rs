//! Makes a [`Trace`] of a job's facts, in the harness.

use std::collections::{BTreeSet, HashMap};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use super::fact::{Endpoint, Fact, Kind};
use crate::{Access, Start, Trace};

const READ: Access = Access {
    read: true,
    written: false,
    replaced: false,
    probed: false,
    removed: false,
};

/// The most files, folders, sockets and starts of programs that are kept of one job.
const MOST_ENTRIES: usize = 2_000_000;

/// What one job has done so far.
#[derive(Default)]
pub(in crate::platform) struct Journal {
    trace: Trace,
    /// For each new name of a file that the job has not written, the name that it had before the job.
    origins: HashMap<PathBuf, PathBuf>,
    bound: BTreeSet<Endpoint>,
    connected: BTreeSet<Endpoint>,
}

impl Journal {
    fn is_overfull(&self) -> bool {
        let trace = &self.trace;
        let paths = trace.files.len() + trace.routes.len() + trace.folders.len();
        let sockets = self.bound.len() + self.connected.len();
        paths + trace.devices.len() + sockets + trace.starts.len() > MOST_ENTRIES
    }

    pub(in crate::platform) fn add(&mut self, fact: Fact) {
        if self.is_overfull() {
            return;
        }
        match fact {
            Fact::Started {
                path,
                name,
                at,
                is_first_process,
            } => {
                self.used(path.clone().into(), READ);
                self.trace.starts.push(Start {
                    path: path.into(),
                    name,
                    at,
                    is_first_process,
                });
            }
            Fact::Used(path, access) => self.used(path.into(), access),
            Fact::Reached(route, path) => self.trace.routes.extend([(route.into(), path.into())]),
            Fact::OpenedFolder(path) => self.trace.folders.extend([path.into()]),
            Fact::OpenedDevice(path) => self.trace.devices.extend([path.into()]),
            Fact::Named { from, to, kind } => self.named(from.into(), to.into(), kind),
            Fact::Bound(endpoint) => self.bound.extend([endpoint]),
            Fact::Connected(endpoint) => self.connected.extend([endpoint]),
        }
    }

    fn used(&mut self, path: PathBuf, now: Access) {
        if path.starts_with("/proc") || path.starts_with("/sys") {
            return;
        }
        if let Some(origin) = self.origins.get(&path).filter(|_| now.read) {
            self.trace.files.entry(origin.clone()).or_default().read = true;
        }
        if now.written {
            self.origins.remove(&path);
        }
        self.trace.files.entry(path).or_default().extend(now);
    }

    fn wrote(&mut self, path: PathBuf) {
        let written = Access {
            written: true,
            replaced: true,
            ..Access::default()
        };
        self.used(path, written);
    }

    fn named(&mut self, from: PathBuf, to: PathBuf, kind: Kind) {
        match kind {
            Kind::File => {
                let is_own = self.trace.files.get(&from).is_some_and(|it| it.written);
                let origin = (self.origins.get(&from).cloned()).or((!is_own).then_some(from));
                self.wrote(to.clone());
                self.origins.extend(origin.map(|origin| (to, origin)));
            }
            Kind::Nameless => self.wrote(to),
            Kind::Folder => {
                for below in self.written_below(&from) {
                    self.named(from.join(&below), to.join(below), Kind::File);
                }
            }
            Kind::Socket if self.bound.contains(&Endpoint::Unix(from.into())) => {
                self.bound.insert(Endpoint::Unix(to.into()));
            }
            _ => {}
        }
    }

    fn written_below(&self, folder: &Path) -> Vec<PathBuf> {
        (self.trace.files.range(folder.to_owned()..))
            .map_while(|(path, access)| Some((path.strip_prefix(folder).ok()?, access)))
            .filter(|(below, access)| access.written && !below.as_os_str().is_empty())
            .map(|(below, _)| below.to_owned())
            .collect()
    }

    /// Whether a process of the job bound the socket that `endpoint` leads to.
    fn is_own(&self, endpoint: &Endpoint) -> bool {
        let &Endpoint::Internet {
            address,
            is_stream,
            is_local,
        } = endpoint
        else {
            return self.bound.contains(endpoint);
        };
        // A socket that is bound to every IPv6 address takes IPv4 too.
        let any_ipv4 = address.is_ipv4().then_some(Ipv4Addr::UNSPECIFIED.into());
        let hosts: [Option<IpAddr>; 3] = [
            Some(address.ip()),
            any_ipv4,
            Some(Ipv6Addr::UNSPECIFIED.into()),
        ];
        hosts.into_iter().flatten().any(|host| {
            self.bound.contains(&Endpoint::Internet {
                address: SocketAddr::new(host, address.port()),
                is_stream,
                is_local,
            })
        })
    }

    /// Gives the trace, or the reason why it is not complete.
    ///
    /// Sockets are matched only now, since a client's call may be seen to end before its server's.
    pub(in crate::platform) fn finish(self) -> Result<Trace, String> {
        if self.is_overfull() {
            return Err(format!(
                "it used more than the limit of {MOST_ENTRIES} files, folders, sockets and programs"
            ));
        }
        let outside = self.connected.iter().filter(|it| !self.is_own(it));
        let servers = outside.map(|endpoint| match endpoint {
            Endpoint::Unix(name) => name.to_string_lossy().into_owned(),
            Endpoint::Internet { address, .. } => address.to_string(),
        });
        Ok(Trace {
            servers: servers.collect(),
            ..self.trace
        })
    }
}

#[test]
fn a_job_that_does_too_much_has_no_trace_and_takes_no_more_memory() {
    let mut journal = Journal::default();
    journal.trace.starts.resize_with(MOST_ENTRIES, || Start {
        path: PathBuf::new(),
        name: String::new(),
        at: Default::default(),
        is_first_process: false,
    });
    assert!(!journal.is_overfull());
    for name in ["/a", "/b"] {
        journal.add(Fact::Used(name.into(), READ));
    }
    assert_eq!(journal.trace.files.len(), 1);
    assert!(journal.finish().unwrap_err().contains("limit of 2000000"));
}
