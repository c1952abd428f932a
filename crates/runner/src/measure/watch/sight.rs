//! What the traced passes of one tool showed.

use std::collections::BTreeSet;

use benchclaim_claim::{Package, Spec, UsedAs, UsedFile};
use benchclaim_gate::Conduct;
use benchclaim_types::Digest;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::paths::first_few;
use crate::site::Project;
use crate::site::supply::Supply;
use crate::site::used::Mark;

/// One file that a tool used.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Used {
    pub(crate) file: UsedFile,
    /// Where a stranger would get it.
    pub(crate) supply: Supply,
    /// Its mark, if this process hashed it.
    #[serde(skip)]
    pub(super) mark: Option<Mark>,
    /// Whether it may be the engine itself, installed where no commit decides what it is.
    pub(crate) is_installed: bool,
    /// Whether it is a file that git does not track and `files` does not name, and so may be a kept result.
    pub(crate) is_loose: bool,
}

/// What a tool uses and does. The lists of `conduct` are whole until it is [`published`](Self::published).
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sight {
    /// Whether any of its passes was traced.
    pub(crate) is_traced: bool,
    /// The files in order, each once.
    pub(crate) used: Vec<Used>,
    pub(crate) packages: BTreeSet<Package>,
    pub(crate) conduct: Conduct,
    /// The files that make the tree dirty.
    pub(crate) untracked: BTreeSet<String>,
    /// The folders of the project that it listed.
    pub(crate) listed: BTreeSet<String>,
    /// Whether it wrote a file in the repository, or in another place where a confined replay may not.
    #[serde(default)]
    pub(crate) writes_repository: bool,
    /// The committed files and links that it used, and that hold the repository's whole path.
    #[serde(default)]
    pub(crate) unmovable: BTreeSet<String>,
    /// Whether it changed a file that outlived the pass.
    pub(crate) leaves_files: bool,
    /// Whether a baseline read tracked files of today's project.
    pub(crate) reads_today: bool,
}

impl Sight {
    /// Adds what another pass, or another shard, showed of the same tool.
    pub(crate) fn join(&mut self, other: Self) {
        let (own, more) = (&mut self.conduct, other.conduct);
        own.untraced = own.untraced.take().or(more.untraced);
        own.wrapper = own.wrapper.take().or(more.wrapper);
        own.first_pass_ns = own.first_pass_ns.or(more.first_pass_ns);
        own.changed.extend(more.changed);
        own.truths.extend(more.truths);
        own.state.extend(more.state);
        own.decoder_reads.extend(more.decoder_reads);
        own.outside.extend(more.outside);
        self.used.extend(other.used);
        self.used.sort_by(|a, b| a.file.cmp(&b.file));
        self.used.dedup_by(|later, first| {
            let is_same =
                (later.file.used_as, &later.file.path) == (first.file.used_as, &first.file.path);
            let counts = first.file.used_as != UsedAs::System;
            own.changed.extend(
                (is_same && counts && later.file != first.file).then(|| first.file.path.clone()),
            );
            is_same
        });
        self.packages.extend(other.packages);
        self.untracked.extend(other.untracked);
        self.listed.extend(other.listed);
        self.writes_repository |= other.writes_repository;
        self.unmovable.extend(other.unmovable);
        self.is_traced |= other.is_traced;
        self.leaves_files |= other.leaves_files;
        self.reads_today |= other.reads_today;
    }

    /// The part of a check's sight that is its tool's too: the files, and any truths among them.
    /// It is not timed, so neither what it keeps nor whom it asks can flatter the tool.
    pub(crate) fn of_check(mut self) -> Self {
        let found = std::mem::take(&mut self.conduct);
        (self.conduct.truths, self.conduct.changed) = (found.truths, found.changed);
        self.used.iter_mut().for_each(|used| used.is_loose = false);
        Self {
            leaves_files: false,
            ..self
        }
    }

    /// Forgets the files in `names`, which have turned out to be a tool's results and no part of it.
    pub(crate) fn unpin(&mut self, names: &BTreeSet<String>) {
        self.used.retain(|used| !names.contains(&used.file.path));
        self.conduct.changed.retain(|name| !names.contains(name));
    }

    /// Hashes the files of `spec` again, and notes those that are no longer, or were not always, as they were.
    pub(crate) fn hash_again(&mut self, project: &Project, spec: &Spec) {
        let has_changed = |used: &&Used| {
            let is_same = project.place_of(spec, &used.file).is_some_and(|path| {
                used.mark.is_none_or(|mark| Some(mark) == Mark::of(&path))
                    && Digest::of_file(&path).is_ok_and(|(digest, _)| digest == used.file.sha256)
            });
            !is_same
        };
        let counted = self
            .used
            .par_iter()
            .filter(|used| used.file.used_as != UsedAs::System);
        let changed = counted
            .filter(has_changed)
            .map(|used| used.file.path.clone());
        self.conduct.changed.par_extend(changed);
    }

    /// Its conduct, as short as a line gives it.
    pub(crate) fn published(&self) -> Conduct {
        let mut own = self.conduct.clone();
        for names in [
            &mut own.changed,
            &mut own.truths,
            &mut own.state,
            &mut own.decoder_reads,
            &mut own.outside,
        ] {
            *names = first_few(std::mem::take(names));
        }
        own
    }
}
