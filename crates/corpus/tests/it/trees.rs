//! Folders that are pinned as they are, and clips with no input.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use benchclaim_corpus::import::whole_folder;
use benchclaim_corpus::{Manifest, Repinned};
use benchclaim_types::Digest;
use tar::EntryType;

use crate::archives::header;
use crate::fetch::Bare;
use crate::server::Server;
use crate::{assert_says, folder, options, write};

fn pinned(tree: &Path) -> Manifest {
    let options = options(tree.parent().unwrap(), 1.0);
    whole_folder(tree).unwrap().pin(&options).unwrap()
}

/// A folder whose `tree` has a file, a link to it, an empty folder and git's own.
fn sample() -> tempfile::TempDir {
    let top = folder(&[("tree/a\nb", "a"), ("tree/.git/HEAD", "ref")]);
    symlink("a\nb", top.path().join("tree/link")).unwrap();
    fs::create_dir(top.path().join("tree/empty")).unwrap();
    top
}

/// A tar file of names, kinds, and the bytes or the target of each.
fn tar(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(name, kind, text) in entries {
        let bytes = if kind == EntryType::Regular { text } else { "" };
        let mut header = header(name, bytes.len() as u64, kind);
        if kind == EntryType::Symlink {
            header.set_link_name(text).unwrap();
            header.set_cksum();
        }
        builder.append(&header, bytes.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap()
}

#[test]
fn the_hash_of_a_tree_is_as_the_manual_defines_it() {
    let manifest = pinned(&sample().path().join("tree"));
    let [nothing, file, link] = ["", "a", "a\\nb"].map(Digest::of);
    let listing = format!(
        "bench tree 1\nd {nothing} .git\nf {file} a\\nb\nd {nothing} empty\nl {link} link\n"
    );
    assert_eq!(manifest.clips[0].input.sha256, Digest::of(listing));
    assert_eq!(
        Manifest::parse(&manifest.to_toml(), "m".as_ref()).unwrap(),
        manifest
    );
}

#[test]
fn only_what_every_checkout_shares_counts() {
    let hash = |change: fn(&Path)| {
        let top = sample();
        change(&top.path().join("tree"));
        pinned(&top.path().join("tree")).digest()
    };
    let usual = hash(|_| ());
    assert_eq!(hash(|tree| write(&tree.join(".git/index"), "new")), usual);
    assert_eq!(
        hash(|tree| fs::set_permissions(tree.join("a\nb"), Permissions::from_mode(0o600)).unwrap()),
        usual
    );
    assert_ne!(
        hash(|tree| fs::set_permissions(tree.join("a\nb"), Permissions::from_mode(0o700)).unwrap()),
        usual
    );
    assert_ne!(
        hash(|tree| fs::remove_dir(tree.join("empty")).unwrap()),
        usual
    );
}

#[test]
fn a_tree_comes_from_an_archive_the_cache_or_a_mirror_with_its_links() {
    let (top, cache) = (sample(), folder(&[]));
    let manifest = pinned(&top.path().join("tree"));
    let archive = tar(&[
        ("v1/link", EntryType::Symlink, "a\nb"),
        ("v1/empty/", EntryType::Directory, ""),
        ("v1/a\nb", EntryType::Regular, "a"),
    ]);
    let server = Server::with(&[("/a", &archive)]);
    let source = format!("archive = '{}/a'\nmember = 'v1'\npath = 'tree'", server.url);
    assert_eq!(
        Bare::new(&manifest, &source)
            .fetch(Some(&cache))
            .unwrap()
            .sourced,
        1
    );
    assert_eq!(
        Bare::new(&manifest, "").fetch(Some(&cache)).unwrap().cached,
        1
    );
    for mirror in ["", "tree"] {
        assert_eq!(
            Bare::new(&manifest, "")
                .mirror(&top.path().join(mirror))
                .unwrap()
                .mirrored,
            1
        );
    }
}

#[test]
fn no_link_of_an_archive_is_written_through() {
    let (manifest, outside) = (pinned(&sample().path().join("tree")), folder(&[]));
    let target = outside.path().to_str().unwrap();
    for link in ["tree", "tree/link"] {
        let [file, folder, inner] =
            ["file", "folder/", "inner"].map(|name| format!("{link}/{name}"));
        let archive = tar(&[
            (link, EntryType::Symlink, target),
            (&file, EntryType::Regular, "x"),
            (&folder, EntryType::Directory, ""),
            (&inner, EntryType::Symlink, "x"),
        ]);
        let server = Server::with(&[("/a", &archive)]);
        assert!(
            Bare::new(&manifest, &format!("archive = '{}/a'", server.url))
                .fetch(None)
                .is_err()
        );
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 0);
    }
}

#[test]
fn a_folder_comes_file_by_file_and_only_as_a_whole() {
    let manifest = pinned(
        &folder(&[("wheels/a", "1"), ("wheels/b", "2")])
            .path()
            .join("wheels"),
    );
    let server = Server::with(&[("/1", b"1"), ("/2", b"2")]);
    let bare = |second| {
        let url = &server.url;
        Bare::new(
            &manifest,
            &format!(
                "url = '{url}/1'\npath = 'wheels/a'\n[[source]]\nurl = '{url}/{second}'\npath = 'wheels/b'"
            ),
        )
    };
    assert_eq!(bare(2).fetch(None).unwrap().sourced, 1);
    let wrong = bare(1);
    assert_says(
        wrong.fetch(None).unwrap_err(),
        &["the downloads for \"wheels/\""],
    );
    assert!(!wrong.place.path().join("root/wheels").exists());
}

#[test]
fn clips_with_no_input_differ_by_their_meta_and_may_have_truths() {
    let text = |second: u8| {
        let clip = |id, split, n| {
            format!(
                "[[clips]]\nid = '{id}'\nsplit = '{split}'\nmeta = {{ n = {n} }}\nground_truth = 'truth'\n"
            )
        };
        format!(
            "name = 'c'\nversion = 1\ntask = 'output'\n{}{}",
            clip("a", "holdout", 1),
            clip("b", "train", second)
        )
    };
    assert!(Manifest::parse(&text(1), "m".as_ref()).is_err());
    let top = folder(&[("m.toml", &text(2)), ("truth", "1")]);
    let pinned = Repinned::of(&top.path().join("m.toml"), true).unwrap();
    assert!(pinned.manifest.clips[0].input.is_nothing());
    assert!(
        pinned.text.contains("'truth'\nground_truth_sha256"),
        "{}",
        pinned.text
    );
}
