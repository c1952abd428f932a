#!/bin/sh
# report.sh BENCH: writes the report and prints its size in bytes, if the history beside it has as many lines as the clip says.
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
"$1" report --ledger ../../data/benchmarks/report/ledger.jsonl -o "$folder/report.html"
[ "$(grep -c '<details class="row"' "$folder/report.history.html")" = "$(cat)" ]
wc -c <"$folder/report.html"
