//! Importing questions with their pictures, and scoring replies with no run.

use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_corpus::import::{Content, DraftClip, plain_folder};
use benchclaim_scoring::{
    Options, Scores, Scoring, Tally, TaskError, TextPath, is_json, parse_options,
};
use benchclaim_text::{Entry, Keyed, Side, match_ids, name_from};
use benchclaim_types::fs::has_ending;
use benchclaim_types::text::{printable, shown};
use rayon::prelude::*;

use super::items::{self, Item};
use super::metrics::{BuiltIn, Points};
use super::settings::Settings;
use crate::pictures::{Album, annotations_in, is_picture};

pub(super) const NO_PROMPT: &str =
    "it has no prompt; give it a `prompt`, or set the option `prompt` for all clips";

/// Reads `path` with `read` if it is a JSON file.
fn read_json<T>(
    path: TextPath<'_>,
    read: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, TaskError> {
    if path.is_dir() {
        return Ok(None);
    }
    let text = path.text()?;
    let is_json = is_json(&text) || has_ending(&path, &["json", "jsonl"]);
    let read = is_json.then(|| read(&text)).transpose();
    read.map_err(|problem| path.refuse(problem))
}

pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let settings: Settings = parse_options(options)?;
    let has_pictures = |items: Vec<Item>| items.iter().any(|item| item.image.is_some());
    let holds_items = |file: &Path| {
        read_json(path.at(file), items::read_items)
            .ok()
            .flatten()
            .is_some_and(has_pictures)
    };
    let draft = match annotations_in(&path, holds_items)? {
        Some(file) => import_items(path.at(&file), &settings)?,
        None => plain_folder(&path, is_picture)?,
    };
    let unprompted = |clip: &&DraftClip| {
        settings
            .prompt_for(clip.meta.get("prompt").and_then(|it| it.as_str()))
            .is_none()
    };
    if let Some(clip) = draft.clips.iter().find(unprompted) {
        return Err(TaskError::clip(&clip.id, NO_PROMPT));
    }

    Ok(draft)
}

fn import_items(file: TextPath<'_>, settings: &Settings) -> Result<Draft, TaskError> {
    let remedy = "write one {\"id\", \"image\", \"prompt\", \"answers\"} on each line";
    let items = read_json(file, items::read_items)?.filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| file.refuse(format_args!("it holds no items; {remedy}")))?;
    let image = |item: &Item| {
        let problem = || file.refuse(format_args!("item {:?} has no image; {remedy}", item.id));
        item.image.clone().ok_or_else(problem)
    };
    let album = Album::find(&file, settings.images.as_deref(), &image(&items[0])?)?;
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
    Ok(Draft::of(&album.root, clips))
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
    let shown = |text: &str| shown(text.trim(), 300);
    [
        format!("answers: {}", shown(&item.answers.join(" | "))),
        format!("reply:   {}", shown(reply)),
    ]
}

fn read_truth(path: TextPath<'_>, warnings: &mut Vec<String>) -> Result<Vec<Item>, TaskError> {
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

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let settings: Settings = parse_options(&request.options)?;
    let mut warnings = Vec::new();
    let items = read_truth(request.truth, &mut warnings)?;
    if let Some(item) = items.iter().find(|item| item.answers.is_empty()) {
        let problem = format!("item {:?} has no answer; add one", item.id);
        return Err(request.truth.refuse(problem));
    }
    if items.is_empty() {
        let problem = "it holds no items; write one {\"id\", \"answers\"} on each line";
        return Err(request.truth.refuse(problem));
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
    let entries = items.iter().map(|it| Entry::new(&it.id, "", 1)).collect();
    let ids = Keyed { entries, warnings };
    let matched = match_ids(&ids, &predictions);
    let replies: Vec<&str> = matched.pairs.iter().map(|pair| pair.prediction).collect();
    let points: Vec<Points> = items
        .par_iter()
        .zip(&replies)
        .map(|(item, reply)| Points::of(item, reply))
        .collect();
    let total = Points::sum(&points);
    let fitting = if total.mean(BuiltIn::MultipleChoice).is_some() {
        BuiltIn::MultipleChoice
    } else {
        BuiltIn::Anls
    };
    let metric = settings.metric.unwrap_or(fitting);
    let notes = worst_items(&items, &replies, &points, metric, request.worst);
    Ok(matched.scores(total.metrics(), notes))
}
