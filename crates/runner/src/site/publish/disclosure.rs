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
        // What is made from other files is as private as they may be.
        Origin::Generator { .. } => source.inputs().is_ok_and(|inputs| inputs.is_empty()),
        _ => false,
    }
}

/// The files and folders of `manifest` that no public source supplies.
pub(crate) fn unsourced(manifest: &Manifest) -> BTreeSet<&str> {
    unsupplied(manifest, is_open_source)
}

/// The files and folders of `manifest` that no source supplies which `counts`.
pub(crate) fn unsupplied(manifest: &Manifest, counts: fn(&Source) -> bool) -> BTreeSet<&str> {
    let places = |works: &dyn Fn(&Source) -> bool| -> BTreeSet<&Path> {
        let sources = manifest.sources.iter().filter(|it| counts(it) && works(it));
        sources.map(|source| Path::new(&source.path)).collect()
    };
    let is_in = |places: &BTreeSet<&Path>, path: &str| {
        Path::new(path).ancestors().any(|it| places.contains(it))
    };
    // A generator supplies nothing unless other sources supply its inputs.
    let fetched = places(&|source| !matches!(source.origin, Origin::Generator { .. }));
    let supplied = places(&|source| {
        (source.inputs()).is_ok_and(|inputs| inputs.iter().all(|it| is_in(&fetched, &it.path)))
    });
    let blobs = manifest.clips.iter().flat_map(Clip::blobs);
    let paths = blobs.map(|blob| &*blob.path);
    paths.filter(|path| !is_in(&supplied, path)).collect()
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
    fn a_generator_with_inputs_is_private_and_needs_a_source_for_them() {
        let lacking = |more: &str| {
            let hash = benchclaim_types::Digest::of("");
            let text = format!(
                "name = 'c'\nversion = 1\ntask = 'repair'\n\
                 [[clips]]\nid = 'a'\npath = 'a'\nsha256 = '{hash}'\nsplit = 'holdout'\nlicense = 'MIT'\n\
                 [[source]]\ngenerator = 'g'\nseed = 1\n\
                 params.inputs = [{{ path = 'from/a', sha256 = '{hash}' }}]\n{more}"
            );
            let manifest = Manifest::parse(&text, Path::new("c.toml")).unwrap();
            let unsupplied = unsupplied(&manifest, |_| true).len();
            (unsupplied, unsourced(&manifest).len())
        };
        assert_eq!(lacking(""), (1, 1));
        let source = "[[source]]\nurl = 'https://example.org/'\npath = 'from'";
        assert_eq!(lacking(source), (0, 1));
    }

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
