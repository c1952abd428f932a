//! Importing questions with their pictures, and scoring replies with no run.

use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_corpus::import::{Content, DraftClip, plain_folder};
use benchclaim_scoring::{Options, ScoreRequest, Scores, Tally, TaskError, parse_options};
use benchclaim_text::{Entry, Keyed, Side, match_ids};
use benchclaim_types::fs::{has_ending, read_text};
use benchclaim_types::text::{head, printable};
use rayon::prelude::*;

use super::Settings;
use super::items::{self, Item};
use super::metrics::{BuiltIn, Points};
use crate::pictures::{Album, annotations_in, is_picture, name_from};

pub(super) const NO_PROMPT: &str =
    "it has no prompt; give it a `prompt`, or set the option `prompt` for all clips";

/// Reads `path` with `read` if it is a JSON file.
fn read_json<T>(path: &Path, read: fn(&str) -> Result<T, String>) -> Result<Option<T>, TaskError> {
    if path.is_dir() {
        return Ok(None);
    }
    let text = read_text(path).map_err(TaskError::reading(path))?;
    let is_json = items::is_json(&text) || has_ending(path, &["json", "jsonl"]);
    is_json
        .then(|| read(&text).map_err(|problem| TaskError::input(path.display(), problem)))
        .transpose()
}

pub(super) fn import(path: &Path, options: &Options) -> Result<Draft, TaskError> {
    let settings: Settings = parse_options(options)?;
    let has_pictures = |items: Vec<Item>| items.iter().any(|item| item.image.is_some());
    let holds_items = |file: &Path| {
        read_json(file, items::read_items)
            .ok()
            .flatten()
            .is_some_and(has_pictures)
    };
    let mut draft = match annotations_in(path, holds_items)? {
        Some(file) => import_items(&file, &settings)?,
        None => plain_folder(path, is_picture)?,
    };
    let unprompted = |clip: &&DraftClip| {
        settings
            .prompt_for(clip.meta.get("prompt").and_then(|it| it.as_str()))
            .is_none()
    };
    if let Some(clip) = draft.clips.iter().find(unprompted) {
        return Err(TaskError::clip(&clip.id, NO_PROMPT));
    }
    draft.options = options.clone();
    draft.options.remove("images");
    Ok(draft)
}

fn import_items(file: &Path, settings: &Settings) -> Result<Draft, TaskError> {
    let remedy = "write one {\"id\", \"image\", \"prompt\", \"answers\"} on each line";
    let items = read_json(file, items::read_items)?.filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| {
        TaskError::input(file.display(), format_args!("it holds no items; {remedy}"))
    })?;
    let image = |item: &Item| {
        let problem = || {
            TaskError::input(
                file.display(),
                format_args!("item {:?} has no image; {remedy}", item.id),
            )
        };
        item.image.clone().ok_or_else(problem)
    };
    let album = Album::find(file, settings.images.as_deref(), &image(&items[0])?)?;
    let clips = items.iter().map(|item| {
        settings.check(item)?;
        let picture = album.picture(&image(item)?)?;
        Ok(DraftClip {
            truth: Some(Content::File(album.annotations.clone())),
            part: Some(item.id.clone()),
            group: Some(name_from(&album.root, &picture)),
            class: item.class.clone(),
            meta: question(item, settings)
                .map(|text| ("prompt".to_owned(), text.into()))
                .into_iter()
                .collect(),
            ..DraftClip::new(&item.id, Content::File(picture))
        })
    });
    let clips = clips.collect::<Result<_, TaskError>>()?;
    Ok(Draft {
        root: album.root,
        clips,
        ..Draft::default()
    })
}

/// The item's prompt, with its choices lettered on the lines below.
fn question(item: &Item, settings: &Settings) -> Option<String> {
    let choices = ('A'..='Z')
        .zip(&item.choices)
        .map(|(letter, choice)| format!("\n{letter}. {choice}"));
    let shared = || {
        settings
            .prompt_for(None)
            .filter(|_| !item.choices.is_empty())
    };
    Some(item.prompt.clone().or_else(shared)? + &choices.collect::<String>())
}

pub(super) fn side_by_side(item: &Item, reply: &str) -> [String; 2] {
    let shown = |text: &str| printable(&head(text.trim(), 300)).into_owned();
    [
        format!("answers: {}", shown(&item.answers.join(" | "))),
        format!("reply:   {}", shown(reply)),
    ]
}

fn read_truth(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Item>, TaskError> {
    if let Some(items) = read_json(path, items::read_items)? {
        return Ok(items);
    }
    let keyed = Keyed::read(path, Side::Truth)?;
    warnings.extend(keyed.warnings);
    let item = |entry: &Entry| items::from_lines(&entry.id, &entry.text.replace('\t', "\n"));
    Ok(keyed.entries.iter().map(item).collect())
}

fn worst_items(
    items: &[Item],
    replies: &[&str],
    points: &[Points],
    metric: BuiltIn,
    count: usize,
) -> Vec<String> {
    let scores = points
        .iter()
        .enumerate()
        .filter_map(|(index, points)| Some((points.mean(metric)?, index)));
    let mut scores: Vec<_> = scores.filter(|&(score, _)| score < 1.0).collect();
    scores.sort_by(|a, b| a.0.total_cmp(&b.0));
    let describe = |(score, index): (f64, usize)| {
        let title = format!(
            "{}: {} {score:.3}",
            printable(&items[index].id),
            metric.name()
        );
        std::iter::once(title)
            .chain(side_by_side(&items[index], replies[index]).map(|line| format!("  {line}")))
    };
    scores.into_iter().take(count).flat_map(describe).collect()
}

pub(super) fn score(request: &ScoreRequest<'_>) -> Result<Scores, TaskError> {
    let settings: Settings = parse_options(request.options)?;
    let mut warnings = Vec::new();
    let items = read_truth(request.truth, &mut warnings)?;
    if let Some(item) = items.iter().find(|item| item.answers.is_empty()) {
        return Err(TaskError::input(
            request.truth.display(),
            format_args!("item {:?} has no answer; add one", item.id),
        ));
    }
    if items.is_empty() {
        return Err(TaskError::input(
            request.truth.display(),
            "it holds no items; write one {\"id\", \"answers\"} on each line",
        ));
    }
    items.iter().try_for_each(|item| settings.check(item))?;
    let predictions = match read_json(request.predictions, items::read_replies)? {
        Some(mut keyed) => {
            for warning in &mut keyed.warnings {
                *warning = format!("{}, {warning}", request.predictions.display());
            }
            keyed
        }
        None => Keyed::read(request.predictions, Side::Predictions)?,
    };
    let ids = items.iter().map(|item| Entry {
        id: item.id.clone(),
        text: String::new(),
        line: 1,
    });
    let ids = Keyed {
        entries: ids.collect(),
        warnings: Vec::new(),
    };
    let matched = match_ids(&ids, &predictions);
    let replies: Vec<&str> = matched.pairs.iter().map(|pair| pair.prediction).collect();
    let points: Vec<Points> = items
        .par_iter()
        .zip(&replies)
        .map(|(item, reply)| Points::of(item, reply))
        .collect();
    let mut total = Points::default();
    points.iter().for_each(|points| total.merge(points));
    let fitting = if total.mean(BuiltIn::MultipleChoice).is_some() {
        BuiltIn::MultipleChoice
    } else {
        BuiltIn::Anls
    };
    let mut scores = Scores {
        metrics: total.metrics(),
        warnings: [warnings, predictions.warnings.clone()].concat(),
        notes: worst_items(
            &items,
            &replies,
            &points,
            settings.metric.unwrap_or(fitting),
            request.worst,
        ),
        more: Options::new(),
    };
    matched.report(&mut scores);
    Ok(scores)
}
