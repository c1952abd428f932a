//! A folder as it is: its links, modes and empty folders as well as its files.
//!
//! Nothing here follows a link. A tree's [`listing`] names all that it holds, and the hash of that
//! listing is the tree's. Ledgers record such hashes, so the form of a listing never changes.

use std::fmt::Write;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use benchclaim_types::{Bytes, Digest};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{Tree, paths};

/// The first line of every listing.
pub const HEADER: &str = "bench tree 1\n";

/// Git's own folder.
pub(crate) const GIT: &str = ".git";

/// No path below this can be opened or made, since it is no folder.
const NOWHERE: &str = "/dev/null";

/// What an entry is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
}

/// One member of a tree.
pub struct Entry {
    /// Its path from the top of the tree.
    pub name: PathBuf,
    /// What it is.
    pub kind: Kind,
}

/// Whether `path` is a folder in which a tool keeps only what it could work out again.
pub fn is_cache(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == "__pycache__"
        || (name.starts_with('.') && name.ends_with("cache") && path.join("CACHEDIR.TAG").is_file())
}

/// The members of the tree at `top`, each folder before its own, less the folders that `skips` picks.
/// Sockets, pipes and devices are no members.
pub fn entries(top: &Path, tree: Tree, skips: fn(&Path) -> bool) -> io::Result<Vec<Entry>> {
    let walk = WalkDir::new(top).min_depth(1).sort_by_file_name();
    let (mut walk, mut entries) = (walk.into_iter(), Vec::new());
    while let Some(found) = walk.next() {
        let found = found?;
        let (own, is_git) = (found.file_type(), found.file_name() == GIT);
        let is_skipped = own.is_dir() && skips(found.path());
        if is_skipped || (own.is_dir() && is_git && tree == Tree::AsIs) {
            walk.skip_current_dir();
        }
        let kind = match () {
            () if is_skipped => continue,
            // A file or link of this name leads to a repository elsewhere, which git would write to.
            () if own.is_dir() || is_git => Kind::Folder,
            () if own.is_symlink() => Kind::Link,
            () if own.is_file() => Kind::File,
            () => continue,
        };
        let name = found.path().strip_prefix(top).map_err(io::Error::other)?;
        let name = name.to_owned();
        entries.push(Entry { name, kind });
    }
    Ok(entries)
}

/// `path` on one line, with `/` between its parts.
fn spelled(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        for c in paths::composed(chunk.valid()).chars() {
            match c {
                std::path::MAIN_SEPARATOR => text.push('/'),
                '\\' | '\n' | '\r' => text.extend(c.escape_default()),
                _ => text.push(c),
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Of a mode only this counts, since the rest depends on who checked the tree out.
fn is_executable(found: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0;
    #[cfg(not(unix))]
    return found.is_dir();
}

/// Names the place of an error, which a tree of many files would otherwise hide.
fn at(entry: &Entry) -> impl Fn(io::Error) -> io::Error {
    |error| io::Error::new(error.kind(), format!("{}: {error}", entry.name.display()))
}

/// [`HEADER`], and then `KIND HASH NAME` for each of `entries`, sorted by name. `KIND` is `f` for a
/// file, `x` for an executable one, `l` for a link and `d` for a folder.
pub fn listing(top: &Path, entries: &[Entry]) -> io::Result<String> {
    let row = |entry: &Entry| {
        let path = top.join(&entry.name);
        let (kind, hash) = match entry.kind {
            Kind::Folder => ('d', Digest::of("")),
            Kind::Link => ('l', Digest::of(spelled(&fs::read_link(path)?))),
            Kind::File if is_executable(&path.metadata()?) => ('x', Digest::of_file(&path)?.0),
            Kind::File => ('f', Digest::of_file(&path)?.0),
        };
        Ok((spelled(&entry.name), kind, hash))
    };
    let rows = entries.par_iter().map(|it| row(it).map_err(at(it)));
    let mut rows = rows.collect::<io::Result<Vec<_>>>()?;
    rows.sort_unstable();
    let lines = rows
        .iter()
        .map(|(name, kind, hash)| format!("{kind} {hash} {name}\n"));
    Ok(HEADER.to_owned() + &lines.collect::<String>())
}

/// The listing by which a tree that a tool has left is compared. Caches are no part of it.
pub fn result_listing(top: &Path) -> io::Result<String> {
    listing(top, &entries(top, Tree::AsIs, is_cache)?)
}

/// The hash of the tree at `top`.
pub(crate) fn digest(top: &Path, tree: Tree) -> io::Result<Digest> {
    listing(top, &entries(top, tree, |_| false)?).map(Digest::of)
}

pub(crate) fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(not(unix))]
    return Err(io::Error::other(format!(
        "the link from {link:?} to {target:?} needs a Unix system"
    )));
}

/// Makes the new folder `to` a copy of the tree at `from`, and gives the size of its files.
///
/// The standard library copies a file by a reflink wherever the file system has them.
pub fn copy(from: &Path, tree: Tree, to: &Path) -> io::Result<Bytes> {
    let entries = entries(from, tree, |_| false)?;
    let folders = || entries.iter().filter(|entry| entry.kind == Kind::Folder);
    fs::create_dir_all(to)?;
    folders().try_for_each(|entry| fs::create_dir(to.join(&entry.name)))?;
    let copy_one = |entry: &Entry| {
        let (from, to) = (from.join(&entry.name), to.join(&entry.name));
        match entry.kind {
            Kind::File => fs::copy(from, to),
            Kind::Link => make_link(&fs::read_link(from)?, &to).map(|()| 0),
            Kind::Folder => Ok(0),
        }
    };
    let sizes = entries.par_iter().map(|it| copy_one(it).map_err(at(it)));
    let size = sizes.sum::<io::Result<u64>>()?;
    for entry in folders().rev() {
        let found = fs::symlink_metadata(from.join(&entry.name))?;
        if found.is_dir() {
            fs::set_permissions(to.join(&entry.name), found.permissions())?;
        }
    }
    Ok(Bytes(size))
}

/// Whether a link called `name` stays within its tree, given that all other links do.
fn stays_within(name: &Path, target: &Path) -> bool {
    let parts = || target.components().filter(|it| *it != Component::CurDir);
    let ups = parts().take_while(|it| *it == Component::ParentDir).count();
    ups < name.components().count()
        && parts()
            .skip(ups)
            .all(|it| matches!(it, Component::Normal(_)))
}

/// Rewrites each link of `copy` through which a write could reach anything else than the copy.
///
/// A link to a member of `original` then leads to that member's copy. Any other leads nowhere, and
/// is among the names that this gives.
pub(crate) fn close_links(original: &Path, copy: &Path) -> io::Result<Vec<PathBuf>> {
    let mut cut = Vec::new();
    for Entry { name, kind } in entries(copy, Tree::WithGit, |_| false)? {
        let link = copy.join(&name);
        let target = (kind == Kind::Link).then(|| fs::read_link(&link));
        let Some(target) = target.transpose()?.filter(|it| !stays_within(&name, it)) else {
            continue;
        };
        let real = original.join(&name).canonicalize().ok();
        let inside = real
            .as_deref()
            .and_then(|it| it.strip_prefix(original).ok());
        let closed = match inside {
            Some(inside) => {
                let ups = name.iter().skip(1).map(|_| "..");
                Path::new(".").join(PathBuf::from_iter(ups)).join(inside)
            }
            None => {
                cut.push(name);
                Path::new(NOWHERE).join(target.file_name().unwrap_or("link".as_ref()))
            }
        };
        // The link's folder may be read-only, as its original is.
        let folder = benchclaim_types::fs::folder_of(&link);
        let mode = folder.metadata()?.permissions();
        fs::set_permissions(folder, copy.metadata()?.permissions())?;
        fs::remove_file(&link)?;
        make_link(&closed, &link)?;
        fs::set_permissions(folder, mode)?;
    }
    Ok(cut)
}
