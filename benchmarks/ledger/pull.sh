#!/bin/sh
# pull.sh FOLDER [BENCH]: puts the long ledger in the folder as a new file, as git does.
# Given BENCH, it first has that index the ledger as it was before its last 100 lines.
set -eu
claims=../../data/benchmarks/ledger/claims.jsonl
if [ $# = 2 ]; then
    head -n -100 "$claims" >"$1/ledger.jsonl"
    "$2" show cf576cbc037e --ledger "$1/ledger.jsonl" >/dev/null
    rm "$1/ledger.jsonl"
fi
cp "$claims" "$1/ledger.jsonl"
