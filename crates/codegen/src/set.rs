//! Loading the problems of a corpus.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_scoring::{SharedFiles, TaskError};
use benchclaim_types::text::Encoding;

use super::confine::Unrunnable;
use super::problem::Problem;

/// A problem with the name of its file.
pub(super) type Filed = (String, Problem);

/// The problem of each clip. A shared file is read once.
pub(super) fn load<'a>(
    corpus: &Corpus,
    clips: impl IntoIterator<Item = &'a Clip>,
    encoding: Encoding,
) -> Vec<Result<Filed, TaskError>> {
    let files = SharedFiles::<BTreeMap<String, Problem>>::default();
    let load = |clip: &Clip| {
        let file = &clip.input.path;
        let problems = files.of(&clip.input, || {
            let parsed = Problem::parse_encoded(&corpus.read(&clip.input)?, encoding);
            let parsed = parsed.map_err(|why| TaskError::input(file, why))?;
            Ok(parsed.into_iter().map(|it| (it.id.clone(), it)).collect())
        })?;
        let found = match &clip.part {
            None if problems.len() == 1 => problems.values().next(),
            part => problems.get(part.as_ref().unwrap_or(&clip.id)),
        };
        let absent = format_args!("{file} has no such problem; import it again");
        let problem = found.ok_or_else(|| TaskError::clip(&clip.id, absent))?;
        Ok((file.clone(), problem.clone()))
    };
    clips.into_iter().map(load).collect()
}

/// The files that hold the hidden tests of `clips`.
pub(super) fn files<'a>(
    corpus: &Corpus,
    clips: impl IntoIterator<Item = &'a Clip>,
) -> Vec<PathBuf> {
    let files = clips.into_iter().map(|clip| corpus.locate(&clip.input));
    Vec::from_iter(BTreeSet::from_iter(files))
}

/// Refuses problems that cannot be scored.
pub(super) fn check<'a>(problems: impl Iterator<Item = &'a Problem>) -> Result<(), TaskError> {
    let mut ids = BTreeSet::new();
    for problem in problems {
        let repeated = || {
            (!ids.insert(&problem.id))
                .then(|| "two problems have this id; give each its own".into())
        };
        if let Some(why) = problem.flaw().or_else(repeated) {
            return Err(Unrunnable::Problem(problem.id.clone(), why).into());
        }
    }
    Ok(())
}
