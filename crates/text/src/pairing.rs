//! Giving the entries of a truth and of its predictions the same ids, or saying why that cannot be done.

use std::collections::BTreeSet;

use benchclaim_scoring::{Scoring, TaskError, TextPath};
use rayon::prelude::*;

use crate::alternatives::nearest_readings;
use crate::keyed::{Entry, Keyed, Keys, Times, shown};
use crate::matching::{first_few, link_ids};
use crate::timed::dealt;

pub(crate) fn pair(
    request: &Scoring<'_>,
    [mut truth, mut said]: [Keyed; 2],
    normalize: &(dyn Fn(&str) -> String + Sync),
) -> Result<[Keyed; 2], TaskError> {
    if truth.entries.is_empty() {
        return Ok([truth, said]);
    }
    by_time(request, &mut truth, &mut said)?;
    match (truth.keys, said.keys) {
        (Keys::Ids, Keys::Ids) => refuse_other_numbering(request.predictions, &truth, &said)?,
        (Keys::Order, Keys::Order) => by_order(request, &mut truth, &mut said)?,
        _ => as_one_text(request, &mut truth, &mut said)?,
    }
    if truth.has_alternatives || said.has_alternatives {
        choose_alternatives(request, &mut truth, &mut said, normalize)?;
    }
    refuse_copy(request, &truth, &said)?;
    Ok([truth, said])
}

fn by_time(request: &Scoring<'_>, truth: &mut Keyed, said: &mut Keyed) -> Result<(), TaskError> {
    [truth.entries, said.entries] = match (&truth.times, &said.times) {
        (Times::Segments(segments), Times::Words(words)) => dealt(segments, words, true),
        (Times::Segments(segments), Times::Segments(heard)) => {
            let mut pairs = segments.iter().zip(heard);
            let are_alike = pairs.all(|(a, b)| a.start == b.start && a.end == b.end);
            let has_gaps = segments.iter().any(|it| it.text.is_none());
            dealt(segments, heard, are_alike || has_gaps)
        }
        (Times::Words(words), Times::Words(heard) | Times::Segments(heard)) => {
            dealt(words, heard, false)
        }
        (Times::Segments(segments), Times::None) => {
            let problem = "this stretch is not to be scored, and the predictions have no times to tell its words by; give them as CTM, or delete the line";
            let gap = segments.iter().find(|it| it.text.is_none());
            return gap.map_or(Ok(()), |it| {
                Err(TaskError::line(&request.truth, it.line, problem))
            });
        }
        _ => return Ok(()),
    };
    Ok(())
}

/// Refuses predictions, read from `path`, whose ids are none of the truth's, or all one off them.
fn refuse_other_numbering(
    path: TextPath<'_>,
    truth: &Keyed,
    said: &Keyed,
) -> Result<(), TaskError> {
    let (wanted, given) = (truth.ids(), said.ids());
    let numbers = |ids: &[&str], shift: i64| -> Option<BTreeSet<i64>> {
        let number = |id: &&str| id.parse::<i64>().ok()?.checked_add(shift);
        ids.iter().map(number).collect()
    };
    if let Some(own) = numbers(&wanted, 0).filter(|own| own.len() > 1) {
        for (shift, way) in [(1, "below"), (-1, "above")] {
            if numbers(&given, shift).as_ref() == Some(&own) {
                return Err(path.refuse(format_args!(
                    "each id is one {way} the truth's, as when one file counts from 0 and the other from 1; number both alike"
                )));
            }
        }
    }
    let starts_alike = wanted.first() == given.first();
    if !starts_alike && !given.is_empty() && link_ids(&wanted, &given).1.len() == given.len() {
        return Err(path.refuse(format_args!(
            "none of its ids ({}) is in the truth ({}); give both the same ids, or name the right --format",
            first_few(given.iter()),
            first_few(wanted.iter())
        )));
    }
    Ok(())
}

/// Blank lines keep their places if the files are then as long as each other, and are otherwise left out.
fn by_order(request: &Scoring<'_>, truth: &mut Keyed, said: &mut Keyed) -> Result<(), TaskError> {
    let is_blank = |text: &str| text.trim().is_empty();
    let counts = [truth.entries.len(), said.entries.len()];
    let shared = counts[0].min(counts[1]);
    let mut surplus = truth.entries[shared..]
        .iter()
        .chain(&said.entries[shared..]);
    let only_ends_differ = surplus.all(|entry| is_blank(&entry.text));
    let filled = |keyed: &Keyed| {
        keyed
            .entries
            .iter()
            .filter(|it| !is_blank(&it.text))
            .count()
    };
    let are_spaced = counts[0] != counts[1] && filled(truth) == filled(said);
    if !(are_spaced || only_ends_differ || counts[1] == 0) {
        return Err(request.predictions.refuse(format_args!(
            "with no ids, texts are paired by their order, and it has {} where the truth has {}; give each an id, or give --format text to score each file as one text, or --format kaldi if the first words are ids",
            counts[1], counts[0]
        )));
    }
    for side in [truth, said] {
        if are_spaced {
            side.entries.retain(|entry| !is_blank(&entry.text));
            side.entries = Keyed::in_order(std::mem::take(&mut side.entries)).entries;
        } else if only_ends_differ {
            side.entries.truncate(shared);
        }
    }
    Ok(())
}

/// Where one side has no ids, each must come to one text.
fn as_one_text(
    request: &Scoring<'_>,
    truth: &mut Keyed,
    said: &mut Keyed,
) -> Result<(), TaskError> {
    let is_whole = truth.keys == Keys::Whole || said.keys == Keys::Whole;
    let is_one = |it: &Keyed| it.entries.len() <= 1 || (it.keys == Keys::Order && is_whole);
    if !(is_one(truth) && is_one(said)) {
        let (with, without) = match truth.keys {
            Keys::Ids => (request.truth, request.predictions),
            _ => (request.predictions, request.truth),
        };
        return Err(without.refuse(format_args!(
            "it has no ids, and {} has, so their texts cannot be paired; give both the same ids, or name the right --format",
            with.display()
        )));
    }
    let id = truth.entries[0].id.clone();
    for side in [truth, said] {
        side.entries = Keyed::whole(side.joined()).entries;
        side.entries[0].id.clone_from(&id);
    }
    Ok(())
}

fn choose_alternatives(
    request: &Scoring<'_>,
    truth: &mut Keyed,
    said: &mut Keyed,
    normalize: &(dyn Fn(&str) -> String + Sync),
) -> Result<(), TaskError> {
    let partners = link_ids(&truth.ids(), &said.ids()).0;
    let choose = |(entry, partner): (&Entry, &Option<usize>)| {
        let heard = partner.map_or("", |at| &said.entries[at].text);
        let texts = [
            (&*entry.text, truth.has_alternatives),
            (heard, said.has_alternatives),
        ];
        nearest_readings(texts, normalize).map_err(|problem| {
            let is_own = nearest_readings([texts[0], ("", false)], normalize).is_err();
            match partner.filter(|_| !is_own) {
                Some(at) => TaskError::line(&request.predictions, said.entries[at].line, problem),
                None => TaskError::line(&request.truth, entry.line, problem),
            }
        })
    };
    let chosen: Vec<_> = truth
        .entries
        .par_iter()
        .zip(&partners)
        .map(choose)
        .collect();
    for ((entry, partner), chosen) in truth.entries.iter_mut().zip(partners).zip(chosen) {
        let [wanted, heard] = chosen?;
        entry.text = wanted;
        if let Some(at) = partner {
            said.entries[at].text = heard;
        }
    }
    Ok(())
}

/// Scripts copy the truth's rows and add a field. If its name is unknown, the copy would score as perfect.
fn refuse_copy(request: &Scoring<'_>, truth: &Keyed, said: &Keyed) -> Result<(), TaskError> {
    let Some(unread) = &said.unread else {
        return Ok(());
    };
    let partners = link_ids(&truth.ids(), &said.ids()).0;
    let mut pairs = truth.entries.iter().zip(partners);
    if pairs.all(|(entry, at)| at.is_none_or(|at| said.entries[at].text == entry.text)) {
        return Err(request.predictions.refuse(format_args!(
            "the texts that were read are a copy of the truth; if `{}` holds the predictions, rename it `prediction`, and otherwise rename the field that does",
            shown(unread)
        )));
    }
    Ok(())
}
