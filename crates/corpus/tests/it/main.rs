//! The crate as its users see it.
#![allow(clippy::unwrap_used, reason = "test helpers may panic")]

mod archives;
mod fetch;
mod files;
mod import;
mod lint;
mod manifest;
mod server;
#[cfg(unix)]
mod trees;

use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_corpus::{Content, Corpus, Draft, DraftClip, Manifest, PinOptions};
use tempfile::TempDir;

/// A temporary folder that holds `files`.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        write(&folder.path().join(name), text);
    }
    folder
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn options(root: &Path, holdout: f64) -> PinOptions {
    PinOptions {
        name: "sample".into(),
        task: "output".into(),
        holdout,
        license: None,
        manifest_path: root.join("sample.toml"),
    }
}

fn draft(root: &Path) -> Draft {
    benchclaim_corpus::import::plain_folder(root, |_| true).unwrap()
}

/// The corpus of a plain folder, all held out.
fn imported(root: &Path) -> Corpus {
    Corpus::new(
        draft(root).pin(&options(root, 1.0)).unwrap(),
        root.to_owned(),
    )
}

/// A manifest with a file `file.txt`, a folder `tree` and two packed clips, all under `root`.
fn of_every_kind(root: &Path) -> Manifest {
    for (name, text) in [
        ("file.txt", "file\n"),
        ("tree/a", "a\n"),
        ("tree/deep/b", "b\n"),
    ] {
        write(&root.join(name), text);
    }
    let clips = vec![
        DraftClip::new("file", Content::File(root.join("file.txt"))),
        DraftClip::new("one", Content::Text(b"first\nclip".to_vec())),
        DraftClip::new("tree", Content::File(PathBuf::from("tree"))),
        DraftClip::new("two", Content::Text(b"second".to_vec())),
    ];
    Draft {
        root: root.to_owned(),
        clips,
        ..Draft::default()
    }
    .pin(&options(root, 1.0))
    .unwrap()
}

#[track_caller]
fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
