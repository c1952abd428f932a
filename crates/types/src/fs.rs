//! File helpers.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use crate::Limit;
use crate::encoding::Encoding;

/// Reads a text file, up to [`Limit::FILE`], to which `--encoding` does not apply.
pub fn read_text(path: &Path) -> io::Result<String> {
    Limit::FILE.read_text(path)
}

/// Reads a user's text file, up to [`Limit::FILE`].
pub fn read_encoded(path: &Path, encoding: Encoding) -> io::Result<String> {
    let bytes = Limit::FILE.read(path)?;
    Ok(match encoding.decode(&bytes)? {
        // A large file that is plain UTF-8 is not copied.
        text if text.as_ptr() == bytes.as_ptr() => String::from_utf8(bytes).unwrap_or_default(),
        text => text.into_owned(),
    })
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Replaces `path` in one step, making its folder if need be. A crash leaves the old file whole.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = Replacement::of(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// A new file, and the temporary folder within `folder` that holds it. Git ignores that folder, so
/// a file that a kill leaves behind is never committed.
pub fn sheltered_file(folder: &Path) -> io::Result<(NamedTempFile, TempDir)> {
    let shelter = TempDir::new_in(folder)?;
    fs::write(shelter.path().join(".gitignore"), "*\n")?;
    // Made by `create_new`, so that the file has the user's usual permissions.
    let file = tempfile::Builder::new().make_in(&shelter, |name| fs::File::create_new(name))?;
    Ok((file, shelter))
}

/// [`write_atomic`] for what is too long to hold. Nothing is replaced until [`commit`](Self::commit).
#[derive(Debug)]
pub struct Replacement {
    path: PathBuf,
    file: BufWriter<NamedTempFile>,
    _shelter: TempDir,
}

impl Replacement {
    /// Begins the file that will take the place of `path`.
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::by_way_of(folder_of(path), path)
    }

    /// The same, but until then the file is in `folder`, which must be on the same file system.
    pub fn by_way_of(folder: &Path, path: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (file, shelter) = sheltered_file(folder)?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self {
            path: path.to_owned(),
            file: BufWriter::with_capacity(1 << 16, file),
            _shelter: shelter,
        })
    }

    /// As [`commit`](Self::commit), for a file whose name depends on what was written.
    pub fn commit_as(self, path: &Path) -> io::Result<()> {
        let path = path.to_owned();
        Self { path, ..self }.commit()
    }

    /// Syncs what was written, and gives it the name.
    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(self.path)?;
        Ok(())
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Removes whatever is at `path`, if anything is, even if a tool made it read-only.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock(path);
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    }
}

/// Gives a folder and those below it the permissions of the folder above.
fn unlock(folder: &Path) {
    if let Some(Ok(above)) = folder.parent().map(fs::metadata) {
        let _ = fs::set_permissions(folder, above.permissions());
    }
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .for_each(|entry| unlock(&entry.path()));
}

/// What lies directly in `folder`, sorted.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = listed.collect::<io::Result<Vec<_>>>()?;
    paths.sort_unstable();
    Ok(paths)
}

/// `name` less the first of `endings` that it has, in either case.
pub fn stem<'a>(name: &'a str, endings: &[&str]) -> Option<&'a str> {
    endings.iter().find_map(|ending| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// Whether the file's extension is one of `endings`, in either case.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let ending = path.extension().unwrap_or_default();
    endings
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}
