//! Following a recipe, and checking what it makes.

use std::path::Path;

use benchclaim_corpus::{Corpus, CorpusError, Map};
use benchclaim_scoring::own_options;
use benchclaim_types::{Digest, text};
use rayon::prelude::*;
use serde::Deserialize;

use super::recipe::{Keep, Recipe, Sample, Suite};
use super::synthetic;
use crate::lang::Dialect;

/// The name in a manifest's sources of each dialect's generator. Another output needs another name.
pub(super) fn name_of(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Rchain => "rholang-1",
        Dialect::F1r3fly => "rholang-2",
    }
}

const MAX_CLIPS: usize = 1_000_000;

const LINES: std::ops::RangeInclusive<usize> = 10..=10_000;

/// Why a recipe gave no corpus.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// It asks for too many clips.
    #[error("a recipe makes at most {MAX_CLIPS} clips; lower `clips` or `valid`")]
    TooMany,
    /// Its range of lengths cannot be met.
    #[error(
        "`lines` must be [low, high], with low at most high, and high in {LINES:?}; above 50, they must be a tenth apart"
    )]
    Lines,
    /// It has a key that would do nothing.
    #[error("`{0}` does nothing beside `{1}`; remove it")]
    Unused(&'static str, &'static str),
    /// A program of `from` is not text.
    #[error("the program {0:?} of `from`: {1}")]
    NotText(String, text::NotText),
    /// The programs to be broken could not be read.
    #[error("the programs of `from`: {0}")]
    From(#[from] CorpusError),
    /// What was made is not what the recipe pins.
    #[error(
        "the clips have the digest {made}, not {pinned}; use the release of bench that the recipe \
         came with, or change `sha256` if you have changed the recipe"
    )]
    Drift {
        /// The digest of the clips.
        made: Digest,
        /// The recipe's own.
        pinned: Digest,
    },
}

impl Recipe {
    /// Makes the clips, and checks them against the digest. `from` is relative to `folder`.
    pub fn samples(&self, folder: &Path) -> Result<Vec<Sample>, RecipeError> {
        let count = self.clips.saturating_add(self.valid);
        if count > MAX_CLIPS {
            return Err(RecipeError::TooMany);
        }
        if self.lines.is_some_and(|[low, high]| {
            low > high || !LINES.contains(&high) || (high > 50 && high - low < high / 10)
        }) {
            return Err(RecipeError::Lines);
        }
        if let Some((key, beside)) = self.unused() {
            return Err(RecipeError::Unused(key, beside));
        }
        let samples = match &self.from {
            Some(manifest) => self.variants(&Corpus::open(folder.join(manifest))?)?,
            None => (0..count)
                .into_par_iter()
                .filter_map(|i| synthetic::generated(self, i))
                .collect(),
        };
        let parts = samples
            .iter()
            .flat_map(|s| [&s.id, &s.group, &s.original, &s.broken]);
        let made = Digest::of(
            parts
                .flat_map(|part| Digest::of(part).0)
                .collect::<Vec<_>>(),
        );
        match self.sha256 {
            Some(pinned) if pinned != made => Err(RecipeError::Drift { made, pinned }),
            _ => Ok(samples),
        }
    }

    /// A key that is set, and the key that overrides it.
    fn unused(&self) -> Option<(&'static str, &'static str)> {
        let (from, adversarial) = (self.from.is_some(), self.suite == Suite::Adversarial);
        let clashes = [
            (from && self.valid > 0, ("valid", "from")),
            (from && adversarial, ("suite", "from")),
            (from && self.lines.is_some(), ("lines", "from")),
            (adversarial && self.lines.is_some(), ("lines", "suite")),
            (
                adversarial && self.keep != Keep::default(),
                ("keep", "suite"),
            ),
        ];
        clashes
            .into_iter()
            .find_map(|(clashes, keys)| clashes.then_some(keys))
    }

    fn variants(&self, corpus: &Corpus) -> Result<Vec<Sample>, RecipeError> {
        let (_, encoding) = own_options(&corpus.manifest().options).unwrap_or_default();
        let each = corpus.manifest().clips.par_iter().map(|clip| {
            let bytes = corpus.read(clip.truth.as_ref().unwrap_or(&clip.input))?;
            let original = encoding
                .decode(&bytes)
                .map_err(|error| RecipeError::NotText(clip.id.clone(), error))?;
            Ok(synthetic::variants(self, &clip.id, &clip.group, &original))
        });
        Ok(each.collect::<Result<Vec<_>, RecipeError>>()?.concat())
    }

    /// The recipe as the settings of a generator source.
    pub(super) fn params(&self) -> Map {
        let mut params = match serde_json::to_value(self) {
            Ok(serde_json::Value::Object(params)) => params,
            _ => Map::new(),
        };
        params.remove("seed");
        params
    }
}

/// Makes the files of a generated corpus again, for `bench corpus fetch` and for replays.
pub struct Generator;

impl benchclaim_corpus::Generator for Generator {
    fn generate(
        &self,
        name: &str,
        seed: u64,
        params: &Map,
        folder: &Path,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let dialects = [Dialect::Rchain, Dialect::F1r3fly];
        let named = dialects
            .into_iter()
            .find(|&dialect| name_of(dialect) == name);
        let Some(dialect) = named.filter(|_| !params.contains_key("from")) else {
            let [first, second] = dialects.map(name_of);
            return Err(format!(
                "this release has only the generators {first:?} and {second:?}, without `from`"
            )
            .into());
        };
        let mut params = params.clone();
        params.insert("seed".into(), seed.into());
        params.insert("dialect".into(), serde_json::to_value(dialect)?);
        for sample in Recipe::deserialize(&params)?.samples(folder)? {
            std::fs::write(folder.join(format!("{}.rho", sample.id)), sample.broken)?;
            std::fs::write(
                folder.join(format!("{}.expected", sample.id)),
                sample.original,
            )?;
        }
        Ok(())
    }
}
