//! Running git.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::NamedTempFile;

use crate::fs::folder_of;

/// The remedy for a name that git does not know as a commit.
pub const NO_COMMIT: &str = "git must be installed, and a shallow clone must fetch it first";

/// A run of git that failed.
#[derive(Debug, thiserror::Error)]
#[error("`git {command}` failed: {message}")]
pub struct GitError {
    /// Its subcommand.
    pub command: String,
    /// What it said.
    pub message: String,
}

/// What git sets for a hook. They would point git at another repository than the one asked for.
const OF_A_HOOK: [&str; 6] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
];

/// Git, for the repository around `folder`. It has no input, and takes no lock that it can do without.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for name in OF_A_HOOK {
        command.env_remove(name);
    }
    command.arg("-C").arg(folder);
    command.env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
    command
}

/// The flag by which `git init` makes a repository that can hold `commit`, a full id.
pub fn object_format(commit: &str) -> &'static str {
    match commit.len() {
        64 => "--object-format=sha256",
        _ => "--object-format=sha1",
    }
}

/// Whether `text` is the full id of a commit.
pub fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Runs a [`command`], which takes paths literally, and gives what it printed less the last line end.
pub fn run(git: &mut Command, arguments: &[&str]) -> Result<String, GitError> {
    let failed = |message| GitError {
        command: arguments.first().copied().unwrap_or_default().to_owned(),
        message,
    };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    git.env("GIT_LITERAL_PATHSPECS", "1");
    match git.args(arguments).output() {
        Ok(ran) if ran.status.success() => {
            Ok(text(&ran.stdout).trim_end_matches(['\n', '\r']).into())
        }
        Ok(ran) => Err(failed(text(&ran.stderr).trim().into())),
        Err(error) => Err(failed(format!("{error}; is git installed?"))),
    }
}

/// [`run`] for the repository around `folder`.
pub fn git<'a>(folder: &Path, arguments: impl AsRef<[&'a str]>) -> Result<String, GitError> {
    run(&mut command(folder), arguments.as_ref())
}

/// Git that asks no remote for what a partial clone lacks.
fn offline(folder: &Path) -> Command {
    let mut git = command(folder);
    git.env("GIT_NO_LAZY_FETCH", "1");
    git
}

/// The id of the commit that `name` stands for, if the repository around `folder` has it.
pub fn commit(folder: &Path, name: &str) -> Option<String> {
    let name = format!("{name}^{{commit}}");
    let asked = ["rev-parse", "--verify", "--end-of-options", &name];
    run(&mut offline(folder), &asked).ok()
}

/// Fetches `commit` into the repository that `git` runs in. Not every server gives a commit by its id.
pub fn fetch(git: &dyn Fn() -> Command, remote: &str, commit: &str) -> Result<String, GitError> {
    let alone = ["fetch", "--quiet", "--depth=1", "--", remote, commit];
    let all = ["fetch", "--quiet", "--", remote, "+refs/*:refs/fetched/*"];
    run(&mut git(), &alone).or_else(|_| run(&mut git(), &all))
}

/// What [`file_at`] found.
pub enum Past {
    /// The name stands for no commit.
    NoCommit,
    /// The commit has no such file.
    NoFile,
    /// A copy of the file as it was.
    File(NamedTempFile),
}

/// `file` as it was at the commit `name`.
///
/// Links are followed only if the commit has no plain file at `file`, since a change may have made them.
pub fn file_at(name: &str, file: &Path) -> std::io::Result<Past> {
    let listing = |folder: &Path, path: &str| {
        let asked = ["ls-tree", "--end-of-options", name, path];
        run(&mut offline(folder), &asked)
    };
    let is_plain = |(folder, path): &(&Path, String)| {
        listing(folder, path).is_ok_and(|entry| entry.starts_with("100"))
    };
    fn beside(file: &Path) -> (&Path, String) {
        let name = file.file_name().unwrap_or_default();
        (folder_of(file), format!("./{}", name.display()))
    }
    let from_here = (Path::new("."), format!("./{}", file.display()));
    let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let mut places = (file.is_relative().then_some(from_here).into_iter()).chain([beside(file)]);
    let (folder, path) = places.find(is_plain).unwrap_or_else(|| beside(&real));
    let Some(commit) = commit(folder, name) else {
        return Ok(Past::NoCommit);
    };
    if listing(folder, &path).is_ok_and(|listed| listed.is_empty()) {
        return Ok(Past::NoFile);
    }
    let (copy, blob) = (NamedTempFile::new()?, format!("{commit}:{path}"));
    let asked = ["cat-file", "blob", &blob];
    run(offline(folder).stdout(copy.reopen()?), &asked).map_err(std::io::Error::other)?;
    Ok(Past::File(copy))
}

/// Calls `each` with a reader of every content that `file` has had in the history of `HEAD`, newest first and
/// each once, merged branches included. A file outside git has none.
pub fn each_version(file: &Path, each: &mut dyn FnMut(&mut dyn BufRead)) -> std::io::Result<()> {
    let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let name = format!("./{}", real.file_name().unwrap_or_default().display());
    let folder = folder_of(&real);
    // The folder may have gone with its last file.
    let Some(there) = folder
        .ancestors()
        .chain([Path::new(".")])
        .find(|it| it.is_dir())
    else {
        return Ok(());
    };
    let path = folder.strip_prefix(there).unwrap_or(folder).join(name);
    if commit(there, "HEAD").is_none() {
        return Ok(());
    }
    let path = path.to_string_lossy();
    let log = [
        "log",
        "--full-history",
        "-m",
        "--root",
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--no-follow",
        "--no-show-signature",
        "--no-color",
        "--format=",
        "HEAD",
        "--",
        &path,
    ];
    let changes = git(there, log).map_err(std::io::Error::other)?;
    let mut seen = HashSet::new();
    // A change reads `:MODE MODE BLOB BLOB STATUS`, the old side first.
    let blobs = changes.lines().filter_map(|change| {
        let mut fields = change.split(' ');
        (fields.nth(1)?.starts_with("100")).then(|| fields.nth(1))?
    });
    let mut reader = command(there);
    reader.args(["cat-file", "--batch"]).stderr(Stdio::null());
    let mut reader = reader
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    if let (Some(mut ask), Some(answers)) = (reader.stdin.take(), reader.stdout.take()) {
        let mut answers = BufReader::with_capacity(1 << 16, answers);
        for blob in blobs.filter(|blob| seen.insert(*blob)) {
            let mut header = String::new();
            writeln!(ask, "{blob}").and_then(|()| answers.read_line(&mut header))?;
            let size = header
                .trim_end()
                .rsplit(' ')
                .next()
                .and_then(|it| it.parse::<u64>().ok());
            let size = size.ok_or_else(|| {
                std::io::Error::other(format!(
                    "git lacks its earlier version {blob}; run `git fetch --refetch`"
                ))
            })?;
            let mut content = (&mut answers).take(size);
            each(&mut content);
            // What was not read is passed over, with the line end that follows it.
            let rest = content.limit() + 1;
            if std::io::copy(&mut (&mut answers).take(rest), &mut std::io::sink())? < rest {
                let why = format!("git could not give its earlier version {blob}; run `git fsck`");
                return Err(std::io::Error::other(why));
            }
        }
    }
    reader.wait().map(drop)
}

/// Git's own reason, if it refuses to read the repository around `folder`, as one of another owner.
pub fn refusal(folder: &Path) -> Option<GitError> {
    let is_in_one = folder.ancestors().any(|it| it.join(".git").exists());
    let refused = git(folder, ["rev-parse", "--git-dir"]).err();
    refused.filter(|error| is_in_one && error.message.contains("safe.directory"))
}

/// If `commit` has files in Git LFS and git-lfs is installed, gets those of `remote` and has the
/// repository that `git` runs in write them in place of their pointers. It says whether it did.
/// With a `member`, only the files there are fetched.
pub fn fetch_large_files(
    git: &dyn Fn() -> Command,
    remote: &str,
    commit: &str,
    member: Option<&str>,
) -> Result<bool, GitError> {
    let listed = run(&mut git(), &["lfs", "ls-files", "--name-only", commit]);
    if listed.unwrap_or_default().is_empty() {
        return Ok(false);
    }
    for (key, value) in [
        // git-lfs misreads a folder whose name ends in a slash.
        ("remote.origin.url", remote.trim_end_matches('/')),
        ("filter.lfs.process", "git-lfs filter-process"),
        ("filter.lfs.required", "true"),
    ] {
        run(&mut git(), &["config", "--", key, value])?;
    }
    let only = member.map(|path| format!("--include={path}"));
    let fetch = [
        &["lfs", "fetch"],
        only.as_deref().as_slice(),
        &["origin", commit],
    ]
    .concat();
    run(git().env("GIT_TERMINAL_PROMPT", "0"), &fetch).map(|_| true)
}

/// The paths that `file` had before it was moved, in the history of `HEAD`.
pub fn former_paths(file: &Path) -> Vec<PathBuf> {
    let (folder, name) = (folder_of(file), file.file_name().unwrap_or_default());
    let name = format!("./{}", name.display());
    let log = [
        "log",
        "--follow",
        "--diff-filter=R",
        "--name-status",
        "-z",
        "--format=",
        "--no-show-signature",
        "HEAD",
        "--",
        &name,
    ];
    let (Ok(top), Ok(moves)) = (
        git(folder, ["rev-parse", "--show-toplevel"]),
        git(folder, log),
    ) else {
        return Vec::new();
    };
    // Each move is its status, the old path and the new one.
    let old = moves.split_terminator('\0').skip(1).step_by(3);
    old.map(|path| Path::new(&top).join(path)).collect()
}

/// Whether the repository around `folder` lacks its earlier commits.
pub fn is_shallow(folder: &Path) -> bool {
    git(folder, ["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said == "true")
}
