//! Starting git.

use std::path::Path;
use std::process::{Command, Stdio};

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
