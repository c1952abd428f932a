//! Following a recipe, and checking what it makes.

use std::path::Path;

use benchclaim_corpus::{Corpus, CorpusError, Manifest, Map, Origin, Source};
use benchclaim_scoring::own_options;
use benchclaim_types::{Digest, fs, text};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::recipe::{Keep, Recipe, Sample, Suite};
use super::synthetic;
use crate::lang::Dialect;

/// The name in a manifest's sources of each dialect's generator. Another output needs another name.
fn name_of(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Rchain => "rholang-1",
        Dialect::F1r3fly => "rholang-2",
    }
}

/// The folder in which the generator finds the programs of `from`.
const FROM: &str = "from";

/// A program of `from`, as a generator source lists it.
#[derive(Serialize, Deserialize)]
struct Input {
    id: String,
    path: String,
    sha256: Digest,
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
        self.check()?;
        let count = self.clips + self.valid;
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

    fn check(&self) -> Result<(), RecipeError> {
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
        Ok(())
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

    /// The sources from which a fetch makes the clips again: the generator, and those of `from`.
    pub(super) fn sources(&self, folder: &Path) -> Result<Vec<Source>, RecipeError> {
        let mut params = match serde_json::to_value(self) {
            Ok(serde_json::Value::Object(params)) => params,
            _ => Map::new(),
        };
        params.retain(|key, _| key != "seed" && key != "from");
        let mut others = Vec::new();
        if let Some(from) = &self.from {
            let manifest = Manifest::load(&folder.join(from))?;
            let Some(inputs) = inputs_of(&manifest) else {
                return Ok(Vec::new());
            };
            params.insert("inputs".into(), serde_json::json!(inputs));
            others = manifest.sources;
        }
        for source in &mut others {
            source.path = format!("{FROM}/{}", source.path)
                .trim_end_matches('/')
                .into();
        }
        let (name, seed) = (name_of(self.dialect).into(), self.seed);
        let generator = Source {
            path: String::new(),
            origin: Origin::Generator { name, seed, params },
        };
        Ok([vec![generator], others].concat())
    }
}

/// The programs of `manifest`, if each is a whole file that can be fetched wherever the new manifest lies.
fn inputs_of(manifest: &Manifest) -> Option<Vec<Input>> {
    let is_remote = |source: &Source| match &source.origin {
        Origin::Git { url, .. } => url.contains(':'),
        origin => !matches!(origin, Origin::Generator { .. }),
    };
    let is_plain = own_options(&manifest.options).is_ok_and(|(_, it)| it == Default::default());
    if manifest.sources.is_empty() || !manifest.sources.iter().all(is_remote) || !is_plain {
        return None;
    }
    let inputs = manifest.clips.iter().map(|clip| {
        let program = clip.truth.as_ref().unwrap_or(&clip.input);
        (program.range.is_none() && program.is_pinned()).then(|| Input {
            id: clip.id.clone(),
            path: format!("{FROM}/{}", program.path),
            sha256: program.sha256,
        })
    });
    inputs.collect()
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
        let inputs = params.remove("inputs").map(Vec::<Input>::deserialize);
        let recipe = Recipe::deserialize(&params)?;
        let write = |sample: Sample, name: &str| {
            std::fs::write(folder.join(format!("{name}.rho")), sample.broken)?;
            std::fs::write(folder.join(format!("{name}.expected")), sample.original)
        };
        let Some(inputs) = inputs.transpose()? else {
            for sample in recipe.samples(folder)? {
                let name = sample.id.clone();
                write(sample, &name)?;
            }
            return Ok(());
        };
        recipe.check()?;
        // An id is a stranger's text, so it names no file.
        inputs.par_iter().enumerate().try_for_each(|(at, input)| {
            let original = fs::read_text(&folder.join(&input.path))?;
            let samples = synthetic::variants(&recipe, &input.id, "", &original);
            for (number, sample) in samples.into_iter().enumerate() {
                write(sample, &format!("{at}-{number}"))?;
            }
            Ok(())
        })
    }
}
