#!/bin/bash
# Grows a ledger of 100,000 claims, times `show` and an append on it, and appends a claim of
# `verify` against jq to the project's ledger. Needs `bench`, cargo, jq and 2 GB of disk.
# Arguments go to `bench claim`.
set -eu
cd "$(dirname "$0")"
made=../../data/benchmarks/ledger
mkdir -p "$made"
sed -n 5p ../../crates/cli/tests/fixtures/format-1/ledger.jsonl >"$made/seed.json"
cargo run -q --release -p benchclaim-ledger --example grow -- "$made/seed.json" 100000 >"$made/claims.jsonl"

cp "$made/claims.jsonl" "$made/copy.jsonl"
id() { sed -n "$1{p;q;}" "$made/copy.jsonl" | jq -r .id; }
timed() {
    TIMEFORMAT="$1: %R s, of which CPU %U + %S s"
    shift
    time bench --ledger "$made/copy.jsonl" "$@" >/dev/null
}
timed "show, building the caches" show "$(id 1)"
timed "show" show "$(id 50000)"
sync
timed "append" ledger retract "$(id 2)" --why "to be timed"
timed "show after the append" show "$(id 2)"
rm "$made/copy.jsonl"

bench claim --ledger ../../ledger.jsonl --corpus verify-jq.toml "$@"
