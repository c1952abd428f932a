#!/bin/sh
# make.sh BENCH FOLDER: writes the files that the tools check, unless they are there.
set -eu
bench=$1 made=$2

# files NAME COUNT BYTES: files cut from a fixed key stream, with their manifest and their list for sha256sum.
files() (
    [ ! -e "$made/$1.sums" ] || exit 0
    mkdir -p "$made/$1" && cd "$made"
    head -c $(($2 * $3)) /dev/zero | openssl enc -aes-128-ctr -K "$(printf %032d 0)" -iv "$(printf %032d 0)" |
        split -b "$3" -d -a 6 --additional-suffix .bin - "$1/"
    "$bench" corpus import "$1" --task codec --name "$1" --holdout 1 --license CC0-1.0 >/dev/null
    find "$1" -type f | LC_ALL=C sort | xargs sha256sum >"$1.part"
    sync
    mv "$1.part" "$1.sums"
)
files small 100000 4096
files large 8 256000000
