#!/bin/sh
# Times the speech scorers beside their peers, and appends a claim for each to the ledger.
# Needs `bench`, BENCH_TEST_DATA, and a python3 with the peers, which ../run.sh installs.
# Arguments go to `bench claim`.
set -eu
export LC_ALL=C
. "$(dirname "$0")/../common.sh"
cd "$(dirname "$0")"
given="${BENCH_TEST_DATA:?name the folder that holds data/asr and data/diarize}/data"
made=../../data/benchmarks/speech
mkdir -p "$made"

# repeat COUNT FILE...: the files' lines over and over, each time under new ids.
repeat() {
    count=$1
    shift
    awk -v count="$count" '{ line[NR] = $0 }
        END { for (n = 0; n < count; n++) print int(n / NR) "-" line[n % NR + 1] }' "$@"
}
repeat 100000 "$given"/asr/pairs/test-*.ref.tsv >"$made/truth.tsv"
for side in "$given"/asr/pairs/test-*.hyp.rnnt.tsv; do cat "$side"; done |
    awk -F'\t' 'NR == FNR { heard[$1] = $2; next } { id = $1; sub(/^[0-9]+-/, "", id); print $1 "\t" heard[id] }' \
        - "$made/truth.tsv" >"$made/heard.tsv"
# Half read speech, and half earnings calls with their punctuation and figures, at 20 words a line.
cat "$given"/asr/earnings21/*.txt | tr -s ' ' '\n' | paste -d' ' - - - - - - - - - - - - - - - - - - - - |
    sed 's/^/call\t/' | repeat 25000 | cut -f2 >"$made/lines.txt"
head -n 25000 "$made/truth.tsv" | cut -f2 >>"$made/lines.txt"
cp "$given/diarize/ami/ref.rttm" "$given/diarize/ami/sys.vb.rttm" "$made"

claims "wer-jiwer normalize-whisper der-spyder der-pyannote" "$@"
