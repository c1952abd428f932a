#!/bin/sh
# Grows a ledger of 100,000 claims, and makes claims on `verify`, `show` and an append at that size.
# Needs `bench`, python3, jq and 3 GB of disk. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
made=../../data/benchmarks/ledger
mkdir -p "$made"
sed -n 5p ../../crates/cli/tests/fixtures/format-1/ledger.jsonl | python3 grow.py 100000 >"$made/claims.jsonl"
for copy in shown unindexed appended; do
    rm -rf "${made:?}/$copy" && mkdir "$made/$copy" && cp "$made/claims.jsonl" "$made/$copy/ledger.jsonl"
done
sh ../harness/make.sh "$(command -v bench)"
sync
claims "verify-jq show-100k append-100k" "$@"
