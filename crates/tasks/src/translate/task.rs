//! Translation in a run.

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, Definition, Resampler, Rows, ScoreError, Scored, Scorer, Tally, Task, TaskError,
    parse_options, text_of, truth_of,
};
use benchclaim_types::text::Encoding;

use super::tally::{Overlap, Score, Settings, references};
use super::{files, tokens};

pub(crate) const TRANSLATE: Definition = Definition {
    import: files::import,
    import_options: &[files::REFERENCES],
    score: Some(files::score),
    rows: Rows::WithTruths,
    ..Definition::new("translate", |options, encoding| {
        let settings = parse_options(options)?;
        Ok(Box::new(Translate { settings, encoding }))
    })
};

const WANTED: &str = "NAME.gt.txt";

/// So many of the first references show what script they are in.
const SAMPLE: usize = 100;

struct Translate {
    settings: Settings,
    encoding: Encoding,
}

impl Translate {
    fn gated(&self) -> Score {
        self.settings.metric.unwrap_or_default()
    }

    fn truth(&self, corpus: &Corpus, clip: &Clip) -> Result<String, TaskError> {
        let truth = text_of(corpus, truth_of(clip, WANTED)?, self.encoding)?;
        // The tokeniser joins a word that a hyphen and a line feed break.
        Ok(truth.replace("\r\n", "\n"))
    }
}

impl Task for Translate {
    fn metric(&self) -> Metric {
        Metric {
            scale: 100.0,
            ..Metric::higher(self.gated().name())
        }
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let mut sample = Vec::new();
        for clip in clips {
            let truth = self.truth(corpus, clip)?;
            sample.extend((sample.len() < SAMPLE).then_some(truth));
        }
        let warning = tokens::warning(self.settings.tokenize, sample.iter().map(String::as_str));
        Ok(Vec::from_iter(
            warning.filter(|_| self.gated() == Score::Bleu),
        ))
    }

    fn output_extension(&self) -> &'static str {
        "txt"
    }

    fn when_all_useless(&self) -> Option<&'static str> {
        Some("it gave no word of any reference; check its command, and the option `tokenize`")
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let (truth, said) = (self.truth(case.corpus, case.clip)?, case.output.text()?);
        Ok((truth.trim() != said.trim()).then(|| files::view(&truth, &said)))
    }
}

impl Scorer for Translate {
    type Tally = Overlap;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Overlap>, ScoreError> {
        let (truth, said) = (self.truth(case.corpus, case.clip)?, case.output.text()?);
        Ok(Overlap::of(self.settings, None, &said, &references(&truth)).into())
    }

    fn metrics(&self, tally: &Overlap) -> Metrics {
        tally.metrics(None)
    }

    /// Two tools that share no word with any reference would otherwise tie at 0.
    fn is_mute(&self, tally: &Overlap) -> bool {
        let nothing_fits = tally.score(self.gated()) == Some(0.0) && tally.bleu.matched[0] == 0;
        tally.bleu.wanted > 0 && nothing_fits
    }

    fn resampler<'a>(&'a self, clips: &'a [Overlap]) -> Option<Resampler<'a>> {
        Some(Box::new(move |drawn| {
            Overlap::sum(drawn.iter().filter_map(|&clip| clips.get(clip))).score(self.gated())
        }))
    }
}
