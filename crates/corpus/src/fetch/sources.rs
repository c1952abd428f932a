//! Turns each kind of source into files to look at.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use benchclaim_types::Digest;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::http::Client;
use super::want::{Want, below};
use super::{Fetch, Reason, archive, git, secrets};
use crate::progress::Counter;
use crate::root::Root;
use crate::{CorpusError, Map, Origin, Source, Stage, paths};

/// The characters of a path that a URL cannot carry as they are.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// A source's failure lets the next source be tried. Trouble with the corpus's own folder ends all.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Source(#[from] Reason),
    #[error(transparent)]
    Fetch(#[from] CorpusError),
}

impl<'a> Fetch<'a> {
    fn client(&self) -> Result<Client<'a>, Reason> {
        Client::new(self.options, self.cache.partial(), self.shelf.scratch())
    }
    pub(super) fn take_sourced(&mut self, source: &Source) -> Result<(), CorpusError> {
        // While a source is at work, only the files that it supplies are wanted.
        let (covered, mut others): (Vec<_>, Vec<_>) = self
            .wants
            .iter()
            .partition(|want| want.below(&source.path).is_some());
        if covered.is_empty() {
            return Ok(());
        }
        self.wants = covered;
        let known = self.failures.len();
        let place = source.origin.to_string();
        match (self.try_source(source), self.wants.first()) {
            (Err(Stop::Fetch(error)), _) => return Err(error),
            (Err(Stop::Source(reason)), _) => self.fail(place, reason),
            (Ok(()), Some(want)) if self.failures.len() == known => {
                self.fail(place, Reason::Absent(want.path.to_owned()))
            }
            (Ok(()), _) => {}
        }
        self.wants.append(&mut others);
        self.wants.sort_by_key(|want| want.path);
        Ok(())
    }

    fn try_source(&mut self, source: &Source) -> Result<(), Stop> {
        let work = tempfile::tempdir_in(self.shelf.scratch()).map_err(Reason::from)?;
        let work = work.path();
        match &source.origin {
            _ if secrets::lacks_one(source) => Err(Reason::Secret.into()),
            Origin::Url { url } if url.ends_with('/') => self.download_each(url, &source.path),
            Origin::Url { url } => self.download_one(url),
            Origin::Archive {
                url,
                sha256,
                member,
            } => self.download_archive(url, *sha256, member, source, work),
            Origin::Git {
                url,
                commit,
                member,
            } => {
                self.waiting_for(url);
                let manifest = self.corpus.manifest_path();
                let base = manifest.map_or(self.corpus.root(), benchclaim_types::fs::folder_of);
                let commit = git::Commit {
                    url,
                    id: commit,
                    base,
                    offline: self.options.offline,
                };
                let ((tar, has_pointers), known) =
                    (commit.export(member, work)?, self.failures.len());
                self.unpack(&tar, member, source, work)?;
                if has_pointers && !self.wants.is_empty() {
                    self.failures.truncate(known);
                    return Err(
                        Reason::Git("its files are in Git LFS; install git-lfs".into()).into(),
                    );
                }
                Ok(())
            }
            Origin::Generator { name, seed, params } => {
                if !self.gather_inputs(source, work)? {
                    return Ok(());
                }
                self.waiting_for(name);
                self.generate(name, *seed, params, work)?;
                Ok(self.take_from(work, &source.path, &source.origin.to_string())?)
            }
        }
    }

    /// Fetches the inputs of the generator `source` into `folder`, and says whether all came.
    fn gather_inputs(&mut self, source: &Source, folder: &Path) -> Result<bool, CorpusError> {
        let mut inputs = (source.inputs()).map_err(|it| CorpusError::manifest(folder, None, it))?;
        if inputs.is_empty() {
            return Ok(true);
        }
        inputs.sort();
        let (blobs, root) = (Vec::from_iter(&inputs), Root::at(folder));
        // No generator may supply an input, or it could wait for itself.
        let mut others = self.sources.to_vec();
        others.retain(|it| !matches!(it.origin, Origin::Generator { .. }));
        let fetch = Fetch::new(self.corpus, &root, &others, self.options, Want::all(&blobs))?;
        let (_, failures) = fetch.run()?;
        let Some(lacking) = inputs.iter().find(|it| !root.locate(&it.path).is_file()) else {
            return Ok(true);
        };
        self.failures.extend(failures);
        let reason = Reason::Input(lacking.path.clone());
        self.fail(source.origin.to_string(), reason);
        Ok(false)
    }

    /// Makes the folder `want` of the files that sources give one by one, and says whether that was it.
    pub(super) fn assemble(
        &mut self,
        want: Want<'a>,
        sources: &[Source],
    ) -> Result<bool, CorpusError> {
        let members = sources.iter().filter_map(|it| Some((it, want.member(it)?)));
        let members: Vec<_> = members.collect();
        if members.is_empty() {
            return Ok(false);
        }
        let folder = self.shelf.scratch().join("assembled");
        benchclaim_types::fs::remove(&folder).map_err(CorpusError::io(&folder))?;
        for (source, (url, name)) in members {
            let get = || {
                if secrets::lacks_one(source) {
                    return Err(Reason::Secret);
                }
                let (download, to) = (self.client()?.get(url, None)?, folder.join(name));
                fs::create_dir_all(benchclaim_types::fs::folder_of(&to))?;
                io::copy(&mut File::open(&download.path)?, &mut File::create(to)?)?;
                Ok::<_, Reason>(())
            };
            if let Err(reason) = get() {
                self.fail(format!("download {url:?}"), reason);
                return Ok(false);
            }
        }
        let is_taken = self.shelf.offer(want, &folder)?;
        if !is_taken {
            let place = format!("the downloads for {:?}", want.path);
            self.fail(place, Reason::WrongHash(want.path.to_owned()));
        }
        Ok(is_taken)
    }

    fn waiting_for(&self, subject: &str) {
        Counter::new(Stage::Waiting, subject, None, self.options.progress).add(0);
    }

    fn generate(&self, name: &str, seed: u64, params: &Map, folder: &Path) -> Result<(), Reason> {
        let mut refusals = Vec::new();
        for generator in &self.options.generators {
            match generator.generate(name, seed, params, folder) {
                Ok(()) => return Ok(()),
                Err(refusal) => refusals.push(refusal.to_string()),
            }
        }
        Err(Reason::Generator(if refusals.is_empty() {
            "it has no generators".to_owned()
        } else {
            refusals.join("; ")
        }))
    }

    fn download_each(&mut self, base: &str, under: &str) -> Result<(), Stop> {
        let client = self.client()?;
        let mut unreachable = false;
        Ok(self.strike_off(|fetch, want| {
            if unreachable || want.is_folder() {
                return Ok(false);
            }
            let rest = want
                .below(under)
                .filter(|rest| !rest.is_empty())
                .unwrap_or(want.name());
            let url = format!("{base}{}", utf8_percent_encode(rest, ESCAPED));
            let taken = fetch.download(&client, &url, want)?;
            let last = fetch.failures.last().map(|failure| &failure.reason);
            unreachable = !taken && matches!(last, Some(Reason::Network(_)));
            Ok(taken)
        })?)
    }

    fn download(
        &mut self,
        client: &Client<'_>,
        url: &str,
        want: Want<'_>,
    ) -> Result<bool, CorpusError> {
        let reason = match client.get(url, want.whole()) {
            Ok(download) if self.shelf.offer(want, &download.path)? => return Ok(true),
            Ok(_) => Reason::WrongHash(want.path.to_owned()),
            Err(reason) => reason,
        };
        self.fail(format!("download {url:?}"), reason);
        Ok(false)
    }

    /// Downloads one file, which is whichever of the wanted files has its hash.
    fn download_one(&mut self, url: &str) -> Result<(), Stop> {
        let only = (self.wants.len() == 1).then(|| self.wants[0]);
        let download = self.client()?.get(url, only.and_then(Want::whole))?;
        let before = self.wants.len();
        self.strike_off(|fetch, want| {
            let may_be = match want.whole() {
                Some(hash) => hash == download.hash,
                None => want.is_pinned() || only.is_some(),
            };
            Ok(may_be && fetch.shelf.offer(want, &download.path)?)
        })?;
        match self.wants.first() {
            Some(want) if self.wants.len() == before => {
                Err(Reason::WrongHash(want.path.to_owned()).into())
            }
            _ => Ok(()),
        }
    }

    fn download_archive(
        &mut self,
        url: &str,
        pinned: Option<Digest>,
        member: &str,
        source: &Source,
        work: &Path,
    ) -> Result<(), Stop> {
        let is_cached = |hash: &Digest| {
            Digest::of_file(&self.cache.entry(*hash)).is_ok_and(|(found, _)| found == *hash)
        };
        if let Some(hash) = pinned.filter(is_cached) {
            return self.unpack(&self.cache.entry(hash), member, source, work);
        }
        let download = self.client()?.get(url, pinned)?;
        let found = download.hash;
        let file = match pinned {
            Some(pinned) if pinned != found => {
                return Err(Reason::WrongArchive { pinned, found }.into());
            }
            Some(hash) => self.cache.adopt(hash, &download.path),
            None => download.path.clone(),
        };
        self.unpack(&file, member, source, work)
    }

    /// Unpacks the entries that have wanted names. If that is not enough, unpacks all of `member`.
    fn unpack(
        &mut self,
        file: &Path,
        member: &str,
        source: &Source,
        work: &Path,
    ) -> Result<(), Stop> {
        let member = paths::composed(member);
        let place = source.origin.to_string();
        let wanted = self.wants.iter().filter_map(|it| it.below(&source.path));
        let names: HashSet<String> = wanted.map(paths::composed).collect();
        let is_wanted = |rest: &str| {
            let mut folders = rest.match_indices('/').map(|(at, _)| &rest[..at]);
            names.contains(rest)
                || names.contains("")
                || folders.any(|folder| names.contains(folder))
        };
        let trees = self.wants.iter().filter(|want| want.tree().is_some());
        let trees: Vec<_> = trees
            .filter_map(|it| it.below(&source.path))
            .map(paths::composed)
            .collect();
        for all in [false, true] {
            let tree = work.join(if all { "all" } else { "named" });
            let choose = |name: &str| match below(name, &member)? {
                rest if !all && !is_wanted(rest) => None,
                "" => Some(tree.clone()),
                rest => Some(tree.join(rest)),
            };
            let counter = Counter::new(Stage::Unpacking, &place, None, self.options.progress);
            // A search by hash follows links, so there are none where all is unpacked.
            let trees: Vec<_> = trees
                .iter()
                .filter(|_| !all)
                .map(|rest| tree.join(rest))
                .collect();
            archive::unpack(file, &choose, &trees, counter)?;
            if all {
                self.take_from(&tree, &source.path, &place)?;
            } else {
                self.take_by_name(&tree, &source.path)?;
            }
            if self.wants.is_empty() {
                break;
            }
        }
        Ok(())
    }
}
