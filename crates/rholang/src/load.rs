//! A load of requests in which a few programs are asked about often, as a cache would meet it.

use std::path::Path;

use benchclaim_corpus::{Corpus, CorpusError};
use benchclaim_types::Rng;
use serde_json::json;

/// Ranks below `count`, where rank r comes in proportion to 1 / (r + 1).
fn zipf(count: usize, rng: &mut Rng) -> impl Iterator<Item = usize> {
    let sums = (1..=count).scan(0.0, |sum, rank| {
        *sum += 1.0 / rank as f64;
        Some(*sum)
    });
    let sums: Vec<f64> = sums.collect();
    std::iter::from_fn(move || {
        let drawn = rng.fraction() * sums.last()?;
        Some(sums.partition_point(|&sum| sum < drawn))
    })
}

/// Copies programs of `corpus` into `folder`, and gives `count` lines of serve requests for them.
pub fn zipf_requests(
    corpus: &Corpus,
    count: usize,
    seed: u64,
    folder: &Path,
) -> Result<String, CorpusError> {
    let mut clips: Vec<_> = corpus.manifest().clips.iter().collect();
    let (mut rng, mut requests) = (Rng::new(seed), String::new());
    rng.shuffle(&mut clips);
    for rank in zipf(clips.len(), &mut rng).take(count) {
        let input = folder.join(format!("{rank}.rho"));
        if !input.exists() {
            corpus.copy_to(&clips[rank].input, &input)?;
        }
        let request = json!({"id": rank.to_string(), "input": input.to_string_lossy()});
        requests += &format!("{request}\n");
    }
    Ok(requests)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_rank_comes_twice_as_often_as_the_second() {
        let mut counts = [0_usize; 3];
        zipf(3, &mut Rng::new(1))
            .take(11_000)
            .for_each(|rank| counts[rank] += 1);
        for (count, expected) in counts.into_iter().zip([6000, 3000, 2000]) {
            assert!(count.abs_diff(expected) < 200, "{counts:?}");
        }
    }
}
