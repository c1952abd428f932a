#!/bin/sh
# Measures what the harness itself costs, and appends a claim against hyperfine to the ledger.
# Needs `bench`, hyperfine, jq and python3. Arguments go to that `bench claim`.
set -eu
cd "$(dirname "$0")"
sh make.sh "$(command -v bench)"

# alone NAME ROUNDS: the evidence of a baseline of one tool on the corpus of its name.
alone() {
    bench claim --config "$made/bench.toml" --ledger "$made/ledger.jsonl" --corpus "$made/corpora/$1.toml" \
        --no-engine --reference "$1" --rounds "$2" --json 2>/dev/null | jq -ce .body
}
made=../../data/benchmarks/harness

alone true 200 | jq -r '"/bin/true, best of 200: bench \(.evidence.tools[0].rounds_ns | min / 1000 | round) µs"'
hyperfine -N --style none --runs 200 --export-json "$made/true.json" /bin/true 2>/dev/null
jq -r '"/bin/true, best of 200: hyperfine -N \(.results[0].min * 1e6 | round) µs"' "$made/true.json"

# What 50 more rounds add to the run, less what they add to the tool's own time, is the harness's.
{ alone served 1; alone served 51; } | jq -rs '
    def seconds: (.[0:19] + "Z" | fromdate) + ("0" + .[19:-1] | tonumber);
    def untimed: (.finished | seconds) - (.started | seconds) - (.evidence.tools[0].rounds_ns | add / 1e9);
    "a served request: \(.[1].evidence.tools[0].timing.latency.p50_ns / 1000 | round) µs reported, the tool included",
    "a served request: \(((.[1] | untimed) - (.[0] | untimed)) * 1e6 / 50 / .[1].evidence.clips | round) µs more between requests"'

bench claim --ledger ../../ledger.jsonl --corpus claim-hyperfine.toml "$@"
