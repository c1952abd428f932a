//! The task's options, and what is counted of one translation.

use std::borrow::Cow;

use benchclaim_gate::Metrics;
use benchclaim_scoring::{Tally, metrics, share};
use serde::{Deserialize, Serialize};

use super::bleu::Bleu;
use super::chrf::Chrf;
use super::tokens::Tokenizer;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Score {
    #[default]
    Bleu,
    Chrf,
}

impl Score {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Bleu => "bleu",
            Self::Chrf => "chrf",
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub(super) metric: Option<Score>,
    #[serde(default)]
    pub(super) tokenize: Tokenizer,
    #[serde(default)]
    lowercase: bool,
}

/// The references in one truth: those of a JSON list of strings, or else the text itself.
pub(super) fn references(truth: &str) -> Vec<Cow<'_, str>> {
    let listed = truth
        .starts_with('[')
        .then(|| serde_json::from_str::<Vec<Cow<'_, str>>>(truth).ok());
    (listed.flatten().filter(|it| !it.is_empty())).unwrap_or_else(|| vec![truth.into()])
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Overlap {
    clips: u64,
    pub(super) bleu: Bleu,
    chrf: Chrf,
}

impl Tally for Overlap {
    fn merge(&mut self, other: &Self) {
        self.clips = self.clips.saturating_add(other.clips);
        self.bleu.add(&other.bleu);
        self.chrf.add(&other.chrf);
    }
}

impl Overlap {
    /// Counts one translation for both scores, or for the `only` one.
    pub(super) fn of(
        settings: Settings,
        only: Option<Score>,
        said: &str,
        references: &[Cow<'_, str>],
    ) -> Self {
        let lowered: Vec<String>;
        let mut texts =
            Vec::from_iter(std::iter::once(said).chain(references.iter().map(|it| &**it)));
        if settings.lowercase {
            lowered = texts.iter().map(|it| it.to_lowercase()).collect();
            texts = lowered.iter().map(String::as_str).collect();
        }
        let (said, references) = (texts[0], &texts[1..]);
        let mut overlap = Self {
            clips: 1,
            ..Self::default()
        };
        if only != Some(Score::Chrf) {
            overlap.bleu = Bleu::of(settings.tokenize, said, references);
        }
        if only != Some(Score::Bleu) {
            overlap.chrf = Chrf::of(said, references);
        }
        overlap
    }

    pub(super) fn score(&self, score: Score) -> Option<f64> {
        (self.clips > 0).then(|| match score {
            Score::Bleu => self.bleu.score(),
            Score::Chrf => self.chrf.score(),
        })
    }

    pub(super) fn metrics(&self, only: Option<Score>) -> Metrics {
        let mut figures = metrics([("clips", Some(self.clips as f64))]);
        if only != Some(Score::Bleu) {
            figures.insert("chrf".into(), self.score(Score::Chrf));
        }
        if only != Some(Score::Chrf) {
            let Bleu {
                given,
                matched,
                wanted,
            } = self.bleu;
            figures.extend(metrics([
                ("bleu", self.score(Score::Bleu)),
                ("brevity_penalty", Some(self.bleu.brevity_penalty())),
                ("words", Some(given[0] as f64)),
                ("reference_words", Some(wanted as f64)),
            ]));
            let precision = |at: usize| {
                (
                    format!("precision_{}", at + 1),
                    share(matched[at], given[at]),
                )
            };
            figures.extend((0..given.len()).map(precision));
        }
        figures
    }
}
