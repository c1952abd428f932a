#!/bin/sh
# gap.sh BENCH SCRATCH < STARTS: the best time that bench and hyperfine each report for /bin/true, as JSON.
set -eu
starts=$(cat)
rm -rf "$2/run" && mkdir "$2/run"
# A replay may not write to /tmp.
export TMPDIR="$2/run"
cd ../../data/benchmarks/harness
"$1" claim --ledger "$2/run/ledger.jsonl" --corpus corpora/true.toml --engine true --rounds "$starts" >/dev/null ||
    [ $? = 3 ]
hyperfine -N --style none --warmup 1 --runs "$starts" --export-json "$2/run/hyperfine.json" /bin/true
jq -cs '{bench_ms: (.[0].body.evidence.tools[0].rounds_ns | min / 1e6), hyperfine_ms: (.[1].results[0].min * 1e3)}
    | .gap_ms = (.bench_ms - .hyperfine_ms | fabs)' "$2/run/ledger.jsonl" "$2/run/hyperfine.json"
