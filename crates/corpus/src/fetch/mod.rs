//! Gets the files that a corpus lacks.
//!
//! The cache, a mirror, an unpacked archive and a generator's output are all just folders to look
//! in. Whatever is found is copied aside, checked, and only then moved into the corpus.

mod archive;
mod cache;
mod failure;
mod git;
mod http;
mod network;
mod search;
mod secrets;
mod sources;
mod trees;
mod want;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::root::Root;
use crate::{Change, Corpus, CorpusError, Generator, OnProgress, Origin, Source, verify};
use cache::Cache;
use want::{Shelf, Want};

pub use cache::default_cache;
pub use failure::{Failure, Reason, Unfetched};
pub use network::{proxy_for, retry_after, tls_config};

/// Where a fetch may look.
#[derive(Clone, Default)]
pub struct FetchOptions<'a> {
    /// Folders in which to find files by hash, before any source is tried.
    pub mirrors: Vec<PathBuf>,
    /// Keeps downloads by hash, and unfinished ones for resuming. See [`default_cache`].
    pub cache: Option<PathBuf>,
    /// Asked in turn to run a generator source.
    pub generators: Vec<&'a dyn Generator>,
    /// Told how the work goes.
    pub progress: Option<OnProgress<'a>>,
    /// Forbids the network. Mirrors, the cache, generators and local repositories still serve.
    pub offline: bool,
}

/// Where the files of a complete corpus came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Fetched {
    /// Were there already.
    pub present: usize,
    /// Came from the cache.
    pub cached: usize,
    /// Came from mirrors.
    pub mirrored: usize,
    /// Came from the manifest's sources.
    pub sourced: usize,
}

/// A source that a fetch may use.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlannedFetch {
    /// The source.
    pub source: Source,
    /// How many missing files it supplies.
    pub files: usize,
}

impl fmt::Display for PlannedFetch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} missing)", self.source.origin, self.files)
    }
}

impl Corpus {
    /// The sources that [`Corpus::fetch`] would use if neither cache nor mirror helped.
    pub fn planned_fetches(&self) -> Vec<PlannedFetch> {
        let blobs = verify::distinct(&self.manifest().clips);
        let mut missing = Want::all(&blobs);
        missing.retain(|want| !self.root.locate(want.path).exists());
        let sources = self.manifest().sources.iter();
        let used = sources.filter(|it| missing.iter().any(|want| want.below(&it.path).is_some()));
        let inputs: Vec<_> = used.flat_map(Source::inputs).flatten().collect();
        let inputs = Vec::from_iter(&inputs);
        let inputs = Want::all(&inputs);
        let plan = |source: &Source| {
            let is_generator = matches!(source.origin, Origin::Generator { .. });
            let supplied = (missing
                .iter()
                .chain(inputs.iter().filter(|_| !is_generator)))
            .filter(|want| want.below(&source.path).is_some() || want.member(source).is_some());
            let (files, source) = (supplied.count(), source.clone());
            (files > 0).then_some(PlannedFetch { source, files })
        };
        self.manifest().sources.iter().filter_map(plan).collect()
    }

    /// Gets missing files from the cache, mirrors and sources, in that order.
    ///
    /// On success every file is there with its pinned hash. Nothing with another hash is kept, and a
    /// file that is there already is never overwritten: if it differs, it is reported.
    pub fn fetch(&self, options: &FetchOptions<'_>) -> Result<Fetched, CorpusError> {
        self.fetch_with_secrets(options, &[])
    }

    /// The same, with the value of each of `secrets` in place of `{secret:NAME}` in the sources'
    /// addresses. No error repeats a value.
    pub fn fetch_with_secrets(
        &self,
        options: &FetchOptions<'_>,
        secrets: &[(String, String)],
    ) -> Result<Fetched, CorpusError> {
        for mirror in &options.mirrors {
            std::fs::read_dir(mirror).map_err(CorpusError::io(mirror))?;
        }
        let before = verify::drifted(&self.root, &self.manifest().clips, options.progress);
        let blobs = verify::distinct(&self.manifest().clips);
        let mut wants = Want::all(&blobs);
        let present = wants.len() - before.len();
        let change = |want: &Want<'_>| {
            let index = before
                .binary_search_by(|file| file.path.as_str().cmp(want.path))
                .ok()?;
            Some(&before[index].change)
        };
        wants.retain(|want| change(want).is_some());
        let mut missing = wants.clone();
        missing.retain(|want| change(want) == Some(&Change::Missing));
        let (fetched, failures) = if missing.is_empty() {
            Default::default()
        } else {
            let sources = self.manifest().sources.iter();
            let sources: Vec<_> = sources.map(|it| secrets::filled(it, secrets)).collect();
            let fetch = Fetch::new(self, &self.root, &sources, options, missing)?;
            let (fetched, mut failures) = fetch.run()?;
            (failures.iter_mut()).for_each(|failure| secrets::conceal(failure, secrets));
            (fetched, failures)
        };
        let mut reader = self.root.reader();
        let still_wrong = |want: &Want<'_>| {
            let change = verify::check(&mut reader, want.path, want.blobs).err()?;
            Some(change.of(want.path))
        };
        let files: Vec<_> = wants.iter().filter_map(still_wrong).collect();
        if files.is_empty() {
            return Ok(Fetched { present, ..fetched });
        }
        Err(CorpusError::Fetch(Box::new(Unfetched {
            drift: self.drift(files),
            failures,
        })))
    }
}

/// One fetch under way.
struct Fetch<'a> {
    corpus: &'a Corpus,
    /// Where the files go.
    root: &'a Root,
    /// The sources to try, with their secrets filled in.
    sources: &'a [Source],
    options: &'a FetchOptions<'a>,
    shelf: Shelf<'a>,
    cache: Cache,
    /// What is still missing.
    wants: Vec<Want<'a>>,
    failures: Vec<Failure>,
}

impl<'a> Fetch<'a> {
    fn new(
        corpus: &'a Corpus,
        root: &'a Root,
        sources: &'a [Source],
        options: &'a FetchOptions<'a>,
        mut wants: Vec<Want<'a>>,
    ) -> Result<Self, CorpusError> {
        // A file in a missing folder comes with that folder, which sorts just before it.
        wants.dedup_by(|next, kept| kept.is_folder() && next.path.starts_with(kept.path));
        let shelf = Shelf::new(root)?;
        let cache = Cache::open(options.cache.as_deref(), shelf.scratch());
        Ok(Self {
            corpus,
            root,
            sources,
            options,
            shelf,
            cache,
            wants,
            failures: Vec::new(),
        })
    }

    fn run(mut self) -> Result<(Fetched, Vec<Failure>), CorpusError> {
        let missing = self.wants.len();
        self.take_cached()?;
        let uncached = self.wants.len();
        for mirror in &self.options.mirrors {
            self.take_from(mirror, "", &format!("mirror {mirror:?}"))?;
        }
        let from_sources = self.wants.clone();
        let sources = self.sources;
        sources.iter().try_for_each(|it| self.take_sourced(it))?;
        self.strike_off(|fetch, want| fetch.assemble(want, sources))?;
        for want in from_sources.iter().filter(|want| want.is_pinned()) {
            self.cache
                .keep(want.key(), &self.root.locate(want.path), want.tree());
        }
        let fetched = Fetched {
            present: 0,
            cached: missing - uncached,
            mirrored: uncached - from_sources.len(),
            sourced: from_sources.len() - self.wants.len(),
        };
        Ok((fetched, self.failures))
    }

    fn fail(&mut self, place: String, reason: Reason) {
        self.failures.push(Failure { place, reason });
    }

    /// Calls `get` for each missing file, and strikes off those for which it answers true.
    fn strike_off(
        &mut self,
        mut get: impl FnMut(&mut Self, Want<'a>) -> Result<bool, CorpusError>,
    ) -> Result<(), CorpusError> {
        for want in std::mem::take(&mut self.wants) {
            if !get(self, want)? {
                self.wants.push(want);
            }
        }
        Ok(())
    }

    fn take_cached(&mut self) -> Result<(), CorpusError> {
        self.strike_off(|fetch, want| {
            let entry = fetch.cache.entry(want.key());
            let taken = entry.exists() && fetch.shelf.offer(want, &entry)?;
            if !taken {
                fetch.cache.forget(want.key());
            }
            Ok(taken)
        })
    }

    /// Looks in `folder`, which stands for the path `under` of the corpus: by name, then by hash.
    fn take_from(&mut self, folder: &Path, under: &str, place: &str) -> Result<(), CorpusError> {
        let wrong = self.take_by_name(folder, under)?;
        self.strike_off(|fetch, want| trees::supply(folder, want, &fetch.shelf))?;
        for thorough in [false, true] {
            if self
                .wants
                .iter()
                .any(|want| want.is_pinned() && want.tree().is_none())
            {
                let index = search::Index::of(folder, &self.wants, thorough, self.options.progress);
                self.strike_off(|fetch, want| index.supply(want, &fetch.shelf))?;
            }
        }
        for want in self.wants.clone() {
            if wrong.binary_search(&want.path).is_ok() {
                self.fail(place.to_owned(), Reason::WrongHash(want.path.to_owned()));
            }
        }
        Ok(())
    }

    /// Takes files that have the expected name, and lists those that had other bytes.
    fn take_by_name(&mut self, folder: &Path, under: &str) -> Result<Vec<&'a str>, CorpusError> {
        let tree = Root::at(folder);
        let mut wrong = Vec::new();
        self.strike_off(|fetch, want| {
            let named = want.below(under).map(|rest| match rest {
                "" => folder.to_owned(),
                _ => tree.locate(rest),
            });
            // With no hash to vouch for a file, a link must not bring it from elsewhere.
            let usable =
                |path: &PathBuf| path.exists() && (want.is_pinned() || tree.confine(path).is_ok());
            let Some(candidate) = named.filter(usable) else {
                return Ok(false);
            };
            let taken = fetch.shelf.offer(want, &candidate)?;
            wrong.extend((!taken).then_some(want.path));
            Ok(taken)
        })?;
        Ok(wrong)
    }
}
