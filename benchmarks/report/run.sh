#!/bin/sh
# Makes a claim on the size of the HTML report of a ledger of 100,000 claims.
# Needs `bench`, python3 and 1 GB of disk. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "report-100k" "$@"
