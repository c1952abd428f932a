#!/bin/sh
# Claims the memory of a claim on 100,000 clips with two served tools and 10 rounds.
# Needs `bench`, jq, GNU time and python3. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims many-clips "$@"
