//! The ledger in git: its earlier versions, and its merge driver.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use benchclaim_types::fs::folder_of;
use tempfile::NamedTempFile;

use crate::context::this_program;
use crate::exit::{Failure, Result};

const DRIVER: &str = "bench-ledger";

fn git(folder: &Path) -> Command {
    let mut command = benchclaim_types::git::command(folder);
    command.env("GIT_NO_LAZY_FETCH", "1");
    command
}

/// What git prints, if it succeeds.
fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = git(folder)
        .args(arguments)
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(
        String::from_utf8_lossy(&output.stdout)
            .trim_end_matches(['\r', '\n'])
            .to_owned(),
    )
}

/// A commit of the repository that holds a file.
pub struct Revision {
    folder: PathBuf,
    /// From `folder`.
    file: String,
    commit: String,
}

impl Revision {
    /// Links are followed only if the commit has no plain file at `file`, since a change may have made them.
    pub fn find(name: &str, file: &Path) -> Option<Self> {
        let (here, path) = (Path::new("."), file.to_string_lossy());
        let is_plain = |folder: &Path, path: &str| {
            let listing = [
                "--literal-pathspecs",
                "ls-tree",
                "--end-of-options",
                name,
                path,
            ];
            ask(folder, &listing).is_some_and(|entry| entry.starts_with("100"))
        };
        let own = file.file_name().unwrap_or_default().to_string_lossy();
        let (folder, file) = if file.is_relative() && is_plain(here, &path) {
            (here.to_owned(), path.into_owned())
        } else if is_plain(folder_of(file), &format!("./{own}")) {
            (folder_of(file).to_owned(), own.into_owned())
        } else {
            let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
            let own = real.file_name().unwrap_or_default().to_string_lossy();
            (folder_of(&real).to_owned(), own.into_owned())
        };
        let wanted = format!("{name}^{{commit}}");
        let commit = ask(
            &folder,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &wanted,
            ],
        )?;
        Some(Self {
            folder,
            file,
            commit,
        })
    }

    /// A copy of the file as it was, unless there was none.
    pub fn copy(&self) -> Result<Option<NamedTempFile>> {
        let (folder, commit) = (self.folder.as_path(), &self.commit);
        let name = format!("./{}", self.file);
        if ask(
            folder,
            &["--literal-pathspecs", "ls-tree", commit, "--", &name],
        )
        .is_some_and(|listed| listed.is_empty())
        {
            return Ok(None);
        }
        let copy = NamedTempFile::new()?;
        let output = git(folder)
            .args(["cat-file", "blob", &format!("{commit}:{name}")])
            .stdout(copy.reopen()?)
            .output()?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Failure::new(format_args!(
                "git cannot read {name} at {commit}: {}",
                said.trim()
            )));
        }
        Ok(Some(copy))
    }
}

/// Makes `bench` the ledger's merge driver in this clone. Returns the attributes file if it changed.
///
/// The committed attribute stays `merge=union`, since git would merge the ledger as plain text in a
/// clone that names a driver and has not set it up.
pub fn set_up_driver(ledger: &Path) -> Result<Option<PathBuf>> {
    let folder = folder_of(ledger);
    let found = ask(folder, &["rev-parse", "--show-prefix"])
        .zip(ask(folder, &["rev-parse", "--git-path", "info/attributes"]));
    let Some((prefix, attributes)) = found else {
        return Ok(None);
    };
    let program = this_program()?
        .to_string_lossy()
        .replace('\'', r"'\''")
        .replace('%', "%%");
    // If this program has moved, a driver that just failed would leave the other side's lines out.
    let driver = format!(
        "'{program}' ledger merge --ledger %A %B >/dev/null || git merge-file --union %A %O %B"
    );
    if ask(
        folder,
        &[
            "config",
            "--local",
            &format!("merge.{DRIVER}.driver"),
            &driver,
        ],
    )
    .is_none()
    {
        return Ok(None);
    }
    let name = ledger.file_name().unwrap_or_default().to_string_lossy();
    let rule = format!(
        "/{} merge={DRIVER}",
        format!("{prefix}{name}").replace(' ', "[[:space:]]")
    );
    let path = folder.join(attributes);
    let old = std::fs::read_to_string(&path).unwrap_or_default();
    if old.lines().any(|line| line == rule) {
        return Ok(None);
    }
    let gap = if old.is_empty() || old.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    std::fs::create_dir_all(folder_of(&path))
        .and_then(|()| {
            std::fs::File::options()
                .append(true)
                .create(true)
                .open(&path)
        })
        .and_then(|mut file| writeln!(file, "{gap}{rule}"))
        .map_err(Failure::io(&path))?;
    Ok(Some(path))
}
