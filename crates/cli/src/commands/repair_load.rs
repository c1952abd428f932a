//! `bench repair-load`: the engine's cache hit rate and time per layer under a Zipf load.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use benchclaim_corpus::Corpus;
use benchclaim_report::table;
use benchclaim_scoring::own_options;
use benchclaim_tasks::repair::zipf_requests;
use benchclaim_types::Nanos;
use benchclaim_types::text::{Encoding, number};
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

fn measure(mode: &str, cache: usize, encoding: Encoding, requests: &Path) -> Result<Measured> {
    let (program, report) = (this_program()?, requests.with_extension("stats"));
    let mut engine = Command::new(&program);
    engine
        .args(["repair", "--serve", "--mode", mode])
        .arg(format!("--cache={cache}"))
        .arg(format!("--encoding={encoding}"))
        .arg("--stats")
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
    let corpus = Corpus::open(&args.corpus)?;
    let (_, encoding) = own_options(&corpus.manifest().options)?;
    let lines = zipf_requests(&corpus, args.requests as usize, args.seed, folder.path())?;
    std::fs::write(&requests, lines).map_err(Failure::io(&requests))?;
    let sizes = args
        .cache
        .iter()
        .map(|&cache| measure(&args.mode, cache, encoding, &requests));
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
