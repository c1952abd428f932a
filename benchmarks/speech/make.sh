#!/bin/sh
# make.sh pairs|lines FOLDER: writes a workload there, from the files of data/ that bench.toml pins.
set -eu
export LC_ALL=C
mkdir -p "$2"

# repeat COUNT: the lines over and over, each time under new ids.
repeat() {
    awk -v count="$1" '{ line[NR] = $0 }
        END { for (n = 0; n < count; n++) print int(n / NR) "-" line[n % NR + 1] }'
}
read_speech() { cut -f1,2 data/test-clean.biasing_100.tsv data/test-other.biasing_100.tsv | repeat "$1"; }

if [ "$1" = pairs ]; then
    read_speech 100000 >"$2/truth.tsv"
    cat data/test-*.rnnt_baseline.tsv |
        awk -F'\t' 'NR == FNR { heard[$1] = $2; next } { id = $1; sub(/^[0-9]+-/, "", id); print $1 "\t" heard[id] }' \
            - "$2/truth.tsv" >"$2/heard.tsv"
else
    # Half earnings calls with their punctuation and figures, at 20 words a line, and half read speech.
    awk -F'|' 'FNR > 1 { print $1 $5 }' data/*.nlp | paste -d' ' - - - - - - - - - - - - - - - - - - - - |
        sed 's/^/call\t/' | repeat 25000 | cut -f2 >"$2/lines.txt"
    read_speech 25000 | cut -f2 >>"$2/lines.txt"
fi
