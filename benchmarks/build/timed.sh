#!/bin/sh
# timed.sh FIGURES ARGUMENT...: runs cargo with two jobs in a fresh clone, and writes its times to FIGURES as JSON.
# The crates are fetched beforehand. A report of `--timings` is left beside FIGURES.
set -eu
figures=$(realpath -m "$1")
shift
mkdir -p "$(dirname "$figures")"
rm -f "$figures"
clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
git clone --quiet "$(dirname "$0")/../.." "$clone"
cd "$clone"
cargo fetch --quiet --locked

CARGO_BUILD_JOBS=2 RUST_TEST_THREADS=2 /usr/bin/time -f '[%e, %U, %S, %M]' -o .git/times cargo "$@" --frozen
jq -c '{seconds: .[0], cpu_seconds: (.[1] + .[2] | round), largest_process_mb: (.[3] * 1024 / 1e6 | round)}' \
    .git/times >"$figures"
[ ! -d target/cargo-timings ] || cp target/cargo-timings/cargo-timing.html "$(dirname "$figures")"
