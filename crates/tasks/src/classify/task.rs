//! Classification in a run, and the layouts of its corpora.

use std::collections::{BTreeSet, HashMap};

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{Clip, Content, Corpus, Draft};
use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, Definition, Options, Resampler, Rows, ScoreError, Scored, Scorer, Task, TaskError,
    TextPath, text_of, truth_of,
};
use benchclaim_text::refuse_table;
use benchclaim_types::Digest;
use benchclaim_types::text::{Encoding, head, shown};

use super::confusion::{Confusion, Margin, Places, accuracy, macro_f1};
use super::labels::{Gated, Label, Labels, Settings, numeral, spelt};
use super::{matrix, score_files};

pub(crate) const CLASSIFY: Definition = Definition {
    import,
    score: Some(score_files::score),
    rows: Rows::WithTruths,
    ..Definition::new("classify", |options, encoding| {
        Ok(Box::new(Classify {
            settings: Settings::of(options)?,
            encoding,
            labels: Labels::default(),
            truths: HashMap::new(),
        }))
    })
};

const WANTED: &str = "NAME.gt.txt";

/// With more labels than this a line has no F1 for each, so that it stays small.
const MOST_IN_A_LINE: usize = 32;

/// A plain folder, in which a file with no truth of its own has its top subfolder's name.
fn import(path: TextPath<'_>, _: &Options) -> Result<Draft, TaskError> {
    refuse_table(path)?;
    let mut draft = plain_folder(&path, |_| true)?;
    for clip in draft.clips.iter_mut().filter(|clip| clip.truth.is_none()) {
        let Some(folder) = clip.class.take() else {
            let problem = format!(
                "it has no label; put it in a folder named for its label, put {WANTED} beside it, or import a table with --input and --truth"
            );
            return Err(TaskError::clip(&clip.id, problem));
        };
        clip.truth = Some(Content::Text(folder.into_bytes()));
    }
    Ok(draft)
}

struct Classify {
    settings: Settings,
    encoding: Encoding,
    labels: Labels,
    /// The label of each truth, by its hash.
    truths: HashMap<Digest, Label>,
}

impl Classify {
    fn truth(&self, corpus: &Corpus, clip: &Clip) -> Result<String, TaskError> {
        let truth = truth_of(clip, WANTED)?;
        // What an import has packed is UTF-8, whatever the files are.
        let encoding = truth.range.map_or(self.encoding, |_| Encoding::default());
        Ok(spelt(&text_of(corpus, truth, encoding)?).into())
    }

    fn listed(&self, label: Label) -> Option<String> {
        self.settings
            .labels
            .get(usize::try_from(label).ok()?)
            .cloned()
    }
}

impl Task for Classify {
    fn metric(&self) -> Metric {
        Metric::higher(match self.settings.metric {
            Gated::Accuracy => "accuracy",
            Gated::MacroF1 => "macro_f1",
        })
    }

    /// The labels are those of the whole corpus, so that every shard numbers them alike.
    fn prepare(&mut self, corpus: &Corpus, _: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
        for clip in &corpus.manifest().clips {
            let hash = truth_of(clip, WANTED)?.sha256;
            if seen.insert(hash) {
                found.push((hash, clip, self.truth(corpus, clip)?));
            }
        }
        let truths = BTreeSet::from_iter(found.iter().map(|it| it.2.clone()));
        let is_one = truths.len() == 1;
        self.labels = Labels::new(&self.settings.labels, truths);
        for (hash, clip, truth) in found {
            let label = self.labels.of_truth(&truth);
            let label = label.map_err(|problem| TaskError::clip(&clip.id, problem))?;
            self.truths.insert(hash, label);
        }
        let warning = "every clip has the same label, as in a test split whose labels are hidden, so a tool that always gives it is perfect";
        Ok(Vec::from_iter(is_one.then(|| warning.into())))
    }

    fn output_extension(&self) -> &'static str {
        "txt"
    }

    fn when_all_useless(&self) -> Option<&'static str> {
        Some(
            "none of its answers is a label of the corpus; make it print one, or list names for numbers in the option `labels`",
        )
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let (truth, said) = (self.truth(case.corpus, case.clip)?, case.output.text()?);
        let labels = Labels::new(&self.settings.labels, BTreeSet::from([truth.clone()]));
        let is_wrong = labels.of_answer(&truth) != labels.of_answer(&said);
        let [truth, said] = [&truth, &said].map(|it| shown(it.trim(), 200));
        Ok(is_wrong.then(|| format!("expected: {truth}\ngot:      {said}")))
    }
}

impl Scorer for Classify {
    type Tally = Confusion;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Confusion>, ScoreError> {
        let truth = self.truths.get(&truth_of(case.clip, WANTED)?.sha256);
        let truth =
            *truth.ok_or_else(|| TaskError::clip(&case.clip.id, "it is not in the corpus"))?;
        let said = self.labels.of_answer(&case.output.text()?);
        let named = |label: Label| {
            let name = self
                .labels
                .name(label)
                .filter(|_| self.settings.labels.is_empty())?;
            (name != numeral(label)).then(|| (label, head(name, 40)))
        };
        Ok(Confusion {
            counts: [((truth, said), 1)].into(),
            names: [truth, said].into_iter().filter_map(named).collect(),
        }
        .into())
    }

    fn metrics(&self, tally: &Confusion) -> Metrics {
        tally.metrics(MOST_IN_A_LINE, |label| {
            self.listed(label).unwrap_or_else(|| numeral(label))
        })
    }

    fn notes(&self, tally: &Confusion) -> Vec<String> {
        matrix::lines(tally, |label| {
            self.listed(label)
                .or_else(|| tally.names.get(&label).cloned())
        })
    }

    fn withhold(&self, tally: &mut Confusion) -> bool {
        !std::mem::take(&mut tally.names).is_empty()
    }

    /// Two tools that say `POSITIVE` where the truth says `1` would otherwise tie at nothing.
    fn is_mute(&self, tally: &Confusion) -> bool {
        !tally.counts.is_empty()
            && tally.strays() == tally.counts.values().copied().fold(0, u64::saturating_add)
    }

    fn resampler<'a>(&'a self, clips: &'a [Confusion]) -> Option<Resampler<'a>> {
        let places = Places::among(clips);
        let clips = Vec::from_iter(clips.iter().map(|it| Vec::from_iter(places.counts(it))));
        let figure = match self.settings.metric {
            Gated::Accuracy => accuracy,
            Gated::MacroF1 => macro_f1,
        };
        Some(Box::new(move |drawn| {
            let mut margins = vec![Margin::default(); places.0.len()];
            for &(pair, count) in drawn.iter().filter_map(|&clip| clips.get(clip)).flatten() {
                Margin::count(&mut margins, pair, count);
            }
            figure(&margins)
        }))
    }
}
