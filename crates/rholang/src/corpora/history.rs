//! Mines a git history for small edits that made a program parse.

use std::collections::BTreeSet;

use benchclaim_corpus::Draft;
use benchclaim_scoring::{TaskError, TextPath};

use super::clip::pair;
use super::kin::families;
use crate::lang;
use crate::pipe::pipe;

/// One change to one file.
struct Change<'a> {
    commit: &'a str,
    path: &'a str,
    blobs: [&'a str; 2],
}

pub(super) fn import(repository: TextPath<'_>, max_tokens: usize) -> Result<Draft, TaskError> {
    let list = "log --all --reverse --raw --no-abbrev -z -M --diff-filter=MR --format=%H -- *.rho";
    let log = git(repository, list, "")?;
    let log = String::from_utf8_lossy(&log);
    let changes = changes(&log);
    let wanted: String = changes
        .iter()
        .flat_map(|c| c.blobs)
        .flat_map(|id| [id, "\n"])
        .collect();
    let contents = git(repository, "cat-file --batch", &wanted)?;
    let mut blobs = blobs(&contents).map(|bytes| repository.encoding.decode(bytes?).ok());
    let mut fixes = Vec::new();
    for change in &changes {
        let (Some(Some(before)), Some(Some(after))) = (blobs.next(), blobs.next()) else {
            continue;
        };
        if lang::parses(&after)
            && !lang::parses(&before)
            && benchclaim_text::distance(&lang::words(&before), &lang::words(&after)) <= max_tokens
        {
            fixes.push((change, before.into_owned(), after.into_owned()));
        }
    }
    if fixes.is_empty() {
        let problem = format!(
            "no edit of at most {max_tokens} tokens made a .rho file parse; raise the option max_tokens"
        );
        return Err(repository.refuse(problem));
    }
    let heads = families(&fixes.iter().map(|fix| fix.2.clone()).collect::<Vec<_>>());
    let clips = fixes
        .iter()
        .zip(heads)
        .map(|((change, before, after), head)| {
            let id = format!(
                "{}/{}",
                change.commit.get(..12).unwrap_or(change.commit),
                change.path
            );
            let mut clip = pair(id, before.clone(), after.clone(), fixes[head].0.path.into());
            clip.class = Some("fix".into());
            clip.meta.insert("commit".into(), change.commit.into());
            clip
        });
    Ok(Draft {
        clips: clips.collect(),
        ..Draft::default()
    })
}

/// Reads `git log --raw -z`. A change that was applied more than once is listed once.
fn changes(log: &str) -> Vec<Change<'_>> {
    let (mut changes, mut seen, mut commit) = (Vec::new(), BTreeSet::new(), "");
    let mut fields = log.split('\0');
    while let Some(field) = fields.next() {
        match field.trim_start().split(' ').collect::<Vec<_>>()[..] {
            [_, _, before, after, status] => {
                let path = fields
                    .nth(usize::from(status.starts_with('R')))
                    .unwrap_or_default();
                if before != after && seen.insert([before, after]) {
                    changes.push(Change {
                        commit,
                        path,
                        blobs: [before, after],
                    });
                }
            }
            _ => commit = field.trim(),
        }
    }
    changes
}

/// Reads `git cat-file --batch`. A blob that the clone lacks is `None`.
fn blobs(mut rest: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
    std::iter::from_fn(move || {
        let (header, body) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
        let size = String::from_utf8_lossy(header)
            .split_whitespace()
            .nth(2)
            .map(str::parse::<usize>);
        let Some(Ok(size)) = size else {
            rest = body;
            return Some(None);
        };
        rest = body.get(size.checked_add(1)?..)?;
        Some(body.get(..size))
    })
}

fn git(repository: TextPath<'_>, arguments: &str, input: &str) -> Result<Vec<u8>, TaskError> {
    let mut command = benchclaim_types::git::command(&repository);
    command.args(["-c", "log.showSignature=false"]);
    pipe(command.args(arguments.split(' ')), input)
        .map_err(|error| repository.refuse(format!("{error}; name a git repository")))
}
