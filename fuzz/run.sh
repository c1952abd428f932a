#!/usr/bin/env bash
# Usage: fuzz/run.sh TARGET [SECONDS [LIBFUZZER_FLAG]...]
# Fuzzes one of src/bin/. Its corpus, and any input that fails, are kept in work/TARGET.
set -euo pipefail
cd "$(dirname "$0")"
target=${1:?name one of the targets in fuzz/src/bin}
seconds=${2:-90}

corpus=work/$target/corpus
mkdir -p "$corpus"
# Each of seeds/ holds some first inputs, parted by lines of %%. A line that ends in \r gets a carriage return.
[[ ! -f seeds/$target.txt ]] || awk -v to="$corpus/seed-" \
    '$0 == "%%" { n++; next } { sub(/\\r$/, "\r"); print > (to (n + 0)) }' "seeds/$target.txt"
exec ./cargo.sh run --bin "$target" -- -max_total_time="$seconds" -max_len=2048 -timeout=20 \
    -artifact_prefix="work/$target/" "${@:3}" "$corpus"
