#!/bin/sh
# copy.sh FOLDER [BENCH]: puts the long ledger in the folder, since a replay may not write to the repository.
# Given BENCH, it has that make the index too.
set -eu
cp ../../data/benchmarks/ledger/claims.jsonl "$1/ledger.jsonl"
sync "$1/ledger.jsonl"
[ $# = 1 ] || "$2" show "cf576cbc037e" --ledger "$1/ledger.jsonl" >/dev/null
