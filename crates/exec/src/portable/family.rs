//! A job's tree on any Unix: a process group of its own, and the descendants that `ps` lists.

use std::collections::HashSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use benchclaim_types::Bytes;

use crate::usage::{self, Reaped};
use crate::{Memory, Observation};

/// The name under which these figures are recorded. Change it if their meaning changes.
const METHOD: &str = "max(tree-rss-or-footprint,all-runs-ru_maxrss)";

/// Each sample starts a process, so they are further apart than the launcher's.
const GAP: Duration = Duration::from_millis(10);

/// A tree that forks while it is killed is listed and killed again, at most so often.
const MOST_SWEEPS: usize = 50;

/// One row of `ps`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Listed {
    pid: i32,
    parent: i32,
    group: i32,
    rss: Bytes,
}

impl Listed {
    /// Every living process of the machine.
    fn all() -> Option<Vec<Self>> {
        let columns = ["pid=", "ppid=", "pgid=", "rss=", "state="];
        let list = |program| {
            let mut ps = Command::new(program);
            ps.arg("-A").args(columns.iter().flat_map(|it| ["-o", it]));
            ps.stdin(Stdio::null()).output().ok()
        };
        let listed = (list("/bin/ps").or_else(|| list("ps"))).filter(|it| it.status.success())?;
        let rows = String::from_utf8_lossy(&listed.stdout);
        Some(rows.lines().filter_map(Self::parse).collect())
    }

    fn parse(row: &str) -> Option<Self> {
        let mut words = row.split_ascii_whitespace();
        let mut number = || words.next()?.parse::<i32>().ok();
        let (pid, parent, group) = (number()?, number()?, number()?);
        let rss = Bytes(words.next()?.parse::<u64>().ok()?.saturating_mul(1024));
        let is_living = !words.next()?.starts_with('Z');
        is_living.then_some(Self {
            pid,
            parent,
            group,
            rss,
        })
    }
}

pub(super) struct Family {
    pub first: Child,
    /// The first process's id, which is its group's too.
    pid: i32,
    reaped: Option<Reaped>,
    /// The members at the last listing. One that leaves both its group and its parent is known by this.
    known: HashSet<i32>,
    /// Whether a process was seen that no member waits for, and whose CPU time is therefore lost.
    has_orphans: bool,
    /// When the next sample is due, if memory is watched and can be listed.
    due: Option<Instant>,
    samples: Vec<Bytes>,
    is_ended: bool,
}

impl Family {
    pub(super) fn spawn(command: &mut Command, watch_memory: bool) -> io::Result<Self> {
        let first = command.process_group(0).spawn()?;
        let pid = first.id().cast_signed();
        Ok(Self {
            first,
            pid,
            reaped: None,
            known: HashSet::from([pid]),
            has_orphans: false,
            due: watch_memory.then(Instant::now),
            samples: Vec::new(),
            is_ended: false,
        })
    }

    /// How the first process ended, if it has.
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        if self.reaped.is_none() {
            self.reaped = usage::reap(self.pid, libc::WNOHANG).ok().flatten();
        }
        self.reaped.as_ref().map(|reaped| reaped.status)
    }

    fn members(&mut self) -> Option<Vec<Listed>> {
        let (mut others, mut members) = (Listed::all()?, Vec::new());
        let mut ids = std::mem::take(&mut self.known);
        loop {
            let is_member = |it: &mut Listed| {
                it.group == self.pid || ids.contains(&it.pid) || self.known.contains(&it.parent)
            };
            let found: Vec<_> = others.extract_if(.., is_member).collect();
            if found.is_empty() {
                break;
            }
            ids.clear();
            self.known.extend(found.iter().map(|it| it.pid));
            members.extend(found);
        }
        let is_orphan = |it: &Listed| it.pid != self.pid && !self.known.contains(&it.parent);
        self.has_orphans |= members.iter().any(is_orphan);
        Some(members)
    }

    pub(super) fn sample_if_due(&mut self) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            self.sample();
        }
    }

    /// Notes what the tree holds now, if its memory is watched.
    pub(super) fn sample(&mut self) {
        let members = self.due.and_then(|_| self.members());
        self.due = members.as_ref().map(|_| Instant::now() + GAP);
        let held_by = |it: &Listed| it.rss.max(usage::charged_to(it.pid).unwrap_or_default());
        let held: Bytes = members.iter().flatten().map(held_by).sum();
        self.samples.extend(Some(held).filter(|held| held.0 > 0));
    }

    /// Kills all that is left of the tree, and collects the first process.
    pub(super) fn end(&mut self) {
        if std::mem::replace(&mut self.is_ended, true) {
            return;
        }
        // A listing takes longer than many jobs do, so one that has ended cleanly is spared it.
        let is_running = self.status().is_none();
        if is_running || usage::signal(-self.pid, 0) || self.known.len() > 1 {
            self.sample();
            for _ in 0..MOST_SWEEPS {
                let members = self.members().unwrap_or_default();
                self.has_orphans |= members.iter().any(|it| it.pid != self.pid);
                self.has_orphans |= usage::signal(-self.pid, libc::SIGKILL) && !is_running;
                for member in &members {
                    usage::signal(member.pid, libc::SIGKILL);
                }
                if members.is_empty() {
                    break;
                }
            }
        }
        while self.reaped.is_none() {
            match usage::reap(self.pid, 0) {
                Err(error) if error.kind() != io::ErrorKind::Interrupted => break,
                reaped => self.reaped = reaped.ok().flatten(),
            }
        }
    }

    /// Writes the CPU time and the memory of a tree that has been ended into `seen`.
    pub(super) fn describe(&self, seen: &mut Observation) {
        let Some(reaped) = &self.reaped else { return };
        if !self.has_orphans {
            (seen.cpu, seen.system) = (Some(reaped.cpu), Some(reaped.system));
        }
        // Linux starts a child's figure at its parent's, and macOS does not.
        let is_own = |most: &Bytes| cfg!(target_vendor = "apple") || *most > usage::own_max_rss();
        seen.max_rss = Some(reaped.max_rss).filter(is_own);
        let mut late = self.samples[self.samples.len() / 2..].to_vec();
        late.sort_unstable();
        let peak = self.samples.iter().copied().chain(seen.max_rss).max();
        seen.memory = self.due.and(peak).map(|peak| Memory {
            peak,
            steady: late.get(late.len() / 2).copied(),
            method: METHOD.to_owned(),
            gpu: None,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_of_ps_is_read_unless_it_is_dead_or_damaged() {
        let listed = Listed::parse("  412     1   400  2048 Ss+").unwrap();
        let ids = (listed.pid, listed.parent, listed.group);
        assert_eq!((ids, listed.rss), ((412, 1, 400), Bytes::mib(2)));
        for row in ["412 1 400 0 Z+", "412 1 400", "PID PPID PGID RSS S", ""] {
            assert_eq!(Listed::parse(row), None);
        }
    }
}
