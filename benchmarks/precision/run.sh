#!/bin/sh
# Claims on `bench race`: that it tells close commands apart, finds no difference where there is none, and is quick.
# Needs `bench`, cc, hyperfine, jq and python3. Arguments go to `bench claim`, and CLAIMS chooses among the claims.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "${CLAIMS:-short-runs shortest-runs three-percent same-command}" "$@"
