//! Compares files with their hashes, and works out how one that differs has changed.

use std::io::Read;

use benchclaim_types::Digest;
use benchclaim_types::saved::{DIAGNOSED, LINE_ENDS, with_line_ends};
use rayon::prelude::*;

use crate::progress::Counter;
use crate::root::{Opened, Reader, Root, folder_digest};
use crate::{Blob, Change, Clip, Drifted, OnProgress, Stage, limits};

/// Each blob of `clips` once, sorted by path.
pub(crate) fn distinct(clips: &[Clip]) -> Vec<&Blob> {
    let mut blobs: Vec<&Blob> = clips.iter().flat_map(Clip::blobs).collect();
    blobs.sort_by(|a, b| (&a.path, a.range, &a.sha256).cmp(&(&b.path, b.range, &b.sha256)));
    blobs.dedup();
    blobs
}

/// Sorted blobs, file by file. No slice is empty.
pub(crate) fn by_file<'a, 'b>(blobs: &'a [&'b Blob]) -> Vec<&'a [&'b Blob]> {
    blobs.chunk_by(|a, b| a.path == b.path).collect()
}

/// Every file that differs from what `clips` pin.
pub(crate) fn drifted(
    root: &Root,
    clips: &[Clip],
    progress: Option<OnProgress<'_>>,
) -> Vec<Drifted> {
    let blobs = distinct(clips);
    let files = by_file(&blobs);
    let counter = Counter::new(Stage::Hashing, "", Some(files.len() as u64), progress);
    let check_one = |reader: &mut Reader<'_>, blobs: &&[&Blob]| {
        let path = &blobs.first()?.path;
        let result = check(reader, path, blobs);
        counter.add(1);
        result.err().map(|change| change.of(path))
    };
    // Short runs, so that no thread is left alone with several large files.
    let run = (files.len() / 256).max(1);
    files
        .par_iter()
        .with_max_len(run)
        .map_init(|| root.reader(), check_one)
        .flatten_iter()
        .collect()
}

/// Checks the file or folder at `path` against all the blobs that it holds.
pub(crate) fn check(reader: &mut Reader<'_>, path: &str, blobs: &[&Blob]) -> Result<(), Change> {
    let change = if blobs.iter().any(|blob| blob.range.is_some()) {
        let clips = mismatches(&read_up_to(reader, path, limits::PACK.0)?, blobs);
        (clips > 0).then_some(Change::Packed { clips })
    } else {
        let mut change = None;
        for alike in blobs.chunk_by(|a, b| a.tree == b.tree) {
            let found = reader.hash(path, alike[0].tree)?;
            let mut pins = alike.iter().filter(|blob| blob.is_pinned());
            let pinned = pins.find(|blob| blob.sha256 != found).map(|it| it.sha256);
            change = change.or(pinned.map(|pinned| Change::Edited { pinned, found }));
        }
        change
    };
    change.map_or(Ok(()), |change| {
        Err(cause(reader, path, blobs).unwrap_or(change))
    })
}

fn read_up_to(reader: &Reader<'_>, path: &str, limit: u64) -> Result<Vec<u8>, Change> {
    let mut file = reader.open_range(path, Some((0, limit)))?;
    let mut bytes = Vec::with_capacity(file.limit() as usize);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The stretch of `bytes` that `range` names, if it is all there.
pub(crate) fn stretch(bytes: &[u8], range: Option<(u64, u64)>) -> Option<&[u8]> {
    let Some((offset, length)) = range else {
        return Some(bytes);
    };
    bytes
        .get(usize::try_from(offset).ok()?..)?
        .get(..usize::try_from(length).ok()?)
}

fn mismatches(bytes: &[u8], blobs: &[&Blob]) -> usize {
    let differs = |blob: &Blob| {
        stretch(bytes, blob.range)
            .is_none_or(|clip| blob.is_pinned() && Digest::of(clip) != blob.sha256)
    };
    blobs.iter().filter(|blob| differs(blob)).count()
}

const LFS_POINTER: &[u8] = benchclaim_types::saved::LFS_POINTER.as_bytes();

/// Whether `path` is a Git LFS pointer. Only its start is read.
pub(crate) fn is_lfs_pointer(reader: &Reader<'_>, path: &str) -> bool {
    read_up_to(reader, path, LFS_POINTER.len() as u64)
        .is_ok_and(|start| start.starts_with(LFS_POINTER))
}

/// Whether git is to blame for a file that differs.
fn cause(reader: &Reader<'_>, path: &str, blobs: &[&Blob]) -> Option<Change> {
    let converted = match reader.open(path).ok()? {
        Opened::File(file) if file.limit() > DIAGNOSED => false,
        Opened::File(_) => {
            let bytes = read_up_to(reader, path, DIAGNOSED).ok()?;
            if bytes.starts_with(LFS_POINTER) {
                return Some(Change::LfsPointer);
            }
            let fits = |end: &&str| mismatches(&with_line_ends(&bytes, end), blobs) == 0;
            LINE_ENDS.iter().any(fits) || is_mixed_pack(&bytes, blobs)
        }
        Opened::Folder(folder) => LINE_ENDS.iter().any(|end| {
            converted_folder(reader.root, &folder, end)
                .is_some_and(|hash| blobs.iter().all(|blob| blob.sha256 == hash))
        }),
    };
    converted.then_some(Change::LineEnds)
}

/// Whether `bytes` is a pack of clips with either line end, to all of which git has given the same.
fn is_mixed_pack(bytes: &[u8], blobs: &[&Blob]) -> bool {
    let plain = with_line_ends(bytes, "\n");
    let mut rest = &plain[..];
    let mut clips = blobs.to_vec();
    clips.dedup_by_key(|blob| blob.range);
    clips.iter().all(|blob| {
        let Some((_, length)) = blob.range else {
            return false;
        };
        let taken = LINE_ENDS.iter().find_map(|end| {
            let sizes = rest.iter().scan(0, |size, &byte| {
                *size += if byte == b'\n' { end.len() as u64 } else { 1 };
                Some(*size)
            });
            let count = sizes.take_while(|&size| size <= length).count();
            (Digest::of(with_line_ends(&rest[..count], end)) == blob.sha256).then_some(count)
        });
        rest = &rest[taken.unwrap_or(0)..];
        taken.is_some()
    })
}

/// The hash that a folder would have with its text files converted.
fn converted_folder(root: &Root, folder: &std::path::Path, end: &str) -> Option<Digest> {
    let members = root.members(folder).ok()?;
    let hashed = members.iter().map(|member| {
        let small = member.path.metadata().ok()?.len() <= DIAGNOSED;
        let bytes = small.then(|| std::fs::read(&member.path).ok())??;
        let hash = if bytes.contains(&0) {
            Digest::of(bytes)
        } else {
            Digest::of(with_line_ends(&bytes, end))
        };
        Some((member.name.as_str(), hash))
    });
    Some(folder_digest(hashed.collect::<Option<Vec<_>>>()?))
}
