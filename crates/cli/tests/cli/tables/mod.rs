//! Tables as corpora, and the tasks `classify` and `translate`.

mod classify;
mod import;
mod peers;
mod translate;

use crate::support::{Project, Ran};

/// Runs `bench` with the words of `line`.
fn bench(project: &Project, line: &str) -> Ran {
    project.bench(&Vec::from_iter(line.split_whitespace()))
}

/// Imports `corpora/c.toml`.
fn import(project: &Project, more: &str) -> Ran {
    bench(project, &format!("corpus import --name c {more}"))
}

/// An engine for `task`, with budgets that it meets.
fn engine(task: &str, script: &str) -> String {
    let tool = crate::support::shell_tool("engine", "ours", script);
    let gate = "[gate]\nquality.floor = 0.1\nspeed.p99 = '60s'\nfootprint.max_memory = '1GiB'\n";
    tool.replace("'output'", &format!("'{task}'")) + gate
}

/// Runs a claim in two shards, and merges them.
fn in_shards(project: &Project) -> Ran {
    for shard in 1..=2 {
        let words = format!("--rounds 1 --shard {shard}/2 --output {shard}.json");
        project.claim(&Vec::from_iter(words.split(' '))).exits(0);
    }
    project.claim(&["--merge", "1.json", "2.json"])
}
