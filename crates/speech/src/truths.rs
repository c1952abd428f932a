//! Truth files that many clips share, such as a chapter's transcripts. Each is parsed once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use benchclaim_corpus::{Blob, Clip, Corpus};
use benchclaim_scoring::{TaskError, text_of};
use benchclaim_types::{Digest, saved};

/// The key in a clip's `meta` that gives its id in its truth file.
pub(crate) const TRUTH_ID: &str = "truth_id";

pub(crate) fn truth_id(clip: &Clip) -> Option<Cow<'_, str>> {
    let id = clip.meta.get(TRUTH_ID).and_then(|id| id.as_str());
    id.or(clip.part.as_deref()).map(saved::canonical)
}

pub(crate) fn truth_of(clip: &Clip) -> Result<&Blob, TaskError> {
    let problem =
        "it has no truth; put NAME.gt.txt beside it, empty if nobody speaks, and import again";
    clip.truth
        .as_ref()
        .ok_or_else(|| TaskError::clip(&clip.id, problem))
}

#[derive(Default)]
pub(crate) struct SharedTruths<T>(Mutex<HashMap<Digest, Arc<T>>>);

impl<T> SharedTruths<T> {
    /// The clip's truth file, which `parse` reads from its path and text.
    pub(crate) fn of(
        &self,
        corpus: &Corpus,
        clip: &Clip,
        parse: impl FnOnce(&str, &str) -> Result<T, TaskError>,
    ) -> Result<Arc<T>, TaskError> {
        let truth = truth_of(clip)?;
        let mut parsed = self
            .0
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(known) = parsed.get(&truth.sha256) {
            return Ok(Arc::clone(known));
        }
        let new = Arc::new(parse(&truth.path, &text_of(corpus, truth)?)?);
        parsed.insert(truth.sha256, Arc::clone(&new));
        Ok(new)
    }
}
