use std::path::Path;

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{
    Content, Corpus, Draft, DraftClip, Manifest, PinExtras, PinOptions, Split,
};
use proptest::prelude::*;

use crate::{assert_says, draft, folder, imported, options, write};

fn texts(clips: impl IntoIterator<Item = (String, String, Option<String>)>) -> Draft {
    let clip = |(id, text, group): (String, String, _)| DraftClip {
        group,
        ..DraftClip::new(id, Content::Text(text.into()))
    };
    Draft {
        clips: clips.into_iter().map(clip).collect(),
        ..Draft::default()
    }
}

fn numbered(count: usize) -> Draft {
    texts((0..count).map(|n| (format!("{n:04}"), n.to_string(), None)))
}

#[test]
fn a_plain_folder_gives_ids_truths_and_classes() {
    let names = [
        "-it's \"é\".txt",
        ".hidden",
        "a.png",
        "a.jpg",
        "a.gt.txt",
        "noisy/b.bin.png",
        "noisy/b.expected",
    ];
    let place = folder(&names.map(|name| (name, name)));
    let corpus = imported(place.path());
    let clips = corpus.manifest().clips.iter();
    let found: Vec<_> = clips
        .map(|clip| {
            (
                &*clip.id,
                clip.truth.as_ref().map(|truth| &*truth.path),
                clip.class.as_deref(),
            )
        })
        .collect();
    let a = Some("a.gt.txt");
    assert_eq!(
        found,
        [
            ("-it's \"é\"", None, None),
            ("a.jpg", a, None),
            ("a.png", a, None),
            ("noisy/b.bin", Some("noisy/b.expected"), Some("noisy"))
        ]
    );
    assert_eq!(
        corpus.manifest().clips[0].license.as_deref(),
        Some("NOASSERTION")
    );
}

#[test]
fn one_file_is_a_corpus_with_its_truth() {
    let place = folder(&[("a.txt", "1"), ("a.gt.txt", "2"), ("b.txt", "3")]);
    let manifest = draft(&place.path().join("a.txt"))
        .pin(&options(place.path(), 1.0))
        .unwrap();
    assert!(matches!(&manifest.clips[..], [clip] if clip.truth.is_some()));
}

#[test]
fn the_root_is_written_relative_to_the_manifest() {
    let place = folder(&[("data/a", "1")]);
    let manifest_path = place.path().join("corpora/x.toml");
    let chosen = PinOptions {
        manifest_path: manifest_path.clone(),
        ..options(place.path(), 1.0)
    };
    let manifest = draft(&place.path().join("data")).pin(&chosen).unwrap();
    assert_eq!(manifest.root.as_deref(), Some("../data"));
    write(&manifest_path, manifest.to_toml());
    Corpus::open(&manifest_path).unwrap().verify().unwrap();
}

#[test]
fn what_cannot_be_imported_says_what_to_do() {
    let place = folder(&[("a", "1")]);
    let pin = |holdout| {
        draft(place.path())
            .pin(&options(place.path(), holdout))
            .unwrap_err()
    };
    assert_says(pin(1e-9), &["--holdout 1"]);
    assert_says(pin(80.0), &["at most 1"]);
    assert_says(pin(f64::NAN), &["at most 1"]);
    assert_says(
        plain_folder(place.path(), |_| false).unwrap_err(),
        &["no input"],
    );
    let two = folder(&[("a.in", "1"), ("a.gt.txt", "2"), ("a.expected", "3")]);
    assert_says(
        plain_folder(two.path(), |_| true).unwrap_err(),
        &["a.gt.txt", "a.expected", "remove one"],
    );
}

#[test]
fn the_share_is_honoured_and_adding_clips_moves_none() {
    let place = folder(&[]);
    let splits = |count| -> Vec<_> {
        numbered(count)
            .pin(&options(place.path(), 0.8))
            .unwrap()
            .clips
            .iter()
            .map(|clip| clip.split)
            .collect()
    };
    let all = splits(1000);
    assert_eq!(splits(100), all[..100]);
    assert!((760..840).contains(&all.iter().filter(|split| **split == Split::Holdout).count()));
}

#[test]
fn an_earlier_version_keeps_its_splits_under_another_share() {
    let place = folder(&[]);
    let old = numbered(40).pin(&options(place.path(), 0.5)).unwrap();
    let extras = PinExtras {
        previous: Some(&old),
        ..PinExtras::default()
    };
    let new = numbered(50)
        .pin_with(&options(place.path(), 1.0), extras)
        .unwrap();
    assert!(
        old.clips
            .iter()
            .zip(&new.clips)
            .all(|(old, new)| old.split == new.split)
    );
    assert!(
        new.clips[40..]
            .iter()
            .all(|clip| clip.split == Split::Holdout)
    );
}

#[test]
fn a_leak_in_a_data_sets_own_split_is_refused() {
    let mut draft =
        texts(["a", "b"].map(|id| (id.to_owned(), "same".to_owned(), Some(id.to_owned()))));
    (draft.clips[0].split, draft.clips[1].split) = (Some(Split::Train), Some(Split::Holdout));
    assert_says(
        draft.pin(&options(folder(&[]).path(), 0.5)).unwrap_err(),
        &["a leak"],
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]
    #[test]
    fn import_never_makes_a_leak_or_a_straddle(clips in prop::collection::vec(("[a-z]", prop::option::of("[A-Z]")), 1..30)) {
        let draft = texts(clips.into_iter().enumerate().map(|(n, (text, group))| (n.to_string(), text, group)));
        match draft.pin(&options(folder(&[]).path(), 0.6)) {
            Ok(manifest) => prop_assert_eq!(Manifest::parse(&manifest.to_toml(), Path::new("m")).unwrap(), manifest),
            Err(error) => assert_says(error, &["--holdout 1"]),
        }
    }
}
