#!/bin/sh
# Times `bench score detect` beside hotcoco and pycocotools, and appends a claim for each to the ledger.
# Needs `bench`, and a python3 with both. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "map-hotcoco map-pycocotools" "$@"
