//! Translations in files: the layouts of a corpus, and `bench score translate`.

use std::borrow::Cow;
use std::path::PathBuf;

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{Content, Draft, DraftClip};
use benchclaim_scoring::{Options, Scores, Scoring, Tally, TaskError, TextPath, parse_options};
use benchclaim_text::{Names, Pair, match_ids, read_answers, read_lines, refuse_table};
use benchclaim_types::fs::folder_of;
use benchclaim_types::text::{number, shown};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::tally::{Overlap, Score, Settings, references};
use super::tokens;

/// The option that names files with a reference on each line.
pub(super) const REFERENCES: &str = "references";

#[rustfmt::skip]
const NAMES: Names = Names {
    truth: &["reference", "references", "ref", "truth", "ground_truth", "target", "tgt", "translation", "text"],
    predictions: &["prediction", "predictions", "pred", "hypothesis", "hyp", "mt", "output", "predicted"],
};

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "`references` is a file, or a JSON list of files"
)]
enum Files {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

/// The lines of each file that the option names. Each must have `count`, as `beside` has.
fn parallel(
    option: Option<&Value>,
    beside: TextPath<'_>,
    count: usize,
) -> Result<Vec<Vec<String>>, TaskError> {
    let files = option.map(Files::deserialize).transpose();
    let files = match files.map_err(|error| TaskError::Options(error.to_string()))? {
        None => Vec::new(),
        Some(Files::One(file)) => vec![file],
        Some(Files::Several(files)) => files,
    };
    let read = |file: &PathBuf| {
        let mut lines = read_lines(beside.at(file))?;
        while lines.len() > count && lines.pop_if(|it| it.trim().is_empty()).is_some() {}
        match lines.len() {
            own if own == count => Ok(lines),
            own => Err(beside.at(file).refuse(format_args!(
                "it has {own} lines, and {} has {count}; give both a line for each sentence",
                beside.display()
            ))),
        }
    };
    files.iter().map(read).collect()
}

/// A file of sentences beside files of their references, or a plain folder.
pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    if !options.contains_key(REFERENCES) {
        refuse_table(path)?;
        let draft = plain_folder(&path, |_| true)?;
        let Some(bare) = draft.clips.iter().find(|clip| clip.truth.is_none()) else {
            return Ok(draft);
        };
        let problem = "it has no reference; put NAME.gt.txt beside it, or for a file of sentences give --option references=FILE";
        return Err(TaskError::clip(&bare.id, problem));
    }
    let mut sentences = read_lines(path)?;
    while sentences.pop_if(|it| it.trim().is_empty()).is_some() {}
    let files = parallel(options.get(REFERENCES), path, sentences.len())?;
    let clip = |(at, sentence): (usize, String)| {
        let own = Vec::from_iter(files.iter().map(|lines| &*lines[at]));
        let truth = match own[..] {
            [only] if references(only) == [only] => only.to_owned(),
            _ => Value::from(own).to_string(),
        };
        DraftClip {
            truth: Some(Content::Text(truth.into())),
            ..DraftClip::new(format!("line-{}", at + 1), Content::Text(sentence.into()))
        }
    };
    if files.is_empty() {
        return Err(TaskError::Options("`references` names no file".into()));
    }
    Ok(Draft::of(
        folder_of(&path),
        sentences.into_iter().enumerate().map(clip).collect(),
    ))
}

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let ([truth, said], mut options) = read_answers(request, &NAMES)?;
    let more = parallel(
        options.remove(REFERENCES).as_ref(),
        request.truth,
        truth.entries.len(),
    )?;
    let settings: Settings = parse_options(&options)?;
    let mut matched = match_ids(&truth, &said);
    let one = |(at, pair): (usize, &Pair), only| {
        let mut own = references(pair.truth);
        own.extend(more.iter().map(|lines| Cow::from(&lines[at])));
        Overlap::of(settings, only, pair.prediction, &own)
    };
    let pairs = || matched.pairs.par_iter().enumerate();
    let sum = pairs()
        .map(|it| one(it, settings.metric))
        .reduce(Overlap::default, |a, b| Overlap::sum([&a, &b]));

    // BLEU is 0 for most short sentences, so the worst are those of the lowest chrF.
    let mut notes = Vec::new();
    if request.worst > 0 {
        let chrf = |it| one(it, Some(Score::Chrf)).score(Score::Chrf).unwrap_or(0.0);
        let mut ranked: Vec<_> = pairs().map(|it| (chrf(it), it.1)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (chrf, pair) in ranked
            .into_iter()
            .filter(|it| it.0 < 100.0)
            .take(request.worst)
        {
            notes.push(format!("{}: chrF {}", shown(pair.id, 80), number(chrf)));
            notes.extend(view(pair.truth, pair.prediction).lines().map(String::from));
        }
    }
    if settings.metric != Some(Score::Chrf) {
        let truths = matched.pairs.iter().map(|pair| pair.truth);
        matched
            .doubts
            .extend(tokens::warning(settings.tokenize, truths));
    }
    Ok(matched.scores(sum.metrics(settings.metric), notes))
}

/// A translation under its references.
pub(super) fn view(truth: &str, said: &str) -> String {
    let line = |name: &str, text: &str| format!("{name} {}", shown(text.trim(), 400));
    let wanted = references(truth)
        .into_iter()
        .map(|it| line("expected:", &it));
    Vec::from_iter(wanted.chain([line("got:     ", said)])).join("\n")
}
