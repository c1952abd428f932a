#!/bin/sh
# Claims the time of a clean release build. It builds twice: once for the memory and once for the time.
# The time for each crate is left in data/benchmarks/build.
# Needs `bench`, and Rust where rustup puts it. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims release-build "$@"
