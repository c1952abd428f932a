//! The git settings for a ledger, its evidence and its corpora.

use std::path::Path;

use benchclaim_types::fs::folder_of;
use benchclaim_types::git::git;

use super::written::Written;
use crate::context::this_program;
use crate::exit::Result;

/// Keeps git from changing hashed bytes, and lets it merge the ledger as a set.
pub fn add(written: &mut Written, ledger: &Path, config: &Path) -> Result<()> {
    let (folder, name) = (folder_of(ledger), ledger.file_name().unwrap_or_default());
    let pattern = |prefix: &str| format!("/{prefix}{}", name.display()).replace(' ', "[[:space:]]");
    let merge = pattern("") + " text eol=lf merge=union";
    written.add_lines(
        &folder.join(".gitattributes"),
        &[&merge, "/evidence/** -text"],
    )?;
    let corpora = ["/corpora/*/** -text", "/corpora/*.pack -text"];
    written.add_lines(&folder_of(config).join(".gitattributes"), &corpora)?;
    written.add_lines(&folder.join(".gitignore"), &["/.bench"])?;

    // `bench` becomes the merge driver in this clone alone, since git would merge the ledger as plain
    // text in a clone that names a driver and has not set it up.
    let program = this_program()?.display().to_string();
    let program = program.replace('\'', r"'\''").replace('%', "%%");
    // If this program has moved, a driver that just failed would leave the other side's lines out.
    let driver = format!(
        "'{program}' ledger merge --ledger %A %B >/dev/null || git merge-file --union %A %O %B"
    );
    if let Ok(prefix) = git(folder, ["rev-parse", "--show-prefix"])
        && let Ok(attributes) = git(folder, ["rev-parse", "--git-path", "info/attributes"])
        && git(
            folder,
            ["config", "--local", "merge.bench-ledger.driver", &driver],
        )
        .is_ok()
    {
        let rule = pattern(&prefix) + " merge=bench-ledger";
        written.add_lines(&folder.join(attributes), &[&rule])?;
    }
    Ok(())
}
