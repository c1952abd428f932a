//! Importing a data set, and scoring a file of results with no run.

use std::collections::BTreeSet;
use std::io::Read;

use benchclaim_corpus::import::{Content, DraftClip, files_under};
use benchclaim_corpus::{Draft, Split};
use benchclaim_scoring::{
    Options, Scores, Scoring, TaskError, TextPath, is_meant_as_json, json_text, parse_options,
};
use benchclaim_text::{first_few, name_from};
use benchclaim_types::fs::has_ending;
use rayon::prelude::*;

use super::answer::read_answer;
use super::boxes::{Detection, Id, Image};
use super::coco::ResultRow;
use super::dataset::{Dataset, Strays};
use super::figures::Ranking;
use super::numbering::Numbering;
use super::settings::Settings;
use super::yolo_folder::{Folder, split_of};
use super::{coco, matching, yolo};
use crate::pictures::{Album, annotations_in, without_ending};

fn parse_file<T>(
    file: TextPath<'_>,
    parse: fn(&str) -> Result<T, coco::BadCoco>,
) -> Result<T, TaskError> {
    parse(&file.text()?).map_err(|error| file.refuse(error))
}

/// Tells instances from the results, captions and key points that lie beside them.
fn holds_instances(path: TextPath<'_>) -> bool {
    let mut start = [0; 8];
    let opened = std::fs::File::open(path.path).and_then(|mut file| file.read(&mut start));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    opened.is_ok()
        && !start.contains(&b'[')
        && !name.contains("keypoints")
        && path
            .text()
            .is_ok_and(|text| text.contains("\"categories\"") && text.contains("\"bbox\""))
}

pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let settings: Settings = parse_options(options)?;
    match annotations_in(&path, |file| holds_instances(path.at(file)))? {
        Some(file) => import_coco(path.at(&file), &settings),
        None => import_yolo(path, &settings),
    }
}

fn import_coco(file: TextPath<'_>, settings: &Settings) -> Result<Draft, TaskError> {
    let dataset = parse_file(file, coco::read_truth)?;
    let names = dataset.images.iter().map(|image| image.file.as_deref());
    let names: Option<Vec<&str>> = names.collect();
    let names = (names.filter(|names| !names.is_empty()))
        .ok_or_else(|| file.refuse("list the `images`, each with its `file_name`"))?;
    let album = Album::find(&file, settings.images.as_deref(), names[0])?;
    let clips = dataset.images.iter().zip(names).map(|(image, name)| {
        Ok(DraftClip {
            truth: Some(Content::File(album.annotations.clone())),
            part: Some(image.id.to_string()),
            ..DraftClip::new(image.id.to_string(), Content::File(album.picture(name)?))
        })
    });
    let clips = clips.collect::<Result<_, TaskError>>()?;
    Ok(Draft::of(&album.root, clips))
}

fn import_yolo(path: TextPath<'_>, settings: &Settings) -> Result<Draft, TaskError> {
    let folder = Folder::find(path, settings)?;
    let dataset = folder.read()?;
    let side = |id: &str| match split_of(id)? {
        "train" => Some(Split::Train),
        _ => Some(Split::Holdout),
    };
    let ids: Vec<String> = dataset
        .images
        .iter()
        .map(|image| image.id.to_string())
        .collect();
    let is_split = ids.iter().any(|id| side(id) == Some(Split::Holdout));
    let clips = ids
        .iter()
        .zip(folder.pictures)
        .map(|(id, (picture, labels))| DraftClip {
            truth: labels.map(Content::File),
            split: side(id).filter(|_| is_split),
            ..DraftClip::new(id, Content::File(picture))
        });
    let names: Vec<String> = dataset.categories.into_values().collect();
    let keypoints = dataset
        .keypoints
        .map(|count| ("keypoints".to_owned(), count.into()));
    Ok(Draft {
        root: folder.root,
        clips: clips.collect(),
        options: keypoints.into_iter().chain([("categories".to_owned(), names.into())]).collect(),
        warnings: Vec::from_iter(folder.is_renamed.then(|| {
            "the option `categories` is used, and differs from the folder's class names; to take those, give --fresh".into()
        })),
        ..Draft::default()
    })
}

fn read_truth(path: TextPath<'_>, settings: &Settings) -> Result<Dataset, TaskError> {
    match annotations_in(&path, |file| holds_instances(path.at(file)))? {
        Some(file) => {
            let mut dataset = parse_file(path.at(&file), coco::read_truth)?;
            dataset.keypoints = settings.keypoints.or(dataset.keypoints);
            Ok(dataset)
        }
        None => Folder::find(path, settings)?.read(),
    }
}

/// Reads a folder with a file for each image, as tools write them in a run.
fn read_folder(
    folder: TextPath<'_>,
    dataset: &Dataset,
    warnings: &mut Vec<String>,
) -> Result<Vec<ResultRow>, TaskError> {
    let (mut rows, mut any_yolo, mut shapes) = (Vec::new(), false, yolo::Shapes::default());
    for file in files_under(&folder)? {
        if !has_ending(&file, &["txt", "json"]) || file.ends_with("classes.txt") {
            continue;
        }
        let name = name_from(&folder, &file);
        let stem = without_ending(&name);
        let ids = [stem, stem.rsplit('/').next().unwrap_or(stem)].map(|name| Id::Name(name.into()));
        let image = ids
            .iter()
            .find_map(|id| dataset.image(id))
            .map(|index| &dataset.images[index]);
        let text = folder.at(&file).text()?;
        any_yolo |= !is_meant_as_json(&text);
        let found = read_answer(
            &text,
            image.map_or(Some((1.0, 1.0)), |it| it.size),
            dataset,
            &mut shapes,
        );
        let found = found.map_err(|problem| TaskError::input(file.display(), problem))?;
        let unplaced = ids
            .iter()
            .find(|id| dataset.is_ambiguous(id))
            .unwrap_or(&ids[0]);
        // A name is never taken for a number under another numbering.
        let id = Id::Name(image.map_or(unplaced, |image| &image.id).to_string().into());
        let file_name = image.and_then(|image| image.file.as_deref());
        let id = match file_name.map(|it| Id::Name(it.into())) {
            Some(by_file) if dataset.image(&by_file).is_some() => by_file,
            _ => id,
        };
        rows.extend(found.into_iter().map(|row| ResultRow {
            image_id: Some(id.clone()),
            ..row
        }));
    }
    shapes.check(&folder)?;
    if any_yolo && !(dataset.classes.iter().copied()).eq(0..dataset.classes.len() as i64) {
        warnings
            .push("YOLO's class 0 is taken for the category with the lowest id, and so on".into());
    }
    Ok(rows)
}

/// Deals results out to their images, keeping their order.
fn by_image(
    rows: Vec<ResultRow>,
    dataset: &Dataset,
    numbering: Numbering,
    strays: &mut Strays,
) -> Result<Vec<Vec<Detection>>, String> {
    let mut detections = vec![Vec::new(); dataset.images.len()];
    let count = rows.len() as u64;
    for (row, number) in rows.into_iter().zip(1_u64..) {
        let Some(image) = numbering.image(&row, dataset) else {
            let id = row
                .image_id
                .ok_or_else(|| format!("result {number} has no `image_id`; add it"))?;
            if dataset.is_ambiguous(&id) {
                return Err(format!(
                    "several of the truth's pictures are called {:?}; give --truth the folder of one split",
                    id.to_string()
                ));
            }
            *strays.images.entry(id).or_default() += 1;
            continue;
        };
        match numbering.classes.category(&row, dataset) {
            Some(category) => detections[image].push(Detection {
                category,
                rect: row.bbox,
                score: row.score.0,
            }),
            None => *strays.categories.entry(row.category_id).or_default() += 1,
        }
    }
    if count > 0 && strays.images.values().sum::<u64>() == count {
        let ids = first_few(strays.images.keys());
        return Err(format!(
            "none of its images ({ids}) is in the truth; give both the same ids"
        ));
    }
    Ok(detections)
}

/// Keeps the one split that the results are for, where a YOLO folder holds several.
fn answered_split(mut dataset: Dataset, rows: &[ResultRow]) -> Dataset {
    let split = |image: &Image| match &image.id {
        Id::Name(id) => split_of(id).map(String::from),
        Id::Number(_) => None,
    };
    let splits = Vec::from_iter(dataset.images.iter().map(split));
    if splits.iter().all(|it| Some(it) == splits.first()) {
        return dataset;
    }
    let answered = rows
        .iter()
        .filter_map(|row| Numbering::GIVEN.image(row, &dataset));
    let answered = BTreeSet::from_iter(answered.map(|at| &splits[at]));
    let [only @ Some(name)] = Vec::from_iter(answered)[..] else {
        return dataset;
    };
    (dataset.warnings).push(format!(
        "all the results are for the split `{name}`, so only that is scored"
    ));
    dataset.part(|image| split(image) == *only)
}

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let mut options = request.options.clone();
    let [format, own_format] = ["format", "predictions_format"].map(|key| options.remove(key));
    let named = own_format
        .or(format)
        .map(|name| Numbering::named(&json_text(&name)));
    let (named, settings): (_, Settings) = (named.transpose()?, parse_options(&options)?);
    let path = request.predictions;
    let (dataset, rows) = rayon::join(
        || read_truth(request.truth, &settings),
        || (!path.is_dir()).then(|| parse_file(path, coco::read_results)),
    );
    let (dataset, mut warnings) = (dataset?, Vec::new());
    let rows = rows.unwrap_or_else(|| read_folder(path, &dataset, &mut warnings))?;
    let dataset = answered_split(dataset, &rows);
    let numbering = named.map_or_else(|| Numbering::of(&rows, &dataset), |it| Ok((it, None)));
    let (numbering, renumbered) = numbering.map_err(|problem| path.refuse(problem))?;
    let (count, mut strays) = (rows.len(), Strays::default());
    let detections = by_image(rows, &dataset, numbering, &mut strays);
    let detections = detections.map_err(|problem| path.refuse(problem))?;
    warnings.extend(dataset.warnings.iter().cloned().chain(renumbered));
    warnings.extend(strays.warnings("detections"));

    let pairs = dataset.images.par_iter().zip(detections);
    let tallies: Vec<_> = pairs
        .map(|(image, found)| matching::tally(image, found, settings.cap()))
        .collect();
    let figures = Ranking::new(&tallies.iter().collect::<Vec<_>>()).figures();
    let counts = [
        ("images", tallies.len() as u64),
        ("detections", count as u64),
        ("unknown_image", strays.images.values().sum()),
        ("unknown_category", strays.categories.values().sum()),
    ];
    let by_category = figures
        .ap_by_category
        .iter()
        .map(|&(id, ap)| (id.to_string(), ap.into()));
    Ok(Scores {
        metrics: figures.metrics(&counts),
        warnings,
        notes: figures.category_table(&dataset.categories),
        more: Options::from_iter([(
            "ap_per_category".to_owned(),
            Options::from_iter(by_category).into(),
        )]),
    })
}
