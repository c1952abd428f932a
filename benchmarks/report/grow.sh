#!/bin/sh
# Grows a ledger of as many claims as the clip says.
set -eu
mkdir -p ../../data/benchmarks/report
sed -n 5p ../../crates/cli/tests/fixtures/format-1/ledger.jsonl |
    python3 ../ledger/grow.py "$(cat clips/lines.txt)" >../../data/benchmarks/report/ledger.jsonl
