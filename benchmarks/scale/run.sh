#!/usr/bin/env bash
# Makes a claim on many clips with two served tools, and prints the harness's peak memory and the line's size.
# Usage: run.sh BENCH [CLIPS] [ROUNDS]. It needs GNU time and Python, and is quickest with TMPDIR on a tmpfs.
set -euo pipefail
bench=$(readlink -f "$1") clips=${2:-100000} rounds=${3:-9}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir data
awk -v n="$clips" 'BEGIN { for (i = 0; i < n; i++) for (k = 0; k < 2; k++) {
    f = "data/" i (k ? ".expected" : ".txt"); print i > f; close(f) } }'
cat > serve.py <<'TOOL'
import sys
print('{"ready":true}', flush=True)
for request in sys.stdin:
    clip = request.split('"', 4)[3]
    print(f'{{"id":"{clip}","text":"{clip}"}}', flush=True)
TOOL
for side in engine reference; do
    printf '[[%s]]\nname = "%s"\ntask = "output"\nserve_command = ["/usr/bin/python3", "serve.py"]\n' $side $side
done > bench.toml
"$bench" corpus import data --task output --name many --holdout 1
command time -f 'peak %M KiB, %e s' "$bench" claim --corpus corpora/many.toml --rounds "$rounds" || true
echo "line $(wc -c < ledger.jsonl) bytes"
