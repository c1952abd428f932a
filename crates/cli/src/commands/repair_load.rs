//! `bench repair-load`: the engine's cache hit rate and time per layer under a Zipf load.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use benchclaim_corpus::Corpus;
use benchclaim_report::{number, table};
use benchclaim_types::{Nanos, Rng};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::context::{Context, this_program};
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// The manifest of the programs to ask about; both of its splits are used
    #[arg(long, value_name = "MANIFEST")]
    corpus: PathBuf,
    /// The engine's mode
    #[arg(long, default_value = "balanced")]
    mode: String,
    /// The sizes of cache to try
    #[arg(
        long,
        value_name = "A,B,...",
        value_delimiter = ',',
        default_value = "100,1000,10000"
    )]
    cache: Vec<usize>,
    /// How many requests to make at each size
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    requests: u32,
    /// Draw the ranks and the requests from this number
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

/// What `bench repair --stats` writes.
#[derive(Deserialize)]
struct Stats {
    requests: u64,
    cache_hits: u64,
    layer_ns: BTreeMap<String, u64>,
}

#[derive(Serialize)]
struct Measured {
    cache: usize,
    hit_rate: f64,
    /// The mean over the requests that missed the cache.
    layer_ns: BTreeMap<String, Nanos>,
}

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

/// Copies the programs into `folder`, and writes the requests for them to `path`.
fn write_requests(args: &Args, folder: &Path, path: &Path) -> Result<()> {
    let corpus = Corpus::open(&args.corpus)?;
    let mut clips: Vec<_> = corpus.manifest().clips.iter().collect();
    let mut rng = Rng::new(args.seed);
    rng.shuffle(&mut clips);
    let mut requests = String::new();
    for rank in zipf(clips.len(), &mut rng).take(args.requests as usize) {
        let input = folder.join(format!("{rank}.rho"));
        if !input.exists() {
            corpus.copy_to(&clips[rank].input, &input)?;
        }
        requests += &format!(
            "{}\n",
            json!({"id": rank.to_string(), "input": input.to_string_lossy()})
        );
    }
    std::fs::write(path, requests).map_err(Failure::io(path))
}

fn measure(mode: &str, cache: usize, requests: &Path) -> Result<Measured> {
    let (program, report) = (this_program()?, requests.with_extension("stats"));
    let mut engine = Command::new(&program);
    engine
        .args([
            "repair",
            "--serve",
            "--mode",
            mode,
            "--cache",
            &cache.to_string(),
            "--stats",
        ])
        .arg(&report);
    engine
        .stdin(File::open(requests).map_err(Failure::io(requests))?)
        .stdout(Stdio::null());
    if !engine.status().map_err(Failure::io(&program))?.success() {
        return Err(Failure::new(
            "`bench repair --serve` failed; its own message is above",
        ));
    }
    let stats: Stats =
        serde_json::from_slice(&std::fs::read(&report).map_err(Failure::io(&report))?)?;
    let misses = stats.requests.saturating_sub(stats.cache_hits).max(1);
    Ok(Measured {
        cache,
        hit_rate: stats.cache_hits as f64 / stats.requests.max(1) as f64,
        layer_ns: stats
            .layer_ns
            .into_iter()
            .map(|(layer, total)| (layer, Nanos(total / misses)))
            .collect(),
    })
}

pub fn run(args: Args, context: &Context) -> Result {
    let folder = tempfile::tempdir()?;
    let requests = folder.path().join("requests.jsonl");
    write_requests(&args, folder.path(), &requests)?;
    let sizes = args
        .cache
        .iter()
        .map(|&cache| measure(&args.mode, cache, &requests));
    let measured = sizes.collect::<Result<Vec<_>>>()?;
    if context.json {
        return print::json(&json!({ "sizes": measured })).map(|()| Exit::Yes);
    }
    let layers = measured
        .iter()
        .take(1)
        .flat_map(|size| size.layer_ns.keys().map(String::as_str));
    let header: Vec<_> = ["cache", "hit rate"].into_iter().chain(layers).collect();
    let row = |size: &Measured| {
        let times = size.layer_ns.values().map(Nanos::to_string);
        [size.cache.to_string(), number(size.hit_rate)]
            .into_iter()
            .chain(times)
            .collect()
    };
    print::view(table(&header, 0, measured.iter().map(row)))?;
    Ok(Exit::Yes)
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
