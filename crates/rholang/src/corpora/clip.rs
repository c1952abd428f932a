//! Making a clip of a program.

use benchclaim_corpus::{Content, DraftClip, Map};

/// A clip whose bytes are packed beside the manifest.
pub(super) fn pair(id: String, broken: String, original: String, group: String) -> DraftClip {
    DraftClip {
        meta: length(&original),
        truth: Some(Content::Text(original.into_bytes())),
        group: Some(group),
        ..DraftClip::new(id, Content::Text(broken.into_bytes()))
    }
}

pub(super) fn length(program: &str) -> Map {
    Map::from_iter([("lines".into(), program.lines().count().into())])
}
