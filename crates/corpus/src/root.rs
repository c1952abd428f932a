//! The folder of a corpus, and the only way to its files: no path gets out of it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use benchclaim_types::{Digest, Hasher};
use walkdir::WalkDir;

use crate::{Change, Tree, paths, tree};

#[derive(Debug)]
pub(crate) struct Root {
    pub path: PathBuf,
}

/// What a path names.
pub(crate) enum Opened {
    /// The limit is the file's size.
    File(io::Take<File>),
    Folder(PathBuf),
}

/// A file in a folder that is pinned as a whole.
pub(crate) struct Member {
    /// Relative to that folder, with accents composed.
    pub name: String,
    pub path: PathBuf,
}

impl Root {
    pub(crate) fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }
    /// Where `relative` is, even if the disk spells its accents another way.
    pub(crate) fn locate(&self, relative: &str) -> PathBuf {
        let relative = relative.trim_end_matches('/');
        let direct = self.path.join(relative);
        if relative.is_ascii() || direct.exists() {
            return direct;
        }
        relative
            .split('/')
            .fold(self.path.clone(), |folder, name| respelled(&folder, name))
    }

    /// `path` with its links resolved, if that is inside the root.
    pub(crate) fn confine(&self, path: &Path) -> Result<PathBuf, Change> {
        let real = path.canonicalize()?;
        if real.starts_with(self.path.canonicalize()?) {
            Ok(real)
        } else {
            Err(Change::Escapes)
        }
    }

    /// The files under `folder`, none of which may be a link out of the root.
    pub(crate) fn members(&self, folder: &Path) -> Result<Vec<Member>, Change> {
        members(folder, |link| self.confine(link).map(drop))
    }

    /// A reader for one thread.
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader {
            root: self,
            handle: beneath::handle(&self.path),
            buffer: Vec::new(),
        }
    }
}

/// The files under `folder`, sorted by name. Git's own folder is left out.
pub(crate) fn members<E: From<io::Error>>(
    folder: &Path,
    check_link: impl Fn(&Path) -> Result<(), E>,
) -> Result<Vec<Member>, E> {
    let mut members = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1);
    for entry in walk.into_iter().filter_entry(|it| it.file_name() != ".git") {
        let entry = entry.map_err(io::Error::from)?;
        if entry.path_is_symlink() {
            check_link(entry.path())?;
        }
        if entry.file_type().is_file() {
            let path = entry.into_path();
            let relative = path.strip_prefix(folder).map_err(io::Error::other)?;
            let name = paths::composed(&paths::spell(relative, &path).map_err(io::Error::other)?);
            members.push(Member { name, path });
        }
    }
    members.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(members)
}

fn respelled(folder: &Path, name: &str) -> PathBuf {
    let wanted = paths::composed(name);
    let listed = || {
        let mut entries = fs::read_dir(folder).ok()?.flatten();
        let same = |name: &str| paths::composed(name) == wanted;
        let found = entries.find(|entry| entry.file_name().to_str().is_some_and(same));
        found.map(|entry| entry.path())
    };
    benchclaim_types::saved::spelling(folder, name)
        .map(|name| folder.join(name))
        .or_else(listed)
        .unwrap_or_else(|| folder.join(name))
}

/// The hash of a folder: that of one line `HASH  NAME\0` for each file, after a header.
pub(crate) fn folder_digest<'a>(files: impl IntoIterator<Item = (&'a str, Digest)>) -> Digest {
    let mut hasher = Hasher::default();
    hasher.update("bench folder 1\0");
    for (name, hash) in files {
        hasher.update(format!("{hash}  {name}\0"));
    }
    hasher.finish()
}

/// Opens and hashes files under a root, keeping what can be reused between them.
pub(crate) struct Reader<'a> {
    pub root: &'a Root,
    handle: Option<File>,
    buffer: Vec<u8>,
}

/// Small enough to stay in a core's cache between the copy and the hash.
const BUFFER: u64 = 128 * 1024;

impl Reader<'_> {
    pub(crate) fn open(&self, relative: &str) -> Result<Opened, Change> {
        if let Some(root) = &self.handle
            && let Some(file) = beneath::open(root, relative)
            && let facts = file.metadata()?
            && facts.is_file()
        {
            return Ok(Opened::File(file.take(facts.len())));
        }
        let path = self.root.confine(&self.root.locate(relative))?;
        let facts = fs::metadata(&path)?;
        if facts.is_dir() {
            Ok(Opened::Folder(path))
        } else if facts.is_file() {
            Ok(Opened::File(File::open(path)?.take(facts.len())))
        } else {
            Err(io::Error::other("not a regular file").into())
        }
    }

    /// Opens a file, or the stretch of it that `range` gives. The limit is what is there to read.
    pub(crate) fn open_range(
        &self,
        relative: &str,
        range: Option<(u64, u64)>,
    ) -> Result<io::Take<File>, Change> {
        let Opened::File(whole) = self.open(relative)? else {
            return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
        };
        let (size, mut file) = (whole.limit(), whole.into_inner());
        let (offset, length) = range.unwrap_or((0, size));
        if offset > 0 {
            file.seek(SeekFrom::Start(offset))?;
        }
        Ok(file.take(length.min(size.saturating_sub(offset))))
    }

    /// The hash of a file or a folder.
    pub(crate) fn hash(&mut self, relative: &str, tree: Option<Tree>) -> Result<Digest, Change> {
        match self.open(relative)? {
            Opened::File(file) => Ok(self.pump(file, io::sink())?),
            Opened::Folder(folder) => self.hash_folder(&folder, tree),
        }
    }

    pub(crate) fn hash_folder(&self, folder: &Path, tree: Option<Tree>) -> Result<Digest, Change> {
        if let Some(tree) = tree {
            return Ok(tree::digest(folder, tree)?);
        }
        let members = self.root.members(folder)?;
        let hashed = members
            .iter()
            .map(|member| Ok((member.name.as_str(), Digest::of_file(&member.path)?.0)));
        Ok(folder_digest(hashed.collect::<io::Result<Vec<_>>>()?))
    }

    /// Copies `from` to `to`, and gives the hash of what passed.
    pub(crate) fn pump(
        &mut self,
        mut from: io::Take<impl Read>,
        mut to: impl io::Write,
    ) -> io::Result<Digest> {
        let wanted = from.limit().clamp(1, BUFFER) as usize;
        if self.buffer.len() < wanted {
            self.buffer.resize(wanted, 0);
        }
        let mut hasher = Hasher::default();
        loop {
            match from.read(&mut self.buffer) {
                Ok(0) => return Ok(hasher.finish()),
                Ok(count) => {
                    hasher.update(&self.buffer[..count]);
                    to.write_all(&self.buffer[..count])?;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Linux opens a file and proves it inside the root in one call. Any refusal takes the slow way.
#[cfg(target_os = "linux")]
mod beneath {
    use rustix::fs::{Mode, OFlags, ResolveFlags};
    use std::fs::File;

    pub(super) fn handle(root: &std::path::Path) -> Option<File> {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        rustix::fs::open(root, flags, Mode::empty())
            .ok()
            .map(File::from)
    }

    pub(super) fn open(root: &File, relative: &str) -> Option<File> {
        // Without NONBLOCK, opening a named pipe would hang.
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK;
        rustix::fs::openat2(root, relative, flags, Mode::empty(), ResolveFlags::BENEATH)
            .ok()
            .map(File::from)
    }
}

#[cfg(not(target_os = "linux"))]
mod beneath {
    use std::fs::File;

    pub(super) fn handle(_: &std::path::Path) -> Option<File> {
        None
    }

    pub(super) fn open(_: &File, _: &str) -> Option<File> {
        None
    }
}
