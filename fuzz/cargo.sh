#!/usr/bin/env bash
# Runs cargo on the fuzz targets, with the versions of dependencies that are shipped.
set -euo pipefail
cd "$(dirname "$0")"
[[ Cargo.lock -nt ../Cargo.lock ]] || cp ../Cargo.lock .
RUSTC_WRAPPER=$PWD/instrument.sh CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-../target} exec cargo "$@"
