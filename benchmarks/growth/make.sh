#!/bin/sh
# make.sh BENCH FOLDER SCALE: makes the inputs of one size, anew for another BENCH, since `gate` wants its claims.
set -eu
program=$1 scale=$3 here=$(cd "$(dirname "$0")" && pwd)
bench() { "$program" "$@"; }
made=$2/$scale
mkdir -p "$made" && cd "$made"
stamp=$(cat "$program" "$here/make.sh" "$here/inputs.py" "$here/project.toml" | sha256sum)
[ "$stamp" != "$(cat stamp 2>/dev/null)" ] || exit 0
rm -f stamp
if ! cmp -s "$here/inputs.py" made-by; then
    rm -rf ./* && python3 "$here/inputs.py" files "$scale" && cp "$here/inputs.py" made-by
fi
rm -rf corpora ledgers key key.pub && ssh-keygen -q -t ed25519 -N '' -f key
bench corpus import corpus --task output --name corpus --license MIT >/dev/null

# A replay may not write to /tmp.
mkdir -p tmp && export TMPDIR="$PWD/tmp"
[ ! -d clips/many ] || mv clips/many clips/long project
rm -rf clips && mkdir clips ledgers
cd project
rm -rf .git .bench corpora evidence ./*.json ./*.jsonl
cp "$here/project.toml" bench.toml
for corpus in few many long; do
    bench corpus import $corpus --task output --name $corpus --holdout 1 >/dev/null
done
git init -q && git add bench.toml corpora
git -c user.name=bench -c user.email=bench@example.org -c commit.gpgsign=false commit -qm 'The project'
echo '*' >.git/info/exclude

for seed in 1 2 3; do bench claim --corpus corpora/few.toml --ledger seeds.jsonl --seed $seed; done >/dev/null 2>&1
for name in was now; do bench claim --corpus corpora/many.toml --json >$name.json 2>/dev/null; done
head -n 1 seeds.jsonl >first.json
allowed=$(bench replay first.json --unconfined --plan --json | jq -r .digest)
bench replay first.json --unconfined --allow "$allowed" --ledger replay.json >/dev/null 2>&1
allowed=$(bench challenge first.json --reference 'echo again' --unconfined --plan --json | jq -r .digest)
bench challenge first.json --reference 'echo again' --unconfined --allow "$allowed" --ledger challenge.json >/dev/null 2>&1
bench ledger bundle now.json -o ../clips/now.tar >/dev/null 2>&1
python3 "$here/inputs.py" ledgers "$scale"
cp long.jsonl appended.jsonl
# Each job gets a copy of only the large parts that it needs.
mv many long ../clips
mv long.jsonl half.jsonl deep.jsonl appended.jsonl challenges.jsonl ../ledgers
: >used
printf '<!-- bench:claim corpus=few -->\n<!-- /bench:claim -->\n' >claims.md
echo "$stamp" >../stamp
