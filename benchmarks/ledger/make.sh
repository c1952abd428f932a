#!/bin/sh
# make.sh FOLDER: grows a ledger of 100,000 claims there, unless it has one.
set -eu
[ ! -e "$1/claims.jsonl" ] || exit 0
mkdir -p "$1"
sed -n 5p ../../crates/cli/tests/fixtures/format-1/ledger.jsonl | python3 grow.py 100000 >"$1/claims.part"
sync "$1/claims.part"
mv "$1/claims.part" "$1/claims.jsonl"
