//! Finding a clip's part of a truth file that many clips share.
use std::borrow::Cow;

use benchclaim_corpus::Clip;
use benchclaim_types::saved;

/// The key in a clip's `meta` that gives its id in its truth file.
pub(crate) const TRUTH_ID: &str = "truth_id";

pub(crate) fn truth_id(clip: &Clip) -> Option<Cow<'_, str>> {
    let id = clip.meta.get(TRUTH_ID).and_then(|id| id.as_str());
    id.or(clip.part.as_deref()).map(saved::canonical)
}

/// What a recording with no truth needs.
pub(crate) const WANTED: &str = "NAME.gt.txt, empty if nobody speaks,";
