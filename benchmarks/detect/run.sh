#!/bin/sh
# Times `bench score detect` beside pycocotools, and appends the claim to the ledger.
# Needs `bench`, and a python3 with pycocotools. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims map-pycocotools "$@"
