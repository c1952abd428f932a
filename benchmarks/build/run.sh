#!/bin/sh
# Claims the time of a clean release build, and of `cargo test --workspace` with its build, in a fresh clone of HEAD.
# The time for each crate of the release build is left in data/benchmarks/build. $CLAIMS may name one of the two.
# Needs `bench`, git, jq, GNU time, and Rust where rustup puts it. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
claims "${CLAIMS:-release-build fresh-tests}" "$@"
