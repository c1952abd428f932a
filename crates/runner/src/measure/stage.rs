//! Copies of the inputs, each in a folder of its own, and kept as they were.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use benchclaim_corpus::tree::{self, Kind};
use benchclaim_corpus::{Blob, Corpus, Tree};
use benchclaim_scoring::Input;
use benchclaim_types::Bytes;
use benchclaim_types::sync::lock;
use rayon::prelude::*;

use crate::base::{RunError, scratch};

/// Every copy gets this time, long past, so that any write shows. Tools that store their input's
/// time, as gzip does, then also give the same output in every run.
const COPIED_AT: Duration = Duration::from_secs(946_684_800);

/// Where a copy's bytes come from.
pub(crate) enum Original<'a> {
    Corpus(&'a Corpus, &'a Blob),
    Made(Input),
    File {
        path: PathBuf,
        name: String,
    },
    /// Another stage's file or tree, with `ending` added to it or to each of its text files.
    Lengthened {
        path: PathBuf,
        ending: Vec<u8>,
    },
}

/// Gives the original of each item, whenever a copy must be made.
pub(crate) type Originals<'a> = Box<dyn Fn(usize) -> Result<Original<'a>, RunError> + Sync + 'a>;

/// The inputs of one pass.
pub(crate) struct Stage<'a> {
    folder: PathBuf,
    originals: Originals<'a>,
    /// Whether a command puts `{input}` into a longer text, which a shell may then read.
    plain_names: bool,
    copies: Vec<Copy>,
    /// The index of each item's copy.
    of_item: Vec<usize>,
    /// The tree that was last looked at, and its stamp. Until a job has run, it need not be walked again.
    last_look: Mutex<Option<(usize, Option<Stamp>)>>,
}

struct Copy {
    path: PathBuf,
    size: Bytes,
    /// Whether it stands for no input, as an empty file.
    is_nothing: bool,
    is_folder: bool,
    /// The links of a tree that lead nowhere, since they would have led out of it.
    cut_links: Vec<PathBuf>,
    /// How it was when it was copied.
    stamp: Option<Stamp>,
    /// How a tool must leave it.
    expected: Option<Stamp>,
    folder_time: Option<SystemTime>,
}

/// Numbers that change when a file is written or replaced, or anything within a folder is.
#[derive(Clone, Copy, Default, PartialEq)]
struct Stamp {
    content: u64,
    /// This covers the folders of caches. A tool may fill one, though no later run will find it so.
    caches: u64,
}

impl<'a> Stage<'a> {
    /// Copies `count` originals into `folder`.
    pub(crate) fn new(
        folder: PathBuf,
        count: usize,
        plain_names: bool,
        originals: Originals<'a>,
    ) -> Result<Self, RunError> {
        let mut stage = Self {
            folder,
            originals,
            plain_names,
            copies: Vec::new(),
            of_item: (0..count).collect(),
            last_look: Mutex::default(),
        };
        stage.copies = (0..count)
            .into_par_iter()
            .map(|index| stage.copy(index))
            .collect::<Result<_, _>>()?;
        Ok(stage)
    }

    /// The same copies for more items, of which each is given the copy with its index in `of_item`.
    pub(crate) fn shared(self, of_item: Vec<usize>) -> Self {
        Self { of_item, ..self }
    }

    pub(crate) fn len(&self) -> usize {
        self.of_item.len()
    }

    fn of(&self, index: usize) -> &Copy {
        &self.copies[self.of_item[index]]
    }

    pub(crate) fn path(&self, index: usize) -> &Path {
        &self.of(index).path
    }

    pub(crate) fn size(&self, index: usize) -> Bytes {
        self.of(index).size
    }

    /// Whether the item has an input at all.
    pub(crate) fn has_input(&self, index: usize) -> bool {
        !self.of(index).is_nothing
    }

    /// The links within the inputs that were made to lead nowhere.
    pub(crate) fn cut_links(&self) -> impl Iterator<Item = &PathBuf> {
        self.copies.iter().flat_map(|copy| &copy.cut_links)
    }

    /// Whether the input is as it was copied, or as it was when it was last accepted.
    pub(crate) fn is_intact(&self, index: usize) -> bool {
        let (copy, now) = (self.of(index), stamp(self.path(index)));
        *lock(&self.last_look) = copy.is_folder.then_some((self.of_item[index], now));
        let content = |stamp: Option<Stamp>| stamp.map(|stamp| stamp.content);
        content(now) == content(copy.expected)
    }

    /// Notes that a tool has gone on running since its input was last found intact.
    pub(crate) fn forget(&self) {
        lock(&self.last_look).take();
    }

    /// Takes the input as it is now for intact, until it is restored.
    pub(crate) fn accept(&mut self, index: usize) {
        let copy = &mut self.copies[self.of_item[index]];
        copy.expected = stamp(&copy.path);
    }

    /// Copies the input again if it was changed, or if anything was left beside it.
    pub(crate) fn restore(&mut self, index: usize) -> Result<(), RunError> {
        let (copy, own) = (self.of(index), self.of_item[index]);
        let known = lock(&self.last_look)
            .take()
            .filter(|(seen, _)| *seen == own);
        if known.map_or_else(|| stamp(&copy.path), |(_, stamp)| stamp) != copy.stamp
            || copy.path.parent().and_then(modified) != copy.folder_time
        {
            self.copies[own] = self.copy(own)?;
        }
        Ok(())
    }

    /// Makes a copy of a restored input the only thing in `folder`, for a tool to change, and gives its path.
    pub(crate) fn lend(&self, index: usize, folder: &Path) -> Result<PathBuf, RunError> {
        scratch::clear(folder)?;
        let from = self.path(index);
        let to = folder.join(from.file_name().unwrap_or_default());
        let copied = duplicate(from, &to).and_then(|_| backdate(&to));
        copied.map_err(RunError::io(&to))?;
        Ok(to)
    }

    /// Removes the copies until they are restored, so that a decoder cannot read what it must make.
    pub(crate) fn withdraw(&self) -> Result<(), RunError> {
        self.forget();
        let rooms = (0..self.copies.len())
            .into_par_iter()
            .map(|index| self.room(index));
        rooms.try_for_each(|room| scratch::remove(&room))
    }

    fn room(&self, index: usize) -> PathBuf {
        self.folder.join(index.to_string())
    }

    fn copy(&self, index: usize) -> Result<Copy, RunError> {
        let room = self.room(index);
        scratch::empty(&room)?;
        let original = (self.originals)(index)?;
        let path = room.join(self.file_name(&match &original {
            Original::Corpus(corpus, blob) => corpus.name_of(blob).into(),
            Original::Made(Input { name, .. }) | Original::File { name, .. } => name.into(),
            Original::Lengthened { path, .. } if path.is_dir() => path.to_string_lossy(),
            // A cache may go by the name, so that must be new too.
            Original::Lengthened { path, ending } => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let mark = benchclaim_types::Digest::of(ending).0;
                format!("{:02x}{:02x}{:02x}-{name}", mark[0], mark[1], mark[2]).into()
            }
        }));
        let is_nothing = matches!(&original, Original::Corpus(_, blob) if blob.is_nothing());
        let mut cut_links = Vec::new();
        let size = match original {
            _ if is_nothing => File::create(&path).map(|_| Bytes(0)),
            Original::Corpus(corpus, blob) if blob.tree.is_some() => {
                let size;
                (size, cut_links) = corpus.copy_tree_to(blob, &path)?;
                Ok(size)
            }
            Original::Corpus(corpus, blob) => Ok(corpus.copy_to(blob, &path)?),
            Original::Made(input) => {
                fs::write(&path, &input.bytes).map(|()| Bytes(input.bytes.len() as u64))
            }
            Original::File { path: from, .. } => fs::copy(from, &path).map(Bytes),
            Original::Lengthened { path: from, ending } => {
                duplicate(&from, &path).and_then(|size| lengthen(&path, &ending).map(|()| size))
            }
        };
        let size = size
            .and_then(|size| backdate(&room).map(|()| size))
            .map_err(RunError::io(&path))?;
        let stamp = stamp(&path);
        Ok(Copy {
            stamp,
            expected: stamp,
            is_nothing,
            is_folder: path.is_dir(),
            cut_links,
            folder_time: modified(&room),
            path,
            size,
        })
    }

    fn file_name(&self, original: &str) -> String {
        let name = original
            .trim_end_matches('/')
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        let kept = |c: char| match self.plain_names {
            true => c.is_alphanumeric() || "._-+".contains(c),
            false => !c.is_control(),
        };
        match name {
            "" | "." | ".." => "input".into(),
            _ => name
                .chars()
                .map(|c| if kept(c) { c } else { '_' })
                .collect(),
        }
    }
}

/// Copies a staged file or tree, whose links lead nowhere outside it.
fn duplicate(from: &Path, to: &Path) -> io::Result<Bytes> {
    match from.is_dir() {
        true => tree::copy(from, Tree::WithGit, to),
        false => fs::copy(from, to).map(Bytes),
    }
}

/// Adds `ending` to a file, or to each text file of a tree that may be written.
fn lengthen(path: &Path, ending: &[u8]) -> io::Result<()> {
    let open = |path: &Path| File::options().read(true).append(true).open(path);
    if !path.is_dir() {
        return open(path)?.write_all(ending);
    }
    let entries = tree::entries(path, Tree::AsIs, |_| false)?;
    let files = entries.iter().filter(|entry| entry.kind == Kind::File);
    for mut file in files.flat_map(|entry| open(&path.join(&entry.name))) {
        let mut head = Vec::new();
        (&file).take(1024).read_to_end(&mut head)?;
        if !head.contains(&0) {
            file.write_all(ending)?;
        }
    }
    Ok(())
}

fn backdate(path: &Path) -> io::Result<()> {
    let set = |file: io::Result<File>| file?.set_modified(SystemTime::UNIX_EPOCH + COPIED_AT);
    let found = fs::symlink_metadata(path)?;
    if found.is_file() {
        // A read-only file cannot be opened for writing, which only Windows asks for.
        return set(File::options().read(true).write(cfg!(windows)).open(path));
    }
    if found.is_dir() {
        let entries = benchclaim_types::fs::entries(path)?;
        entries.iter().try_for_each(|entry| backdate(entry))?;
        // Not every platform opens folders. There a folder's own time serves.
        return set(File::open(path)).or(Ok(()));
    }
    Ok(())
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::symlink_metadata(path)
        .and_then(|found| found.modified())
        .ok()
}

fn stamp(path: &Path) -> Option<Stamp> {
    stamp_of(path, &fs::symlink_metadata(path).ok()?)
}

fn stamp_of(path: &Path, found: &fs::Metadata) -> Option<Stamp> {
    let mut hasher = DefaultHasher::new();
    path.as_os_str().hash(&mut hasher);
    if !found.is_dir() {
        let mark = benchclaim_exec::change_mark(found);
        (found.len(), found.modified().ok(), mark).hash(&mut hasher);
    }
    let mut sum = Stamp {
        content: hasher.finish(),
        caches: 0,
    };
    if !found.is_dir() {
        return Some(sum);
    }
    // One thread does this, since idle workers would spin into the timed run that follows.
    for entry in fs::read_dir(path).ok()? {
        let entry = entry.ok()?;
        let one = stamp_of(&entry.path(), &entry.metadata().ok()?)?;
        sum.content = sum.content.wrapping_add(one.content);
        sum.caches = sum.caches.wrapping_add(one.caches);
    }
    if tree::is_cache(path) {
        sum.caches = sum.caches.wrapping_add(std::mem::take(&mut sum.content));
    }
    Some(sum)
}
