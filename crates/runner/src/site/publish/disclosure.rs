//! Whether the content of a corpus is public already, so that a claim may quote it.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::path::Path;

use benchclaim_corpus::{Clip, Corpus, Manifest, Origin, Source};

use super::credentials;
use crate::site::source::Repository;

/// The endings of names that only a private network knows.
const PRIVATE_DOMAINS: [&str; 8] = [
    ".corp",
    ".home",
    ".home.arpa",
    ".internal",
    ".intranet",
    ".lan",
    ".local",
    ".localhost",
];

/// Whether anybody may get what is at `url`, as far as the address shows.
fn is_open(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else {
        return false;
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.split(':').next().unwrap_or_default();
    let host = host.trim_end_matches('.').to_lowercase();
    matches!(&*scheme.to_lowercase(), "http" | "https" | "git")
        && !authority.contains('@')
        && !url.contains("{secret:")
        && credentials::find(url).is_empty()
        && host.contains('.')
        && host.parse::<IpAddr>().is_err()
        && !PRIVATE_DOMAINS.iter().any(|ending| host.ends_with(ending))
}

fn is_open_source(source: &Source) -> bool {
    match &source.origin {
        Origin::Url { url } | Origin::Archive { url, .. } | Origin::Git { url, .. } => is_open(url),
        Origin::Generator { .. } => true,
        _ => false,
    }
}

/// The files and folders of `manifest` that no public source supplies.
pub(crate) fn unsourced(manifest: &Manifest) -> BTreeSet<&str> {
    unsupplied(manifest, is_open_source)
}

/// The files and folders of `manifest` that no source supplies which `counts`.
pub(crate) fn unsupplied(manifest: &Manifest, counts: fn(&Source) -> bool) -> BTreeSet<&str> {
    let sources = manifest.sources.iter().filter(|source| counts(source));
    let supplied: BTreeSet<&Path> = sources.map(|source| Path::new(&source.path)).collect();
    let blobs = manifest.clips.iter().flat_map(Clip::blobs);
    let paths = blobs.map(|blob| &*blob.path);
    (paths.filter(|path| !Path::new(path).ancestors().any(|it| supplied.contains(it)))).collect()
}

/// Whether git tracks the file at `path`, or every file in the folder there. Of a link it tracks
/// only the name.
pub(crate) fn is_tracked(repository: &Repository, path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else {
        return false;
    };
    match path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        true => benchclaim_types::fs::entries(&real)
            .is_ok_and(|entries| entries.iter().all(|it| is_tracked(repository, it))),
        false => repository.has_committed(&real),
    }
}

/// Whether every file of `corpus` has a public source, or is tracked by `repository` as it is now.
pub(crate) fn is_public(corpus: &Corpus, repository: Option<&Repository>) -> bool {
    let is_tracked = |path: &Path| repository.is_some_and(|it| is_tracked(it, path));
    // All of a clip with no input is in the manifest.
    let has_cases = (corpus.manifest().clips.iter()).any(|clip| clip.input.is_nothing());
    // Git fetches with the user's own credentials, so a private repository has the address of a public one.
    let is_anybodys = |it: &Source| is_open_source(it) && !matches!(it.origin, Origin::Git { .. });
    let mut files = unsupplied(corpus.manifest(), is_anybodys).into_iter();
    files.all(|path| is_tracked(&corpus.root().join(path)))
        && (!has_cases || corpus.manifest_path().is_some_and(is_tracked))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_needs_a_login_or_a_private_network_is_not_public() {
        assert!(is_open("https://example.org:8443/data/?v=2"));
        for url in [
            "git@example.org:a/b.git",
            "ssh://example.org/a",
            "../data.git",
            "https://ann@example.org/a",
            "https://example.org/a?sig={secret:SIG}",
            "http://localhost:8000/",
            "http://10.0.0.7/a",
            "http://[::1]/a",
            "https://files.corp.internal/a",
        ] {
            assert!(!is_open(url), "{url}");
        }
    }
}
