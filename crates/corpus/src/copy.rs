//! Writable copies of files and folders, hashed on the way.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use benchclaim_types::Digest;
use benchclaim_types::fs::remove;

use crate::root::{self, Member, Reader, Root, folder_digest};
use crate::{Tree, tree};

/// Copies a file, and gives its hash and size.
pub(crate) fn file(
    reader: &mut Reader<'_>,
    from: io::Take<File>,
    dest: &Path,
) -> io::Result<(Digest, u64)> {
    // Always a new file: a tool may have left a link here, which must not be written through.
    let to = File::create_new(dest).or_else(|_| {
        remove(dest)?;
        fs::create_dir_all(benchclaim_types::fs::folder_of(dest))?;
        File::create_new(dest)
    })?;
    let size = from.limit();
    Ok((reader.pump(from, to)?, size))
}

/// Copies the files of a folder, and gives its hash and size.
pub(crate) fn folder(
    reader: &mut Reader<'_>,
    members: &[Member],
    dest: &Path,
) -> io::Result<(Digest, u64)> {
    remove(dest)?;
    fs::create_dir_all(dest)?;
    let (mut hashes, mut total) = (Vec::new(), 0);
    for member in members {
        let (from, to) = (File::open(&member.path)?, dest.join(&member.name));
        let facts = from.metadata()?;
        let (hash, size) = file(reader, from.take(facts.len()), &to)?;
        #[cfg(unix)]
        pass_on_executable(std::os::unix::fs::MetadataExt::mode(&facts), &to)?;
        hashes.push((member.name.as_str(), hash));
        total += size;
    }
    Ok((folder_digest(hashes), total))
}

/// Makes `copy` executable if the Unix `mode` of its original was.
pub(crate) fn pass_on_executable(mode: u32, copy: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if mode & 0o100 != 0 {
        return fs::set_permissions(copy, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    }
    let _ = (mode, copy);
    Ok(())
}

/// Copies a folder that is in no corpus: as it is if it is a `tree`, and otherwise following its links.
pub(crate) fn whole(from: &Path, tree: Option<Tree>, dest: &Path) -> io::Result<()> {
    if let Some(tree) = tree {
        return tree::copy(from, tree, dest).map(drop);
    }
    let members = root::members(from, |_| io::Result::Ok(()))?;
    folder(&mut Root::at(from).reader(), &members, dest).map(drop)
}
