//! The tally of a classifier, and its figures as scikit-learn defines them.

use std::collections::BTreeMap;

use benchclaim_gate::Metrics;
use benchclaim_scoring::{Tally, metrics, share};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::labels::{FIRST_STRAY, Label};

type Counts = BTreeMap<(Label, Label), u64>;

/// How often each answer was given for each truth.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Confusion {
    /// It is stored as a list of the truth, the answer and the count.
    #[serde(serialize_with = "write_counts", deserialize_with = "read_counts")]
    pub(super) counts: Counts,
    /// What the labels are called. Only the notes need this, and a private corpus does not publish it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) names: BTreeMap<Label, String>,
}

fn write_counts<S: Serializer>(counts: &Counts, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(
        counts
            .iter()
            .map(|(&(truth, said), &count)| [truth, said, count]),
    )
}

fn read_counts<'de, D: Deserializer<'de>>(from: D) -> Result<Counts, D::Error> {
    let list = Vec::<[u64; 3]>::deserialize(from)?.into_iter();
    Ok(list
        .map(|[truth, said, count]| ((truth, said), count))
        .collect())
}

impl Tally for Confusion {
    fn merge(&mut self, other: &Self) {
        for (&pair, &count) in &other.counts {
            let sum = self.counts.entry(pair).or_default();
            *sum = sum.saturating_add(count);
        }
        for (&label, name) in &other.names {
            self.names.entry(label).or_insert_with(|| name.clone());
        }
    }
}

/// How often one label was the truth, the answer, and both.
#[derive(Clone, Copy, Default)]
pub(super) struct Margin {
    pub(super) truths: u64,
    pub(super) answers: u64,
    pub(super) hits: u64,
}

impl Margin {
    /// A label that is neither a truth nor an answer has no F1.
    pub(super) fn f1(&self) -> Option<f64> {
        share(
            self.hits.saturating_mul(2),
            self.truths.saturating_add(self.answers),
        )
    }

    /// Counts `count` clips in `margins`, by the places that their truth and their answer have there.
    pub(super) fn count(margins: &mut [Self], [truth, said]: [usize; 2], count: u64) {
        let add = |sum: &mut u64| *sum = sum.saturating_add(count);
        add(&mut margins[truth].truths);
        add(&mut margins[said].answers);
        if truth == said {
            add(&mut margins[truth].hits);
        }
    }
}

fn total(margins: &[Margin], part: fn(&Margin) -> u64) -> u64 {
    margins.iter().map(part).fold(0, u64::saturating_add)
}

pub(super) fn accuracy(margins: &[Margin]) -> Option<f64> {
    share(total(margins, |it| it.hits), total(margins, |it| it.truths))
}

/// The mean over every label that is a truth or an answer.
pub(super) fn macro_f1(margins: &[Margin]) -> Option<f64> {
    let scores = margins.iter().filter_map(Margin::f1);
    let (sum, count) = scores.fold((0.0, 0.0), |(sum, count), f1| (sum + f1, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The place of each label in a list of margins.
pub(super) struct Places(pub(super) Vec<Label>);

impl Places {
    pub(super) fn among<'a>(tallies: impl IntoIterator<Item = &'a Confusion>) -> Self {
        let pairs = tallies.into_iter().flat_map(|it| it.counts.keys());
        let mut labels = Vec::from_iter(pairs.flat_map(|&(truth, said)| [truth, said]));
        labels.sort_unstable();
        labels.dedup();
        Self(labels)
    }

    /// The counts of `tally`, with places for labels.
    pub(super) fn counts<'a>(
        &'a self,
        tally: &'a Confusion,
    ) -> impl Iterator<Item = ([usize; 2], u64)> + 'a {
        let place = |label| self.0.partition_point(|&it| it < label);
        (tally.counts.iter())
            .map(move |(&(truth, said), &count)| ([place(truth), place(said)], count))
    }
}

impl Confusion {
    /// Every label that occurs, in order, and the margin of each.
    pub(super) fn margins(&self) -> (Vec<Label>, Vec<Margin>) {
        let places = Places::among([self]);
        let mut margins = vec![Margin::default(); places.0.len()];
        (places.counts(self)).for_each(|(pair, count)| Margin::count(&mut margins, pair, count));
        (places.0, margins)
    }

    /// How many answers are no label of the corpus.
    pub(super) fn strays(&self) -> u64 {
        let strays = self.counts.iter().filter(|it| it.0.1 >= FIRST_STRAY);
        strays.map(|it| *it.1).fold(0, u64::saturating_add)
    }

    /// The figures. Each label has its F1 under what `name` calls it, unless there are more than `most`.
    pub(super) fn metrics(&self, most: usize, name: impl Fn(Label) -> String) -> Metrics {
        let (labels, margins) = self.margins();
        let clips = total(&margins, |it| it.truths);
        let weighted = margins
            .iter()
            .filter_map(|it| Some(it.f1()? * it.truths as f64));
        let mut figures = metrics([
            ("accuracy", accuracy(&margins)),
            ("macro_f1", macro_f1(&margins)),
            (
                "weighted_f1",
                (clips > 0).then(|| weighted.sum::<f64>() / clips as f64),
            ),
            ("clips", Some(clips as f64)),
            ("unknown_answers", Some(self.strays() as f64)),
        ]);
        let known = labels.partition_point(|&label| label < FIRST_STRAY);
        if known <= most {
            let each = labels[..known].iter().zip(&margins);
            figures.extend(each.map(|(&label, it)| (format!("f1.{}", name(label)), it.f1())));
        }
        figures
    }
}
