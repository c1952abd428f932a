#!/bin/sh
# run.sh [SUITE...]: builds bench, runs the suites beside their peers, and lists the lines that they added.
# docs/performance.md says what each needs. The exit code is the worst of the claims'.
set -eu
. "$(dirname "$0")/common.sh"
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- harness precision corpus ledger report growth scale speech tables minilm detect lossy pipeline race functions servers build
for suite; do
    [ -f "benchmarks/$suite/run.sh" ] || { echo "no suite $suite; name a folder of benchmarks/" >&2 && exit 2; }
done

cargo build --quiet --release --locked
PATH=$PWD/data/benchmarks/peers/bin:${CARGO_TARGET_DIR:-$PWD/target}/release:$PATH
case " $* " in *" speech "* | *" tables "* | *" minilm "* | *" detect "* | *" functions "*)
    [ -x data/benchmarks/peers/bin/pip ] || python3 -m venv data/benchmarks/peers
    pip install --quiet jiwer spy-der pyannote.metrics regex more-itertools pycocotools hotcoco orjson pyperf sacrebleu onnxruntime 'tokenizers>=1'
    pip install --quiet --no-deps openai-whisper
    ;;
esac

began=$(date -u +%Y-%m-%dT%H:%M:%SZ)
for suite; do
    try "benchmarks/$suite/run.sh"
done
bench log --ledger "$LEDGER" --since "$began"
exit "$worst"
