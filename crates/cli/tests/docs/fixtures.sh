# shellcheck shell=sh
# What a page takes the reader to have. `<!-- test: given NAME -->` calls given_NAME.

# A file or folder of the shared test data, copied to $2.
copy_data() {
    mkdir -p "$(dirname "$2")"
    cp -R "${BENCH_TEST_DATA:?set it to the folder of test data}/data/$1" "$2"
}

# The parts of this repository that its claims use.
given_checkout() {
    cp -R "$CHECKOUT/bench.toml" "$CHECKOUT/corpora" .
}

# Four small files in the folder $1.
given_samples() {
    mkdir -p "${1:-samples}"
    for sample in 1 2 3 4; do seq "${sample}000" > "${1:-samples}/$sample.txt"; done
}

# Four small grey pictures.
given_photos() {
    mkdir photos
    for photo in 1 2 3 4; do { echo 'P5 64 64 255' && seq "$photo" "$photo" 9000 | tr '0-9\n' '5@KValw#*-:' | tail -c 4096; } > "photos/$photo.pgm"; done
}

given_empty_project() {
    given_samples ~/my-project/samples
}

# A committed project whose engine meets its budgets on corpora/mine.toml, so that a claim holds on any machine.
given_project() {
    git init -q -b main
    "$BENCH" init
    echo 'cat "$1"' > ours.sh
    cat > bench.toml <<'END'
[[engine]]
name = "ours"
task = "output"
command = ["sh", "ours.sh", "{input}"]

[gate]
quality.ceiling = 0
speed.p99 = "60s"
footprint.max_memory = "1GiB"
END
    given_samples
    for sample in samples/*.txt; do cp "$sample" "${sample%.txt}.expected"; done
    "$BENCH" corpus import samples --task output --name mine --holdout 1
    git add .
    git commit -q -m "Start"
}

# That project with a claim, which is also in line.json.
given_claim() {
    given_project
    "$BENCH" claim --corpus corpora/mine.toml --output line.json
}

# A program `lint INPUT --json OUTPUT` whose report has a field that changes, and a folder src/ for it.
given_linter() {
    mkdir bin
    cat > bin/lint <<'END'
#!/bin/sh
echo "{\"generated_at\": $$, \"files\": $(ls "$1" | wc -l)}" > "$3"
END
    chmod +x bin/lint
    PATH=$PWD/bin:$PATH
    given_samples src
}

# This repository's ledger, and a Chromium that starts as root too.
given_our_ledger() {
    cp "$CHECKOUT/ledger.jsonl" .
    mkdir -p docs/images
    chromium() { command chromium --no-sandbox "$@"; }
}

given_problems() {
    mkdir problems
    cp "$CHECKOUT"/corpora/codegen-starter/PROB-00[12].yaml problems
}

given_humaneval() {
    copy_data codegen/HumanEval.jsonl.gz HumanEval.jsonl.gz
    echo '{"task_id": "HumanEval/2", "completion": "    return number % 1.0"}' > samples.jsonl
}

given_transcripts() {
    printf 'a\tThe black cat sat on\n' > ref.tsv
    printf 'a\tthe cat sits on it\n' > hyp.tsv
}

# Two short clips, with their chapter's list of transcripts cut to match.
given_librispeech() {
    chapter=LibriSpeech/test-other/3005/163389/3005-163389
    for clip in 0004 0007; do copy_data "asr/$chapter-$clip.flac" "$chapter-$clip.flac"; done
    grep -e -0004 -e -0007 "$BENCH_TEST_DATA/data/asr/$chapter.trans.txt" > "$chapter.trans.txt"
}

given_sentences() {
    cat "$CHECKOUT"/corpora/sentences/0[12].txt > sentences.txt
}

given_meetings() {
    copy_data diarize/excerpts meetings
    copy_data diarize/ami/ref.rttm ref.rttm
    copy_data diarize/ami/sys.vb.rttm sys.rttm
}

# Four scanned lines with their truths, and what Ocrad reads of them in out/.
given_scans() {
    mkdir out
    for scan in train-010001 train-010002 train-010003 train-010005; do
        copy_data "ocr/uw3-lines/$scan.png" "scans/$scan.png"
        copy_data "ocr/uw3-lines/$scan.gt.txt" "scans/$scan.gt.txt"
        ocrad -F utf8 "scans/$scan.png" > "out/$scan.txt"
    done
}

given_coco() {
    copy_data detect/val2017/instances.json annotations/instances_val2017.json
    copy_data detect/val2017/images val2017
    copy_data detect/val2017/detr-resnet-50-800px-results.json results.json
}

given_questions() {
    for item in 1 2 3 4; do
        echo "P2 1 1 $item 0" > "$item.pgm"
        echo "{\"id\": \"$item\", \"image\": \"$item.pgm\", \"prompt\": \"Colour?\", \"answer\": \"black\"}" >> questions.jsonl
        echo "{\"id\": \"$item\", \"prediction\": \"Black\"}" >> replies.jsonl
    done
}

# A folder src/ of Python and C, a folder wheels/ with one wheel, and a table.
given_race_data() {
    mkdir -p src wheels
    printf "print( 'a' )\nimport os  # TODO\n" > src/a.py
    printf '#include <stdio.h>\nint main(void) { puts("hi"); return 0; }\n' > src/main.c
    printf 'name,size\nfig,1\npear,2\n' > table.csv
    cp "${RACE_TOOLS:?run .ci/setup/race.sh}"/wheels/*.whl wheels
    PATH=$RACE_TOOLS/bin:$PATH
}

# The Python package of this checkout, with the program under test.
given_python_package() {
    export PYTHONPATH="$CHECKOUT/python" PATH="${BENCH%/*}:$PATH"
}

# MiniLM in models/, and a table of twelve reviews. Two rounds show that a claim works.
given_minilm() {
    given_python_package
    cp -R "${MINILM:?run .ci/setup/python.sh}" models
    printf '[gate]\nspeed.rounds = 2\n' >> bench.toml
    echo text,label > reviews.csv
    for subject in "The film" "Her second novel" "This small hotel" "The soup"; do
        printf '%s\n' "$subject is a delight.,good" "\"$subject, sadly, is dull.\",bad" "$subject was worth the money.,good"
    done >> reviews.csv
}
