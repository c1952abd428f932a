#!/bin/sh
# release.sh BENCH FOLDER: makes a project there that may be released, with 100,000 attempts at its one claim.
set -eu
bench=$1
here=$PWD
# The claim is of this machine's programs, so a project that no longer passes is made again.
if [ -e "$2/ledger.jsonl" ] && (cd "$2" && "$bench" gate --ledger first.jsonl >/dev/null); then exit 0; fi
rm -rf "$2"
mkdir -p "$2/clips" "$2/tmp"
cd "$2"
# A replay may not write to /tmp.
export TMPDIR="$PWD/tmp"
cp "$here/release-tools.toml" bench.toml
printf '*.jsonl\n*.part\n/evidence\n/tmp\n' >.gitignore
for n in 1 2 3 4; do echo "clip $n" | tee "clips/$n.txt" >"clips/$n.expected"; done
"$bench" corpus import clips --task output --name words --holdout 1 >/dev/null
git init -q .
commit() { git -c user.name=bench -c user.email=bench@example.invalid -c commit.gpgsign=false commit -q -m "$1"; }
git add .
commit 'Add a claim'
"$bench" claim --ledger first.jsonl --corpus corpora/words.toml >/dev/null
python3 "$here/grow.py" 100000 <first.jsonl >ledger.part
sync ledger.part
mv ledger.part ledger.jsonl
git add --force ledger.jsonl
commit 'Record the attempts'
