//! What holds of any bundle that is unpacked. A seeded test and a fuzz target both check it.

#![allow(clippy::unwrap_used, reason = "a check fails by panicking")]

use std::fs;
use std::path::Path;

use benchclaim_types::fs::entries;
use tar::Header;

use super::archive::{bundled_line, unpack};

/// A name has three of these, so even one that climbs stays within the check's own folder.
const PARTS: [&str; 8] = ["a", "a", "b", "line.json", ".", "..", ".git", ".GIT"];
/// Tar's kinds of entry: files, folders, links, pipes, sparse files, long names and extended headers.
const KINDS: &[u8] = b"000055126SLKxg";
/// So many bytes of choices make one entry.
const ENTRY: usize = 6;

fn entry(choices: &[u8]) -> Vec<u8> {
    let choice = |at: usize, count: usize| usize::from(choices[at]) % count;
    let name = [0, 1, 2].map(|at| PARTS[choice(at, PARTS.len())]).join("/");
    let kind = KINDS[choice(3, KINDS.len())];
    let content = match kind {
        b'x' | b'g' => format!("{} path={name}\n", name.len() + 9),
        _ => name.clone(),
    };
    let mut header = Header::new_gnu();
    let raw = header.as_old_mut();
    raw.name[..name.len()].copy_from_slice(name.as_bytes());
    raw.linkname[..2].copy_from_slice(b"..");
    raw.linkflag = [kind];
    header.set_mode(0o755);
    let sizes = [content.len() as u64, 0, 1 << 40];
    header.set_size(sizes[choice(4, 12).saturating_sub(9)]);
    header.set_cksum();
    let mut bytes = [header.as_bytes(), content.as_bytes()].concat();
    bytes.resize([1024, 512, 700][choice(5, 12).saturating_sub(9)], 0);
    bytes
}

/// The size of the files at `path`, all of which must be plain, in `inside`, and no part of a repository.
fn size_of(path: &Path, inside: &Path) -> u64 {
    let found = path.symlink_metadata().unwrap();
    assert!(path.starts_with(inside) || inside.starts_with(path));
    assert!(
        path.file_name()
            .is_none_or(|it| !it.eq_ignore_ascii_case(".git"))
    );
    if found.is_file() {
        return found.len();
    }
    assert!(found.is_dir());
    entries(path)
        .unwrap()
        .iter()
        .map(|it| size_of(it, inside))
        .sum()
}

/// Panics if the bundle that `choices` make leaves a link, a repository, more than its own size, or anything
/// outside its folder. Says whether it was unpacked to any file.
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_bundle(choices: &[u8]) -> bool {
    let bytes = Vec::from_iter(choices.chunks_exact(ENTRY).take(3).flat_map(entry));
    let work = tempfile::tempdir().unwrap();
    let (path, top) = (work.path().join("bundle.tar"), work.path().join("top"));
    let inside = top.join("1/2/3/4/5/6/7/8/9");
    fs::create_dir_all(&inside).unwrap();
    fs::write(&path, &bytes).unwrap();
    assert!(bundled_line(&path).is_none_or(|line| line.len() < bytes.len()));
    let is_unpacked = unpack(&path, &inside).is_ok();
    let size = size_of(&top, &inside);
    assert!(size <= bytes.len() as u64);
    is_unpacked && size > 0
}

#[test]
fn any_bundle_leaves_only_plain_files_in_its_own_folder() {
    let mut rng = benchclaim_types::Rng::new(1);
    let mut choices =
        |count: usize| Vec::from_iter((0..count * ENTRY).map(|_| rng.next_u64() as u8));
    let counts = [1, 2, 3].into_iter().cycle().take(200);
    assert!(
        counts
            .filter(|&count| check_bundle(&choices(count)))
            .count()
            > 0
    );
}
