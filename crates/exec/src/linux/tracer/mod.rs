//! Watches what a job does, with ptrace under a seccomp filter.
//!
//! [`attach`] starts the job under the [`filter`], which stops a thread only at the system [`calls`]
//! of interest. The [`Tracer`] looks at the stopped [`tracee`] and notes each [`Fact`]. The launcher
//! must stay small, so it passes the facts on, and the harness's [`Journal`] makes the trace of them.

mod attach;
mod calls;
mod fact;
mod filter;
mod journal;
mod programs;
mod sockets;
mod tracee;

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::Path;
use std::time::Instant;
use std::{io, mem};

use benchclaim_types::Nanos;

use self::calls::Pending;
pub(super) use self::fact::Fact;
pub(super) use self::journal::Journal;
use self::tracee::Tracee;
use super::sys::{self, Resume};
use super::wire::{self, Reply};

/// Facts go to the harness in batches of this many.
const BATCH: usize = 128;

/// The signal of a stop at the end of a system call, under `PTRACE_O_TRACESYSGOOD`.
const CALL_ENDED: i32 = libc::SIGTRAP | 0x80;

/// A seized thread reports this event when it is new, and when its process stops or goes on.
const EVENT_STOP: i32 = 128;

/// The launcher's side of one traced job.
pub(super) struct Tracer {
    first: i32,
    began: Instant,
    /// The CPU time of the launcher's earlier children.
    cpu_before: Nanos,
    /// The wait status of each thread that has stopped and is yet to be resumed.
    stopped: BTreeMap<i32, i32>,
    /// The system call that each thread is in, if its result matters.
    pending: HashMap<i32, Pending>,
    facts: Vec<Fact>,
    /// Whether so many facts have had to wait that the launcher grew.
    has_grown: bool,
    /// Whether the job has written or named a file in the folder of shared memory.
    wrote_shared: bool,
    /// The first reason why the trace is not complete.
    gap: Option<String>,
}

impl Tracer {
    fn new(first: i32, began: Instant) -> Self {
        Self {
            first,
            began,
            cpu_before: sys::children_cpu(),
            stopped: BTreeMap::new(),
            pending: HashMap::new(),
            facts: Vec::new(),
            has_grown: false,
            wrote_shared: false,
            gap: None,
        }
    }

    /// The id of the job's first process.
    pub(super) fn first(&self) -> i32 {
        self.first
    }

    /// Whether the job may have put a file in the folder of shared memory.
    pub(super) fn may_have_shared(&self) -> bool {
        self.wrote_shared || self.gap.is_some()
    }

    /// The CPU time of the processes that have ended.
    ///
    /// A tracer waits for every thread before its parent does, so a sum over waits would count time twice.
    pub(super) fn cpu(&self) -> Nanos {
        Nanos(sys::children_cpu().0.saturating_sub(self.cpu_before.0))
    }

    /// Takes note of what a wait said of `thread`, and says whether that was a stop and not its end.
    pub(super) fn note(&mut self, thread: i32, status: i32) -> bool {
        let is_stop = libc::WIFSTOPPED(status);
        if is_stop {
            self.stopped.insert(thread, status);
        } else {
            self.stopped.remove(&thread);
            self.pending.remove(&thread);
        }
        is_stop
    }

    /// Looks at each stopped thread and lets it go on. Serving them in rounds lets none starve the rest.
    pub(super) fn resume_all(&mut self) {
        let mut round = Vec::from_iter(mem::take(&mut self.stopped));
        // Writers go first, since another thread of the round may have opened the file that one has made.
        round.sort_by_key(|(thread, _)| !self.pending.get(thread).is_some_and(Pending::writes));
        for (thread, status) in round {
            let how = self.examine(thread, status).unwrap_or_else(|error| {
                if !tracee::is_gone(&error) {
                    self.give_up(format!("a process could not be inspected: {error}"));
                }
                Resume::Run(0)
            });
            // This fails only if the thread has been killed meanwhile.
            let _ = sys::resume(thread, how);
        }
    }

    fn examine(&mut self, thread: i32, status: i32) -> io::Result<Resume> {
        let tracee = Tracee(thread);
        let pending = self.pending.remove(&thread);
        match (status >> 16, libc::WSTOPSIG(status)) {
            (0, CALL_ENDED) => {
                if let Some(pending) = pending {
                    let result = sys::stopped_call(thread)?.result();
                    let known = self.facts.len();
                    pending.end(tracee, result, &mut self.facts)?;
                    self.wrote_shared |= self.facts[known..].iter().any(writes_shared_memory);
                }
            }
            (0, signal) => return Ok(Resume::Run(signal)),
            (EVENT_STOP, libc::SIGSTOP | libc::SIGTSTP | libc::SIGTTIN | libc::SIGTTOU) => {
                return Ok(Resume::StayStopped);
            }
            _ if self.gap.is_some() => {}
            (libc::PTRACE_EVENT_SECCOMP, _) => {
                let call = sys::stopped_call(thread)?;
                if !filter::is_native(&call) {
                    self.give_up("a program made 32-bit system calls".to_owned());
                } else if let Some(pending) = Pending::begin(tracee, &call)? {
                    self.pending.insert(thread, pending);
                    return Ok(Resume::UntilCallEnds);
                }
            }
            (libc::PTRACE_EVENT_EXEC, _) => {
                let (at, is_first_process) = (self.began.elapsed().into(), thread == self.first);
                let started = programs::started(tracee)?;
                self.facts.extend(programs::reached(tracee, &started));
                let started = started.into_iter();
                self.facts.extend(started.map(|(path, name)| Fact::Started {
                    path: path.into(),
                    name,
                    at,
                    is_first_process,
                }));
            }
            _ => {}
        }
        Ok(Resume::Run(0))
    }

    /// From now on threads are only kept going.
    fn give_up(&mut self, why: String) {
        self.gap.get_or_insert(why);
    }

    /// Sends the facts if there is a batch of them. The harness must be waiting for a reply.
    pub(super) fn report(&mut self, replies: &mut File) -> io::Result<()> {
        if self.facts.len() < BATCH {
            return Ok(());
        }
        self.send(replies)
    }

    fn send(&mut self, replies: &mut File) -> io::Result<()> {
        self.has_grown |= self.facts.len() > 4 * BATCH;
        let mut facts = mem::take(&mut self.facts).into_iter().peekable();
        while facts.peek().is_some() {
            wire::send(replies, &Reply::Facts(facts.by_ref().take(BATCH).collect()))?;
        }
        Ok(())
    }

    /// Sends the last facts of a tree that is gone, and gives the reason if some are missing.
    pub(super) fn finish(mut self, replies: &mut File) -> io::Result<Result<(), String>> {
        self.send(replies)?;
        if self.has_grown {
            super::meter::forget_own_peak();
        }
        Ok(self.gap.map_or(Ok(()), Err))
    }
}

fn writes_shared_memory(fact: &Fact) -> bool {
    let path = match fact {
        Fact::Used(path, access) if access.written => path,
        Fact::Named { to, .. } => to,
        _ => return false,
    };
    Path::new(path).starts_with(super::shared::FOLDER)
}
