#!/bin/sh
# Grows ledgers of 100,000 claims, and makes claims on `verify`, `show`, an append, the first command after a pull, `log`
# and `gate` at that size, and on `verify --deep` of our own first lines.
# Needs `bench`, python3, git, jq and 3 GB of disk. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "verify-jq show-100k append-100k pull-100k log-100k gate-100k deep-154" "$@"
