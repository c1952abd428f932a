#!/bin/sh
# whole.sh BENCH SCRATCH CORPUS ROUNDS [ARGUMENT...]: a whole claim into a new ledger. Prints "done" if every
# clip was right and every round was run.
set -eu
bench=$1 run=$2/run corpus=$3 rounds=$4
shift 4
rm -rf "$run" && mkdir "$run"
# A replay may not write to /tmp.
export TMPDIR="$run"
cd ../../data/benchmarks/harness
"$bench" claim --ledger "$run/ledger.jsonl" --corpus "corpora/$corpus.toml" --rounds "$rounds" --json "$@" |
    jq -er --argjson rounds "$rounds" '.body | select(.verdict.gates.correctness.outcome == "pass"
        and all(.evidence.tools[]; .rounds_ns | length == $rounds)) | "done"'
