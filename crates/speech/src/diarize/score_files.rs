//! `bench score diarize`.

use std::cmp::Reverse;

use benchclaim_scoring::{Scores, Scoring, Tally, TaskError, parse_options};
use benchclaim_text::{Matched, link_ids, list_ids};
use benchclaim_types::text::printable;
use rayon::prelude::*;

use super::der::{self, Times};
use super::labels::Turns;
use super::rttm::{Rttm, Uem, read_rttm, read_uem};
use super::settings::Settings;

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let settings: Settings = parse_options(&request.options)?;
    let rules = settings.rules()?;
    let (truth, system) = rayon::join(
        || read_rttm(request.truth),
        || read_rttm(request.predictions),
    );
    let (mut truth, system) = (truth?, system?);
    let (mut uem, mut doubts) = (None, Vec::new());
    if let Some(path) = settings.uem.as_deref().map(|path| request.truth.at(path)) {
        let uem = uem.insert(read_uem(path)?);
        if !truth.is_empty() && !truth.keys().any(|id| uem.contains_key(id)) {
            return Err(path.refuse("it names no recording of the truth; make their ids the same"));
        }
        doubts = keep_mapped(&mut truth, &system, uem);
    }
    if truth.is_empty() {
        let problem = "it holds no turns; give an RTTM file, or a folder of them";
        return Err(request.truth.refuse(problem));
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
    let matched = Matched {
        pairs: Vec::new(),
        missing,
        extra,
        doubts,
    };

    let recordings = || ids.iter().copied().zip(&times);
    let mut worst: Vec<_> = recordings().filter(|(_, it)| it.errors().0 > 0).collect();
    worst.sort_by_key(|(_, times)| Reverse(times.errors()));
    worst.truncate(request.worst);
    let note = |(id, times): (&str, &Times)| format!("{}  {}", printable(id), times.describe());
    let notes = worst.into_iter().map(note).collect();
    let mut scores = matched.scores(Times::sum(&times).figures(), notes);
    let each = recordings().map(|(id, times)| (id, serde_json::json!(times.figures())));
    scores.more.insert("recordings".into(), each.collect());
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
