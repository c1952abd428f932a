//! Signs that a valid corpus will make a weak claim.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use benchclaim_types::Digest;
use serde::Serialize;

use crate::{Clip, Corpus, NO_LICENSE, Split, paths};

/// With fewer groups than this, a bootstrap interval says little.
const FEW_GROUPS: usize = 10;

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// No clip is held out.
    EmptyHoldout,
    /// The holdout has too few groups.
    SmallHoldout,
    /// One group is most of the holdout.
    DominantGroup,
    /// A class has no clip in the holdout.
    ClassNotHeldOut,
    /// Clips have no licence.
    NoLicense,
    /// Truths have no hash.
    UnpinnedTruth,
    /// Some clips have a truth and others none.
    MissingTruth,
    /// An input has no bytes.
    EmptyInput,
    /// Clips have the same input.
    DuplicateInput,
    /// Clips have the same input and different truths.
    ConflictingTruth,
    /// Paths are the same but for case or the spelling of accents.
    PathCollision,
    /// The root is an absolute path.
    AbsoluteRoot,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One weakness of a corpus. A rule gives at most one, placed at the first clip that it concerns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The manifest.
    pub file: PathBuf,
    /// The place in it.
    pub line: Option<usize>,
    /// The rule.
    pub rule: Rule,
    /// What is weak, and what to do. Text from the manifest is quoted and escaped.
    pub message: String,
    /// The ids of all the clips concerned.
    pub clips: Vec<String>,
}

impl Corpus {
    /// Checks what holds for any task. It reads only the manifest.
    pub fn lint(&self) -> Vec<Finding> {
        let mut lint = Lint {
            corpus: self,
            findings: Vec::new(),
        };
        lint.holdout();
        lint.single_clips();
        lint.duplicates();
        lint.paths();
        lint.findings
    }
}

struct Lint<'a> {
    corpus: &'a Corpus,
    findings: Vec<Finding>,
}

impl<'a> Lint<'a> {
    fn whole(&mut self, rule: Rule, message: impl Into<String>) {
        self.findings.push(Finding {
            file: self.corpus.label().to_owned(),
            line: None,
            rule,
            message: message.into(),
            clips: Vec::new(),
        });
    }

    fn each(&mut self, rule: Rule, what: &str, mut concerned: impl FnMut(&'a Clip) -> bool) {
        let all = self.corpus.manifest().clips.iter().enumerate();
        let found: Vec<_> = all.filter(|(_, clip)| concerned(clip)).collect();
        let Some((index, first)) = found.first() else {
            return;
        };
        let who = match found.len() {
            1 => format!("the clip {:?} has", first.id),
            count => format!("{count} clips, first {:?}, have", first.id),
        };
        self.findings.push(Finding {
            file: self.corpus.label().to_owned(),
            line: self.corpus.line(*index),
            rule,
            message: format!("{who} {what}"),
            clips: found.iter().map(|(_, clip)| clip.id.clone()).collect(),
        });
    }

    fn holdout(&mut self) {
        let held = self.corpus.clips(Split::Holdout);
        let mut groups = BTreeMap::<&str, usize>::new();
        held.iter()
            .for_each(|clip| *groups.entry(&clip.group).or_default() += 1);
        let Some((largest, &size)) = groups.iter().max_by_key(|(_, size)| **size) else {
            let message =
                "no clip is held out, so nothing can be claimed; give some split = \"holdout\"";
            return self.whole(Rule::EmptyHoldout, message);
        };
        if groups.len() < FEW_GROUPS {
            let message = format!(
                "the holdout has only {} of the {FEW_GROUPS} groups that a useful interval needs; add clips",
                groups.len()
            );
            self.whole(Rule::SmallHoldout, message);
        } else if size * 2 > held.len() {
            let message = format!(
                "the group {largest:?} is {size} of the {} holdout clips and so sets the result; trim it",
                held.len()
            );
            self.whole(Rule::DominantGroup, message);
        }
        let classes: HashSet<_> = held.iter().map(|clip| &clip.class).collect();
        let what = "a class that the holdout lacks, so no claim covers it; hold some out";
        self.each(Rule::ClassNotHeldOut, what, |clip| {
            clip.class.is_some() && !classes.contains(&clip.class)
        });
    }

    fn single_clips(&mut self) {
        let what = "no licence (NOASSERTION), so nobody knows who may use the data; set `license`, or import with --license";
        self.each(Rule::NoLicense, what, |clip| {
            clip.license
                .as_deref()
                .is_none_or(|license| license == NO_LICENSE)
        });
        if let count @ 1.. = self.corpus.unpinned {
            let message =
                format!("no hash is given for {count} of the truths; run `bench corpus pin`");
            self.whole(Rule::UnpinnedTruth, message);
        }
        let clips = &self.corpus.manifest().clips;
        let some_truth = clips.iter().any(|clip| clip.truth.is_some());
        let what = "no truth, though others have; check the names of the truth files";
        self.each(Rule::MissingTruth, what, |clip| {
            some_truth && clip.truth.is_none()
        });
        let nothing = Digest::of("");
        let what = "an empty input; check that it was copied whole";
        self.each(Rule::EmptyInput, what, |clip| clip.input.sha256 == nothing);
    }

    fn duplicates(&mut self) {
        let question = |clip: &'a Clip| (clip.content(), &clip.meta);
        let mut seen = HashSet::new();
        let what = "the same input as an earlier clip, which then counts twice; remove the copies";
        self.each(Rule::DuplicateInput, what, |clip| {
            !seen.insert(question(clip))
        });
        let mut truths = HashMap::new();
        let what = "the same input as an earlier clip but another truth, so no tool can get both right; correct one";
        self.each(Rule::ConflictingTruth, what, |clip| {
            clip.truth.as_ref().is_some_and(|truth| {
                *truths.entry(question(clip)).or_insert(truth.sha256) != truth.sha256
            })
        });
    }

    fn paths(&mut self) {
        let mut spellings = HashMap::new();
        let what = "a path that differs from another only in case or accents, which Windows and macOS cannot keep apart; rename one";
        self.each(Rule::PathCollision, what, |clip| {
            clip.blobs().any(|blob| {
                let folded = paths::composed(&blob.path).to_lowercase();
                *spellings.entry(folded).or_insert(&blob.path) != &blob.path
            })
        });
        if let Some(root) = &self.corpus.manifest().root
            && Path::new(root).has_root()
        {
            self.whole(Rule::AbsoluteRoot, "`root` is absolute, so it holds on this machine only; write it relative to the manifest");
        }
    }
}
