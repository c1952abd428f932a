//! `bench score diarize`.

use std::cmp::Reverse;

use benchclaim_scoring::{ScoreRequest, Scores, TaskError, parse_options};
use benchclaim_text::{Matched, link_ids, list_ids};
use benchclaim_types::text::printable;
use rayon::prelude::*;

use super::der::{self, Times};
use super::labels::Turns;
use super::rttm::{Rttm, Uem, read_rttm, read_uem};
use super::{Settings, describe, figures};

pub(super) fn score(request: &ScoreRequest<'_>) -> Result<Scores, TaskError> {
    let settings: Settings = parse_options(request.options)?;
    let rules = settings.rules()?;
    let (truth, system) = rayon::join(
        || read_rttm(request.truth),
        || read_rttm(request.predictions),
    );
    let (mut truth, system) = (truth?, system?);
    let mut scores = Scores::default();
    let uem = settings.uem.as_deref().map(read_uem).transpose()?;
    if let Some((uem, path)) = uem.as_ref().zip(settings.uem.as_deref()) {
        if !truth.is_empty() && !truth.keys().any(|id| uem.contains_key(id)) {
            return Err(TaskError::input(
                path.display(),
                "it names no recording of the truth; make their ids the same",
            ));
        }
        scores.warnings = keep_mapped(&mut truth, &system, uem);
    }
    if truth.is_empty() {
        return Err(TaskError::input(
            request.truth.display(),
            "it holds no turns; give an RTTM file, or a folder of them",
        ));
    }

    let (ids, given): (Vec<&str>, Vec<&str>) = (
        truth.keys().map(|id| &**id).collect(),
        system.keys().map(|id| &**id).collect(),
    );
    let (partners, extra) = link_ids(&ids, &given);
    let silence = Turns::default();
    let one = |(&id, partner): (&&str, &Option<usize>)| {
        let said = partner.map_or(&silence, |index| &system[given[index]]);
        der::score(&truth[id], said, uem.as_ref().map(|uem| &*uem[id]), rules)
    };
    let times: Vec<Times> = ids.par_iter().zip(&partners).map(one).collect();

    let missing = ids
        .iter()
        .zip(&partners)
        .filter(|(_, partner)| partner.is_none())
        .map(|(&id, _)| id)
        .collect();
    Matched {
        pairs: Vec::new(),
        missing,
        extra,
    }
    .report(&mut scores);
    summarise(
        ids.into_iter().zip(times).collect(),
        request.worst,
        &mut scores,
    );
    Ok(scores)
}

/// Leaves out what the UEM does not cover, and adds silent recordings in which the system hears speech.
fn keep_mapped(truth: &mut Rttm, system: &Rttm, uem: &Uem) -> Vec<String> {
    let unmapped: Vec<&str> = truth
        .keys()
        .filter(|&id| !uem.contains_key(id))
        .map(|id| &**id)
        .collect();
    let silent: Vec<&str> = system
        .keys()
        .filter(|&id| uem.contains_key(id) && !truth.contains_key(id))
        .map(|id| &**id)
        .collect();
    let warnings = [
        list_ids(&unmapped, "not in the UEM, left out"),
        list_ids(
            &silent,
            "in the UEM but not in the truth, scored as silence",
        ),
    ];
    truth.retain(|id, _| uem.contains_key(id));
    truth.extend(
        silent
            .into_iter()
            .map(|id| (id.to_owned(), Turns::default())),
    );
    warnings.into_iter().flatten().collect()
}

fn summarise(mut recordings: Vec<(&str, Times)>, worst: usize, scores: &mut Scores) {
    let mut total = Times::default();
    recordings.iter().for_each(|(_, times)| total.merge(times));
    scores.metrics = figures(&total);
    let each = recordings
        .iter()
        .map(|(id, times)| (*id, serde_json::json!(figures(times))));
    scores.more.insert("recordings".into(), each.collect());
    recordings.retain(|(_, times)| times.errors().0 > 0);
    recordings.sort_by_key(|(_, times)| Reverse(times.errors()));
    let notes = recordings
        .iter()
        .take(worst)
        .map(|(id, times)| format!("{}  {}", printable(id), describe(times)));
    scores.notes = notes.collect();
}
