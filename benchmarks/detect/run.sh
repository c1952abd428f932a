#!/bin/sh
# Times `bench score detect` beside pycocotools, and appends the claim to the ledger.
# Needs `bench`, and a python3 with pycocotools. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
made=../../data/benchmarks/detect
[ -e "$made/coco/results.json" ] || python3 workload.py make "$made/coco"
# What `workload.py peer` prints. The claim checks both tools against it.
cp expected.json "$made"
claims map-pycocotools "$@"
