//! Fetching a tool's declared files from the sources beside their `files` entries.

use std::fs;
use std::path::Path;

use benchclaim_claim::{FileSource, Plan, Spec};
use benchclaim_corpus::{
    Blob, Clip, Corpus, CorpusError, FetchOptions, Manifest, Origin, Source, Split,
};
use benchclaim_types::Digest;
use benchclaim_types::fs::folder_of;

use super::Context;
use super::pins::Pinner;
use crate::base::{RunError, Step, Warning};

/// What a download is called until its hash has been checked.
const NAME: &str = "download";

/// `source` as a corpus would name it. There is none for a kind that a later release has added.
pub(crate) fn origin_of(source: &FileSource) -> Option<Origin> {
    Some(match source.clone() {
        FileSource::Url { url } => Origin::Url { url },
        FileSource::Archive {
            url,
            sha256,
            member,
        } => Origin::Archive {
            url,
            sha256,
            member,
        },
        FileSource::Git {
            url,
            commit,
            member,
        } => Origin::Git {
            url,
            commit,
            member,
        },
        _ => return None,
    })
}

/// Fetches one file with the hash `sha256` into `root`, or with no hash one folder, as a corpus of one clip.
fn fetch(
    origin: &Origin,
    sha256: Option<Digest>,
    root: &Path,
    options: &FetchOptions<'_>,
) -> Result<(), CorpusError> {
    let clip = Clip {
        id: NAME.into(),
        input: Blob {
            path: [NAME, if sha256.is_some() { "" } else { "/" }].concat(),
            // A corpus hashes a folder in another way than a tool's pins do, so the caller checks that.
            sha256: sha256.unwrap_or(Digest([0; 32])),
            range: None,
            tree: None,
        },
        truth: None,
        part: None,
        split: Split::Holdout,
        group: NAME.into(),
        class: None,
        license: None,
        meta: Default::default(),
    };
    let manifest = Manifest {
        name: NAME.into(),
        version: 1,
        task: String::new(),
        root: None,
        table: None,
        table_sha256: None,
        options: Default::default(),
        gate: None,
        clips: vec![clip],
        sources: vec![Source {
            path: NAME.into(),
            origin: origin.clone(),
        }],
    };
    Corpus::new(manifest, root.to_owned())
        .fetch(options)
        .map(drop)
}

/// Puts the declared file or folder `path` of `spec` at `to`, if it has a source. Nothing with another
/// hash than the demanded one is kept.
pub(crate) fn download(
    context: Context<'_>,
    spec: &Spec,
    path: &str,
    to: &Path,
    options: &FetchOptions<'_>,
) -> Result<(), RunError> {
    let origin = spec.sources.get(path).and_then(origin_of);
    let Some((origin, pinned)) = origin.zip(spec.files.get(path).copied().flatten()) else {
        return Ok(());
    };
    context.begin(Step::Fetching(path));
    let folder = folder_of(to);
    let work = fs::create_dir_all(folder)
        .and_then(|()| {
            tempfile::Builder::new()
                .prefix(".fetch-")
                .tempdir_in(folder)
        })
        .map_err(RunError::io(folder))?;
    // An archive or a commit may give a file or a folder, and the name tells which to try first.
    let shapes = match (&origin, Path::new(path).extension()) {
        (Origin::Url { .. }, _) => vec![Some(pinned)],
        (_, Some(_)) => vec![Some(pinned), None],
        (_, None) => vec![None, Some(pinned)],
    };
    let mut errors = Vec::new();
    for sha256 in shapes {
        if let Err(error) = fetch(&origin, sha256, work.path(), options) {
            errors.push(error);
            continue;
        }
        let fetched = work.path().join(NAME);
        let found = Pinner::default().file(path, &fetched)?.sha256;
        if found != pinned {
            return Err(RunError::WrongDownload(path.into(), origin.to_string()));
        }
        return fs::rename(&fetched, to).map_err(RunError::io(to));
    }
    if errors.iter().any(CorpusError::is_integrity) {
        return Err(RunError::WrongDownload(path.into(), origin.to_string()));
    }
    let cause = errors.first().map(|error| match error {
        CorpusError::Fetch(unfetched) => {
            let causes = unfetched.failures.iter().map(ToString::to_string);
            causes.collect::<Vec<_>>().join("; ")
        }
        other => other.to_string(),
    });
    let cause = cause.unwrap_or_default();
    let problem = format!("its file {path:?} could not be fetched: {cause}");
    Err(RunError::tool(&spec.name, problem))
}

/// Fetches each declared file of a claim that has a source and is missing. If one cannot be had, its
/// tool is then found to lack it, which matters only if the tool is needed.
pub(crate) fn download_missing(context: Context<'_>, plan: &Plan) -> Result<(), RunError> {
    let tools = plan.tools.iter().map(|tool| &tool.spec);
    for spec in tools.chain(plan.helpers.iter().map(|helper| &helper.spec)) {
        for path in spec.sources.keys() {
            let to = context.project.locate(spec, path);
            if to.symlink_metadata().is_ok() {
                continue;
            }
            let options = FetchOptions {
                cache: benchclaim_corpus::default_cache(),
                ..FetchOptions::default()
            };
            match download(context, spec, path, &to, &options) {
                Err(error @ RunError::Tool { .. }) => {
                    context.warn(Warning::Missing(Box::new(error)))
                }
                result => result?,
            }
        }
    }
    Ok(())
}
