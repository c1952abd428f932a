//! `bench score repair`: scores a folder of repairs with no run.

use std::process::Command;

use benchclaim_corpus::{Corpus, DraftClip, Split};
use benchclaim_scoring::{
    Scorer, Scores, Scoring, Tally, TaskError, TextPath, own_options, parse_options, text_of,
    truth_of,
};
use serde::Deserialize;

use super::answer::Answer;
use super::task::{Counts, Repair, count};
use crate::corpora::folder;
use crate::pipe::pipe;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileOptions {
    /// The command of an outside scorer, such as an embedding model.
    #[serde(default)]
    similarity: Vec<String>,
}

struct Question {
    id: String,
    input: String,
    original: String,
}

pub(crate) fn files(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let FileOptions { similarity } = parse_options(&request.options)?;
    let (mut total, mut pairs, mut missing) = (Counts::default(), String::new(), Vec::new());
    let mut scores = Scores::default();
    for Question {
        id,
        input,
        original,
    } in questions(request.truth)?
    {
        let find =
            |end| benchclaim_types::saved::locate(&request.predictions, &format!("{id}{end}"));
        let offered = match ["", ".rho", ".json"].into_iter().find_map(find) {
            Some(path) => Answer::read(request.predictions.at(&path).text()?)
                .map_err(|flaw| TaskError::input(path.display(), flaw.detail))?,
            None => {
                missing.push(id.clone());
                Answer::default()
            }
        };
        let counts = count(&input, &original, &offered);
        if counts.inexact > 0 && scores.notes.len() < request.worst {
            scores.notes.push(format!(
                "{id}: {} edits missed, {} needless",
                counts.missed, counts.needless
            ));
        }
        total.merge(&counts);
        let repair = offered.candidates.first().unwrap_or(&input);
        pairs += &format!(
            "{}\n",
            serde_json::json!({"original": original, "repair": repair})
        );
    }
    if missing.len() as u64 == total.clips {
        let problem = "it holds no repair of any clip; name a folder with a file ID.rho for each";
        return Err(TaskError::input(request.predictions.display(), problem));
    }
    if let Some(first) = missing.first() {
        let count = missing.len();
        scores.warnings.push(format!(
            "{count} clips have no prediction and count as unrepaired, such as {first:?}"
        ));
    }
    scores.metrics = Repair::default().metrics(&total);
    if let [program, arguments @ ..] = &similarity[..] {
        let mean = mean_score(Command::new(program).args(arguments), &pairs);
        scores.metrics.insert(
            "similarity".into(),
            Some(mean.map_err(|e| TaskError::input(program, e))?),
        );
    }
    Ok(scores)
}

/// The clips of a folder, or the holdout of a manifest.
fn questions(truth: TextPath<'_>) -> Result<Vec<Question>, TaskError> {
    if truth.is_dir() {
        let (draft, originals) = folder::ungrouped(truth)?;
        let question = |(clip, original): (DraftClip, String)| {
            Ok(Question {
                input: folder::read(truth.at(&draft.root), &clip.input)?,
                id: clip.id,
                original,
            })
        };
        return draft
            .clips
            .into_iter()
            .zip(originals)
            .map(question)
            .collect();
    }
    let corpus = Corpus::open(truth.path)?;
    let named = Some(truth.encoding).filter(|&named| named != Default::default());
    let encoding = named.unwrap_or(own_options(&corpus.manifest().options)?.1);
    let question = |clip: &benchclaim_corpus::Clip| {
        let text = |blob| text_of(&corpus, blob, encoding);
        Ok(Question {
            id: clip.id.clone(),
            input: text(&clip.input)?,
            original: text(truth_of(clip, "NAME.expected")?)?,
        })
    };
    corpus
        .require(Split::Holdout)?
        .into_iter()
        .map(question)
        .collect()
}

/// The mean of the numbers that `scorer` prints, one for each line of `pairs`.
fn mean_score(scorer: &mut Command, pairs: &str) -> Result<f64, String> {
    let printed = pipe(scorer, pairs).map_err(|error| error.to_string())?;
    let number = |word: &str| word.parse().ok().filter(|score: &f64| score.is_finite());
    let scores: Option<Vec<_>> = String::from_utf8_lossy(&printed)
        .split_whitespace()
        .map(number)
        .collect();
    let wanted = pairs.lines().count();
    match scores {
        Some(scores) if scores.len() == wanted => Ok(scores.iter().sum::<f64>() / wanted as f64),
        _ => Err(format!(
            "it must print one number for each of the {wanted} lines that it is given"
        )),
    }
}
