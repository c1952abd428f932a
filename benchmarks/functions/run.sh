#!/bin/sh
# Claims on functions: orjson against json, two Rust functions, and how far each ratio is from a peer's.
# Needs `bench`, cargo, and a python3 with orjson and pyperf. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
# `beside_peers.py bench . self` races a function against itself 50 times.
claims "${CLAIMS:-orjson-json rust-functions orjson-pyperf rust-criterion}" "$@"
