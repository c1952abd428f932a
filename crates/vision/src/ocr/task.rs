//! Reading pages in a run: each clip's text is set beside its truth.

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics, Timing};
use benchclaim_scoring::{
    Case, Definition, Flaw, Resampler, ScoreError, Scored, Scorer, Task, TaskError, parse_options,
    text_of, truth_of,
};
use benchclaim_text::rate_resampler;
use benchclaim_types::text::Encoding;
use rayon::prelude::*;

use super::tally::{PageTally, Settings, Unit, view};
use super::{files, layout};

/// The task `ocr`.
pub const OCR: Definition = Definition {
    import: files::import,
    score: Some(files::score),
    ..Definition::new("ocr", |options, encoding| {
        let Settings {
            characters,
            regions,
        } = parse_options(options)?;
        Ok(Box::new(Ocr {
            characters,
            regions,
            encoding,
        }))
    })
};

struct Ocr {
    characters: Unit,
    regions: layout::Regions,
    encoding: Encoding,
}

impl Ocr {
    fn truth(&self, corpus: &Corpus, clip: &Clip) -> Result<String, TaskError> {
        let truth = truth_of(clip, "NAME.gt.txt, PAGE XML or ALTO")?;
        let document = text_of(corpus, truth, self.encoding)?;
        let text = layout::text_of(&document, self.regions).map(Into::into);
        text.map_err(|error| TaskError::input(&truth.path, error))
    }

    /// The truth and what the tool read.
    fn texts(&self, case: &Case<'_>) -> Result<(String, String), ScoreError> {
        let output = case.output.text()?;
        let reading = layout::text_of(&output, self.regions)
            .map_err(|error| Flaw::malformed(error.to_string()))?;
        Ok((self.truth(case.corpus, case.clip)?, reading.into_owned()))
    }
}

impl Task for Ocr {
    fn metric(&self) -> Metric {
        Metric::lower("cer")
    }

    fn output_extension(&self) -> &'static str {
        "txt"
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let is_blank = |clip: &&Clip| Ok(self.truth(corpus, clip)?.trim().is_empty());
        let blank: Vec<bool> = clips
            .par_iter()
            .map(is_blank)
            .collect::<Result<_, TaskError>>()?;
        let count = blank.into_iter().filter(|&blank| blank).count();
        let warning = format!(
            "clips whose truth has no text: {count}; all that is read there counts as inserted"
        );
        Ok(Vec::from_iter((count > 0).then_some(warning)))
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let (truth, reading) = self.texts(case)?;
        Ok(Some(view(&truth, &reading)).filter(|view| !view.is_empty()))
    }
}

impl Scorer for Ocr {
    type Tally = PageTally;

    fn score(&self, case: &Case<'_>) -> Result<Scored<PageTally>, ScoreError> {
        let (truth, reading) = self.texts(case)?;
        Ok(PageTally::new(&truth, &reading, self.characters).into())
    }

    fn metrics(&self, tally: &PageTally) -> Metrics {
        tally.metrics()
    }

    fn rates(&self, _: &PageTally, timing: &Timing) -> BTreeMap<String, f64> {
        timing
            .clips_per_second
            .map(|rate| ("pages_per_second".to_owned(), rate))
            .into_iter()
            .collect()
    }

    fn is_mute(&self, tally: &PageTally) -> bool {
        let counts = tally.characters;
        counts.deletions > 0 && counts.errors() + counts.hits == counts.deletions
    }

    fn withhold(&self, tally: &mut PageTally) -> bool {
        !std::mem::take(&mut tally.confusions).is_empty()
    }

    fn notes(&self, tally: &PageTally) -> Vec<String> {
        tally.confusion_table()
    }

    fn resampler<'a>(&'a self, clips: &'a [PageTally]) -> Option<Resampler<'a>> {
        Some(rate_resampler(clips.iter().map(|page| page.characters)))
    }
}
