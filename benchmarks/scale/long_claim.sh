#!/bin/sh
# long_claim.sh BENCH CLIPS ROUNDS FIGURES: makes a claim with two served tools, and writes its memory and time to FIGURES.
# `peak_mb` is the peak of bench, by GNU time, plus the peak of each tool, by the claim's own line.
set -eu
bench=$1 clips=$2 rounds=$3 figures=$(realpath -m "$4")
mkdir -p "$(dirname "$figures")"
rm -f "$figures"
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
mkdir -p "$TMPDIR/project/clips"
cp ../harness/responder.py "$TMPDIR/project"
cd "$TMPDIR/project"

for role in engine reference; do
    printf '[[%s]]\nname = "%s"\ntask = "output"\nserve_command = ["/usr/bin/python3", "-IS", "responder.py"]\n' $role $role
done >bench.toml
awk -v count="$clips" 'BEGIN {
    for (n = 0; n < count; n++) {
        file = "clips/" n ".txt"; printf "clip %d\n", n >file; close(file)
        file = "clips/" n ".expected"; printf "ok" >file; close(file)
    }
}'
"$bench" corpus import clips --task output --name served --holdout 1 >/dev/null

# The two tools are alike, so the race may end in any way.
/usr/bin/time --quiet -f '[%e, %M]' -o ../times \
    "$bench" claim --corpus corpora/served.toml --rounds "$rounds" --json >../line.json || [ -s ../line.json ]
jq -ce --slurpfile times ../times --argjson clips "$clips" --argjson rounds "$rounds" '.body
    | select(.verdict.gates.correctness.outcome == "pass" and .evidence.clips == $clips
        and all(.evidence.tools[]; (.rounds_ns | length) == $rounds and .peak_bytes > 0))
    | {peak_mb: (($times[0][1] * 1024 + ([.evidence.tools[].peak_bytes] | add)) / 1e6 | ceil), seconds: $times[0][0]}' \
    ../line.json >"$figures"
