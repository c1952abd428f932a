#!/bin/sh
# Claims `bench corpus verify` against sha256sum on many small files, and against openssl on a few large ones.
# The files are in the page cache. Needs `bench`, openssl and 2.5 GB of disk. Arguments go to `bench claim`.
set -eu
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
made=../../data/benchmarks/corpus

# files NAME COUNT BYTES: files cut from a fixed key stream, with their manifest and their list for sha256sum.
files() (
    [ ! -e "$made/$1.sums" ] || exit 0
    mkdir -p "$made/$1" && cd "$made"
    head -c $(($2 * $3)) /dev/zero | openssl enc -aes-128-ctr -K "$(printf %032d 0)" -iv "$(printf %032d 0)" |
        split -b "$3" -d -a 6 --additional-suffix .bin - "$1/"
    bench corpus import "$1" --task codec --name "$1" --holdout 1 --license CC0-1.0 >/dev/null
    find "$1" -type f | LC_ALL=C sort | xargs sha256sum >"$1.part"
    sync
    mv "$1.part" "$1.sums"
)
files small 100000 4096
files large 8 256000000
claims "small-sha256sum large-openssl" "$@"
