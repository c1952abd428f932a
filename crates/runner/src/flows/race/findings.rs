//! What was seen of each case of a race: its runs, and what went wrong with it.

use benchclaim_claim::Plan;
use benchclaim_claim::race::{Case, Contrast, Lane, Trouble};
use benchclaim_corpus::{Corpus, tree};
use benchclaim_gate::Fault;
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_tasks::{Compare, Comparer};
use benchclaim_types::Digest;

use crate::base::RunError;
use crate::measure::{Observed, peer_of};
use crate::plan::race::Race;

/// A race that has run.
pub(super) struct Findings<'a> {
    pub(super) race: &'a Race,
    pub(super) corpus: &'a Corpus,
    pub(super) outputs: Store,
    pub(super) plan: &'a Plan,
    /// What was seen of each tool.
    pub(super) seen: &'a [Observed],
}

impl Findings<'_> {
    pub(super) fn cases(&self) -> Result<Vec<Case>, RunError> {
        let clips = &self.corpus.manifest().clips;
        let mut cases = Vec::new();
        for parameters in self.race.cases.iter().cloned() {
            let id = self.race.id_of(&parameters);
            let clip = clips.partition_point(|clip| clip.id < id);
            let lane = |(tool, seen): (usize, &Observed)| {
                let detail = seen.clips[clip].detail.as_ref();
                Ok(Lane {
                    runs: detail.map(|it| it.runs.clone()).unwrap_or_default(),
                    trouble: self.trouble(tool, clip)?,
                })
            };
            let lanes = self
                .seen
                .iter()
                .enumerate()
                .map(lane)
                .collect::<Result<_, RunError>>()?;
            cases.push(Case {
                id,
                parameters,
                lanes,
            });
        }
        Ok(cases)
    }

    fn trouble(&self, tool: usize, clip: usize) -> Result<Option<Trouble>, RunError> {
        let (run, spec) = (&self.seen[tool].clips[clip], &self.plan.tools[tool].spec);
        let Some(flaw) = run.flaw.as_ref().filter(|it| it.fault != Fault::Unchecked) else {
            return Ok(None);
        };
        let first = |tool: usize| Some(self.seen[tool].clips[clip].outputs.first()?.blob);
        let named = |tool: usize| Some((self.plan.tools[tool].spec.name.as_str(), first(tool)?));
        let detail = run.detail.as_deref();
        let sides = match flaw.fault {
            Fault::Unstable => first(tool)
                .map(|it| ("first", it))
                .zip(detail.and_then(|it| Some(("later", it.stray?)))),
            Fault::Mismatch | Fault::Malformed => {
                peer_of(self.plan).and_then(named).zip(named(tool))
            }
            _ => None,
        };
        let (what, said) = flaw
            .detail
            .split_once(": ")
            .filter(|_| sides.is_none())
            .unwrap_or((&flaw.detail, ""));
        let is_withheld = |word: &&str| {
            word.len() > 2
                && *word != "PATH"
                && !self.race.env.contains_key(*word)
                && std::env::var_os(word).is_some()
        };
        let texts = [said, &self.race.lines[tool]]
            .into_iter()
            .filter(|_| flaw.fault == Fault::Crashed);
        let mut words =
            texts.flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        Ok(Some(Trouble {
            fault: flaw.fault,
            what: what.split(';').next().unwrap_or_default().to_owned(),
            said: said.to_owned(),
            status: detail
                .and_then(|it| it.status)
                .filter(|status| !spec.accepts(*status)),
            variable: words.find(is_withheld).map(Into::into),
            contrast: sides
                .map(|sides| self.contrast(sides.into(), clip))
                .transpose()?,
        }))
    }

    /// An output as it can be shown. A tool that has left its input as it was has that for its output.
    fn read(&self, blob: BlobRef, clip: usize) -> Result<Vec<u8>, RunError> {
        let input = &self.corpus.manifest().clips[clip].input;
        let is_in_place = self.race.writes
            && self.race.check.is_empty()
            && !self.race.lines.iter().any(|it| it.contains("{output}"));
        if !is_in_place || blob.size.0 > 0 {
            return Ok(self.outputs.get(&blob)?);
        }
        if !input.is_folder() {
            return Ok(self.corpus.read(input)?);
        }
        let top = self.corpus.locate(input);
        Ok(tree::result_listing(&top)
            .map_err(RunError::io(&top))?
            .into())
    }

    /// The file `name` of a tree, if it has `hash` and is at hand.
    fn member(&self, name: &str, hash: Digest, clip: usize) -> Option<Vec<u8>> {
        let input = self
            .corpus
            .locate(&self.corpus.manifest().clips[clip].input);
        let places = [self.outputs.path(&hash), input.join(name)]
            .into_iter()
            .filter(|it| it.is_file());
        places
            .flat_map(std::fs::read)
            .find(|bytes| Digest::of(bytes) == hash)
    }

    fn contrast(&self, sides: [(&str, BlobRef); 2], clip: usize) -> Result<Contrast, RunError> {
        let (expected, got) = (self.read(sides[0].1, clip)?, self.read(sides[1].1, clip)?);
        let comparer = self.race.comparer()?;
        // Between rounds every byte counts, even where outer space does not between tools.
        let exact = Comparer {
            mode: Compare::Bytes,
            tolerance: None,
        };
        let found = comparer
            .difference(&expected, &got)
            .or_else(|| exact.difference(&expected, &got));
        let (shown, files) = found.map(|it| (it.shown, it.files)).unwrap_or_default();
        let within = |(name, _): &(String, _)| {
            let [a, b] = files?.map(|hash| self.member(name, hash, clip));
            let (place, texts) = Comparer::default().difference(&a?, &b?)?.shown?;
            Some((format!("{name}, {place}"), texts))
        };
        let (place, texts) = shown.as_ref().and_then(within).or(shown).unzip();
        let [a, b] = texts.unwrap_or_default();
        Ok(Contrast {
            place,
            sides: [(sides[0].0.to_owned(), a), (sides[1].0.to_owned(), b)],
            remedy: comparer.remedy(&expected, &got).map(Compare::name),
        })
    }
}
