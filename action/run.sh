#!/usr/bin/env bash
# The work of action.yml, whose inputs are the variables in capitals. It exits with the first code from bench that is not 0.
set -euo pipefail

bench=${BENCH:-$RUNNER_TEMP/bench/bin/bench}
reports=$(mktemp -d "$RUNNER_TEMP/reports.XXXXXX")
echo "reports=$reports" >> "$GITHUB_OUTPUT"
mapfile -t corpora < <(grep . <<< "${CORPORA:-}")
mapfile -t arguments < <(grep . <<< "${ARGUMENTS:-}")
lines=()
code=0

# A loss must still be recorded and reported, so it does not end the script.
noting() { "$@" || { local got=$?; ((code)) || code=$got; }; }

refuse() {
    echo "error: $1" >&2
    exit 2
}

claim_all() {
    ((${#corpora[@]})) || refuse "mode $MODE needs the input corpora"
    [[ -z ${BASELINE:-} ]] || arguments+=(--baseline "$BASELINE")
    local number line
    for number in "${!corpora[@]}"; do
        line=$reports/line-$number.json
        noting "$bench" corpus fetch "${corpora[number]}"
        noting "$bench" claim --corpus "${corpora[number]}" --json "$@" "${arguments[@]}" > "$line"
        if [[ -s $line ]]; then
            lines+=("$line")
            noting "$bench" show "$line"
        fi
    done
}

# Reports on the lines that are named, or with none on the whole ledger.
report() {
    local file
    for file in report.html report.md junit.xml; do
        GITHUB_STEP_SUMMARY='' noting "$bench" report "$@" --output "$reports/$file"
    done
    [[ $MODE == judge ]] || noting "$bench" ledger export --format bencher --output "$reports/bencher.json"
}

push_ledger() {
    local as_bot=(git -c 'user.name=github-actions[bot]' -c 'user.email=41898282+github-actions[bot]@users.noreply.github.com')
    git add ledger.jsonl
    [[ ! -d evidence ]] || git add evidence
    "${as_bot[@]}" commit --quiet --message "Record claims for $(git rev-parse --short HEAD)"
    # A merge, unlike a rebase, keeps the commit that the new lines name.
    for _ in 1 2 3; do
        git push --quiet && return
        "${as_bot[@]}" pull --quiet --no-rebase --no-edit || return
    done
    return 2
}

[[ -z ${BASE:-} ]] || "$bench" verify --since "$BASE"
case $MODE in
judge)
    claim_all --no-append
    ((${#lines[@]} == 0)) || report "${lines[@]}"
    ;;
append)
    claim_all
    if ((${#lines[@]})); then
        report
        push_ledger
    fi
    ;;
gate)
    [[ -z ${BASE:-} ]] || arguments+=(--base "$BASE")
    noting "$bench" gate "${arguments[@]}"
    [[ ! -f ledger.jsonl ]] || report
    ;;
*) refuse "mode is judge, append or gate" ;;
esac
exit "$code"
