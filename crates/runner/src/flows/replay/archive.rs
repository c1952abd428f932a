//! A bundle's file: a tar archive that begins with the line.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use benchclaim_claim::FilePin;
use benchclaim_ledger::{Line, MAX_LINE_BYTES};
use benchclaim_types::Bytes;
use benchclaim_types::fs::{entries, folder_of};
use tar::{Archive, Builder, EntryType, Header, HeaderMode};

use crate::base::RunError;
use crate::site::checkout::work_folder;

const LINE: &str = "line.json";
pub(super) const EVIDENCE: &str = "evidence";
pub(super) const CORPUS: &str = "corpus";
/// The whole manifest, since the one among the evidence may lack the `meta` of private clips.
pub(super) const MANIFEST: &str = "corpus.toml";
/// The trees of the corpus, each packed in a file, since a bundle holds no link.
pub(super) const TREES: &str = "trees";
pub(super) const BASELINE: &str = "baseline";
pub(super) const SOURCE: &str = "source";
pub(super) const OUTSIDE: &str = "files";

/// What a bundle may spend on describing one entry.
const MAX_HEADER: Bytes = Bytes::mib(1);

/// The place in a bundle of a pinned file from outside the repository.
pub(super) fn outside_name(pin: &FilePin) -> PathBuf {
    let name = Path::new(&pin.path).file_name().unwrap_or("file".as_ref());
    Path::new(OUTSIDE).join(pin.sha256.short()).join(name)
}

/// The place in a bundle of a traced file from outside the repository, which keeps its folders. There is
/// none for a name that climbs.
pub(super) fn traced_name(path: &str) -> Option<PathBuf> {
    let inside = Path::new(path.trim_start_matches('/'));
    let is_plain = (inside.components()).all(|part| matches!(part, Component::Normal(_)));
    // Braces would be read as a placeholder once the place is in a command.
    let name = inside.to_str()?.replace(['{', '}'], "_");
    is_plain.then(|| Path::new(OUTSIDE).join("traced").join(name))
}

/// The text of the line in the bundle at `path`, unless that is no bundle.
pub fn bundled_line(path: &Path) -> Option<String> {
    // A pipe can be read only once, so it is not looked into.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut archive = Archive::new(file.take(MAX_HEADER.0 + MAX_LINE_BYTES as u64));
    let first = archive
        .entries()
        .ok()?
        .next()?
        .ok()
        .filter(|entry| entry.path().is_ok_and(|name| *name == *Path::new(LINE)))?;
    io::read_to_string(first.take(MAX_LINE_BYTES as u64)).ok()
}

/// A folder that holds the evidence of the bundle at `path`, and its store; `None` if that is no bundle.
pub fn bundled_evidence(
    path: &Path,
) -> Result<Option<(tempfile::TempDir, benchclaim_ledger::Store)>, RunError> {
    if bundled_line(path).is_none() {
        return Ok(None);
    }
    let work = work_folder()?;
    unpack(path, work.path())?;
    let store = benchclaim_ledger::Store::at(work.path().join(EVIDENCE));
    Ok(Some((work, store)))
}

/// Unpacks the plain files of a bundle into `folder`. Links, devices and escaping paths are refused.
pub(super) fn unpack(path: &Path, folder: &Path) -> Result<(), RunError> {
    let each = || {
        check_headers(path)?;
        for entry in Archive::new(BufReader::new(File::open(path)?)).entries()? {
            let mut entry = entry?;
            let plain = matches!(
                entry.header().entry_type(),
                EntryType::Regular | EntryType::Directory
            );
            let is_git = entry
                .path()?
                .components()
                .any(|part| part.as_os_str().eq_ignore_ascii_case(".git"));
            if !plain || is_git || !entry.unpack_in(folder)? {
                return Err(io::Error::other(format!(
                    "{:?} has no place in a bundle; ask for a new one",
                    entry.path()?
                )));
            }
        }
        Ok(())
    };
    each().map_err(RunError::io(path))
}

/// The tar crate holds a long name in memory, however long it claims to be.
fn check_headers(path: &Path) -> io::Result<()> {
    for entry in Archive::new(File::open(path)?)
        .entries_with_seek()?
        .raw(true)
    {
        let entry = entry?;
        if !entry.header().entry_type().is_file() && entry.size() > MAX_HEADER.0 {
            return Err(io::Error::other(format!(
                "an entry's header is over {MAX_HEADER}; ask for a new bundle"
            )));
        }
    }
    Ok(())
}

/// Writes `line` and the files of `work` to `output`.
pub(super) fn pack(line: &Line, work: &Path, output: &Path) -> io::Result<()> {
    let partial =
        tempfile::Builder::new().make_in(folder_of(output), |name| File::create_new(name))?;
    let mut tar = Builder::new(BufWriter::new(partial.as_file()));
    tar.mode(HeaderMode::Deterministic);
    tar.sparse(false);
    let (text, mut header) = (format!("{line}\n"), Header::new_gnu());
    header.set_size(text.len() as u64);
    header.set_mode(0o644);
    tar.append_data(&mut header, LINE, text.as_bytes())?;
    append_files(&mut tar, work, work)?;
    tar.into_inner()?.flush()?;
    partial.persist(output)?.sync_all()
}

/// Adds the files below `folder`, in order. A link is added as its file if that is in `work` too.
fn append_files(tar: &mut Builder<impl Write>, work: &Path, folder: &Path) -> io::Result<()> {
    for path in entries(folder)? {
        if path.symlink_metadata()?.is_dir() {
            append_files(tar, work, &path)?;
        } else if path
            .canonicalize()
            .is_ok_and(|real| real.starts_with(work) && real.is_file())
        {
            tar.append_path_with_name(&path, path.strip_prefix(work).unwrap_or(&path))?;
        }
    }
    Ok(())
}
