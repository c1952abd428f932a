//! Detection in a run: each clip's boxes are matched, and all are ranked together.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use benchclaim_corpus::{Blob, Clip, Corpus};
use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, Definition, Flaw, Resampler, ScoreError, Scored, Scorer, Tally, Task, TaskError,
    parse_options, text_of,
};
use benchclaim_types::fs::has_ending;
use benchclaim_types::text::Encoding;
use serde::{Deserialize, Serialize};

use super::answer::read_answer;
use super::boxes::{Categories, Detection, Id, Image};
use super::dataset::Dataset;
use super::figures::{Figures, Ranking};
use super::matching::ImageTally;
use super::numbering::{CLASSES, Classes, is_far_better};
use super::settings::Settings;
use super::{coco, files, matching, yolo};

/// The task `detect`.
pub const DETECT: Definition = Definition {
    rows: benchclaim_scoring::Rows::Refused,
    import: files::import,
    import_options: &["images"],
    score: Some(files::score),
    ..Definition::new("detect", |options, encoding| {
        Ok(Box::new(Detect {
            settings: parse_options(options)?,
            encoding,
            truths: BTreeMap::new(),
        }))
    })
};

struct Detect {
    settings: Settings,
    encoding: Encoding,
    /// For each clip's id, its data set and its image's index there.
    truths: BTreeMap<String, (Arc<Dataset>, usize)>,
}

/// AP is no sum, so merging keeps every image's judged detections, to be ranked together.
#[derive(Default, Serialize, Deserialize)]
struct Found {
    images: Vec<Arc<ImageTally>>,
    names: Categories,
    detections: u64,
    unknown_category: u64,
    /// How many detections lie on a true box under each numbering of the classes, or nothing if none does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hits: Vec<u64>,
}

impl Tally for Found {
    fn merge(&mut self, other: &Self) {
        self.images.extend(other.images.iter().cloned());
        self.names.extend(other.names.clone());
        self.detections = self.detections.saturating_add(other.detections);
        self.unknown_category = self.unknown_category.saturating_add(other.unknown_category);
        self.hits.resize(self.hits.len().max(other.hits.len()), 0);
        for (own, more) in self.hits.iter_mut().zip(&other.hits) {
            *own = own.saturating_add(*more);
        }
    }
}

impl Found {
    /// The numbering of classes that the tool follows, if it is plainly not the truth's.
    fn other_numbering(&self) -> Option<Classes> {
        let given = *self.hits.first()?;
        let all = self.hits.iter().copied().zip(CLASSES);
        let (most, best) = all.min_by_key(|it| u64::MAX - it.0)?;
        // A class of a few clips is too small to tell by, so only a count beyond chance will do.
        is_far_better(most, given, u64::MAX).then_some(best)
    }

    fn figures(&self) -> Figures {
        Ranking::new(&self.images.iter().map(Arc::as_ref).collect::<Vec<_>>()).figures()
    }
}

impl Detect {
    /// Loads clips whose truth is their part of one COCO file.
    fn load_coco(
        &mut self,
        corpus: &Corpus,
        truth: &Blob,
        clips: &[&Clip],
    ) -> Result<Vec<String>, TaskError> {
        let dataset = coco::read_truth(&text_of(corpus, truth, self.encoding)?);
        let mut dataset = dataset.map_err(|error| TaskError::input(&truth.path, error))?;
        dataset.keypoints = self.settings.keypoints.or(dataset.keypoints);
        let dataset = Arc::new(dataset);
        for clip in clips {
            let part = clip.part.as_deref().unwrap_or(&clip.id);
            let by_number = part
                .parse()
                .ok()
                .and_then(|id| dataset.image(&Id::Number(id)));
            let index = by_number
                .or_else(|| dataset.image(&Id::Name(part.into())))
                .ok_or_else(|| {
                    let problem = format!(
                        "{} has no image {part:?}; set `part` to the image's id",
                        truth.path
                    );
                    TaskError::clip(&clip.id, problem)
                })?;
            self.truths
                .insert(clip.id.clone(), (dataset.clone(), index));
        }
        Ok(dataset
            .warnings
            .iter()
            .map(|warning| format!("{}: {warning}", truth.path))
            .collect())
    }

    /// Loads clips that each have a YOLO label file, or none because they show nothing.
    fn load_yolo(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<(), TaskError> {
        let (keypoints, mut shapes) = (self.settings.keypoints, yolo::Shapes::default());
        let image = |clip: &&Clip| {
            let labels = clip
                .truth
                .as_ref()
                .map(|truth| text_of(corpus, truth, self.encoding))
                .transpose()?;
            let place = Path::new(&clip.truth.as_ref().unwrap_or(&clip.input).path);
            let image = yolo::read_image(
                &clip.id,
                &corpus.locate(&clip.input),
                &labels.unwrap_or_default(),
                place,
                keypoints,
                &mut shapes,
            )?;
            Ok(Image {
                id: Id::Name(clip.id.as_str().into()),
                ..image
            })
        };
        let images = clips.iter().map(image).collect::<Result<_, TaskError>>()?;
        shapes.check("the corpus".as_ref())?;
        let dataset = Arc::new(yolo::dataset(images, &self.settings.categories, keypoints)?);
        let places = clips.iter().enumerate();
        self.truths
            .extend(places.map(|(index, clip)| (clip.id.clone(), (dataset.clone(), index))));
        Ok(())
    }
}

impl Task for Detect {
    fn metric(&self) -> Metric {
        Metric::higher("ap")
    }

    fn output_extension(&self) -> &'static str {
        "json"
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let mut by_file = BTreeMap::<Option<&Blob>, Vec<&Clip>>::new();
        for &clip in clips {
            let is_coco =
                |truth: &&Blob| clip.part.is_some() || has_ending(truth.path.as_ref(), &["json"]);
            by_file
                .entry(clip.truth.as_ref().filter(is_coco))
                .or_default()
                .push(clip);
        }
        let mut warnings = Vec::new();
        for (file, clips) in by_file {
            match file {
                Some(file) => warnings.extend(self.load_coco(corpus, file, &clips)?),
                None => self.load_yolo(corpus, &clips)?,
            }
        }
        let mut boxes = self
            .truths
            .values()
            .flat_map(|(dataset, index)| &dataset.images[*index].boxes);
        if boxes.all(|truth| truth.crowd) {
            warnings.push("no clip has a box to find, so `ap` cannot be measured".into());
        }
        Ok(warnings)
    }
}

impl Scorer for Detect {
    type Tally = Found;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Found>, ScoreError> {
        let truth = self.truths.get(&case.clip.id);
        let (dataset, index) =
            truth.ok_or_else(|| TaskError::clip(&case.clip.id, "its truth was not loaded"))?;
        let (image, text) = (&dataset.images[*index], case.output.text()?);
        if text.trim().is_empty() {
            return Err(Flaw::malformed(
                "the output is empty; a tool that finds nothing must write `[]`",
            )
            .into());
        }
        let rows = read_answer(&text, image.size, dataset, &mut yolo::Shapes::default());
        let rows = rows.map_err(Flaw::malformed)?;
        let hits = |it: Classes| {
            rows.iter()
                .filter(|row| it.hits(row, image, dataset))
                .count() as u64
        };
        let hits = Some(CLASSES.map(hits)).filter(|hits| hits.iter().any(|&it| it > 0));
        let known = rows.iter().filter_map(|row| {
            Some(Detection {
                category: Classes::Given.category(row, dataset)?,
                rect: row.bbox,
                score: row.score.0,
            })
        });
        let known: Vec<Detection> = known.collect();
        let unknown_category = (rows.len() - known.len()) as u64;
        let tally = matching::tally(image, known, self.settings.cap());
        let names = tally
            .truths
            .iter()
            .filter_map(|(id, _)| Some((*id, dataset.categories.get(id)?.clone())));
        let names = names.collect();
        Ok(Found {
            images: vec![Arc::new(tally)],
            names,
            detections: rows.len() as u64,
            unknown_category,
            hits: hits.map_or(Vec::new(), Vec::from),
        }
        .into())
    }

    fn metrics(&self, tally: &Found) -> Metrics {
        let counts = [
            ("images", tally.images.len() as u64),
            ("detections", tally.detections),
            ("unknown_category", tally.unknown_category),
        ];
        let mut metrics = tally.figures().metrics(&counts);
        if tally.other_numbering().is_some() {
            let is_count = |name: &String| counts.iter().any(|it| it.0 == name);
            let figures = metrics.iter_mut().filter(|(name, _)| !is_count(name));
            figures.for_each(|(_, figure)| *figure = None);
        }
        metrics
    }

    fn withhold(&self, tally: &mut Found) -> bool {
        !std::mem::take(&mut tally.names).is_empty()
    }

    fn notes(&self, tally: &Found) -> Vec<String> {
        if let Some(other) = tally.other_numbering() {
            return vec![format!(
                "`ap` is not measured, since far more detections are right if {}; have the tool write them as the truth does, or name the categories",
                other.describe()
            )];
        }
        let unknown = tally.unknown_category;
        let warning = (unknown > 0)
            .then(|| format!("detections with an unknown category, left out: {unknown}"));
        warning
            .into_iter()
            .chain(tally.figures().category_table(&tally.names))
            .collect()
    }

    fn resampler<'a>(&'a self, clips: &'a [Found]) -> Option<Resampler<'a>> {
        let images = clips
            .iter()
            .enumerate()
            .flat_map(|(clip, found)| found.images.iter().map(move |image| (clip, image.as_ref())));
        let (clip_of, images): (Vec<usize>, Vec<&ImageTally>) = images.unzip();
        let ranking = Ranking::new(&images);
        Some(Box::new(move |drawn| {
            let mut times = vec![0; clips.len()];
            drawn
                .iter()
                .filter(|&&clip| clip < clips.len())
                .for_each(|&clip| times[clip] += 1);
            ranking.ap(|image| times[clip_of[image]])
        }))
    }
}
