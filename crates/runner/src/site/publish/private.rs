//! What stays on the machine that ran a claim: what tools print, and the content of private clips.

use std::path::PathBuf;

use benchclaim_claim::Files;
use benchclaim_ledger::{BlobRef, Kind, Ledger, Store, StoreError};
use benchclaim_types::{Digest, fs};

use crate::base::RunError;

/// What a published text ends in, around the first digits of the hash of the text that it stands for.
const MARK: [&str; 2] = [" [.bench/private/", "]"];
const DIGITS: usize = 16;

/// The folder `private` in a ledger's state folder, which git ignores.
pub(crate) struct Private<'a>(pub(crate) &'a Ledger);

impl Private<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.store().folder().join(name)
    }

    /// The files that a line names by their whole hash.
    pub(crate) fn store(&self) -> Store {
        Store::at(self.0.state_dir().join("private"))
    }

    /// Stores a finished run's evidence by `put`. If its folder cannot be written, the file waits here,
    /// so that the run still gets its verdict. That of another `kind` than a claim always waits, since a replay
    /// that could not run has no line.
    pub(crate) fn evidence(
        &self,
        kind: Kind,
        put: impl Fn(&Store) -> Result<BlobRef, StoreError>,
    ) -> Result<BlobRef, RunError> {
        if kind != Kind::Claim {
            self.0.ensure_state_dir()?;
            return Ok(put(&self.store())?);
        }
        let first = put(&self.0.evidence());
        Ok(first.or_else(|error| put(&self.store()).map_err(|_| error))?)
    }

    /// Moves to the evidence those of `files` that have waited here.
    pub(crate) fn hand_over(&self, files: &Files) -> Result<(), StoreError> {
        let (evidence, own) = (self.0.evidence(), self.store());
        let waiting = files.each().map(|(_, blob)| blob.sha256);
        let mut waiting = waiting.filter(|name| own.contains(name) && !evidence.contains(name));
        waiting.try_for_each(|name| evidence.put_file(&own.path(&name)).map(drop))
    }

    /// Keeps `text`, and gives what is published in its place: `words`, and where the text is.
    pub(crate) fn withhold(&self, words: &str, text: &str) -> Result<String, RunError> {
        if words == text {
            return Ok(words.to_owned());
        }
        let name = &Digest::of(text).to_string()[..DIGITS];
        let path = self.path(name);
        if !path.exists() {
            self.0.ensure_state_dir()?;
            let made = std::fs::create_dir_all(fs::folder_of(&path));
            (made.and_then(|()| std::fs::write(&path, text))).map_err(RunError::io(&path))?;
        }
        Ok([words, MARK[0], name, MARK[1]].concat())
    }

    /// The name of the file that a `published` text stands for, if it stands for one.
    pub(crate) fn name_in(published: &str) -> Option<&str> {
        let (_, name) = published.strip_suffix(MARK[1])?.rsplit_once(MARK[0])?;
        (name.len() == DIGITS && name.bytes().all(|it| it.is_ascii_hexdigit())).then_some(name)
    }

    /// Puts back the text that `published` stands for, if it is kept here.
    pub(crate) fn reveal(&self, published: &mut String) {
        let kept = Self::name_in(published).and_then(|name| {
            let text = std::fs::read_to_string(self.path(name)).ok()?;
            (Digest::of(&text).to_string().starts_with(name)).then_some(text)
        });
        if let Some(text) = kept {
            *published = text;
        }
    }

    /// Where the whole of an evidence file is kept, if something was left out of the `published` one.
    pub(crate) fn whole(&self, published: BlobRef) -> PathBuf {
        self.path(&format!("{}.whole", published.sha256))
    }
}
