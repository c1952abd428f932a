#!/bin/sh
# append.sh BENCH FOLDER < ROUNDS: adds a claim on one clip to the folder's ledger, and prints its correctness.
set -eu
# A replay may not write to /tmp.
export TMPDIR="$2"
made=../../data/benchmarks/harness
"$1" claim --ledger "$2/ledger.jsonl" --config "$made/bench.toml" --corpus "$made/corpora/true.toml" \
    --engine true --rounds "$(cat)" --json | grep -o '"correctness":{[^]]*],"outcome":"[a-z]*' | sed 's/.*"//'
