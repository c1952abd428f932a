//! Finding the original's corpus.

use std::path::Path;

use benchclaim_claim::Record;
use benchclaim_corpus::{Change, Corpus, Drift, FetchOptions, Manifest};
use benchclaim_ledger::Ledger;

use super::archive;
use super::checkout::Checkout;
use crate::base::RunError;
use crate::base::paths::confined_join;
use crate::plan::corpus::source_list;
use crate::record::stored_corpus;

/// Whether a file is there with other bytes, as against just not being there.
fn is_altered(drift: &Drift) -> bool {
    drift
        .files
        .iter()
        .any(|file| file.change != Change::Missing)
}

/// The corpus with the digest that `original` names, whole and verified.
pub(super) fn obtain(
    original: &Record,
    checkout: &Checkout,
    ledger: &Ledger,
    fetch: &FetchOptions<'_>,
) -> Result<Corpus, RunError> {
    let wanted = &original.plan.corpus;
    let relative = wanted.manifest.as_deref().map(Path::new);
    let committed = relative.and_then(|path| confined_join(&checkout.top, &checkout.project, path));
    let lent = relative
        .zip(checkout.lender.as_ref())
        .map(|(path, lender)| lender.join(path));
    let mut found = Vec::new();
    for path in committed.iter().chain(&lent).filter(|path| path.is_file()) {
        // The user's own checkout may have moved on, so only the commit's manifest must be sound.
        match Corpus::load(path) {
            Err(error) if Some(path) == committed.as_ref() => return Err(error.into()),
            loaded => found.extend(loaded.ok()),
        }
    }

    let same = || found.iter().filter(|it| it.digest() == wanted.digest);
    let rooted = |corpus: &Corpus, root: &Path| Corpus::new(corpus.manifest().clone(), root.into());
    for corpus in same() {
        match corpus.verify() {
            Ok(()) => return Ok(rooted(corpus, corpus.root())),
            // Altered data is never passed over in silence, though the user may name a sound copy.
            Err(drift) if is_altered(&drift) && fetch.mirrors.is_empty() => {
                return Err(drift.into());
            }
            Err(_) => {}
        }
    }

    // The files are gathered in a folder of the replay's own, so that a manifest decides no place to write.
    let root = checkout.work.path().join(archive::CORPUS);
    let lacking = || match found.first() {
        Some(other) => RunError::CorpusChanged {
            name: wanted.name.clone(),
            pinned: wanted.digest,
            found: other.digest(),
        },
        None => RunError::unreplayable(
            "its manifest is in neither its source nor the evidence here; ask its author for a bundle, made with --private-meta",
        ),
    };
    // A stored manifest that lacks its prompts has another digest.
    let stored = |store| {
        stored_corpus(original, &store, root.clone())
            .ok()
            .filter(|it| it.digest() == wanted.digest)
    };
    let corpus = same().next().map(|corpus| rooted(corpus, &root));
    let corpus = corpus.or_else(|| checkout.evidence(ledger).find_map(stored));
    let corpus = corpus.or_else(|| {
        let bundled = Manifest::load(&checkout.work.path().join(archive::MANIFEST)).ok()?;
        (bundled.digest() == wanted.digest).then(|| Corpus::new(bundled, root.clone()))
    });
    let mut corpus = corpus.ok_or_else(lacking)?;
    if source_list(&corpus.manifest().sources) != wanted.sources {
        // Only the sources that the line lists were agreed to.
        let mut manifest = corpus.manifest().clone();
        manifest.sources.clear();
        corpus = Corpus::new(manifest, root);
    }
    let mut fetch = fetch.clone();
    let roots = found.iter().map(|corpus| corpus.root().to_owned());
    let roots = roots.chain([checkout.work.path().join(archive::TREES)]);
    fetch.mirrors.extend(roots.filter(|root| root.is_dir()));
    corpus.fetch(&fetch)?;
    Ok(corpus)
}
