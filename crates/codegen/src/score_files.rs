//! Scores samples that were made elsewhere, or earlier.

use std::collections::BTreeMap;
use std::path::PathBuf;

use benchclaim_scoring::{
    Scores, Scoring, Tally, TaskError, TextPath, json_records, parse_options,
};
use benchclaim_types::saved::canonical;
use benchclaim_types::text;
use benchclaim_types::text::Encoding;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::formats;
use super::grader::Grader;
use super::language::Language;
use super::problem::Problem;
use super::sample::{Sample, Turn};
use super::set::check;
use super::settings::Settings;
use super::tally::Counts;

/// A line of human-eval's samples file. The other fields are those of samples that a claim kept.
#[derive(Default, Deserialize)]
struct Prediction {
    task_id: Json,
    #[serde(alias = "solution")]
    completion: Option<String>,
    language: Option<String>,
    #[serde(default)]
    turns: Vec<Turn>,
}

type Answers<'a> = Vec<(&'a Problem, u32, Option<&'a Prediction>)>;

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let mut settings: Settings = parse_options(&request.options)?;
    let mut filed = Problem::load(request.truth)?;
    let mut files: Vec<PathBuf> = filed.iter().map(|(file, _)| file.clone()).collect();
    files.dedup();
    let predictions = formats::read(request.predictions, predictions)?;
    let language = language(&settings, &predictions, request.predictions)?;
    let mut warnings = Vec::new();
    let by_id = by_id(&filed, &predictions, request.predictions, &mut warnings)?;
    settings.language = Some(language.name.clone());
    filed.retain(|(_, problem)| problem.about.retired.is_none());
    settings.choose(&mut filed, request.truth)?;
    let problems: Vec<Problem> = filed.into_iter().map(|(_, problem)| problem).collect();
    check(problems.iter())?;

    let all = Vec::from_iter(&problems);
    let grader = Grader::new(language, &settings.project, &all, &files)?;
    let answers = answers(&problems, &by_id, &mut warnings);
    let none = Prediction::default();
    let samples = answers.par_iter().map(|&(problem, number, prediction)| {
        let given = prediction.unwrap_or(&none);
        let completion = given.completion.as_deref().unwrap_or_default();
        let sample = Sample::of_completion(&grader, problem, number, completion)?;
        Ok(sample.with_turns(given.turns.clone()))
    });
    let samples: Vec<Sample> = samples.collect::<Result<_, TaskError>>()?;
    let mut counts = Counts::default();
    answers
        .iter()
        .zip(&samples)
        .for_each(|((problem, ..), sample)| counts.merge(&Counts::of(problem, sample)));

    let ks = settings.ks(counts.fewest_samples());
    for k in ks.iter().filter(|&&k| counts.pass_at(k).is_none()) {
        warnings.push(format!(
            "pass@{k} is not measured: a problem has only {} samples",
            counts.fewest_samples()
        ));
    }
    let failed = samples
        .iter()
        .filter(|sample| !sample.passed)
        .take(request.worst);
    let notes = failed.map(describe).collect();
    let more = [("results".to_owned(), samples.iter().map(result).collect())]
        .into_iter()
        .collect();
    Ok(Scores {
        metrics: counts.metrics(&ks),
        warnings,
        notes,
        more,
    })
}

fn predictions(bytes: &[u8], encoding: Encoding) -> Result<Vec<Prediction>, String> {
    let text = formats::decode(bytes, encoding)?;
    let form = "each line must be {\"task_id\": ..., \"completion\": ...}";
    let read: Vec<Prediction> = json_records(&text).map_err(|why| format!("{why}; {form}"))?;
    match read.iter().position(|it| it.completion.is_none()) {
        Some(at) => Err(format!("sample {} has no completion; {form}", at + 1)),
        None => Ok(read),
    }
}

/// The language that the options or the samples name, and else Python.
fn language(
    settings: &Settings,
    predictions: &[Prediction],
    path: TextPath<'_>,
) -> Result<Language, TaskError> {
    let mut named = predictions
        .iter()
        .filter_map(|prediction| prediction.language.as_deref());
    let name = settings
        .language
        .as_deref()
        .or(named.next())
        .unwrap_or("python");
    if let Some(other) = named.find(|other| !other.eq_ignore_ascii_case(name)) {
        return Err(path.refuse(format!(
            "it has samples in {other}, and {name} is being scored; give one language at a time"
        )));
    }
    Language::find(name, &settings.declared).map_err(|error| TaskError::Options(error.to_string()))
}

fn by_id<'a>(
    problems: &[(PathBuf, Problem)],
    predictions: &'a [Prediction],
    path: TextPath<'_>,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, Vec<&'a Prediction>>, TaskError> {
    let mut by_id: BTreeMap<String, Vec<&Prediction>> = problems
        .iter()
        .map(|(_, problem)| (canonical(&problem.id).into_owned(), Vec::new()))
        .collect();
    let mut unknown = Vec::new();
    for prediction in predictions {
        let id = match &prediction.task_id {
            Json::String(id) => canonical(id).into_owned(),
            number => number.to_string(),
        };
        // Other harnesses write MBPP's numbers as `Mbpp/2`, and either file may be theirs.
        let number = id
            .split_once('/')
            .filter(|(set, _)| set.eq_ignore_ascii_case("mbpp") && !by_id.contains_key(&id));
        let prefixed = Some(format!("Mbpp/{id}")).filter(|_| !by_id.contains_key(&id));
        let other = number.map(|(_, number)| number).or(prefixed.as_deref());
        match by_id.get_mut(other.unwrap_or(&id)) {
            Some(samples) => samples.push(prediction),
            None => unknown.push(id),
        }
    }
    if unknown.len() == predictions.len() {
        let example = problems.first().map_or("", |(_, problem)| &problem.id);
        return Err(path.refuse(format!(
            "no sample is for one of these problems, whose ids are like {example:?}"
        )));
    }
    if let Some(first) = unknown.first() {
        warnings.push(format!(
            "{} samples are for no problem here and were left out, such as {first:?}",
            unknown.len()
        ));
    }
    Ok(by_id)
}

/// Each sample to grade. A problem with none gets an empty one, so leaving it out gains nothing.
fn answers<'a>(
    problems: &'a [Problem],
    by_id: &BTreeMap<String, Vec<&'a Prediction>>,
    warnings: &mut Vec<String>,
) -> Answers<'a> {
    let mut answers = Answers::new();
    let mut missing = Vec::new();
    for problem in problems {
        let given = by_id
            .get(&*canonical(&problem.id))
            .map_or(&[][..], Vec::as_slice);
        answers.extend(
            (0..)
                .zip(given)
                .map(|(number, prediction)| (problem, number, Some(*prediction))),
        );
        if given.is_empty() {
            answers.push((problem, 0, None));
            missing.push(&problem.id);
        }
    }
    if let Some(first) = missing.first() {
        let count = missing.len();
        warnings.push(format!("{count} problems have no sample and count as failed, such as {first:?}; --problem scores a part"));
    }
    answers
}

fn describe(sample: &Sample) -> String {
    let last = sample.grade.detail.lines().next_back().unwrap_or_default();
    format!(
        "{} sample {}: {}: {}",
        sample.task_id,
        sample.sample,
        sample.grade.category.name(),
        text::head(last.trim(), 200)
    )
}

fn result(sample: &Sample) -> Json {
    let mut result = json!(sample);
    result["error"] = json!(Some(&sample.grade.detail).filter(|_| !sample.passed));
    if let Some(fields) = result.as_object_mut() {
        fields.remove("completion");
        fields.remove("turns");
    }
    result
}
