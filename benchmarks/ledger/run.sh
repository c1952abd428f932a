#!/bin/sh
# Grows a ledger of 100,000 claims, and makes claims on `verify`, `show` and an append at that size.
# Needs `bench`, python3, jq and 2 GB of disk. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "verify-jq show-100k append-100k" "$@"
