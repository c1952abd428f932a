#!/bin/sh
# copy.sh FOLDER: puts the long ledger in the folder, unless it is there, since a replay may not write to the repository.
set -eu
[ ! -e "$1/ledger.jsonl" ] || exit 0
cp ../../data/benchmarks/ledger/claims.jsonl "$1/ledger.jsonl"
sync "$1/ledger.jsonl"
