//! The memory, descriptors and paths of a stopped thread, read through `/proc`.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::fact::{Fact, Kind};

/// These paths lead elsewhere for each process. Beside each is its place in a thread's folder in `/proc`.
const PERSONAL: [(&str, &str); 6] = [
    ("/proc/self", "."),
    ("/proc/thread-self", "."),
    ("/dev/fd", "fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];

/// A thread that is stopped for the tracer, by its id.
#[derive(Clone, Copy)]
pub(super) struct Tracee(pub i32);

/// Something in the file system, with its canonical path.
pub(super) struct Found {
    pub path: PathBuf,
    pub kind: Kind,
}

/// Whether `error` means only that the thread was killed, or that another closed its descriptor.
pub(super) fn is_gone(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ESRCH | libc::ENOENT))
}

impl Tracee {
    /// The path of `entry` in the thread's folder in `/proc`.
    pub(super) fn entry(self, entry: &str) -> PathBuf {
        format!("/proc/{}/{entry}", self.0).into()
    }

    pub(super) fn descriptor(self, fd: i32) -> PathBuf {
        self.entry(&format!("fd/{fd}"))
    }

    /// As much of the memory at `address` as is mapped and fits in `buffer`.
    pub(super) fn memory(self, address: u64, buffer: &mut [u8]) -> io::Result<&[u8]> {
        // The top byte of a pointer may be a tag. A bad address is the thread's own error.
        let address = address & (u64::MAX >> 8);
        let length = File::open(self.entry("mem"))?.read_at(buffer, address);
        Ok(buffer.get(..length.unwrap_or(0)).unwrap_or_default())
    }

    /// The path that is written at `address`, which is empty for a null pointer.
    pub(super) fn text(self, address: u64) -> io::Result<PathBuf> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let mut parts = self.memory(address, &mut buffer)?.split(|&byte| byte == 0);
        Ok(OsStr::from_bytes(parts.next().unwrap_or_default()).into())
    }

    /// The launcher's way to what the thread calls `path`, from the descriptor `folder`.
    pub(super) fn route(self, folder: i32, path: &Path) -> PathBuf {
        let personal = PERSONAL
            .iter()
            .find_map(|(prefix, entry)| Some((self.entry(entry), path.strip_prefix(prefix).ok()?)));
        let (base, rest) = personal.unwrap_or_else(|| match path.strip_prefix("/") {
            Ok(rest) => (self.entry("root"), rest),
            Err(_) if folder == libc::AT_FDCWD => (self.entry("cwd"), path),
            Err(_) => (self.descriptor(folder), path),
        });
        if rest.as_os_str().is_empty() {
            base
        } else {
            base.join(rest)
        }
    }

    /// The fact that `path`, from the descriptor `folder`, led to `file`, unless it is that file's own path.
    pub(super) fn reached(self, folder: i32, path: &Path, file: &Path) -> Option<Fact> {
        let whole = match path.is_absolute() {
            true => path.to_owned(),
            false => fs::read_link(self.route(folder, "".as_ref()))
                .ok()?
                .join(path),
        };
        let is_own = whole == file || whole.starts_with("/proc") || whole.starts_with("/dev");
        (!is_own).then(|| Fact::Reached(whole.into(), file.into()))
    }
}

impl Found {
    /// What a link in `/proc` to an open file leads to.
    pub(super) fn behind(link: &Path) -> io::Result<Self> {
        let mut path = fs::read_link(link)?;
        let metadata = fs::metadata(link)?;
        let mut kind = match metadata.file_type() {
            _ if !path.is_absolute() => Kind::Other,
            kind if kind.is_file() => Kind::File,
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_char_device() || kind.is_block_device() || kind.is_fifo() => {
                Kind::Device
            }
            kind if kind.is_socket() => Kind::Socket,
            _ => Kind::Other,
        };
        if let Some(former) = path.as_os_str().as_bytes().strip_suffix(b" (deleted)")
            && !fs::symlink_metadata(&path).is_ok_and(|named| named.ino() == metadata.ino())
        {
            let is_temporary = former.ends_with(format!("/#{}", metadata.ino()).as_bytes());
            if is_temporary || former.starts_with(b"/memfd:") {
                kind = Kind::Nameless;
            }
            path = OsStr::from_bytes(former).into();
        }
        Ok(Self { path, kind })
    }

    /// What is at the end of a [route](Tracee::route), if anything is.
    pub(super) fn at(route: &Path, follows_link: bool) -> io::Result<Option<Self>> {
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        flags.set(OFlags::NOFOLLOW, !follows_link);
        let Ok(handle) = rustix::fs::open(route, flags, Mode::empty()) else {
            return Ok(None);
        };
        Self::behind(format!("/proc/self/fd/{}", handle.as_raw_fd()).as_ref()).map(Some)
    }
}

/// The canonical path of a name that may not exist yet, if its folder does.
pub(super) fn place(route: &Path) -> io::Result<Option<PathBuf>> {
    let Some((folder, name)) = route.parent().zip(route.file_name()) else {
        return Ok(None);
    };
    Ok(Found::at(folder, true)?.map(|folder| folder.path.join(name)))
}
