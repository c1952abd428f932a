//! The launcher's descendants, found through `/proc`.
//!
//! The launcher is a subreaper with one job at a time, so its descendants are exactly that job's
//! tree. Not every kernel lists a process's children, so parents are read from every `stat`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::DirEntryExt;

use benchclaim_types::Bytes;
use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

/// A line of `/proc/PID/stat`.
pub(super) struct Process {
    pub pid: i32,
    pub parent: i32,
    group: i32,
    started: u64,
    /// Running, or waiting for a processor, a disk or the tracer.
    pub busy: bool,
    pub threads: u64,
    pub rss: Bytes,
    /// Whether it ignores SIGCHLD, so that the kernel discards its children when they end.
    pub ignores_children: bool,
}

impl Process {
    pub(super) fn read(pid: i32) -> Option<Self> {
        Self::parse(pid, line_of(&format!("/proc/{pid}/stat"), &mut [0; 2048])?)
    }

    fn parse(pid: i32, stat: &[u8]) -> Option<Self> {
        // The name before the last bracket may hold any bytes.
        let rest = stat.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<&str> = str::from_utf8(rest)
            .ok()?
            .split_ascii_whitespace()
            .collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3).copied();
        let pages: u64 = field(24)?.parse().ok()?;
        let ignored: u64 = field(33).and_then(|mask| mask.parse().ok()).unwrap_or(0);
        Some(Self {
            pid,
            ignores_children: ignored & (1 << (libc::SIGCHLD - 1)) != 0,
            busy: matches!(field(3)?, "R" | "D" | "t"),
            parent: field(4)?.parse().ok()?,
            group: field(5)?.parse().ok()?,
            threads: field(20)?.parse().ok()?,
            started: field(22)?.parse().ok()?,
            rss: Bytes(pages.saturating_mul(rustix::param::page_size() as u64)),
        })
    }

    /// Resident memory with each shared page divided among its users. A process that does not let
    /// that be read counts in full.
    pub(super) fn pss(&self) -> Bytes {
        match fs::read_to_string(format!("/proc/{}/smaps_rollup", self.pid)) {
            Ok(rollup) => kibibytes(&rollup, "Pss:").unwrap_or_default(),
            Err(_) => Self::read(self.pid).map_or(Bytes(0), |now| now.rss),
        }
    }
}

/// The content of a file in `/proc` that has one short line. The kernel gives all of it to the first read.
pub(super) fn line_of<'a>(path: &str, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let length = File::open(path).ok()?.read(buffer).ok()?;
    buffer.get(..length)
}

/// The ids of the threads of the process `pid`.
pub(super) fn threads_of(pid: i32) -> impl Iterator<Item = i32> {
    let entries = fs::read_dir(format!("/proc/{pid}/task"));
    (entries.into_iter().flatten().flatten())
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// The children of the thread whose folder in `/proc` is `folder`, if this kernel lists them.
pub(super) fn children(folder: &str) -> Option<Vec<i32>> {
    let text = fs::read_to_string(format!("{folder}/children")).ok()?;
    Some(text.split_ascii_whitespace().flat_map(str::parse).collect())
}

/// The amount on a line such as `Pss:   120 kB`.
pub(super) fn kibibytes(text: &str, label: &str) -> Option<Bytes> {
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    let amount: u64 = rest.split_ascii_whitespace().next()?.parse().ok()?;
    Some(Bytes(amount.saturating_mul(1024)))
}

pub(super) struct Tree {
    root: i32,
    root_started: u64,
    /// Processes older than the launcher, which need not be read again. The inode of the folder
    /// in `/proc` tells a reused id.
    elders: HashSet<(i32, u64)>,
}

impl Tree {
    pub(super) fn new() -> Self {
        let root = getpid().as_raw_nonzero().get();
        let root_started = Process::read(root).map_or(0, |launcher| launcher.started);
        Self {
            root,
            root_started,
            elders: HashSet::new(),
        }
    }

    /// Every descendant, parents first.
    pub(super) fn members(&mut self) -> Vec<Process> {
        let mut others = Vec::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let Some(pid) = entry
                .file_name()
                .to_str()
                .and_then(|name| name.parse().ok())
            else {
                continue;
            };
            if self.elders.contains(&(pid, entry.ino())) {
                continue;
            }
            match Process::read(pid) {
                Some(process) if process.started < self.root_started => {
                    self.elders.extend([(pid, entry.ino())])
                }
                process => others.extend(process),
            }
        }
        let mut members = Vec::new();
        let mut parents = HashSet::from([self.root]);
        while !parents.is_empty() {
            let children: Vec<_> = others
                .extract_if(.., |other| parents.contains(&other.parent))
                .collect();
            parents = children.iter().map(|child| child.pid).collect();
            members.extend(children);
        }
        members
    }

    /// The descendants for a sample, from the kernel's lists of children where it has those. That costs nothing
    /// for the machine's other processes, but may miss one while another ends.
    pub(super) fn sampled_members(&mut self) -> Vec<Process> {
        let Some(mut found) = children("/proc/thread-self") else {
            return self.members();
        };
        let (mut members, mut met) = (Vec::new(), HashSet::new());
        while let Some(pid) = found.pop() {
            let Some(process) = Process::read(pid).filter(|_| met.insert(pid)) else {
                continue;
            };
            let threads = match process.threads {
                1 => vec![pid],
                _ => threads_of(pid).collect(),
            };
            let listed = |id| children(&format!("/proc/{pid}/task/{id}"));
            found.extend(threads.into_iter().filter_map(listed).flatten());
            members.push(process);
        }
        members
    }

    /// Sends SIGKILL to every descendant. One that forks meanwhile needs another call.
    pub(super) fn kill(&mut self) {
        if self.root == 1 {
            // Group 1 means every process in this namespace but the sender.
            let _ = kill_process_group(Pid::INIT, Signal::KILL);
            return;
        }
        for member in self.members() {
            // A group dies in one step, which a fork loop cannot outrun. The launcher leads its
            // session, so any other group with a descendant in it has only descendants in it.
            if let Some(group) = Pid::from_raw(member.group)
                .filter(|_| member.group > 1 && member.group != self.root)
            {
                let _ = kill_process_group(group, Signal::KILL);
            }
            if let Some(pid) = Pid::from_raw(member.pid) {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_brackets_and_bad_bytes_cannot_hide_a_process() {
        let stat = b"9 (a) S 1 \xff) R 7 8 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 3 0 555 1000 2 0";
        let process = Process::parse(9, stat).unwrap();
        assert_eq!(
            (process.parent, process.group, process.started),
            (7, 8, 555)
        );
        assert!(process.busy);
    }
}
