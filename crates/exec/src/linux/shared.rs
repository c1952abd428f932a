//! Memory that a tree holds outside its address spaces: memfds, files in `/dev/shm`, and System V
//! segments. PSS has only those of their pages that a process has mapped and touched.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use benchclaim_types::Bytes;
use rustix::fs::makedev;

use super::tree::{Process, kibibytes};

/// The folder of POSIX shared memory.
pub(super) const FOLDER: &str = "/dev/shm";

/// The launcher keeps a handle on at most so many files, since its descriptors are limited.
const MOST_HANDLES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Object {
    File { device: u64, inode: u64 },
    Segment(u64),
}

impl Object {
    fn of(file: &Metadata) -> Self {
        Self::File {
            device: file.dev(),
            inode: file.ino(),
        }
    }

    /// What a mapping is of, from its first line in `smaps`.
    fn mapped(line: &str) -> Option<Self> {
        let mut fields = line.split_ascii_whitespace().skip(3);
        let (major, minor) = fields.next()?.split_once(':')?;
        let hex = |number| u32::from_str_radix(number, 16).ok();
        let (device, inode) = (
            makedev(hex(major)?, hex(minor)?),
            fields.next()?.parse().ok()?,
        );
        Some(match fields.next() {
            Some(name) if name.starts_with("/SYSV") => Self::Segment(inode),
            _ => Self::File { device, inode },
        })
    }
}

type Sizes = HashMap<Object, Bytes>;

/// One sample of a tree's memory.
pub(super) struct Sample {
    /// What the tree holds now.
    pub held: Bytes,
    /// The last size of the largest file that it has let go of since the sample before.
    pub released: Bytes,
}

/// The shared memory of one job.
pub(super) struct SharedMemory {
    folder: PathBuf,
    /// Entries of the folder that hold the job's inputs, outputs or project, and are not its memory.
    spared: Vec<PathBuf>,
    /// What was there before the job.
    before: Sizes,
    /// A handle tells a file's size when it is only mapped, and its last size once it is closed.
    handles: HashMap<Object, File>,
    /// Whether the job may have written in the folder. If a trace shows that it has not, new files there are another program's.
    pub may_have_files: bool,
    /// Whether a process had a GPU open. This tells of a GPU even where nothing can be traced.
    pub has_seen_gpu: bool,
}

impl SharedMemory {
    /// Notes what is in `folder` before a job that works on the paths `given`.
    pub(super) fn before<'a>(folder: &Path, given: impl Iterator<Item = &'a Path>) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let entry = |path: &Path| {
            let real = path.ancestors().find_map(|it| it.canonicalize().ok())?;
            Some(folder.join(real.strip_prefix(&folder).ok()?.iter().next()?))
        };
        let mut shared = Self {
            spared: given.filter_map(entry).collect(),
            folder,
            before: Sizes::new(),
            handles: HashMap::new(),
            may_have_files: true,
            has_seen_gpu: false,
        };
        shared.before = shared.named();
        shared
    }

    /// The PSS of `members` and the shared memory that they hold, with no page counted twice.
    pub(super) fn sample(&mut self, members: &[Process]) -> Sample {
        // Whoever wrote a named object may have closed it, so its growth is taken for the job's.
        let mut sizes = self.named();
        sizes.retain(|object, size| {
            let before = self.before.get(object).copied().unwrap_or_default();
            size.0 = size.0.saturating_sub(before.0);
            size.0 > 0
        });
        for member in members {
            self.add_open(member.pid, &mut sizes);
        }
        let (mut held, mut mapped) = (Bytes(0), HashSet::new());
        let is_counted = |it: &Object| sizes.contains_key(it) || self.handles.contains_key(it);
        for member in members {
            let by_mapping = (!sizes.is_empty() || !self.handles.is_empty())
                .then(|| File::open(format!("/proc/{}/smaps", member.pid)).ok())
                .flatten();
            held += match by_mapping {
                Some(smaps) => pss_beside(BufReader::new(smaps), is_counted, &mut mapped),
                None => member.pss(),
            };
        }
        let mut released = Bytes(0);
        self.handles.retain(|object, handle| {
            let size = handle.metadata().map_or(Bytes(0), |file| size_of(&file));
            if mapped.contains(object) {
                sizes.insert(*object, size);
            }
            if !sizes.contains_key(object) {
                released = released.max(size);
            }
            sizes.contains_key(object)
        });
        held += sizes.into_values().sum();
        Sample { held, released }
    }

    /// This user's files in the folder, and System V segments.
    fn named(&self) -> Sizes {
        let user = rustix::process::geteuid().as_raw();
        let table = fs::read_to_string("/proc/sysvipc/shm").unwrap_or_default();
        let mut sizes: Sizes = segments(&table, user).collect();
        let mut folders = Vec::from_iter(self.may_have_files.then(|| self.folder.clone()));
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            for entry in entries.filter(|entry| !self.spared.contains(&entry.path())) {
                match entry.metadata() {
                    Ok(found) if found.uid() != user => {}
                    Ok(found) if found.is_dir() => folders.push(entry.path()),
                    Ok(found) => sizes.extend([(Object::of(&found), size_of(&found))]),
                    Err(_) => {}
                }
            }
        }
        sizes
    }

    /// Adds the whole of each file in memory that the process `pid` has open.
    fn add_open(&mut self, pid: i32, sizes: &mut Sizes) {
        let descriptors = fs::read_dir(format!("/proc/{pid}/fd"));
        for link in descriptors.into_iter().flatten().flatten() {
            let link = link.path();
            let target = fs::read_link(&link).unwrap_or_default();
            self.has_seen_gpu |= crate::is_gpu(&target);
            if !self.is_memory(&target) {
                continue;
            }
            // A handle of this kind can neither read nor write, and leaves locks and seals alone.
            let mut options = File::options();
            let opened = options.read(true).custom_flags(libc::O_PATH).open(&link);
            // The descriptor may have passed to another file since its link was read.
            if let Ok(handle) = opened
                && rustix::fs::fstatfs(&handle)
                    .is_ok_and(|it| i128::from(it.f_type) == i128::from(libc::TMPFS_MAGIC))
                && let Some(file) = handle.metadata().ok().filter(Metadata::is_file)
            {
                sizes.insert(Object::of(&file), size_of(&file));
                if self.handles.len() < MOST_HANDLES {
                    self.handles.entry(Object::of(&file)).or_insert(handle);
                }
            }
        }
    }

    fn is_memory(&self, target: &Path) -> bool {
        let is_spared = self.spared.iter().any(|entry| target.starts_with(entry));
        target.as_os_str().as_bytes().starts_with(b"/memfd:")
            || (target.starts_with(&self.folder) && !is_spared)
    }
}

/// The pages that a file has, which for a sparse one are fewer than its length says.
fn size_of(file: &Metadata) -> Bytes {
    Bytes(file.blocks().saturating_mul(512))
}

/// The resident size of each segment that `user` made, from the text of `/proc/sysvipc/shm`.
fn segments(table: &str, user: u32) -> impl Iterator<Item = (Object, Bytes)> {
    table.lines().filter_map(move |line| {
        let column = |index| line.split_ascii_whitespace().nth(index)?.parse().ok();
        let (id, creator, resident): (u64, _, _) = (column(1)?, column(9)?, column(14)?);
        (creator == u64::from(user)).then_some((Object::Segment(id), Bytes(resident)))
    })
}

/// The PSS in `smaps`, less the pages of objects that are counted whole. Those go into `mapped`.
fn pss_beside(
    smaps: impl BufRead,
    is_counted: impl Fn(&Object) -> bool,
    mapped: &mut HashSet<Object>,
) -> Bytes {
    let (mut total, mut pss, mut is_whole) = (Bytes(0), Bytes(0), false);
    for line in smaps.split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if let Some(share) = kibibytes(&line, "Pss:") {
            pss = share;
        } else if let Some(copied) = kibibytes(&line, "Anonymous:") {
            // A page that was written through a private mapping is no longer the file's.
            total += if is_whole { pss.min(copied) } else { pss };
        } else if let Some(object) = Object::mapped(&line) {
            is_whole = is_counted(&object);
            mapped.extend(is_whole.then_some(object));
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mapped_pages_of_a_counted_object_are_not_counted_again() {
        let smaps = "1000-2000 rw-p 00000000 00:00 0 [heap]\nPss: 8 kB\nAnonymous: 8 kB\n\
            2000-3000 rw-s 00000000 00:01 7 /memfd:a (deleted)\nPss: 64 kB\nAnonymous: 0 kB\n\
            3000-4000 rw-p 00000000 00:01 7 /memfd:a (deleted)\nPss: 16 kB\nAnonymous: 4 kB\n\
            4000-5000 rw-s 00000000 00:01 7 /SYSV00000000 (deleted)\nPss: 32 kB\nAnonymous: 0 kB\n";
        let (device, mut mapped) = (makedev(0, 1), HashSet::new());
        let memfd = Object::File { device, inode: 7 };
        let pss = pss_beside(smaps.as_bytes(), |object| *object == memfd, &mut mapped);
        assert_eq!((pss, mapped), (Bytes(44 << 10), HashSet::from([memfd])));
    }

    #[test]
    fn only_this_users_segments_count_and_only_their_resident_pages() {
        let table = "key shmid perms size cpid lpid nattch uid gid cuid cgid atime dtime ctime rss swap\n\
            0 3 600 99999 1 1 0 5 5 5 5 0 0 0 4096 0\n\
            0 4 600 99999 1 1 0 6 6 6 6 0 0 0 8192 0\n";
        let found: Vec<_> = segments(table, 5).collect();
        assert_eq!(found, [(Object::Segment(3), Bytes(4096))]);
    }

    #[test]
    fn a_new_file_counts_but_not_an_earlier_one_nor_the_jobs_output() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, mib: usize| {
            let path = folder.path().join(name);
            benchclaim_types::fs::write_atomic(&path, &vec![1; mib << 20]).unwrap();
        };
        write("earlier", 4);
        write("run/input", 4);
        let output = folder.path().join("run/out/output");
        let mut shared = SharedMemory::before(folder.path(), [&*output].into_iter());
        write("run/out/output", 4);
        write("tool/table", 1);
        assert_eq!(shared.sample(&[]).held.0 >> 20, 1);
        shared.may_have_files = false;
        assert_eq!(shared.sample(&[]).held.0 >> 20, 0);
    }
}
