//! Pairing truths with predictions by id.

use std::borrow::Cow;

use benchclaim_gate::Metrics;
use benchclaim_scoring::{Options, Scores};
use foldhash::{HashMap, HashMapExt};

use super::keyed::{Keyed, shown};

const MEDIA_ENDINGS: &[&str] = &[
    "wav", "flac", "mp3", "ogg", "oga", "opus", "m4a", "sph", "png", "jpg", "jpeg", "tif", "tiff",
    "bmp", "gif", "webp", "pgm", "pbm", "ppm", "pnm", "jp2", "wave", "aac", "aiff", "webm", "txt",
];

/// A truth and the prediction with its id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair<'a> {
    /// The truth's id.
    pub id: &'a str,
    /// The right text.
    pub truth: &'a str,
    /// The predicted text, which is empty if there was none.
    pub prediction: &'a str,
}

/// Every truth, paired, and the ids that stand on one side only.
#[derive(Debug, Clone, Default)]
pub struct Matched<'a> {
    /// One pair for each truth, in the truth's order.
    pub pairs: Vec<Pair<'a>>,
    /// Truths with no prediction.
    pub missing: Vec<&'a str>,
    /// Predictions with no truth.
    pub extra: Vec<&'a str>,
    /// What was left out or assumed in reading both sides.
    pub doubts: Vec<String>,
}

impl Matched<'_> {
    /// Tells the user of missing and extra ids.
    pub fn warnings(&self) -> Vec<String> {
        let missing = list_ids(
            &self.missing,
            "missing from the predictions, scored as empty",
        );
        let extra = list_ids(&self.extra, "predicted but not in the truth, left out");
        missing.into_iter().chain(extra).collect()
    }

    /// The scores, with all the warnings, and all the ids as `missing` and `extra`.
    pub fn scores(self, metrics: Metrics, notes: Vec<String>) -> Scores {
        let warnings = self.warnings();
        let ids = [("missing", self.missing), ("extra", self.extra)];
        Scores {
            metrics,
            warnings: [self.doubts, warnings].concat(),
            notes,
            more: Options::from_iter(ids.map(|(key, ids)| (key.into(), ids.into()))),
        }
    }
}

/// How many `ids` are `what`, with the first few.
pub fn list_ids(ids: &[&str], what: &str) -> Option<String> {
    (!ids.is_empty()).then(|| format!("{} {what}: {}", ids.len(), first_few(ids.iter())))
}

/// The first five of `ids`, for a message.
pub fn first_few(ids: impl ExactSizeIterator<Item: ToString>) -> String {
    let more = if ids.len() > 5 { ", …" } else { "" };
    let first: Vec<String> = ids.take(5).map(|id| shown(&id.to_string())).collect();
    first.join(", ") + more
}

/// Pairs entries by id. An id that is a media file's path also matches that path without its
/// ending, or its bare name, and any id matches in another case, where only one entry on each side
/// could be meant.
pub fn match_ids<'a>(truth: &'a Keyed, predictions: &'a Keyed) -> Matched<'a> {
    let (partners, extra) = link_ids(&truth.ids(), &predictions.ids());
    let mut matched = Matched {
        extra,
        doubts: [&truth.warnings[..], &predictions.warnings].concat(),
        ..Matched::default()
    };
    for (entry, partner) in truth.entries.iter().zip(partners) {
        if partner.is_none() {
            matched.missing.push(&entry.id);
        }
        let prediction = partner.map_or("", |index| &predictions.entries[index].text);
        matched.pairs.push(Pair {
            id: &entry.id,
            truth: &entry.text,
            prediction,
        });
    }
    matched
}

/// The place in `given` of each id in `wanted`, and the given ids that are left over.
pub fn link_ids<'a>(wanted: &[&str], given: &[&'a str]) -> (Vec<Option<usize>>, Vec<&'a str>) {
    if wanted == given {
        return ((0..given.len()).map(Some).collect(), Vec::new());
    }
    let mut links = Links {
        partner: vec![None; wanted.len()],
        taken: vec![false; given.len()],
    };
    links.join(wanted, given, |id| id.into());
    links.join(wanted, given, |id| respelt(id, without_media_ending));
    links.join(wanted, given, |id| respelt(id, bare_name));
    links.join(wanted, given, |id| {
        respelt(id, bare_name).to_lowercase().into()
    });
    let left = given.iter().zip(links.taken).filter(|&(_, taken)| !taken);
    (links.partner, left.map(|(&id, _)| id).collect())
}

fn bare_name(id: &str) -> &str {
    let name = media_stem(id).and_then(|stem| stem.rsplit('/').next());
    name.unwrap_or(id)
}

/// `id` with its file's name shortened by `shorten`. An offset such as `@2.5` stays, unless it is 0.
fn respelt(id: &str, shorten: fn(&str) -> &str) -> Cow<'_, str> {
    match id.rsplit_once('@') {
        Some((file, "0")) => shorten(file).into(),
        Some((file, start)) if start.parse::<f64>().is_ok() => {
            format!("{}@{start}", shorten(file)).into()
        }
        _ => shorten(id).into(),
    }
}

struct Links {
    /// For each truth, its prediction.
    partner: Vec<Option<usize>>,
    /// For each prediction, whether a truth has it.
    taken: Vec<bool>,
}

impl Links {
    /// Links the free entries whose `key` stands exactly once on each side.
    fn join(&mut self, wanted: &[&str], given: &[&str], key: fn(&str) -> Cow<'_, str>) {
        let free = self.taken.iter().filter(|&&taken| !taken).count();
        if free == 0 {
            return;
        }
        let mut places: HashMap<Cow<str>, [(usize, usize); 2]> = HashMap::with_capacity(free);
        for index in (0..given.len()).filter(|&index| !self.taken[index]) {
            let [_, place] = places.entry(key(given[index])).or_default();
            *place = (place.0 + 1, index);
        }
        for index in (0..wanted.len()).filter(|&index| self.partner[index].is_none()) {
            if let Some([place, _]) = places.get_mut(&key(wanted[index])) {
                *place = (place.0 + 1, index);
            }
        }
        for place in places.into_values() {
            if let [(1, truth), (1, prediction)] = place {
                self.partner[truth] = Some(prediction);
                self.taken[prediction] = true;
            }
        }
    }
}

/// `id` less the ending of a sound, picture or text file.
pub fn without_media_ending(id: &str) -> &str {
    media_stem(id).unwrap_or(id)
}

fn media_stem(id: &str) -> Option<&str> {
    let (stem, ending) = id.rsplit_once('.')?;
    MEDIA_ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
        .then_some(stem)
}
