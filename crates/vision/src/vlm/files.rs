//! Importing questions with their pictures, and scoring replies with no run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_corpus::import::{Content, DraftClip, plain_folder};
use benchclaim_scoring::{Options, Scores, Scoring, Tally, TaskError, TextPath, parse_options};
use benchclaim_text::{Entry, Keyed, Named, Wanted, match_ids, name_from, read_sides};
use benchclaim_types::Digest;
use benchclaim_types::fs::{folder_of, has_ending};
use benchclaim_types::text::{printable, shown};
use rayon::prelude::*;

use super::embedded;
use super::items::{self, Item};
use super::metrics::{BuiltIn, Points};
use super::records::Records;
use super::settings::Settings;
use crate::pictures::{Album, annotations_in, is_picture};

pub(super) const NO_PROMPT: &str =
    "it has no prompt; give it a `prompt`, or set the option `prompt` for all clips";

fn records_at(path: TextPath<'_>) -> Result<Option<Records>, TaskError> {
    if has_ending(&path, &["xlsx", "xls"]) {
        let problem =
            "a workbook is not read; save it as CSV or TSV, or run VLMEvalKit with PRED_FORMAT=tsv";
        return Err(path.refuse(problem));
    }
    match path.is_dir() {
        true => Ok(None),
        false => Records::read(&path, &path.text()?),
    }
}

/// The items at `path`, if it is JSON or a table of questions.
fn items_at(path: TextPath<'_>) -> Result<Option<Vec<Item>>, TaskError> {
    let items = records_at(path)?.map(|records| items::read_items(&records));
    items.transpose().map_err(|problem| path.refuse(problem))
}

pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let settings: Settings = parse_options(options)?;
    let has_pictures = |items: Vec<Item>| items.iter().any(|item| item.image.is_some());
    let holds_items = |file: &Path| {
        items_at(path.at(file))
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
    let items = items_at(file)?.filter(|items| !items.is_empty());
    let mut items =
        items.ok_or_else(|| file.refuse(format_args!("it holds no items; {remedy}")))?;
    let warnings = Vec::from_iter(science_qa_pictures(&mut items));
    let image = |item: &Item| {
        let problem = || file.refuse(format_args!("item {:?} has no image; {remedy}", item.id));
        item.image.clone().ok_or_else(problem)
    };
    let embedded = embedded::pictures(&items).map_err(|problem| file.refuse(problem))?;
    let album = match embedded.is_empty() {
        true => Album::find(&file, settings.images.as_deref(), &image(&items[0])?)?,
        false => Album::find(&file, Some(folder_of(&file)), "")?,
    };
    let clips = items.iter().map(|item| {
        settings.check(item)?;
        let (picture, group) = match embedded.get(&*item.id) {
            Some(bytes) => (
                Content::Text(bytes.clone()),
                format!("{:.12}", Digest::of(bytes)),
            ),
            None => {
                let picture = album.picture(&image(item)?)?;
                let name = name_from(&album.root, &picture);
                (Content::File(picture), name)
            }
        };
        Ok(DraftClip {
            truth: Some(Content::File(album.annotations.clone())),
            part: Some(item.id.clone()),
            group: Some(group),
            class: item.class.clone(),
            meta: question(item, settings)
                .map(|text| ("prompt".to_owned(), text.into()))
                .into_iter()
                .collect(),
            ..DraftClip::new(&item.id, picture)
        })
    });
    let clips = clips.collect::<Result<_, TaskError>>()?;
    // An exact match would take `B. dog` for wrong, and so favour whoever is terse.
    let is_choice =
        |item: &Item| !item.choices.is_empty() && BuiltIn::MultipleChoice.score(item, "").is_some();
    let metric = (settings.metric.is_none() && items.iter().all(is_choice))
        .then(|| ("metric".to_owned(), BuiltIn::MultipleChoice.name().into()));
    Ok(Draft {
        warnings,
        options: metric.into_iter().collect(),
        ..Draft::of(&album.root, clips)
    })
}

/// ScienceQA calls every picture `image.png`, and keeps it in `SPLIT/ID`. Its test questions that have
/// one are kept, and the warning says so.
fn science_qa_pictures(items: &mut Vec<Item>) -> Option<String> {
    let is_kept = |item: &Item| {
        item.is_place
            && item.split.as_deref() == Some("test")
            && item.image.as_deref() == Some("image.png")
    };
    let all = items.iter().any(is_kept).then_some(items.len())?;
    items.retain(is_kept);
    for item in items.iter_mut() {
        item.image = Some(format!("test/{}/image.png", item.id));
    }
    let kept = items.len();
    (kept < all).then(|| {
        format!("of {all} questions, the {kept} that are in `test` and have a picture are imported")
    })
}

/// The item's prompt, with its choices lettered on the lines below.
fn question(item: &Item, settings: &Settings) -> Option<String> {
    let choices = ('A'..='Z')
        .zip(&item.choices)
        .filter(|(_, choice)| !choice.is_empty())
        .map(|(letter, choice)| format!("\n{letter}. {choice}"));
    let shared = || {
        settings
            .prompt_for(None)
            .filter(|_| !item.choices.is_empty())
    };
    let hint = item.hint.as_ref().map(|hint| format!("Hint: {hint}\n"));
    Some(
        hint.unwrap_or_default()
            + &item.prompt.clone().or_else(shared)?
            + &choices.collect::<String>(),
    )
}

pub(super) fn side_by_side(item: &Item, reply: &str) -> [String; 2] {
    let shown = |text: &str| shown(text.trim(), 300);
    [
        format!("answers: {}", shown(&item.answers.join(" | "))),
        format!("reply:   {}", shown(reply)),
    ]
}

/// The items, and then the same as entries, and the replies.
fn read_both(request: &Scoring<'_>, named: Named) -> Result<(Vec<Item>, [Keyed; 2]), TaskError> {
    let mut items = items_at(request.truth)?;
    let entry = |item: &Item| Entry::new(&item.id, item.answers.join("\t"), 1);
    let truth = items
        .as_ref()
        .map(|all| Vec::from_iter(all.iter().map(entry)).into());
    let replies = records_at(request.predictions)?.map(|records| {
        let replies = items::read_replies(&records, items.as_deref_mut().unwrap_or_default());
        replies.map_err(|problem| request.predictions.refuse(problem))
    });
    let known = [truth, replies.transpose()?];
    let sides = read_sides(request, named, Wanted::Answers, known, &str::to_owned)?;
    let item = |entry: &Entry| items::from_lines(&entry.id, &entry.text.replace('\t', "\n"));
    let items = items.unwrap_or_else(|| sides[0].entries.iter().map(item).collect());
    Ok((items, sides))
}

/// Keeps the one split that the replies are for, where the truth holds several, as ScienceQA's does.
fn keep_answered_split(items: &mut Vec<Item>, truth: &mut Keyed, replies: &Keyed) {
    let ids = BTreeSet::from_iter(replies.entries.iter().map(|entry| &entry.id));
    let answered = items.iter().filter(|item| ids.contains(&item.id));
    let splits = BTreeSet::from_iter(answered.map(|item| item.split.clone()));
    if let [Some(split)] = &Vec::from_iter(splits)[..]
        && items.iter().any(|item| item.split.as_ref() != Some(split))
    {
        let mut splits = items.iter().map(|item| item.split.as_ref());
        truth.entries.retain(|_| splits.next() == Some(Some(split)));
        items.retain(|item| item.split.as_ref() == Some(split));
        let split = shown(split, 80);
        truth.warnings.push(format!(
            "all the replies are for the split `{split}`, so only that is scored"
        ));
    }
}

/// The share of questions that are right in every order of their choices, if some are asked in several.
fn circular_accuracy(items: &[Item], points: &[Points]) -> Option<f64> {
    let ids = BTreeSet::from_iter(items.iter().map(|item| &item.id));
    let mut questions = BTreeMap::new();
    for (item, points) in items.iter().zip(points) {
        let first = item.repeats.as_ref().filter(|first| ids.contains(first));
        let score = questions.entry(first.unwrap_or(&item.id)).or_insert(1.0);
        *score *= points.mean(BuiltIn::MultipleChoice)?;
    }
    (questions.len() < items.len())
        .then(|| questions.values().sum::<f64>() / questions.len() as f64)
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
    let (named, options) = Named::among(&request.options)?;
    let settings: Settings = parse_options(&options)?;
    let (mut items, [mut truth, predictions]) = read_both(request, named)?;
    keep_answered_split(&mut items, &mut truth, &predictions);
    if let Some(item) = items.iter().find(|item| item.answers.is_empty()) {
        let problem = format!("item {:?} has no answer; add one", item.id);
        return Err(request.truth.refuse(problem));
    }
    if items.is_empty() {
        let problem = "it holds no items; write one {\"id\", \"answers\"} on each line";
        return Err(request.truth.refuse(problem));
    }
    items.iter().try_for_each(|item| settings.check(item))?;
    let matched = match_ids(&truth, &predictions);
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
    let mut metrics = total.metrics();
    let circular = circular_accuracy(&items, &points);
    metrics.extend(circular.map(|it| ("circular_accuracy".to_owned(), Some(it))));
    Ok(matched.scores(metrics, notes))
}
