//! Importing a data set, and scoring a file of results with no run.

use std::io::Read;

use benchclaim_corpus::import::{Content, DraftClip, files_under};
use benchclaim_corpus::{Draft, Split};
use benchclaim_scoring::{
    Options, Scores, Scoring, TaskError, TextPath, is_meant_as_json, parse_options,
};
use benchclaim_text::name_from;
use benchclaim_types::fs::has_ending;
use rayon::prelude::*;

use super::answer::read_answer;
use super::boxes::{Detection, Id};
use super::coco::ResultRow;
use super::dataset::{Dataset, Strays};
use super::figures::Ranking;
use super::settings::Settings;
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
    let folder = yolo::Folder::find(path, &settings.categories)?;
    let dataset = folder.read()?;
    let side = |id: &str| {
        id.split('/')
            .rev()
            .skip(1)
            .find_map(|name| match name.trim_end_matches(char::is_numeric) {
                "train" => Some(Split::Train),
                "val" | "valid" | "test" => Some(Split::Holdout),
                _ => None,
            })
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
    Ok(Draft {
        root: folder.root,
        clips: clips.collect(),
        options: Options::from_iter([("categories".to_owned(), names.into())]),
        warnings: Vec::from_iter(folder.is_renamed.then(|| {
            "the option `categories` is used, and differs from the folder's class names; to take those, give --fresh".into()
        })),
        ..Draft::default()
    })
}

fn read_truth(path: TextPath<'_>, settings: &Settings) -> Result<Dataset, TaskError> {
    match annotations_in(&path, |file| holds_instances(path.at(file)))? {
        Some(file) => parse_file(path.at(&file), coco::read_truth),
        None => yolo::Folder::find(path, &settings.categories)?.read(),
    }
}

/// Reads a folder with a file for each image, as tools write them in a run.
fn read_folder(
    folder: TextPath<'_>,
    dataset: &Dataset,
    warnings: &mut Vec<String>,
) -> Result<Vec<ResultRow>, TaskError> {
    let (mut rows, mut any_yolo) = (Vec::new(), false);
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
        let found = read_answer(&text, image.map_or(Some((1.0, 1.0)), |it| it.size), dataset);
        let found = found.map_err(|problem| TaskError::input(file.display(), problem))?;
        let id = image.map_or(&ids[0], |image| &image.id);
        rows.extend(found.into_iter().map(|row| ResultRow {
            image_id: Some(id.clone()),
            ..row
        }));
    }
    if any_yolo
        && !dataset
            .categories
            .keys()
            .copied()
            .eq(0..dataset.categories.len() as i64)
    {
        warnings
            .push("YOLO's class 0 is taken for the category with the lowest id, and so on".into());
    }
    Ok(rows)
}

/// Deals results out to their images, keeping their order.
fn by_image(
    rows: Vec<ResultRow>,
    dataset: &Dataset,
    path: TextPath<'_>,
    strays: &mut Strays,
) -> Result<Vec<Vec<Detection>>, TaskError> {
    let mut detections = vec![Vec::new(); dataset.images.len()];
    for (row, number) in rows.into_iter().zip(1_u64..) {
        let unnamed = || path.refuse(format_args!("result {number} has no `image_id`; add it"));
        let image_id = row.image_id.as_ref().ok_or_else(unnamed)?;
        if let Some((image, category)) = dataset.place(image_id, &row.category_id, strays) {
            detections[image].push(Detection {
                category,
                rect: row.bbox,
                score: row.score,
            });
        }
    }
    Ok(detections)
}

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let settings: Settings = parse_options(&request.options)?;
    let path = request.predictions;
    let (dataset, rows) = rayon::join(
        || read_truth(request.truth, &settings),
        || (!path.is_dir()).then(|| parse_file(path, coco::read_results)),
    );
    let dataset = dataset?;
    let mut warnings = dataset.warnings.clone();
    let rows = rows.unwrap_or_else(|| read_folder(path, &dataset, &mut warnings))?;
    let (count, mut strays) = (rows.len(), Strays::default());
    let detections = by_image(rows, &dataset, path, &mut strays)?;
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
