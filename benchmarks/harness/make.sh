#!/bin/sh
# make.sh BENCH [SERVED_CLIPS]: writes the small projects that run.sh times.
set -eu
bench=$1
made=$(dirname "$0")/../../data/benchmarks/harness
rm -rf "$made"
mkdir -p "$made"
cp "$(dirname "$0")/tools.toml" "$made/bench.toml"
cp "$(dirname "$0")/responder.py" "$made"
cd "$made"

# corpus NAME COUNT TRUTH: small clips, each with this truth. A %d in it is the clip's number.
corpus() {
    mkdir "$1"
    awk -v name="$1" -v count="$2" -v truth="$3" 'BEGIN {
        for (n = 0; n < count; n++) {
            file = name "/" n ".txt"; printf "clip %d\n", n >file; close(file)
            file = name "/" n ".expected"; printf truth, n >file; close(file)
        }
    }'
    "$bench" corpus import "$1" --task output --name "$1" --holdout 1 >/dev/null
}
corpus true 1 ''
corpus cat 500 'clip %d\n'
corpus served "${2:-1000}" 'ok'
