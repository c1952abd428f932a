#!/usr/bin/env bash
# The work of action.yml, whose inputs are the variables in capitals. It exits with the first code from bench that is not 0.
# It keeps to Bash 3.2, as on macOS, where -u would take an empty array for an unset one.
set -eo pipefail

bench=${BENCH:-$RUNNER_TEMP/bench/bin/bench}
reports=$(mktemp -d "$RUNNER_TEMP/reports.XXXXXX")
echo "reports=$reports" >> "$GITHUB_OUTPUT"
corpora=()
while IFS= read -r word; do [[ -z $word ]] || corpora+=("$word"); done <<< "${CORPORA:-}"
arguments=()
while IFS= read -r word; do [[ -z $word ]] || arguments+=("$word"); done <<< "${ARGUMENTS:-}"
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
    allow_sandbox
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

# GitHub refuses a comment of over 65,536 characters, and release notes of over 125,000.
shorten() {
    [[ -f $1 ]] && (($(wc -c < "$1") > 60000)) || return 0
    head -c 60000 "$1" | LC_ALL=C sed '$d' > "$1.cut"
    printf '\nThe rest is in report.html, among the files of [this run](%s).\n' \
        "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >> "$1.cut"
    mv "$1.cut" "$1"
}

# Ubuntu 24.04 forbids the namespaces that the sandbox needs. Only a machine that GitHub throws away after the job is changed.
allow_sandbox() {
    local key=kernel.apparmor_restrict_unprivileged_userns
    [[ ${RUNNER_ENVIRONMENT:-} == github-hosted && $(sysctl -n $key 2> /dev/null) == 1 ]] || return 0
    sudo -n sysctl -qw $key=0 || echo "warning: tools cannot be confined here" >&2
}

# Reports on the lines that are named, or with none on the whole ledger.
report() {
    local file
    for file in report.html report.md junit.xml; do
        GITHUB_STEP_SUMMARY='' noting "$bench" report "$@" --output "$reports/$file"
    done
    shorten "$reports/report.md"
    [[ $MODE == judge ]] || noting "$bench" ledger export --format bencher --output "$reports/bencher.json"
}

# Writes the site for the steps that publish it. That of a damaged ledger says so, and is published too.
site() {
    [[ ${PUBLISH:-} == true && -f ledger.jsonl ]] || return 0
    local folder got=0
    folder=$(mktemp -d "$RUNNER_TEMP/site.XXXXXX")
    "$bench" report --site "$folder" --title "${GITHUB_REPOSITORY:-Benchmark claims}" || got=$?
    ((code)) || code=$got
    ((got == 0 || got == 4)) || return 0
    chmod -R a+rX "$folder"
    echo "site=$folder" >> "$GITHUB_OUTPUT"
}

push_ledger() {
    local as_bot=(git -c 'user.name=github-actions[bot]' -c 'user.email=41898282+github-actions[bot]@users.noreply.github.com')
    git add ledger.jsonl
    [[ ! -d evidence ]] || git add evidence
    "${as_bot[@]}" commit --quiet --message "Record claims for $(git rev-parse --short HEAD)"
    # A merge, unlike a rebase, keeps the commit that the new lines name.
    for _ in {1..10}; do
        git push --quiet && return
        "${as_bot[@]}" pull --quiet --no-rebase --no-edit || return
    done
    return 2
}

[[ -z ${BASE:-} ]] || "$bench" verify --since "$BASE"
case $MODE in
judge)
    [[ ${PUBLISH:-} != true ]] || refuse "mode judge appends nothing, so it has nothing to publish; set publish in mode append or gate"
    claim_all --no-append
    ((${#lines[@]} == 0)) || report "${lines[@]}"
    ;;
append)
    claim_all
    if ((${#lines[@]})); then
        report
        push_ledger
        site
    fi
    ;;
gate)
    [[ -z ${BASE:-} ]] || arguments+=(--base "$BASE")
    # The gate looks through the history for lines that were dropped, and the usual checkout has none.
    [[ $(git rev-parse --is-shallow-repository 2> /dev/null) != true ]] || git fetch --quiet --unshallow
    noting "$bench" gate "${arguments[@]}"
    [[ ! -f ledger.jsonl ]] || report
    site
    ;;
*) refuse "mode is judge, append or gate" ;;
esac
exit "$code"
