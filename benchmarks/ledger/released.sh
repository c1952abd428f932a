#!/bin/sh
# released.sh FOLDER: copies there the first 154 lines of our own ledger, which are those of commit 992fee4, and the evidence.
set -eu
[ ! -e "$1/ledger.jsonl" ] || exit 0
mkdir -p "$1"
cp -R ../../evidence "$1"
head -n 154 ../../ledger.jsonl >"$1/ledger.jsonl"
