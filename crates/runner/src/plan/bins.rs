//! Divides clips by the value of one property.

use std::collections::{BTreeMap, BTreeSet};

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_types::text::number;
use serde_json::Value;

use crate::base::RunError;

/// With more distinct numbers than this, clips are divided into ranges.
const MOST_VALUES: usize = 12;
const RANGES: i32 = 6;

/// The clips of one point.
pub(super) struct Bin {
    pub(super) label: String,
    /// The mean of their values, if those are numbers.
    pub(super) mean: Option<f64>,
    pub(super) ids: Vec<String>,
}

fn property(corpus: &Corpus, clip: &Clip, name: &str) -> Option<Value> {
    match (clip.meta.get(name), name) {
        (Some(value), _) => Some(value.clone()),
        (None, "class") => clip.class.clone().map(Value::from),
        (None, "bytes") => {
            let whole = || {
                corpus
                    .locate(&clip.input)
                    .metadata()
                    .ok()
                    .map(|file| file.len())
            };
            clip.input
                .range
                .map(|range| range.1)
                .or_else(whole)
                .map(Value::from)
        }
        _ => None,
    }
}

/// At most `most` of `items`, evenly spaced.
pub(super) fn thinned<T>(items: Vec<T>, most: Option<usize>) -> Vec<T> {
    let (count, most) = (items.len(), most.unwrap_or(usize::MAX).min(items.len()));
    let kept = items
        .into_iter()
        .enumerate()
        .filter(|(at, _)| at * most % count < most);
    kept.map(|(_, item)| item).collect()
}

/// `wanted` lists the values of a text, or the upper ends of the ranges of a number.
pub(super) fn divide(
    corpus: &Corpus,
    clips: &[&Clip],
    name: &str,
    wanted: &[String],
    most: Option<usize>,
) -> Result<Vec<Bin>, RunError> {
    let valued = |clip: &&Clip| Some((property(corpus, clip, name)?, clip.id.clone()));
    let valued: Vec<_> = clips.iter().filter_map(valued).collect();
    if valued.is_empty() {
        let metas = clips
            .iter()
            .flat_map(|clip| clip.meta.keys().map(String::as_str));
        let class = clips
            .iter()
            .any(|clip| clip.class.is_some())
            .then_some("class");
        let known = Vec::from_iter(metas.chain(class).chain(["bytes"]).collect::<BTreeSet<_>>());
        let problem = format!(
            "no clip has the property {name:?}; choose one of: {}",
            known.join(", ")
        );
        return Err(RunError::config("--property", problem));
    }
    let numbers = valued
        .iter()
        .map(|(value, id)| Some((value.as_f64()?, id.clone())));
    let bins = match numbers.collect::<Option<Vec<_>>>() {
        Some(numbers) => by_number(numbers, wanted, most)?,
        None => by_text(valued, wanted, most),
    };
    if bins.is_empty() {
        let problem =
            format!("no clip's {name} is within them; leave that flag out to see them all");
        return Err(RunError::config("--values", problem));
    }
    Ok(bins)
}

fn by_text(valued: Vec<(Value, String)>, wanted: &[String], most: Option<usize>) -> Vec<Bin> {
    let mut bins = BTreeMap::<String, Vec<String>>::new();
    for (value, id) in valued {
        bins.entry(value.as_str().map_or_else(|| value.to_string(), Into::into))
            .or_default()
            .push(id);
    }
    bins.retain(|label, _| wanted.is_empty() || wanted.contains(label));
    bins.into_iter()
        .map(|(label, ids)| Bin {
            label,
            mean: None,
            ids: thinned(ids, most),
        })
        .collect()
}

fn by_number(
    mut numbers: Vec<(f64, String)>,
    wanted: &[String],
    most: Option<usize>,
) -> Result<Vec<Bin>, RunError> {
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let parse = |end: &String| {
        let parsed = end.trim().parse().ok().filter(|end: &f64| end.is_finite());
        let problem = || format!("{end:?} is not a number; list the upper end of each range");
        parsed.ok_or_else(|| RunError::config("--values", problem()))
    };
    let mut ends = wanted.iter().map(parse).collect::<Result<Vec<f64>, _>>()?;
    if ends.is_empty() {
        ends = natural_ends(numbers.iter().map(|entry| entry.0).collect());
    }
    ends.sort_by(f64::total_cmp);
    let mut bins = Vec::new();
    for end in ends {
        let within = numbers.partition_point(|entry| entry.0 <= end);
        let kept = thinned(numbers.drain(..within).collect(), most);
        let (Some(&(low, _)), Some(&(high, _))) = (kept.first(), kept.last()) else {
            continue;
        };
        bins.push(Bin {
            label: if low == high {
                number(low)
            } else {
                format!("{} to {}", number(low), number(high))
            },
            mean: Some(kept.iter().map(|entry| entry.0).sum::<f64>() / kept.len() as f64),
            ids: kept.into_iter().map(|entry| entry.1).collect(),
        });
    }
    Ok(bins)
}

/// Each of the `sorted` values if they are few, and otherwise ranges that grow by one factor.
fn natural_ends(mut sorted: Vec<f64>) -> Vec<f64> {
    sorted.dedup();
    match sorted[..] {
        [low, .., high] if sorted.len() > MOST_VALUES => {
            let end = |step| match f64::from(step) / f64::from(RANGES) {
                share if low > 0.0 => low * (high / low).powf(share),
                share => low + (high - low) * share,
            };
            (1..RANGES).map(end).chain([high]).collect()
        }
        _ => sorted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_exactly_as_many_as_asked() {
        for (count, most) in (0..20).flat_map(|count| (1..25).map(move |most| (count, most))) {
            assert_eq!(
                thinned((0..count).collect(), Some(most)).len(),
                most.min(count)
            );
        }
    }

    #[test]
    fn many_numbers_fall_into_a_few_ranges_and_none_is_lost() {
        let numbers = (0..=1000).map(|n| (f64::from(n), n.to_string())).collect();
        let bins = by_number(numbers, &[], None).unwrap();
        assert_eq!(
            (bins.len(), bins.iter().map(|bin| bin.ids.len()).sum()),
            (6, 1001)
        );
    }
}
