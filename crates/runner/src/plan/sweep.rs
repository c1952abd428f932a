//! The claims of a sweep: one for each value of a parameter, or of a property of the clips.

use benchclaim_claim::SweepPoint;
use benchclaim_corpus::{Corpus, Split};

use super::{Choice, Parameter, bins};
use crate::base::RunError;

/// What a sweep varies.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    /// The parameter or the property.
    pub name: String,
    /// Whether it is a parameter of the tools, and no property of the clips.
    pub is_parameter: bool,
    /// The parameter's values, or the upper ends of the property's ranges.
    pub values: Vec<String>,
    /// The most clips that are run at each point.
    pub sample: Option<usize>,
}

impl Axis {
    /// Each point of a sweep that begins now, for its record's `sweep`, and `choice` as it is there.
    pub fn points(
        &self,
        corpus: &Corpus,
        choice: &Choice,
    ) -> Result<Vec<(SweepPoint, Choice)>, RunError> {
        let mut clips = corpus.require(choice.split.unwrap_or(Split::Holdout))?;
        if let Some(only) = &choice.only {
            clips.retain(|clip| only.contains(&clip.id));
        }
        let began = chrono::Utc::now();
        let point = |value: String, x, only: Option<Vec<String>>| {
            let (mut choice, axis) = (choice.clone(), self.name.clone());
            choice.only = only.or(choice.only);
            choice.parameter = self.is_parameter.then(|| Parameter {
                name: axis.clone(),
                value: value.clone(),
            });
            let suffix = choice.parameter.iter().map(Parameter::suffix).collect();
            (
                SweepPoint {
                    began,
                    axis,
                    value,
                    x,
                    suffix,
                },
                choice,
            )
        };
        if !self.is_parameter {
            let bins = bins::divide(corpus, &clips, &self.name, &self.values, self.sample)?;
            let of_bin = |bin: bins::Bin| point(bin.label, bin.mean, Some(bin.ids));
            return Ok(bins.into_iter().map(of_bin).collect());
        }
        let ids = || clips.iter().map(|clip| clip.id.clone()).collect();
        let only = self.sample.map(|most| bins::thinned(ids(), Some(most)));
        let number = |value: &str| value.parse().ok().filter(|x: &f64| x.is_finite());
        let of_value = |value: &String| point(value.clone(), number(value), only.clone());
        Ok(self.values.iter().map(of_value).collect())
    }
}
