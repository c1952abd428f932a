#!/bin/sh
# job.sh BENCH SCALE FOLDER COMMAND: runs COMMAND in the project of that size, and says "done" if it succeeds.
# copy.sh has filled FOLDER. COMMAND has an empty folder in $TMPDIR, and the inputs in $made.
set -eu
program=$1 scale=$2 here=$PWD
made=$(cd "../../data/benchmarks/growth/$scale" && pwd)
export TMPDIR="$3/tmp"
bench() { "$program" "$@"; }
long() { bench --ledger long.jsonl "$@"; }
# The id of a claim in the long ledgers: the Nth of those listed, or one that no job has had yet.
id() { sed -n "$1p" claims.ids; }
unused_id() { echo >>used && id "$(wc -l <used)"; }
score() { bench score "$2" --truth "$made/$1/$2/truth${3-}" --predictions "$made/$1/$2/guess${3-}"; }
allowed() {
    set -- "$@" --unconfined --ledger "$TMPDIR/ledger.jsonl"
    bench "$@" --allow "$(bench "$@" --plan --json | jq -r .digest)"
}
compare() { bench race "cat '$made/outputs/one.$1'" "cat '$made/outputs/other.$1'" --compare "$1" --runs 2; }
import() {
    file=$made/formats/$1 && shift
    bench corpus import "$file" "$@" --name c --holdout 1 -o c.toml
}
claim_on() { cp "$here/$1.toml" bench.toml && import "$@" && bench claim --corpus c.toml; }

cd "$3/project"
eval "$4" >/dev/null
echo "done"
