#!/bin/sh
# Claims on what the harness itself costs: the time that it reports, a whole claim, and a served request.
# Needs `bench`, hyperfine, jq and python3. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "true-hyperfine claim-hyperfine served-request" "$@"
