use std::fs;

use benchclaim_corpus::{Change, Corpus};
use benchclaim_types::Bytes;

use crate::{assert_says, folder, imported, of_every_kind, write};

fn changes(corpus: &Corpus) -> Vec<(String, Change)> {
    corpus
        .verify()
        .unwrap_err()
        .files
        .into_iter()
        .map(|file| (file.path, file.change))
        .collect()
}

#[test]
fn an_edited_transcript_is_drift_though_its_audio_is_not() {
    let place = folder(&[("a.wav", "audio"), ("a.gt.txt", "hello")]);
    let corpus = imported(place.path());
    corpus.verify().unwrap();
    write(&place.path().join("a.gt.txt"), "hullo");
    assert!(matches!(&changes(&corpus)[..], [(path, Change::Edited { .. })] if path == "a.gt.txt"));
    assert!(
        corpus
            .read(corpus.manifest().clips[0].truth.as_ref().unwrap())
            .unwrap_err()
            .is_integrity()
    );
}

#[test]
fn drift_lists_every_file_and_names_what_git_did() {
    let place = folder(&[
        ("a", "1\n"),
        ("b", "2\r\n"),
        ("c", "3"),
        ("d", "4"),
        ("e", "5"),
    ]);
    let corpus = imported(place.path());
    write(&place.path().join("a"), "1\r\n");
    write(&place.path().join("b"), "2\n");
    fs::remove_file(place.path().join("c")).unwrap();
    write(
        &place.path().join("d"),
        "version https://git-lfs.github.com/spec/v1\n",
    );
    let found: Vec<_> = changes(&corpus)
        .into_iter()
        .map(|(_, change)| change)
        .collect();
    assert_eq!(
        found,
        [
            Change::LineEnds,
            Change::LineEnds,
            Change::Missing,
            Change::LfsPointer
        ]
    );
    assert_says(
        corpus.verify().unwrap_err(),
        &["4 files differ", "* -text", "corpus fetch", "git lfs pull"],
    );
}

#[test]
fn converted_line_ends_are_recognised_in_packs_and_folders() {
    let place = folder(&[]);
    let corpus = Corpus::new(of_every_kind(place.path()), place.path().to_owned());
    write(
        &corpus.locate(&corpus.manifest().clips[1].input),
        "first\r\nclip\r\nsecond\r\n",
    );
    write(&place.path().join("tree/a"), "a\r\n");
    assert!(matches!(
        &changes(&corpus)[..],
        [(_, Change::LineEnds), (_, Change::LineEnds)]
    ));
}

#[test]
fn copies_are_real_checked_and_replace_what_was_there() {
    let (place, out) = (folder(&[]), folder(&[("tree/stale", "x"), ("two", "old")]));
    let corpus = Corpus::new(of_every_kind(place.path()), place.path().to_owned());
    let copy = |index: usize| {
        let clip = &corpus.manifest().clips[index];
        corpus.copy_to(&clip.input, &out.path().join(&clip.id))
    };
    assert_eq!(
        [0, 1, 2, 3].map(|index| copy(index).unwrap()),
        [5, 10, 4, 6].map(Bytes)
    );
    assert_eq!(fs::read(out.path().join("two")).unwrap(), b"second");
    assert_eq!(fs::read(out.path().join("tree/deep/b")).unwrap(), b"b\n");
    assert!(!out.path().join("tree/stale").exists());
    write(&out.path().join("file"), "spoiled by a tool");
    corpus.verify().unwrap();

    write(&place.path().join("tree/new"), "");
    assert!(copy(2).unwrap_err().is_integrity());
    assert!(!out.path().join("tree").exists());
}

#[test]
fn accents_match_however_the_disk_spells_them() {
    let (composed, decomposed) = (
        folder(&[("caf\u{e9}/\u{e9}.txt", "x")]),
        folder(&[("cafe\u{301}/e\u{301}.txt", "x")]),
    );
    assert_eq!(
        imported(composed.path()).digest(),
        imported(decomposed.path()).digest()
    );
    for (from, to) in [(&composed, &decomposed), (&decomposed, &composed)] {
        Corpus::new(
            imported(from.path()).manifest().clone(),
            to.path().to_owned(),
        )
        .verify()
        .unwrap();
    }
}

#[test]
#[cfg(unix)]
fn links_may_stay_inside_the_root_but_not_leave_it() {
    use std::os::unix::fs::symlink;
    let (place, outside) = (
        folder(&[("in/a", "same"), ("in/b", "same")]),
        folder(&[("b", "same")]),
    );
    let (path, link) = (place.path().join("sample.toml"), place.path().join("in/b"));
    let corpus = imported(place.path());
    write(&path, corpus.manifest().to_toml());
    fs::remove_file(&link).unwrap();
    symlink(place.path().join("in/a"), &link).unwrap();
    Corpus::open(&path).unwrap().verify().unwrap();

    fs::remove_file(&link).unwrap();
    symlink(outside.path().join("b"), &link).unwrap();
    assert_says(
        Corpus::open(&path).unwrap_err(),
        &["line 13", "symbolic link", "cp -L"],
    );
    assert_eq!(changes(&corpus), [("in/b".to_owned(), Change::Escapes)]);
    assert!(
        !corpus
            .read(&corpus.manifest().clips[1].input)
            .unwrap_err()
            .is_integrity()
    );
}

#[test]
#[cfg(unix)]
fn a_named_pipe_is_reported_and_not_waited_for() {
    let place = folder(&[("a", "1")]);
    let corpus = imported(place.path());
    fs::remove_file(place.path().join("a")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(place.path().join("a"))
            .status()
            .unwrap()
            .success()
    );
    assert_says(corpus.verify().unwrap_err(), &["not a regular file"]);
}
