//! The task `ocr`: character and word error rates, in which case, digits and punctuation count.

mod files;
mod layout;
mod markup;
mod tally;

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics, Timing};
use benchclaim_scoring::{
    Case, Definition, Flaw, Resampler, ScoreError, Scored, Scorer, Task, TaskError, parse_options,
    text_of,
};
use benchclaim_text::{Counts, aligned_view};
use rayon::prelude::*;
use serde::Deserialize;

use self::tally::{PageTally, Unit, prepare};

/// The task `ocr`.
pub const OCR: Definition = Definition {
    name: "ocr",
    build: |options| Ok(Box::new(parse_options::<Ocr>(options)?)),
    import: files::import,
    score: Some(files::score),
};

/// How many stretches of a page with errors are shown.
const SHOWN_BLOCKS: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ocr {
    #[serde(default)]
    characters: Unit,
}

fn truth_of(corpus: &Corpus, clip: &Clip) -> Result<String, TaskError> {
    let remedy = "it has no truth; put NAME.gt.txt, PAGE XML or ALTO beside it, and import again";
    let truth = clip
        .truth
        .as_ref()
        .ok_or_else(|| TaskError::clip(&clip.id, remedy))?;
    let document = text_of(corpus, truth)?;
    let text = layout::text_of(&document).map_err(|error| TaskError::input(&truth.path, error))?;
    Ok(text.into_owned())
}

/// The truth and what the tool read.
fn texts(case: &Case<'_>) -> Result<(String, String), ScoreError> {
    let output = case.output.text()?;
    let reading = layout::text_of(&output).map_err(|error| Flaw::malformed(error.to_string()))?;
    Ok((truth_of(case.corpus, case.clip)?, reading.into_owned()))
}

impl Task for Ocr {
    fn metric(&self) -> Metric {
        Metric::lower("cer")
    }

    fn output_extension(&self) -> &'static str {
        "txt"
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let is_blank = |clip: &&Clip| Ok(truth_of(corpus, clip)?.trim().is_empty());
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
        let (truth, reading) = texts(case)?;
        let view = aligned_view(&prepare(&truth), &prepare(&reading), SHOWN_BLOCKS);
        Ok(Some(view).filter(|view| !view.is_empty()))
    }
}

impl Scorer for Ocr {
    type Tally = PageTally;

    fn score(&self, case: &Case<'_>) -> Result<Scored<PageTally>, ScoreError> {
        let (truth, reading) = texts(case)?;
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

    fn notes(&self, tally: &PageTally) -> Vec<String> {
        tally.confusion_table()
    }

    fn resampler<'a>(&'a self, clips: &'a [PageTally]) -> Option<Resampler<'a>> {
        Some(Box::new(|drawn| {
            let pages = drawn.iter().filter_map(|&clip| clips.get(clip));
            Some(pages.map(|page| page.characters).sum::<Counts>().rate())
        }))
    }
}
